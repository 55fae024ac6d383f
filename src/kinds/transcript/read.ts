import { isRecord } from '../../base/errors.ts'
import { describeValue } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'

/** Its start and end are in seconds. Whisper gives `null` for an end that it did not hear. */
export interface TimedChunk {
  text: string
  timestamp: readonly (number | null)[]
}

export interface Heard {
  text: string
  chunks?: readonly TimedChunk[] | undefined
}

/** The text, or what a Transformers pipeline gives. */
export type Transcript = string | Heard

/** Beside any other member, `text` is a case's name, and neither may be dropped. */
export function isWrapped(raw: unknown): boolean {
  return isRecord(raw) && 'text' in raw && Object.keys(raw).every((name) => name === 'text' || name === 'chunks')
}

export function readTranscript(raw: unknown): Heard | Flaw {
  const { text, chunks } = isRecord(raw) && 'text' in raw ? raw : { text: raw, chunks: undefined }
  if (typeof text !== 'string') return { flaw: `is ${describeValue(raw)}, not a transcript` }
  if (chunks == null) return { text }
  if (Array.isArray(chunks) && chunks.every(isChunk)) return { text, chunks }
  return { flaw: 'has chunks that are not each { text, timestamp: [start, end] }, in seconds' }
}

function isChunk(chunk: unknown): chunk is TimedChunk {
  if (!isRecord(chunk) || typeof chunk.text !== 'string' || !Array.isArray(chunk.timestamp)) return false
  return chunk.timestamp.length === 2 && chunk.timestamp.every((time) => time === null || Number.isFinite(time))
}
