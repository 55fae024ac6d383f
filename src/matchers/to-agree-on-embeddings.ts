import { compareEmbeddings } from '../kinds/embedding/index.ts'
import type { EmbeddingOptions } from '../kinds/embedding/limits.ts'
import type { Embeddings, SearchEmbeddings } from '../kinds/embedding/read.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

export const toAgreeOnEmbeddings = defineMatcher('toAgreeOnEmbeddings', compareEmbeddings)

declare module 'vitest' {
  interface Matchers {
    /**
     * Every vector keeps its direction and its length. Each row is judged alone, so one wrong row among many fails.
     * Give each side as `{ documents, queries }` to compare the results of a search too.
     *
     * @example
     * expect(await int8.embed(texts)).toAgreeOnEmbeddings(await fp32.embed(texts), { minCosine: 0.96 })
     */
    toAgreeOnEmbeddings(reference: Embeddings | SearchEmbeddings, options?: EmbeddingOptions): Returned<this>
  }
}
