import { isRecord } from '../../base/errors.ts'
import { describeValue, plural, printable } from '../../base/text.ts'
import { type Flaw, isFlaw } from '../flaw.ts'
import type { ToolCall } from './chat.ts'
import { outOfPipeline } from './pipeline.ts'

/** What a user gets for one request. */
export interface Reply {
  text: string
  /** `arguments` is JSON text, as it was written. */
  calls: { name: string; arguments: string }[]
  /** `stop`, `length`, `tool_calls` or a server's own, if it gave one. */
  finish?: string | undefined
  /** It reasoned before it answered. */
  reasoned: boolean
  /** How its form departs from OpenAI's. Each follows "has". */
  quirks: string[]
}

const MESSAGE_MEMBERS = ['content', 'tool_calls', 'reasoning_content', 'reasoning', 'refusal', 'function_call']
const FINISHES: Record<string, string> = {
  eos: 'stop',
  eos_token: 'stop',
  stop_sequence: 'stop',
  function_call: 'tool_calls',
}
const THOUGHT = /^\s*<think>(.*?)(?:<\/think>\s*|$)/s

/** A text without the reasoning that it starts with, in `<think>` tags. */
export function splitThought(written: string): { text: string; reasoning: string } {
  const [thought = '', reasoning = ''] = THOUGHT.exec(written) ?? []
  return { text: written.slice(thought.length), reasoning: reasoning.trim() }
}

/** Whether it is one completion, choice or message, and not replies by case id. */
export function isOneReply(given: unknown): boolean {
  const raw = outOfPipeline(given)
  if (!isRecord(raw)) return typeof raw === 'string'
  const names = Object.keys(raw)
  const isChoice = isRecord(raw.message) && ('finish_reason' in raw || !Object.values(raw).every(isOneReply))
  if (Array.isArray(raw.choices) || isChoice || names.join() === 'message') return true
  return raw.role === 'assistant' || (names.length > 0 && names.every((name) => MESSAGE_MEMBERS.includes(name)))
}

/** From a completion, a choice, a message or a text. */
export function readReply(output: unknown): Reply | Flaw {
  const raw = outOfPipeline(output)
  if (typeof raw === 'string') return readReply({ content: raw })
  if (!isRecord(raw)) return { flaw: `is ${describeValue(raw)}, not a reply` }
  if (raw.error != null) return { flaw: `is an error: ${printable(JSON.stringify(raw.error), 200)}` }
  if (Array.isArray(raw.choices)) {
    const { length } = raw.choices
    return length === 1 ? readReply(raw.choices[0]) : { flaw: `has ${plural(length, 'choice')}, and a reply is one` }
  }
  if ('delta' in raw) return { flaw: 'is one chunk of a stream, not a whole reply' }
  const message = isRecord(raw.message) ? raw.message : raw
  if (!MESSAGE_MEMBERS.some((name) => name in message)) return { flaw: 'has no message with content or tool_calls' }

  const content = contentOf(message.content ?? message.refusal ?? '')
  if (content === undefined) return { flaw: `has ${describeValue(message.content)} as its content` }
  const calls = readCalls(message.tool_calls ?? (message.function_call ? [message.function_call] : []))
  if (isFlaw(calls)) return calls
  const { text, reasoning } = splitThought(content)
  const reasoned = [reasoning, message.reasoning_content, message.reasoning, message.thinking].some(
    (one) => typeof one === 'string' && one.trim() !== '',
  )
  if (reasoned && text.trim() === '' && calls.length === 0)
    return { flaw: 'holds only reasoning, and no answer. Raise max_tokens, or turn thinking off' }
  const finish = raw.finish_reason ?? raw.done_reason
  // Tags that reach the user are part of the text.
  return {
    text: content,
    calls,
    reasoned: reasoned && text === content,
    finish: finishOf(finish),
    quirks: quirksIn(message, finish),
  }
}

function quirksIn({ role = 'assistant', tool_calls: given }: Record<string, unknown>, finish: unknown): string[] {
  const calls = (Array.isArray(given) ? given : []) as ToolCall[]
  const ids = calls.flatMap(({ id }) => id || [])
  const isText = (values: unknown): boolean => typeof values === 'string' && values.trim() !== ''
  return [
    role !== 'assistant' && 'another role than assistant',
    finish == null && 'no finish_reason',
    ids.length < calls.length && 'a tool call with no id',
    new Set(ids).size < ids.length && 'two tool calls with one id',
    !calls.every((call) => isText(call.function?.arguments)) && 'arguments that JSON.parse cannot take as they came',
  ].filter((quirk) => quirk !== false)
}

/** Notes on what is no change in value, and may yet break a client. */
export const newQuirks = (candidate: Reply, reference: Reply): string[] =>
  candidate.quirks
    .filter((quirk) => !reference.quirks.includes(quirk))
    .map((quirk) => `unlike the reference's, a reply of the candidate has ${quirk}`)

const finishOf = (given: unknown): string | undefined =>
  typeof given !== 'string' ? undefined : Object.hasOwn(FINISHES, given) ? FINISHES[given] : given

function contentOf(content: unknown): string | undefined {
  if (!Array.isArray(content)) return typeof content === 'string' ? content : undefined
  const texts = content.map((part: unknown) => isRecord(part) && part.text)
  return texts.every((text) => typeof text === 'string') ? texts.join('') : undefined
}

function readCalls(given: unknown): Reply['calls'] | Flaw {
  if (!Array.isArray(given)) return { flaw: `has ${describeValue(given)} as its tool_calls` }
  const calls: Reply['calls'] = []
  for (const call of given as unknown[]) {
    const { name, arguments: values } = isRecord(call)
      ? isRecord(call.function)
        ? call.function
        : call
      : ({} as never)
    if (typeof name !== 'string') return { flaw: 'has a tool call with no name' }
    // Some servers write nothing for a tool that takes nothing.
    calls.push({ name, arguments: typeof values === 'string' ? values.trim() || '{}' : JSON.stringify(values ?? {}) })
  }
  return calls
}
