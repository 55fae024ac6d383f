import type { Awaitable, GenerateReply } from '../../../backends/backend.ts'
import { isRecord } from '../../../base/errors.ts'
import { rule, type Rule } from '../../../base/options.ts'
import type { Tokenizing } from '../tasks/counted-text.ts'

/** The long text, without its question. Nothing in it says where the needle is. */
export interface RecallDocument extends Tokenizing {
  text: string
  tokens: readonly number[]
  signal: AbortSignal
}

export interface RecallRequest {
  question: string
  answerPrefix: string
  maxTokens: number
}

/** Give `context`, or `reply`, or both. */
export interface Served {
  /** The text that goes before the question. The gate makes the prompt, and the backend answers it. */
  context?: string
  /** The answer of a system that has a model of its own. The backend is then not asked. */
  reply?: GenerateReply
  /** How many of the tokens fed came from a memory. */
  memoryPrefixTokens?: number
  /** Added to the row, as plain JSON. */
  figures?: Record<string, unknown>
}

export type Serve = (request: RecallRequest) => Awaitable<Served>

/** A way of serving a long context. */
export interface RecallSystem {
  name: string
  /** It is meant to miss what lies outside its context, so `target_reachable` says whether the needle was inside. */
  window?: boolean
  /** Takes in a document before the question is known, and returns what serves the question. Both are timed. */
  ingest(document: RecallDocument): Awaitable<Serve>
}

export const isSystem: Rule = rule(
  'a system of your own, as { name, ingest }',
  (value) => isRecord(value) && typeof value.name === 'string' && !!value.name && typeof value.ingest === 'function',
)

/** The text of some of the document's tokens. A cut can fall inside a character, whose remains are left out. */
export async function textOf(document: Tokenizing, tokens: number[]): Promise<string> {
  return (await document.detokenize(tokens)).replaceAll('\uFFFD', '')
}
