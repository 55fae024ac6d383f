import { compareRankings, type RankingOptions } from '../kinds/ranking/index.ts'
import type { Rankings } from '../kinds/ranking/read.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

declare module 'vitest' {
  interface Matchers {
    /**
     * The received value, the candidate, scores documents as `reference` does, and puts the same ones on top.
     *
     * @example
     * expect(await int8.rank(input)).toAgreeOnRanking(await fp32.rank(input), { k: 5, maxScoreError: 0.5 })
     */
    toAgreeOnRanking(reference: Rankings, options?: RankingOptions): Returned<this>
  }
}

export const toAgreeOnRanking = defineMatcher('toAgreeOnRanking', compareRankings)
