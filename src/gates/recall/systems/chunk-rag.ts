import { sum } from '../../../base/statistics.ts'
import { best, chunkTexts, joinChunks } from './chunks.ts'
import type { RecallSystem } from './system.ts'
import { countTerms, rarity } from './terms.ts'

const SATURATION = 1.2
const LENGTH_WEIGHT = 0.75

/** Okapi BM25 over an inverted index. */
export class Bm25 {
  /** For each term: a text's number, the term's count in it, the next text's number, and so on. */
  readonly #postings = new Map<string, number[]>()
  readonly #lengths: number[] = []

  get size(): number {
    return this.#lengths.length
  }

  add(text: string): void {
    const counts = countTerms(text)
    for (const [term, count] of counts) {
      const postings = this.#postings.get(term)
      if (postings) postings.push(this.size, count)
      else this.#postings.set(term, [this.size, count])
    }
    this.#lengths.push(sum(counts.values()))
  }

  scores(query: string): Float64Array {
    const scores = new Float64Array(this.size)
    const meanLength = sum(this.#lengths) / this.size
    for (const term of countTerms(query).keys()) {
      const postings = this.#postings.get(term) ?? []
      const weight = rarity(postings.length / 2, this.size) * (SATURATION + 1)
      for (let at = 0; at < postings.length; at += 2) {
        const [text, count] = [postings[at]!, postings[at + 1]!]
        const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * this.#lengths[text]!) / meanLength)
        scores[text]! += (weight * count) / (count + damping)
      }
    }
    return scores
  }
}

export function chunkRag(chunkTokens: number, topK: number, pause: () => Promise<void>): RecallSystem {
  return {
    name: 'chunk_rag',
    async ingest(document) {
      const index = new Bm25()
      for await (const text of chunkTexts(document, chunkTokens, pause)) index.add(text)

      return async ({ question }) => {
        const start = performance.now()
        const chunks = best(index.scores(question).entries(), topK)
        const { context, tokens } = await joinChunks(document, chunkTokens, chunks)
        const retriever_ms = performance.now() - start
        return {
          context,
          figures: {
            retrieved_tokens: tokens,
            chunk_count: index.size,
            chunk_ids: chunks,
            retriever_ms,
            reader_ms: retriever_ms,
          },
        }
      }
    },
  }
}
