// The members of a generation, from the shapes in which runtimes and servers give one.
import { isRecord } from '../../base/errors.ts'
import { plural } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'
import { splitThought } from '../reply/read.ts'

export interface GenerationFields {
  text: unknown
  tokens: unknown
  logprobs: unknown
  tool_calls?: unknown
}

const OWN = ['text', 'tokens', 'logprobs']
/** What a backend's `generate` measures beside its output. */
const COSTS = ['promptTokens', 'tokenTimesMs', 'peakVramBytes', 'peakReservedBytes']
/** What a server says of a completion, beside what the model wrote. */
const ENVELOPE = ['id', 'object', 'created', 'model', 'system_fingerprint', 'usage', 'timings']
const KNOWN = new Set([...OWN, ...COSTS, ...ENVELOPE, 'tool_calls', 'message', 'content', 'role', 'index', 'choices'])
/** Where llama-server, vLLM and Ollama put a model's reasoning. */
const REASONING = ['reasoning_content', 'reasoning', 'thinking']

const isMessage = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) &&
  (Array.isArray(value.tool_calls) ||
    (value.role === 'assistant' && ('content' in value || hasReasoning(value))) ||
    ('content' in value && 'reasoning_content' in value))

const hasReasoning = (message: Record<string, unknown>): boolean =>
  REASONING.some((name) => typeof message[name] === 'string' && message[name].trim() !== '')

// A batch may have a case by this name, which holds token ids.
const isCompletion = (value: Record<string, unknown>): value is { choices: Record<string, unknown>[] } =>
  Array.isArray(value.choices) &&
  value.choices.every(isRecord) &&
  (value.choices.length > 0 || typeof value.object === 'string')

function messageIn({ message }: Record<string, unknown>): Record<string, unknown> | undefined {
  return isRecord(message) && ('content' in message || 'tool_calls' in message || hasReasoning(message))
    ? message
    : undefined
}

/** It is one generation, and not a batch by case id. */
export function isOneGeneration(value: unknown): boolean {
  if (!isRecord(value)) return false
  return OWN.some((name) => name in value) || messageIn(value) !== undefined || isCompletion(value) || isMessage(value)
}

/** A completion stands for its one choice. */
const choiceOf = (value: Record<string, unknown>): Record<string, unknown> =>
  isCompletion(value) ? { ...value, ...value.choices[0] } : value

/** Why a server's reply holds no one answer. */
export function replyFlaw(given: Record<string, unknown>): Flaw | undefined {
  if (isCompletion(given) && given.choices.length !== 1) {
    const advice = given.choices.length > 1 ? '. Give its choices, as a batch' : ''
    return { flaw: `is a completion with ${plural(given.choices.length, 'choice')}${advice}` }
  }
  const value = choiceOf(given)
  const message = messageIn(value) ?? value
  const { text = '', tool_calls: calls } = fieldsOf(value)
  if (typeof text !== 'string' || (Array.isArray(calls) && calls.length > 0)) return undefined
  const { text: answer, reasoning } = 'content' in message ? splitThought(text) : { text, reasoning: '' }
  if (answer.trim() !== '' || !(reasoning || hasReasoning(message))) return undefined
  const cut = value.finish_reason === 'length' ? ', since it ran out of tokens' : ''
  return { flaw: `holds only reasoning, and no answer${cut}. Raise max_tokens, or turn thinking off` }
}

/** From those members themselves, a chat or plain completion, its choice, or a chat message. */
export function fieldsOf(given: Record<string, unknown>): GenerationFields {
  const value = choiceOf(given)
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
export function unreadIn(given: Record<string, unknown>): string[] {
  const value = choiceOf(given)
  const members = Object.entries({ ...value, ...messageIn(value) })
  return members.flatMap(([name, member]) => (KNOWN.has(name) || member == null ? [] : name))
}
