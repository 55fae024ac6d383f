import { compareProbability } from '../kinds/distribution/index.ts'
import type { ProbabilityOptions } from '../kinds/distribution/probability.ts'
import type { Distributions } from '../kinds/distribution/shapes.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

declare module 'vitest' {
  interface Matchers {
    /**
     * Every probability of the received value, the candidate, is within `maxError` (default 0.02) of the reference's.
     * A maximum grows with the number of cases, so give a large set `maxP99Error` or `maxMeanKl`.
     *
     * @example
     * expect([0.89, 0.11]).toBeWithinProbability([0.9, 0.1])
     * expect(batch).toBeWithinProbability(reference, { maxError: false, maxP99Error: 0.02 })
     */
    toBeWithinProbability(reference: Distributions, maxErrorOrOptions?: number | ProbabilityOptions): Returned<this>
  }
}

export const toBeWithinProbability = defineMatcher('toBeWithinProbability', compareProbability)
