import { randomUUID } from 'node:crypto'
import { DoesNotFitError } from '../../base/errors.ts'
import { formatCount, plural } from '../../base/text.ts'
import type { Image } from '../answers.ts'
import type { GenerateReply, GenerateRequest } from '../backend.ts'
import { readImage } from '../image-bytes.ts'
import type { Client } from './client.ts'
import { leastTokens, type Offer } from './discover.ts'
import type { OpenAiCompatibleOptions } from './options.ts'

const PATH = 'v1/chat/completions'
/** A template may trim the message, and tokens may merge where the two meet. */
const TOKENS_LOST_AT_JOINS = 4
const GREETING = { message: 'Hello', reuse: false }

/** One user message, and how to evaluate it. */
export interface Turn {
  message: string
  images?: Image[] | undefined
  answerPrefix?: string | undefined
  /** Whether the server may use what it has cached. */
  reuse: boolean
}

export interface Usage {
  promptTokens: number
  /** `undefined` when the server does not say. */
  cachedTokens: number | undefined
  /** What the prompt holds beyond its text and template, which is its images. */
  imageTokens: number
}

export interface TopToken {
  token: string
  logprob: number
}

/** The members of a reply, or of a streamed chunk, that are read here. A server may leave out any of them. */
interface Completion {
  choices?: {
    finish_reason?: string | null
    delta?: { content?: string | null }
    logprobs?: { content?: { top_logprobs?: TopToken[] }[] | null } | null
  }[]
  usage?: { prompt_tokens?: number; prompt_tokens_details?: { cached_tokens?: number } | null } | null
  timings?: { cache_n?: number }
}

/** Greedy chat completions whose prompts are proven whole. */
export class Chat {
  readonly topLogprobs: number

  readonly #client: Client
  readonly #offer: Offer
  readonly #options: OpenAiCompatibleOptions
  #prepared: { message: string; images: Image[] | undefined; count: number } | undefined
  #templateTokens: Promise<number> | undefined

  constructor(client: Client, offer: Offer, options: OpenAiCompatibleOptions) {
    this.#client = client
    this.#offer = offer
    this.#options = options
    this.topLogprobs = options.topLogprobs ?? (offer.templated ? 1000 : 20)
  }

  /** Asks for one token, and throws the server's refusal of that. */
  async greet(): Promise<Completion> {
    return this.#client.json(PATH, await this.#body(GREETING, { max_tokens: 1 }))
  }

  /** Counts a turn's tokens ahead of `firstToken`, so that those requests are not timed with it. */
  async prepare(message: string, images: Image[] | undefined): Promise<void> {
    this.#prepared = { message, images, count: await this.#countWithRoom({ message, images, reuse: false }, 1) }
  }

  /** The likeliest first tokens of the reply. */
  async firstToken(turn: Turn): Promise<Usage & { top: TopToken[] }> {
    const ready = this.#prepared
    const isReady = ready?.message === turn.message && ready.images === turn.images
    const expected = isReady ? ready.count : await this.#countWithRoom(turn, 1)
    const body = await this.#body(turn, { max_tokens: 1, logprobs: true, top_logprobs: this.topLogprobs })
    const reply: Completion = await this.#client.json(PATH, body)
    // A count shows a cut only in a reply to the prompt.
    if (!reply.choices?.[0]) throw this.#client.error(`answered /${PATH} with no choices`)
    const usage = this.#usage(reply, expected, turn)
    const top = reply.choices?.[0]?.logprobs?.content?.[0]?.top_logprobs
    if (!Array.isArray(top) || top.length === 0)
      throw this.#client.error('gave no top_logprobs, so options cannot be scored')
    return { ...usage, top }
  }

  async generate({ prompt, answerPrefix = '', maxTokens }: GenerateRequest): Promise<GenerateReply> {
    // A prompt that hit the cache would report a first token sooner than a user gets it.
    const turn = { message: prompt, answerPrefix, reuse: false }
    const expected = await this.#countWithRoom(turn, maxTokens)
    const body = await this.#body(turn, {
      max_tokens: maxTokens,
      stream: true,
      stream_options: { include_usage: true },
    })
    const chunks: { data: Completion; ms: number }[] = await this.#client.events(PATH, body)
    if (!chunks.some(({ data }) => data.choices?.[0]?.finish_reason)) {
      throw this.#client.error('ended its stream before the reply was finished, so it may have died')
    }
    const { promptTokens } = this.#usage(chunks.findLast(({ data }) => data.usage)?.data ?? {}, expected, turn)

    const pieces = chunks.map(({ data, ms }) => ({ text: data.choices?.[0]?.delta?.content ?? '', ms }))
    // Some servers send the forced start back, all in the first piece.
    const first = pieces.find(({ text }) => text !== '')
    if (first?.text.startsWith(answerPrefix)) first.text = first.text.slice(answerPrefix.length)
    const written = pieces.filter(({ text }) => text !== '')
    const text = this.#client.withoutSecret(written.map((piece) => piece.text).join(''))
    return { text, promptTokens, tokenTimesMs: written.map(({ ms }) => ms) }
  }

  /** The tokens that every prompt which starts with `document` has in common, without its images. */
  async documentTokens(document: string, suffix: string): Promise<number> {
    const { templated, vocabulary } = this.#offer
    if (!templated) return (await vocabulary!.tokenize(document)).length
    const alone = await templated(await this.#body({ message: document, reuse: true }))
    const asked = await templated(await this.#body({ message: document + suffix, reuse: true }))
    const parting = alone.findIndex((token, at) => token !== asked[at])
    return parting < 0 ? alone.length : parting
  }

  async #body({ message, images = [], answerPrefix, reuse }: Turn, members: object = {}): Promise<object> {
    const pictures = (await Promise.all(images.map(readImage))).map(({ bytes, mediaType }) => ({
      type: 'image_url',
      image_url: { url: `data:${mediaType};base64,${bytes.toString('base64')}` },
    }))
    const content = pictures.length > 0 ? [...pictures, { type: 'text', text: message }] : message
    return {
      model: this.#options.model,
      messages: [{ role: 'user', content }, ...(answerPrefix ? [{ role: 'assistant', content: answerPrefix }] : [])],
      temperature: 0,
      // An answer is read from the first token of the reply, so the model must not think first.
      chat_template_kwargs: { enable_thinking: false },
      ...(answerPrefix && { continue_final_message: true, add_generation_prompt: false }),
      // The first is llama-server's. A salt that is never used again does the same for vLLM and SGLang.
      ...(reuse ? { cache_prompt: true } : { cache_prompt: false, cache_salt: randomUUID() }),
      ...members,
      ...this.#options.extraBody,
    }
  }

  /** How many tokens the server must report for this turn's text. It throws when those and the reply do not fit. */
  async #countWithRoom(turn: Turn, maxTokens: number): Promise<number> {
    const { templated, vocabulary, contextSize = Infinity, vision } = this.#offer
    if (turn.images?.length && !vision)
      throw new DoesNotFitError('the server takes no images. If it does, give vision: true.')
    const text = turn.message + (turn.answerPrefix ?? '')
    let count: number
    if (templated) count = (await templated(await this.#body({ ...turn, images: [] }))).length
    else count = (await leastTokens(this.#offer, text)) + (vocabulary ? await this.#measureTemplate() : 0)
    if (count + maxTokens <= contextSize) return count
    throw new DoesNotFitError(
      `the prompt has ${plural(count, 'token')}, with ${maxTokens} more for the reply, and ${formatCount(contextSize)} fit`,
    )
  }

  /** What the chat template adds to a message. Without it, a cut smaller than the template would not show. */
  #measureTemplate(): Promise<number> {
    const measure = async (): Promise<number> => {
      const reply = await this.greet()
      const own = await this.#offer.vocabulary!.tokenize(GREETING.message)
      return Math.max(0, this.#usage(reply, 0, GREETING).promptTokens - own.length)
    }
    return (this.#templateTokens ??= measure().catch((error: unknown) => {
      this.#templateTokens = undefined
      throw error
    }))
  }

  #usage({ usage, timings }: Completion, expected: number, { images }: Turn): Usage {
    const promptTokens = usage?.prompt_tokens
    if (typeof promptTokens !== 'number' || promptTokens <= 0) {
      throw this.#client.error('gave no usage.prompt_tokens, so nothing shows that it took the prompt whole')
    }
    if (promptTokens < expected - TOKENS_LOST_AT_JOINS) {
      const hint = this.#options.tokenizer ? ', or check that tokenizer is the right one' : ''
      const fault = `cut the prompt: it read ${formatCount(promptTokens)} of ${formatCount(expected)} or more tokens`
      throw new DoesNotFitError(this.#client.error(`${fault}. Raise its context size${hint}.`).message)
    }
    const imageTokens = images?.length ? promptTokens - expected : 0
    if (images?.length && imageTokens <= TOKENS_LOST_AT_JOINS) {
      throw this.#client.error('dropped an image: it counted no more tokens than the text has')
    }
    const cached = usage?.prompt_tokens_details?.cached_tokens ?? timings?.cache_n
    return { promptTokens, cachedTokens: typeof cached === 'number' ? cached : undefined, imageTokens }
  }
}
