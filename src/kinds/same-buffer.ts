import { GateInputError } from '../base/errors.ts'
import { isTensor, isTypedArray, type TypedArray } from '../base/tensor.ts'
import type { Verdict } from '../base/verdict.ts'

/** Deeper than any output that a kind reads, and the end of a cycle. */
const MOST_LEVELS = 12

/**
 * A runtime may write each answer into one buffer, so that the first is gone by the time they are compared. A verdict that
 * passed on such sides has compared one answer with itself. One that failed is true all the same.
 */
export function refuseSameBuffer<Found extends Verdict>(verdict: Found, candidate: unknown, reference: unknown): Found {
  if (!verdict.pass) return verdict
  const starts = new Map<ArrayBufferLike, Set<number>>()
  eachView(reference, ({ buffer, byteOffset }) => starts.set(buffer, (starts.get(buffer) ?? new Set()).add(byteOffset)))
  if (starts.size === 0) return verdict
  eachView(candidate, ({ buffer, byteOffset }) => {
    if (starts.get(buffer)?.has(byteOffset)) {
      throw new GateInputError(
        'the candidate and the reference hold the same buffer, so it would be compared with itself. Copy the first output before the next run, as with data.slice().',
      )
    }
  })
  return verdict
}

function eachView(value: unknown, visit: (view: TypedArray) => unknown, level = 0): void {
  if (typeof value !== 'object' || value === null || level > MOST_LEVELS) return
  if (isTypedArray(value)) {
    if (value.length > 0) visit(value)
    return
  }
  if (Array.isArray(value) && typeof value[0] === 'number') return
  // A runtime's tensor may give its data by a getter.
  const members = isTensor(value) ? [value.data] : value instanceof Map ? value.values() : Object.values(value)
  for (const member of members) eachView(member, visit, level + 1)
}
