import { isDeepStrictEqual } from 'node:util'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import { sum } from '../../base/statistics.ts'
import { formatCount, plural, printable } from '../../base/text.ts'
import {
  type ChatMessage,
  type ChatReply,
  type ChatRequest,
  textIn,
  type ToolCall,
  wantsJson,
} from '../../kinds/reply/chat.ts'
import type { Abilities, ChatOptions } from '../backend.ts'
import type { Client } from './client.ts'
import {
  avoidingCache,
  CHAT_PATH,
  type Completion,
  readUsage,
  refuseImages,
  refuseTooLong,
  refuseWithheld,
  type ReplyPart,
  TOKENS_LOST_AT_JOINS,
} from './completion.ts'
import { refuseIdleEffort, refuseIgnored } from './ignored.ts'
import { leastTokens, type Offer } from './offer.ts'
import { Members } from './members.ts'
import type { OpenAiCompatibleOptions } from './options.ts'
import { closesThought, opensThought } from './thought.ts'
import { isTokenList } from './tokens.ts'

const HINTS = ['cache_prompt', 'cache_salt', 'logprobs', 'top_logprobs', 'return_token_ids', 'return_tokens', 'verbose']
/** Members under which some server takes the same setting. */
const SYNONYMS = [
  ['max_tokens', 'max_completion_tokens', 'n_predict'],
  ['response_format', 'json_schema', 'grammar', 'structured_outputs', 'guided_json'],
]

/** `chat`, which sends a request as an application would, and `chatPrompt` where the server can show one. */
export function conversationAbilities(client: Client, offer: Offer, options: OpenAiCompatibleOptions): Abilities {
  const { model, extraBody = {} } = options
  const { ollama, prompts } = offer
  const members = new Members(HINTS, extraBody)

  /** Only `max_tokens` may go under another name. */
  function split(request: ChatRequest): [ours: object, own: object] {
    refuseOverrides(request, extraBody)
    refuseIgnored(offer, request)
    ollama?.refuseIgnored(request)
    const { max_tokens, ...own } = request
    return [{ max_tokens }, { ...given(own), model }]
  }
  const write = (request: ChatRequest): Record<string, unknown> => members.write(...split(request))

  async function leastCount(request: ChatRequest): Promise<number> {
    const messages = request.messages.map(withoutMedia)
    if (prompts) return (await prompts.tokens(write({ ...request, messages }))).length
    // Templates may leave out what the model thought in earlier turns.
    const texts = messages.flatMap((message) =>
      textsOf(message).map((text) => (message.role === 'assistant' ? text.split('</think>').at(-1)! : text)),
    )
    return sum(await Promise.all(texts.map((text) => leastTokens(offer, text.trim()))))
  }

  async function chat(request: ChatRequest, { cache = 'warm' }: ChatOptions = {}): Promise<ChatReply> {
    const [ours, own] = split(request)
    const hasImages = request.messages.some((message) => partsOf(message).some(({ type }) => type === 'image_url'))
    if (hasImages) refuseImages(offer)
    const maxTokens = request.max_tokens ?? 1
    const expected = await leastCount(request)
    refuseTooLong(offer, expected, maxTokens)
    if (request.reasoning_effort) await refuseIdleEffort(offer, write(request))
    await ollama?.refuseDroppedTurns(write(request), request.messages.map(textsOf))

    const hints = { ...askingForTokens(offer, { ...own, ...extraBody }), ...(cache === 'cold' && avoidingCache()) }
    const reply: Completion = await members.send({ ...ours, ...hints }, (body) => client.json(CHAT_PATH, body), own)
    const choice = reply.choices?.[0]
    if (!isRecord(choice?.message)) throw client.error(`answered /${CHAT_PATH} with no message`)
    refuseDropped(reply, expected)
    // A gateway may count nothing. The chat task notes that, and holds the reply all the same.
    const usage = reply.usage?.prompt_tokens ? readUsage(client, offer, reply, expected, hasImages) : undefined
    const cachedTokens = usage?.cachedTokens
    // Where the first count was only a floor, the reply may have run into the end of the context.
    if (usage) refuseTooLong(offer, usage.promptTokens, maxTokens)
    refuseWithheld(client, [reply])
    if (cache === 'cold' && offer.obeys && cachedTokens) {
      throw client.error(
        `took ${plural(cachedTokens, 'token')} from its cache when asked not to, so it is no reference for that cache`,
      )
    }
    return given({
      message: await withThoughtMarked(readMessage(client, choice.message), request),
      finish_reason: choice.finish_reason ?? undefined,
      tokens: writtenTokens(reply),
      usage: given({
        ...reply.usage,
        prompt_tokens_details: cachedTokens === undefined ? undefined : { cached_tokens: cachedTokens },
      }),
    }) as ChatReply
  }

  /** A text that never closes the thought which its prompt opened is all reasoning. */
  async function withThoughtMarked(message: ChatReply['message'], request: ChatRequest): Promise<ChatReply['message']> {
    const { content, reasoning_content, tool_calls } = message
    // A grammar can leave the model no room to think.
    const isFree = !wantsJson(request) && !request.grammar
    if (!isFree || !content || reasoning_content || tool_calls || closesThought(content)) return message
    const isOpen = await opensThought(offer, write({ ...request, messages: request.messages.map(withoutMedia) }))
    return isOpen ? { content: null, reasoning_content: content } : message
  }

  /** A prompt that fits the context and still came up short was not too long, and earns no skip. */
  function refuseDropped({ usage }: Completion, expected: number): void {
    const read = usage?.prompt_tokens
    if (offer.contextSize === undefined || !read || read >= expected - TOKENS_LOST_AT_JOINS) return
    const hint = offer.hasOwnTokenizer && !prompts ? ', and that tokenizer is the right one' : ''
    throw client.error(
      `left out a part of the conversation: it read ${formatCount(read)} of ${formatCount(expected)} or more tokens, where ${formatCount(offer.contextSize)} fit. ` +
        `Check that its template keeps every message, such as the system prompt${hint}.`,
    )
  }

  if (!prompts) return { chat }
  return {
    chat,
    chatPrompt(request) {
      if (request.messages.some((message) => partsOf(message).some(({ type }) => type !== 'text'))) {
        throw new GateInputError("a prompt with an image or a sound has no token ids to score. Give method: 'replies'.")
      }
      return prompts.whole(write(request))
    },
  }
}

function refuseOverrides(request: ChatRequest, extraBody: Record<string, unknown>): void {
  const settings: Record<string, unknown> = { stream: false, n: 1, ...given(request) }
  for (const [name, value] of Object.entries(extraBody)) {
    const names = value === undefined ? [name] : (SYNONYMS.find((group) => group.includes(name)) ?? [name])
    const taken = names.find((one) => one in settings && !isDeepStrictEqual(settings[one], value))
    // A seed changes no greedy reply.
    if (taken === undefined || name === 'seed' || (value === undefined && !(name in request))) continue
    throw new GateInputError(
      `extraBody's ${printable(name)} would take the place of the request's ${printable(taken)}. Leave it out of extraBody.`,
    )
  }
}

/** Members that make a server list the ids of what it writes, and change nothing else. */
function askingForTokens({ dialect, settings }: Offer, body: Record<string, unknown>): object {
  if (dialect !== 'llama-server') return dialect ? { return_token_ids: true } : {}
  // Log-probabilities move llama-server's sampling off the GPU, which would hide a fault there.
  const listsLogprobs = !(body.backend_sampling ?? settings.backend_sampling) && !('logprobs' in body)
  return { verbose: true, return_tokens: true, ...(listsLogprobs && { logprobs: true, top_logprobs: 1 }) }
}

/** llama-server's log-probabilities leave out a stop word, and all but the last token of a character. The count shows that. */
function writtenTokens({ choices, usage, __verbose }: Completion): number[] | undefined {
  const { token_ids, response_token_ids, logprobs } = choices![0]!
  const lists = [token_ids, response_token_ids, __verbose?.tokens, logprobs?.content?.map?.(({ id }) => id)]
  return lists.filter(isTokenList).find(({ length }) => length > 0 && length === usage?.completion_tokens)
}

function readMessage(client: Client, message: ReplyPart): ChatReply['message'] {
  const { content = null, tool_calls: calls, reasoning_content, reasoning } = message
  const text = Array.isArray(content) ? textsOf({ role: 'assistant', content }).join('') : content
  if (text !== null && typeof text !== 'string') throw client.error('gave a message whose content is not text')
  if (calls != null && !Array.isArray(calls)) throw client.error('gave tool_calls that are not a list')
  const thought = [reasoning_content, reasoning].find((one) => one && typeof one === 'string')
  return {
    content: text && client.withoutSecret(text),
    ...(calls?.length && { tool_calls: JSON.parse(client.withoutSecret(JSON.stringify(calls))) as ToolCall[] }),
    ...(thought && { reasoning_content: client.withoutSecret(thought) }),
  }
}

type Parts = Exclude<NonNullable<ChatMessage['content']>, string>

const partsOf = ({ content }: ChatMessage): Parts =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? [])

const textsOf = (message: ChatMessage): string[] => partsOf(message).flatMap(({ text }) => text ?? [])

const withoutMedia = (message: ChatMessage): ChatMessage =>
  partsOf(message).every(({ type }) => type === 'text') ? message : { ...message, content: textIn(message) }
