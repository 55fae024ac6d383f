import { createHash } from 'node:crypto'
import { GateInputError } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { notRun, type Outcome, type Shard } from './result.ts'

/** Reads `MODEL_GATES_SHARD=2/8`. */
export function readShard(): Shard | undefined {
  const text = process.env.MODEL_GATES_SHARD?.trim()
  if (!text) return undefined
  const [, index = NaN, count = NaN] = /^(\d+)\/(\d+)$/.exec(text)?.map(Number) ?? []
  if (index >= 1 && index <= count) return { index, count }
  throw new GateInputError(
    `MODEL_GATES_SHARD=${printable(text)} is not understood. Write 2/8 for the second of eight parts.`,
  )
}

/** One of several parts, which has no verdict. Part 1 of 1 is judged, and can be merged as well. */
export function isPartial(shard: Shard | undefined): boolean {
  return shard !== undefined && shard.count > 1
}

/** Deals the cases out in turn, so that each part gets its share of the slow ones. `position` counts from 0. */
export function inShard(shard: Shard | undefined, position: number): boolean {
  return !shard || position % shard.count === shard.index - 1
}

/** A digest of what all parts must share: the backends' names, the settings and every case. */
export function partKey(...shared: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(shared)).digest('hex').slice(0, 16)
}

export function measuredPart({ index, count }: Shard): Outcome {
  return notRun(`part ${index} of ${count} is measured; model-gates merge gives the verdict`)
}
