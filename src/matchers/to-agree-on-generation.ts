import type { Generations } from '../kinds/generation/generation.ts'
import { compareGenerationOutputs } from '../kinds/generation/index.ts'
import type { GenerationLimits } from '../kinds/generation/limits.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

export const toAgreeOnGeneration = defineMatcher('toAgreeOnGeneration', compareGenerationOutputs)

declare module 'vitest' {
  interface Matchers {
    /**
     * The text and the tokens are the same, whole: a prefix never passes. With top log-probabilities on both sides, a
     * split at a near-tie agrees, and the probabilities up to it are compared too.
     *
     * @example
     * expect(answers).toAgreeOnGeneration(lastRelease, { minMatchRate: 0.95 })
     */
    toAgreeOnGeneration(reference: Generations, limits?: GenerationLimits): Returned<this>
  }
}
