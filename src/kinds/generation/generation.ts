import { isRecord } from '../../base/errors.ts'
import { isTypedArray, namedEntries, type TypedArray } from '../../base/tensor.ts'
import { describeValue, formatCount, printable } from '../../base/text.ts'
import { type Flaw, isFlaw } from '../flaw.ts'
import { outOfPipeline, type PipelineText } from '../reply/pipeline.ts'
import { fieldsOf, type GenerationFields, isOneGeneration, replyFlaw, unreadIn } from './fields.ts'
import { readToolCalls } from './tool-calls.ts'

interface TokenLogprob {
  token?: string | number
  id?: number
  logprob: number
  /** They tell apart two tokens that are parts of a character, and so have one spelling. */
  bytes?: readonly number[] | null
}

/** One position: the chosen token's log-probability, the top ones by token, or an entry of OpenAI's `logprobs.content`. */
export type Logprobs =
  | number
  | Readonly<Record<string, number>>
  | ReadonlyMap<string | number, number>
  | readonly TokenLogprob[]
  | (TokenLogprob & { top_logprobs?: readonly TokenLogprob[] })

interface ReplyMessage {
  role?: string
  content?: string | null
  tool_calls?: readonly object[] | null
}

/** Text, token ids, or both with the log-probabilities at each token. Also a server's completion, choice or message. */
export type Generation =
  | string
  | readonly number[]
  | TypedArray
  | {
      text?: string | null
      tokens?: readonly (number | string)[] | TypedArray
      logprobs?: readonly Logprobs[] | TypedArray | ServedLogprobs | null
      tool_calls?: ReplyMessage['tool_calls']
      message?: ReplyMessage
    }
  | ReplyMessage
  | { choices: readonly object[] }
  | PipelineText
  | readonly PipelineText[]

/** As in a choice of a chat completion, or of a plain one. */
type ServedLogprobs =
  | { content: readonly Logprobs[] | null }
  | { tokens?: readonly string[]; token_logprobs?: readonly number[]; top_logprobs?: readonly object[] | null }

/** One generation, or a batch: an array, or an object or Map keyed by case id. */
export type Generations =
  | Generation
  | readonly Generation[]
  | Readonly<Record<string, Generation>>
  | ReadonlyMap<string, Generation>

export interface ReadGeneration {
  text?: string
  tokens?: (number | string)[]
  /** Log-probabilities by token, at each position. */
  logprobs?: Map<string, number>[]
  /** As `readToolCalls` spells them. Absent when there are none. */
  calls?: string
  /** Where its tokens go by their bytes: the same by their spellings, for a side that gives no bytes. */
  spelled?: ReadGeneration
  /** The members that were not read. */
  unread?: string[]
}

/** Cases by id. A lone generation has the id `undefined`. */
export type ReadBatch = Map<string | undefined, ReadGeneration>

/** The cases of a batch, not yet read, or `undefined` for a value that is neither a generation nor a batch. */
export function generationsIn(raw: unknown): Map<string | undefined, unknown> | undefined {
  const value = outOfPipeline(raw)
  const isIds = isTypedArray(value) || (Array.isArray(value) && value.some(isNumeric))
  if (typeof value === 'string' || isIds || isOneGeneration(value)) {
    return new Map([[undefined, value]])
  }
  if (Array.isArray(value)) return new Map(Array.from(value, (item, index) => [String(index), item]))
  return namedEntries(value)
}

export function readBatch(raw: unknown): ReadBatch | Flaw {
  const cases = generationsIn(raw)
  const expected = 'text, token ids, { text, tokens, logprobs } or a batch of them'
  if (!cases) return { flaw: `must be ${expected}, not ${describeValue(raw)}`, wrongType: true }
  const batch: ReadBatch = new Map()
  for (const [id, value] of cases) {
    const generation = readGeneration(value)
    if (isFlaw(generation))
      return id === undefined ? generation : { flaw: `'s case ${printable(id)} ${generation.flaw}` }
    batch.set(id, generation)
  }
  return batch
}

export function isEmpty({ text, tokens, calls }: ReadGeneration): boolean {
  return !calls && (text === undefined ? tokens!.length === 0 : text === '')
}

function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint'
}

function listOf(value: unknown): unknown[] | undefined {
  return Array.isArray(value) || isTypedArray(value) ? Array.from(value as ArrayLike<unknown>) : undefined
}

function readGeneration(raw: unknown): ReadGeneration | Flaw {
  const value = outOfPipeline(raw)
  if (typeof value === 'string') return { text: value }
  const given = listOf(value) ? { tokens: value } : value
  if (!isRecord(given)) return { flaw: `is ${describeValue(value)}, not a generation` }
  const unanswered = replyFlaw(given)
  if (unanswered) return unanswered
  const fields = fieldsOf(given)
  const [spelled, calls, unread] = [readFields(fields), readToolCalls(fields.tool_calls), unreadIn(given)]
  if (isFlaw(spelled)) return spelled
  if (isFlaw(calls)) return calls
  const rest = { ...(calls && { calls }), ...(unread.length > 0 && { unread }) }

  const positions = listOf(fields.logprobs)
  if (!positions?.some(hasBytes) || typeof spelled.tokens![0] !== 'string') return { ...spelled, ...rest }
  const logprobs = positions.map(namedByBytes)
  const tokens = spelled.tokens!.map((token, at) =>
    hasBytes(positions[at]) ? (logprobs[at] as TokenLogprob).token : token,
  )
  const exact = readFields({ ...fields, tokens, logprobs })
  return isFlaw(exact) ? exact : { ...exact, ...rest, spelled: { ...spelled, ...rest } }
}

const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

function hasBytes(entry: unknown): entry is TokenLogprob & { bytes: number[]; top_logprobs?: unknown } {
  return isEntry(entry) && Array.isArray(entry.bytes) && entry.bytes.length > 0
}

/** An entry and its alternatives, with each token as the text of its bytes, or else as `<0xF0><0x9F>`. */
function namedByBytes(entry: unknown): unknown {
  if (!hasBytes(entry)) return entry
  const top_logprobs = listOf(entry.top_logprobs)?.map(namedByBytes)
  try {
    return { ...entry, top_logprobs, token: UTF8.decode(Uint8Array.from(entry.bytes)) }
  } catch {
    return {
      ...entry,
      top_logprobs,
      token: entry.bytes.map((byte) => `<0x${byte.toString(16).toUpperCase()}>`).join(''),
    }
  }
}

function readFields(fields: GenerationFields): ReadGeneration | Flaw {
  const { text } = fields
  if (text !== undefined && typeof text !== 'string') return { flaw: `has ${describeValue(text)} as its text` }
  for (const name of ['tokens', 'logprobs'] as const) {
    if (fields[name] != null && !listOf(fields[name]))
      return { flaw: `has ${describeValue(fields[name])} as its ${name}` }
  }

  const positions = listOf(fields.logprobs)
  const namesItsToken = (entry: unknown): entry is TokenLogprob => isEntry(entry) && (entry.id ?? entry.token) != null
  const listed =
    listOf(fields.tokens) ??
    (positions?.every(namesItsToken) ? positions.map(({ id, token }) => id ?? token) : undefined)
  if (!listed) {
    if (positions) return { flaw: 'has logprobs without the tokens that they belong to' }
    return text === undefined ? { flaw: 'has neither text nor tokens' } : { text }
  }
  const tokens = listed.map((token) => (isNumeric(token) ? Number(token) : token)) as (number | string)[]
  const bad = tokens.findIndex((token) => typeof token !== 'string' && !Number.isSafeInteger(token))
  if (bad >= 0) return { flaw: `has ${describeValue(tokens[bad])} as token ${bad}` }
  const generation = { ...(text !== undefined && { text }), tokens }
  if (!positions) return generation

  if (positions.length !== tokens.length) {
    return { flaw: `has ${formatCount(tokens.length)} tokens and logprobs for ${formatCount(positions.length)}` }
  }
  const logprobs: Map<string, number>[] = []
  for (const [index, position] of positions.entries()) {
    const token = tokens[index]!
    const entries = readPosition(position, token)
    // Some runtimes round a certain token's log-probability to just above 0.
    const wrong = entries.find(([, logprob]) => typeof logprob !== 'number' || !(logprob <= 1e-4))
    if (wrong)
      return { flaw: `has ${describeValue(wrong[1])} at token ${index}, where a log-probability (0 or less) belongs` }
    // Two ids can share one spelling. The likelier one stands for it on both sides.
    const byToken = new Map((entries as [string, number][]).sort((a, b) => a[1] - b[1]))
    if (!byToken.has(String(token)))
      return { flaw: `has no log-probability for its own token ${index}, ${describeValue(token)}` }
    logprobs.push(byToken)
  }
  return { ...generation, logprobs }
}

function isEntry(value: unknown): value is TokenLogprob & { top_logprobs?: unknown } {
  return isRecord(value) && 'logprob' in value && ('token' in value || 'id' in value || 'top_logprobs' in value)
}

function readPosition(position: unknown, chosen: number | string): [string, unknown][] {
  const fromEntry = (entry: unknown): [string, unknown] =>
    isEntry(entry)
      ? [String(typeof chosen === 'number' ? (entry.id ?? entry.token) : entry.token), entry.logprob]
      : ['', entry]
  if (Array.isArray(position)) return position.map(fromEntry)
  if (isEntry(position)) {
    const top = (listOf(position.top_logprobs) ?? []).map(fromEntry)
    // Tokens given as ids cannot be found among alternatives that have only spellings.
    const comparable = typeof chosen === 'string' || position.id !== undefined || typeof position.token === 'number'
    return [...(comparable ? top : []), [String(chosen), position.logprob]]
  }
  return [...(namedEntries(position) ?? [[String(chosen), position] as [string, unknown]])]
}
