import { elementCount, isTensor, tensorNumbers } from '../../base/tensor.ts'
import { describeValue, formatNumber, listNames, plural, printable, roundUp } from '../../base/text.ts'
import { atMost } from '../../base/verdict.ts'
import type { Case } from '../../formats/manifest.ts'
import { findRowFlaw } from '../../kinds/distribution/check-row.ts'
import { kind } from '../../kinds/distribution/index.ts'
import { inOrderOf } from '../../kinds/distribution/shapes.ts'
import { isFlaw, sayFlaw } from '../../kinds/flaw.ts'
import type { CallTask } from '../../tasks/task.ts'
import { demand, type RungContext } from './rung.ts'

/** A well-formed result, copied, since a backend may reuse its buffers. */
export interface Sampled {
  values: Float64Array
  /** What an error is a share of: 1 for probabilities, else the largest magnitude. */
  scale: number
  /** What must be equal to the letter: generated text, or names and shapes. */
  exact: string
}

export const exactly = (exact: string): Sampled => ({ values: new Float64Array(), scale: 1, exact })

export function scaled(values: ArrayLike<number>, exact = ''): Sampled {
  const copy = Float64Array.from(values)
  const scale = copy.reduce((most, value) => (Number.isFinite(value) ? Math.max(most, Math.abs(value)) : most), 0)
  return { values: copy, scale: scale || 1, exact }
}

/** The probabilities of `keys`, in that order. `what` names the value, as in "the result". */
export function readProbabilities(what: string, value: unknown, keys: string[], independent: boolean): Sampled {
  const row = kind.read(value, {})
  if (isFlaw(row)) throw new Error(sayFlaw(what, row))
  const values = inOrderOf(keys, row)
  const { labels } = row
  demand(
    values || !labels,
    `${what} has the keys ${listNames(labels ?? [])}, but the options' keys are ${listNames(keys)}`,
  )
  demand(values, `${what} has ${plural(row.values.length, 'value')} for ${keys.length} options`)
  const flaw = findRowFlaw(row, { independent, needs: 'choice' })
  if (flaw) throw new Error(sayFlaw(what, flaw))
  return { values: Float64Array.from(values), scale: 1, exact: '' }
}

export function readTensor(what: string, value: unknown): Sampled & { dims: readonly number[] } {
  demand(isTensor(value), `${what} is ${describeValue(value)}, not a tensor { data, dims }`)
  const values = tensorNumbers(value)
  const dims = `[${printable(value.dims.join(', '))}]`
  demand(values.length > 0, `${what} is empty`)
  demand(values.length === elementCount(value.dims), `${what} has ${plural(values.length, 'value')}, and dims ${dims}`)
  const at = values.findIndex((one) => !Number.isFinite(one))
  demand(at < 0, `${what} has ${describeValue(values[at])} at index ${at}`)
  return { ...scaled(values, `dims ${dims}`), dims: value.dims }
}

export function readTokens(what: string, value: unknown): number[] {
  demand(Array.isArray(value), `${what} is ${describeValue(value)}, not an array of token ids`)
  const at = value.findIndex((token) => !Number.isSafeInteger(token) || token < 0)
  demand(at < 0, `${what} has ${describeValue(value[at])} at index ${at}, which is no token id`)
  return [...(value as number[])]
}

/** The largest difference, as a share of the first one's scale, and where it is. */
export function difference(a: Sampled, b: Sampled): { error: number; at: number } {
  if (a.exact !== b.exact || a.values.length !== b.values.length) return { error: Infinity, at: -1 }
  let worst = { error: 0, at: -1 }
  a.values.forEach((value, at) => {
    const error = value === b.values[at] ? 0 : Math.abs(value - b.values[at]!) / a.scale
    if (error > worst.error) worst = { error, at }
  })
  return worst
}

/** Throws unless every pair is within the limit, and says how near they were. Each pair is `[name, first, second]`. */
export function demandClose(
  pairs: [string, Sampled, Sampled][],
  sides: [first: string, second: string],
  [limitName, limit]: [string, number],
): string {
  const measured = pairs.map(([name, a, b]) => ({ name, a, b, ...difference(a, b) }))
  const { name, a, b, error, at } = measured.reduce((worst, one) => (one.error > worst.error ? one : worst))
  if (atMost(error, limit))
    return `${plural(pairs.length, 'result')} within ${limit}: largest error ${formatNumber(error)}`
  const [first, second] = [a, b].map((side, index) => {
    const shown = at < 0 ? describeValue(side.exact) : formatNumber(side.values[at]!, 7)
    return `${shown} ${sides[index]}`
  })
  const found = `${name} gives ${first}, and ${second}`
  if (at < 0) throw new Error(found)
  throw new Error(`${found}, at index ${at}: an error of ${roundUp(error)}, over ${limitName} (${limit})`)
}

/** What the agreement gate would read of the backend on one case. It throws what the gate would call broken. */
export async function outputOf<Input, Value>(
  task: CallTask<Case, Input, Value>,
  state: unknown,
  { abilities }: RungContext,
): Promise<Value> {
  const one = { id: 'sample', suite: 'samples', index: 0, state }
  const raw = await task.call(abilities, task.input(one, {}))
  const output = task.read ? task.read(raw, one, {}) : task.kind.read(raw, {})
  if (isFlaw(output)) throw new Error(sayFlaw('the result', output))
  return output as Value
}
