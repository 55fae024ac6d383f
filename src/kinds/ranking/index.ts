import { is } from '../../base/options.ts'
import type { BrokenVerdict } from '../../base/verdict.ts'
import { byCase, compare } from '../compare.ts'
import { explainedView } from '../explain.ts'
import { swappedRows } from '../faults.ts'
import type { Kind } from '../kind.ts'
import { ranking, type RankingLimits, type RankingVerdict, refuseRankings } from './criterion.ts'
import { measureRanking, type RankingMeasure } from './measure.ts'
import { isOneRanking, type Rankings, readScores } from './read.ts'

export interface RankingOptions extends RankingLimits {
  /** How many of the best documents an overlap counts. Default 10, or all of them if fewer. */
  k?: number
}

/** A model's own scores of some documents, for one query. */
export const kind: Kind<number[], RankingMeasure, RankingOptions> = {
  criteria: [ranking],
  reading: { k: is.positiveCount },
  read: readScores,
  readCases: (raw) => byCase(raw, isOneRanking(raw), readScores),
  measure: measureRanking,
  refuse: refuseRankings,
  faults: () => ({
    'a reversed order': (scores) => scores.map((score) => -score),
    'scores of the next document': ([first, ...rest]) => [...rest, first!],
    'swapped rows': swappedRows(({ length }) => length),
    // By their own spread, since one model scores from 0 to 1, and another from -11 to 11.
    'every score lower': (scores) => {
      const sorted = scores.toSorted((a, b) => a - b)
      return scores.map((score) => score - (sorted.at(-1)! - sorted[0]!) / 2)
    },
  }),
  view: explainedView('ranking'),
}

export const comparisons = { toAgreeOnRanking: compareRankings }

/** Does the candidate score and order documents as the reference does? This is `toAgreeOnRanking` without a test runner. */
export function compareRankings(
  candidate: unknown,
  reference: Rankings,
  options: RankingOptions = {},
): RankingVerdict | BrokenVerdict {
  return compare(kind, candidate, reference, options)
}
