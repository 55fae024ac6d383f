// What the backends that run a model in process share to answer a chat request.
import { GateInputError, isRecord } from '../base/errors.ts'
import { checkValue, is } from '../base/options.ts'
import { printable } from '../base/text.ts'
import type { ChatReply, ChatRequest, ToolCall } from '../kinds/reply/chat.ts'
import { readJson, type Spelled, writeJson } from '../kinds/reply/json-value.ts'
import { splitThought } from '../kinds/reply/read.ts'

/** They cannot change a greedy reply. */
const WITHOUT_EFFECT = ['seed', 'top_p', 'top_k', 'min_p', 'user', 'metadata', 'store']
/** Each does nothing at this value. */
const NEUTRAL: Record<string, unknown> = {
  temperature: 0,
  frequency_penalty: 0,
  presence_penalty: 0,
  repeat_penalty: 1,
  tool_choice: 'auto',
  parallel_tool_calls: true,
}

/** Throws on a member of the request that would be dropped. */
export function refuseMembers(backend: string, request: ChatRequest, honoured: readonly string[]): void {
  for (const [name, value] of Object.entries(request)) {
    if (value == null || honoured.includes(name) || WITHOUT_EFFECT.includes(name) || NEUTRAL[name] === value) continue
    if (name === 'response_format' && isRecord(value) && value.type === 'text') continue
    throw new GateInputError(
      `${backend} cannot honour the request's ${printable(name)}. Take it out of the case, or use a server, as with llamaServer().`,
    )
  }
}

export const stopsOf = ({ stop }: ChatRequest): string[] => [stop ?? []].flat()

/** The text before the first stop word, if it has one. */
export function beforeStop(text: string, request: ChatRequest): string | undefined {
  const starts = stopsOf(request).map((stop) => text.indexOf(stop))
  return starts.some((at) => at >= 0) ? text.slice(0, Math.min(...starts.filter((at) => at >= 0))) : undefined
}

const OF_TRANSFORMERS = [
  'messages',
  'tools',
  'chat_template_kwargs',
  'max_tokens',
  'stop',
  'repetition_penalty',
  'repeat_penalty',
]

/** Checks a request for Transformers, in Python or in JavaScript, and gives its repetition penalty. */
export function checkForTransformers(backend: string, request: ChatRequest): unknown {
  refuseMembers(backend, request, OF_TRANSFORMERS)
  const penalty = request.repetition_penalty ?? request.repeat_penalty ?? undefined
  if (penalty !== undefined) checkValue(`${backend}: the repetition penalty`, penalty, is.positive)
  checkValue(`${backend}: max_tokens`, request.max_tokens, is.positiveCount)
  return penalty
}

/** What a model wrote for a prompt, up to any stop word. */
export interface WrittenReply {
  text: string
  tokens: number[]
  /** By itself, and not at `max_tokens`. */
  stopped: boolean
  /** The prompt's tokens that came from a cache. `null` where that is not known. */
  cached: number | null
}

export function replyFrom(
  { text, tokens, stopped, cached }: WrittenReply,
  prompt: number[],
  request: ChatRequest,
): ChatReply {
  const message = messageFrom(text, request)
  return {
    message,
    finish_reason: !stopped ? 'length' : message.tool_calls ? 'tool_calls' : 'stop',
    tokens,
    usage: {
      prompt_tokens: prompt.length,
      completion_tokens: tokens.length,
      ...(cached !== null && { prompt_tokens_details: { cached_tokens: cached } }),
    },
  }
}

const TAGGED_CALL = /\s*<tool_call>(.*?)<\/tool_call>\s*/gs

/**
 * Splits what a model wrote into reasoning, text and tool calls. It knows calls in `<tool_call>` tags, and a reply that is
 * nothing but calls in JSON. Any other form stays text.
 */
export function messageFrom(written: string, request: ChatRequest): ChatReply['message'] {
  const { text, reasoning } = splitThought(written)
  let content = text
  let calls: ToolCall[] = []
  if (request.tools?.length && request.tool_choice !== 'none') {
    content = content.replace(TAGGED_CALL, (whole, json: string) => {
      const found = callsIn(json)
      calls.push(...found)
      return found.length > 0 ? '' : whole
    })
    if (calls.length === 0) {
      calls = callsIn(content)
      if (calls.length > 0) content = ''
    }
  }
  return {
    content: calls.length > 0 && content === '' ? null : content,
    ...(calls.length > 0 && { tool_calls: calls }),
    ...(reasoning && { reasoning_content: reasoning }),
  }
}

/** None unless each value is a call. */
function callsIn(json: string): ToolCall[] {
  const values = [readJson(json) ?? null].flat()
  const calls = values.flatMap((value): ToolCall | [] => {
    const { '"name"': name, ...rest } = isRecord(value) ? value : {}
    const given = rest['"arguments"'] ?? rest['"parameters"']
    if (typeof name !== 'string' || !name.startsWith('"') || !isRecord(given)) return []
    return { type: 'function', function: { name: JSON.parse(name) as string, arguments: writeJson(given as Spelled) } }
  })
  return calls.length === values.length ? calls : []
}
