// What every request to /chat/completions shares: the shape of a reply, and the proof that its prompt was whole.
import { randomUUID } from 'node:crypto'
import { DoesNotFitError } from '../../base/errors.ts'
import { formatCount, plural } from '../../base/text.ts'
import type { Client } from './client.ts'
import type { Offer } from './offer.ts'
import type { TopToken } from './sampler.ts'

export const CHAT_PATH = 'v1/chat/completions'
/** A template may trim the message, and tokens may merge where the two meet. */
export const TOKENS_LOST_AT_JOINS = 4

export interface ReplyPart {
  content?: string | null
  refusal?: string | null
  reasoning?: string | null
  reasoning_content?: string | null
  tool_calls?: unknown
}

/** The members of a reply, or of a streamed chunk, that are read. A server may leave out any of them. */
export interface Completion {
  choices?: {
    finish_reason?: string | null
    message?: ReplyPart
    delta?: ReplyPart
    logprobs?: { content?: (Partial<TopToken> & { id?: number; top_logprobs?: TopToken[] })[] | null } | null
    /** vLLM's. */
    token_ids?: unknown
    /** SGLang's. */
    response_token_ids?: unknown
  }[]
  usage?: {
    prompt_tokens?: number
    completion_tokens?: number
    prompt_tokens_details?: { cached_tokens?: number } | null
  } | null
  timings?: { cache_n?: number }
  __verbose?: { tokens?: unknown }
}

export interface Usage {
  promptTokens: number
  /** `undefined` when the server does not say. */
  cachedTokens: number | undefined
  /** What the prompt holds beyond its text and template, which is its images. */
  imageTokens: number
}

/** The first is llama-server's. A salt that is never used again does the same for vLLM and SGLang. */
export const avoidingCache = (): object => ({ cache_prompt: false, cache_salt: randomUUID() })

export function refuseTooLong({ contextSize = Infinity }: Offer, count: number, maxTokens: number): void {
  if (count + maxTokens <= contextSize) return
  throw new DoesNotFitError(
    `the prompt has ${plural(count, 'token')}, with ${maxTokens} more for the reply, and ${formatCount(contextSize)} fit`,
  )
}

export function refuseImages({ vision }: Offer): void {
  if (!vision) throw new DoesNotFitError('the server takes no images. If it does, give vision: true.')
}

export function refuseWithheld(client: Client, pieces: Completion[]): void {
  const choices = pieces.flatMap((piece) => piece.choices?.[0] ?? [])
  if (choices.some((one) => one.finish_reason === 'content_filter' || (one.delta ?? one.message)?.refusal))
    throw client.error('withheld its reply, by a content filter or a refusal, so its users get no answer')
}

/** `expected` is the least that the prompt's text can count. */
export function readUsage(
  client: Client,
  offer: Offer,
  { usage, timings }: Completion,
  expected: number,
  hasImages: boolean,
): Usage {
  const promptTokens = usage?.prompt_tokens
  if (typeof promptTokens !== 'number' || promptTokens <= 0) {
    throw client.error('gave no usage.prompt_tokens, so nothing shows that it took the prompt whole')
  }
  if (promptTokens < expected - TOKENS_LOST_AT_JOINS) {
    const hint = offer.hasOwnTokenizer ? ', or check that tokenizer is the right one' : ''
    const fault = `cut the prompt: it read ${formatCount(promptTokens)} of ${formatCount(expected)} or more tokens`
    throw new DoesNotFitError(client.error(`${fault}. Raise its context size${hint}.`).message)
  }
  // Ollama cuts a prompt to its context, which words alone may not show.
  if (offer.ollama && promptTokens >= (offer.contextSize ?? Infinity)) {
    const fault = `cut the prompt: it filled the context of ${plural(promptTokens, 'token')}. Raise its context size.`
    throw new DoesNotFitError(client.error(fault).message)
  }
  const imageTokens = hasImages ? promptTokens - expected : 0
  if (hasImages && imageTokens <= TOKENS_LOST_AT_JOINS) {
    throw client.error('dropped an image: it counted no more tokens than the text has')
  }
  const cached = usage?.prompt_tokens_details?.cached_tokens ?? timings?.cache_n
  return { promptTokens, cachedTokens: typeof cached === 'number' ? cached : undefined, imageTokens }
}
