import { sum } from '../../../base/statistics.ts'
import { ROUNDING } from '../../../base/verdict.ts'
import type { Hit, SearchMeasure, SearchName } from './nearest.ts'

export type Index = Exclude<SearchName, 'reference'>

export interface Overlap {
  /** Of the reference's results, those that the candidate finds or that a tie excuses. */
  share: number
  excused: number
  /** The rest, best first. */
  lost: Hit[]
}

/** A lost result is excused when the reference scores a document that took a place within `tieMargin` of it. Each excuses one. */
export function overlapOf({ top }: SearchMeasure, index: Index, tieMargin: number): Overlap {
  const without = (hits: Hit[], others: Hit[]): Hit[] => {
    const positions = new Set(others.map(({ position }) => position))
    return hits.filter(({ position }) => !positions.has(position))
  }
  const { reference, [index]: found } = top!
  const lost = without(reference, found)
  const missing = lost.length
  // The lowest newcomer can excuse the fewest, so it goes first, and takes the lowest of the lost.
  for (const { truth } of without(found, reference).sort((a, b) => a.truth - b.truth))
    if (lost.at(-1)!.truth - truth <= tieMargin + ROUNDING.float64) lost.pop()
  return { share: (reference.length - lost.length) / reference.length, excused: missing - lost.length, lost }
}

/** NaN when no query found a document. */
export function meanOverlap(measures: SearchMeasure[], index: Index, tieMargin: number): number {
  const queries = measures.filter(({ top }) => top)
  const results = sum(queries.map(({ top }) => top!.reference.length))
  // Every query has as many results, and whole numbers add up without rounding.
  return (results - sum(queries.map((one) => overlapOf(one, index, tieMargin).lost.length))) / results
}
