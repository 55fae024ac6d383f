import { chunkTexts, joinChunks } from './chunks.ts'
import type { Encode } from './encoder.ts'
import { PagedStore } from './paged-store.ts'
import type { RecallSystem } from './system.ts'
import { countTerms } from './terms.ts'

const ENCODER_BATCH = 8

/** Writes every chunk to a paged store, and reads it once, before the first token is generated. */
export function naturalMemory(
  chunkTokens: number,
  topKRecords: number,
  encode: Encode,
  pause: () => Promise<void>,
): RecallSystem {
  return {
    name: 'natural_memory',
    async ingest(document) {
      const writeStart = performance.now()
      const store = new PagedStore()
      const write = async (texts: string[]): Promise<void> => {
        for (const [index, key] of (await encode(texts)).entries()) store.write(key, countTerms(texts[index]!).keys())
      }
      const batch: string[] = []
      for await (const text of chunkTexts(document, chunkTokens, pause)) {
        if (batch.push(text) === ENCODER_BATCH) await write(batch.splice(0))
      }
      if (batch.length > 0) await write(batch)
      const memory_write_ms = performance.now() - writeStart

      return async ({ question }) => {
        const start = performance.now()
        const [key] = await encode([question])
        const { candidates, pages, records } = store.read(key!, countTerms(question).keys(), topKRecords)
        const { context, tokens } = await joinChunks(document, chunkTokens, records)
        return {
          context,
          memoryPrefixTokens: tokens,
          figures: {
            reader_ms: performance.now() - start,
            stored_records: store.size,
            coarse_candidates: candidates,
            page_ids: pages,
            record_ids: records,
            retrieved_records: records.length,
            stop_reason: records.length === topKRecords ? 'record_budget' : 'pages_exhausted',
            memory_write_ms,
          },
        }
      }
    },
  }
}
