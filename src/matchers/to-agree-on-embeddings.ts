import { compareEmbeddings } from '../kinds/embedding/index.ts'
import type { EmbeddingLimits } from '../kinds/embedding/limits.ts'
import type { Embeddings } from '../kinds/embedding/read.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

export const toAgreeOnEmbeddings = defineMatcher('toAgreeOnEmbeddings', compareEmbeddings)

declare module 'vitest' {
  interface Matchers {
    /**
     * Every vector keeps its direction and its length. Each row is judged alone, so one wrong row among many fails.
     *
     * @example
     * expect(await int8.embed(texts)).toAgreeOnEmbeddings(await fp32.embed(texts), { minCosine: 0.96 })
     */
    toAgreeOnEmbeddings(reference: Embeddings, limits?: EmbeddingLimits): Returned<this>
  }
}
