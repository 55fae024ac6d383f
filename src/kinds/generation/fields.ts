// The members of a generation, from the shapes in which runtimes and servers give one.
import { isRecord } from '../../base/errors.ts'

export interface GenerationFields {
  text: unknown
  tokens: unknown
  logprobs: unknown
  tool_calls?: unknown
}

const OWN = ['text', 'tokens', 'logprobs']
/** What a backend's `generate` measures beside its output. */
const COSTS = ['promptTokens', 'tokenTimesMs', 'peakVramBytes', 'peakReservedBytes']
const KNOWN = new Set([...OWN, ...COSTS, 'tool_calls', 'message', 'content', 'role', 'index'])

const isMessage = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && (Array.isArray(value.tool_calls) || (value.role === 'assistant' && 'content' in value))

function messageIn({ message }: Record<string, unknown>): Record<string, unknown> | undefined {
  return isRecord(message) && ('content' in message || 'tool_calls' in message) ? message : undefined
}

/** It is one generation, and not a batch by case id. */
export function isOneGeneration(value: unknown): boolean {
  return isRecord(value) && (OWN.some((name) => name in value) || isMessage(value) || messageIn(value) !== undefined)
}

/** From those members themselves, a choice of a chat or plain completion, or a chat message. */
export function fieldsOf(value: Record<string, unknown>): GenerationFields {
  const message = messageIn(value) ?? value
  const calls = message.tool_calls ?? value.tool_calls
  let text = 'text' in value ? value.text : message.content
  // A reply that only calls tools has no text.
  if (text === null && (Array.isArray(calls) || !('text' in value))) text = ''
  if (text === undefined && Array.isArray(calls) && value.tokens == null && value.logprobs == null) text = ''
  return { text, ...scoresOf(value), ...(calls != null && { tool_calls: calls }) }
}

function scoresOf({ tokens, logprobs }: Record<string, unknown>): Pick<GenerationFields, 'tokens' | 'logprobs'> {
  if (!isRecord(logprobs)) return { tokens, logprobs }
  if ('content' in logprobs) return { tokens, logprobs: logprobs.content }
  const { tokens: spelled, token_logprobs: chosen, top_logprobs: tops } = logprobs
  if (!Array.isArray(spelled) || !Array.isArray(chosen)) return { tokens, logprobs }
  const topAt = (at: number): unknown => (Array.isArray(tops) ? tops[at] : undefined)
  return {
    tokens: spelled,
    logprobs: chosen.map((logprob: unknown, at) => ({ ...(topAt(at) as object), [String(spelled[at])]: logprob })),
  }
}

/** The members that hold something, and are not compared. */
export function unreadIn(value: Record<string, unknown>): string[] {
  const members = Object.entries({ ...value, ...messageIn(value) })
  return members.flatMap(([name, member]) => (KNOWN.has(name) || member == null ? [] : name))
}
