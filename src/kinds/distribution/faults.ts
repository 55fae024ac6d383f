import { inFirst, swappedRows } from '../faults.ts'
import type { Fault } from '../kind.ts'
import { argmax, softmax } from './measure-row.ts'
import type { Reading } from './options.ts'
import type { Row } from './shapes.ts'

type Values = ArrayLike<number>
type Space = 'probabilities' | 'independent' | 'logits'

const TEMPERATURE = 1.5

/** Faults in a row's values, which keep its labels. */
export function distributionFaults(reading: Reading): Record<string, Fault<Row>> {
  let space: Space
  const faults: Record<string, Fault<Values>> = {
    NaN: inFirst((values) => Float32Array.from(values).fill(NaN)),
    'swapped labels': swapTop,
    'swapped rows': swappedRows(({ length }) => length),
    'a temperature of 1.5': (values) => soften(values, space),
    'probabilities rounded to tenths': (values) => {
      if (space === 'independent') return Array.from(values, (value) => Math.round(value * 10) / 10)
      return space === 'logits' ? Float32Array.from(toTenths(softmax(values)!.values), Math.log) : toTenths(values)
    },
  }
  return Object.fromEntries(
    Object.entries(faults).map(([name, fault]) => [
      name,
      (row: Row) => {
        const independent = reading.independent || row.behind?.independent
        space = reading.activation === 'softmax' ? 'logits' : independent ? 'independent' : 'probabilities'
        return { ...row, values: fault(row.values as Values) }
      },
    ]),
  )
}

function copy(values: Values): Float32Array | Float64Array {
  return values instanceof Float32Array ? values.slice() : Float64Array.from(values)
}

function swapTop(values: Values): Values {
  const swapped = copy(values)
  const top = argmax(values)
  const next = (top + 1) % values.length
  swapped[top] = values[next]!
  swapped[next] = values[top]!
  return swapped
}

function soften(values: Values, space: Space): Values {
  if (space === 'logits') return copy(values).map((logit) => logit / TEMPERATURE)
  const power = (value: number): number => Math.max(value, 0) ** (1 / TEMPERATURE)
  if (space === 'independent') return Array.from(values, (value) => power(value) / (power(value) + power(1 - value)))
  return softmax(Array.from(values, (value) => Math.log(power(value))))!.values
}

// The tenths go one at a time to whichever option is owed most, and the choice wins any tie that this makes. The row then
// still sums to 1 and chooses as before, so that only a limit on probabilities can tell.
function toTenths(values: Values): Float64Array {
  const owed = Float64Array.from(values)
  const tenths = new Float64Array(values.length)
  for (let given = 0; given < 10; given++) {
    const at = argmax(owed)
    owed[at]! -= 0.1
    tenths[at]!++
  }
  const choice = argmax(values)
  const tied = tenths.some((count, at) => at !== choice && count === tenths[choice])
  return tenths.map((count, at) => count / 10 + (tied && at === choice ? 1e-6 : 0))
}
