import { argmax, softmax } from './measure-row.ts'

export const OUTPUT_FAULTS = [
  'NaN',
  'swapped labels',
  'swapped rows',
  'a temperature of 1.5',
  'probabilities rounded to tenths',
] as const
export type OutputFault = (typeof OUTPUT_FAULTS)[number]

type Values = ArrayLike<number>
type Space = 'probabilities' | 'independent' | 'logits'

const TEMPERATURE = 1.5

/** Plants each known fault in a stream of healthy rows. */
export class OutputFaults {
  readonly #space: Space
  /** The last row of each length. */
  readonly #previous = new Map<number, Values>()

  constructor(space: Space) {
    this.#space = space
  }

  /** Gives `measure` the next row with each fault in it. */
  plant<T>(values: Values, measure: (faulty: Values) => T): [OutputFault, T][] {
    const planted = OUTPUT_FAULTS.map((fault): [OutputFault, T] => [fault, measure(this.apply(fault, values))])
    this.remember(values)
    return planted
  }

  apply(fault: OutputFault, values: Values): Values {
    switch (fault) {
      case 'NaN':
        // In one row only: a gate must not need more.
        return this.#previous.size === 0 ? Float32Array.from(values).fill(NaN) : values
      case 'swapped labels':
        return swapTop(values)
      case 'swapped rows':
        return this.#previous.get(values.length) ?? values
      case 'a temperature of 1.5':
        return soften(values, this.#space)
      case 'probabilities rounded to tenths':
        if (this.#space === 'independent') return Array.from(values, (value) => Math.round(value * 10) / 10)
        return this.#space === 'logits'
          ? Float32Array.from(toTenths(softmax(values)!.values), Math.log)
          : toTenths(values)
    }
  }

  remember(values: Values): void {
    this.#previous.set(values.length, copy(values))
  }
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
