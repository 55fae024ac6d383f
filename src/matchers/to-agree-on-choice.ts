import type { ChoiceOptions } from '../kinds/distribution/choice.ts'
import { compareChoice } from '../kinds/distribution/index.ts'
import type { Distributions } from '../kinds/distribution/shapes.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

declare module 'vitest' {
  interface Matchers {
    /**
     * The received value, the candidate, chooses the same option as `reference` in every case. Labels and case ids
     * match by name. Logits need `activation`.
     *
     * @example
     * expect({ spam: 0.88, ham: 0.12 }).toAgreeOnChoice({ spam: 0.9, ham: 0.1 })
     * expect(logits).toAgreeOnChoice(referenceLogits, { activation: 'softmax', tieMargin: 0.01 })
     */
    toAgreeOnChoice(reference: Distributions, options?: ChoiceOptions): Returned<this>
  }
}

export const toAgreeOnChoice = defineMatcher('toAgreeOnChoice', compareChoice)
