import type { Image } from '../answers.ts'
import type { GenerateReply, GenerateRequest } from '../backend.ts'
import { messageFrom } from '../chat.ts'
import { readImage } from '../image-bytes.ts'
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
  type Usage,
} from './completion.ts'
import { mayBeSampled, refuseGreedy, refuseSampled, UNSAMPLED } from './flattened.ts'
import { leastTokens, type Offer } from './offer.ts'
import { Members } from './members.ts'
import type { OpenAiCompatibleOptions } from './options.ts'
import { refuseOverruled, type TopToken } from './sampler.ts'
import { closesThought, opensThought, startsThought } from './thought.ts'

const HINTS = [
  'chat_template_kwargs',
  'cache_prompt',
  'cache_salt',
  'continue_final_message',
  'add_generation_prompt',
  'stream_options',
]
const GREETING = { message: 'Hello', reuse: false }
/** One token in any vocabulary. */
const FORCED_GREETING = { ...GREETING, answerPrefix: 'A' }

/** One user message, and how to evaluate it. */
export interface Turn {
  message: string
  images?: Image[] | undefined
  answerPrefix?: string | undefined
  /** Whether the server may use what it has cached. */
  reuse: boolean
}

interface Chunk {
  data: Completion
  ms: number
}

/** Greedy chat completions whose prompts are proven whole. */
export class Chat {
  readonly topLogprobs: number

  readonly #client: Client
  readonly #offer: Offer
  readonly #options: OpenAiCompatibleOptions
  readonly #members: Members
  #prepared: { message: string; images: Image[] | undefined; count: number } | undefined
  /** Whether its log-probabilities are known to be those before sampling. */
  #listsOwnLogprobs: boolean

  constructor(client: Client, offer: Offer, options: OpenAiCompatibleOptions) {
    this.#client = client
    this.#offer = offer
    this.#options = options
    this.#members = new Members(HINTS, options.extraBody)
    this.#listsOwnLogprobs = offer.dialect === 'llama-server' || offer.ollama !== undefined
    this.topLogprobs = options.topLogprobs ?? (offer.templated ? 1000 : 20)
  }

  /** Asks for one token, and throws the server's refusal of that. */
  async greet(): Promise<Completion> {
    return this.#complete(await this.#body(GREETING, { max_tokens: 1 }))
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
    const reply = await this.#askFirstToken(turn)
    // A count shows a cut only in a reply to the prompt.
    if (!reply.choices?.[0]) throw this.#client.error(`answered /${CHAT_PATH} with no choices`)
    const usage = this.#usage(reply, expected, turn)
    const { message, finish_reason: ending, logprobs } = reply.choices[0]
    this.#refuseUnanswered([reply])
    const { top_logprobs: top, ...chosen } = logprobs?.content?.[0] ?? {}
    if ([chosen.token, message?.content].some(startsThought) || (await this.#opensThought()))
      throw this.#onlyReasoning()
    if (!Array.isArray(top) || top.length === 0) {
      const hint =
        ending === 'stop' && !message?.content ? '. Its reply was empty, so a stop word may have ended it' : ''
      throw this.#client.error(`gave no top_logprobs, so options cannot be scored${hint}`)
    }
    const sampling = { temperature: 0, ...this.#options.extraBody }
    if (sampling.temperature === 0) refuseOverruled(this.#client, chosen, top, this.#offer.ollama !== undefined)
    refuseGreedy(this.#client, [top.map(({ logprob }) => logprob)], ', or give extraBody: { temperature: 1 }')
    if (!this.#listsOwnLogprobs && mayBeSampled(sampling, top)) {
      const again = await this.#askFirstToken({ ...turn, reuse: false }, UNSAMPLED)
      const unsampled = again.choices?.[0]?.logprobs?.content?.[0]?.top_logprobs
      // At that temperature, the token that was drawn may be an end, which has no list.
      if (Array.isArray(unsampled)) {
        refuseSampled(this.#client, sampling.temperature, top, unsampled)
        this.#listsOwnLogprobs = true
      }
    }
    return { ...usage, top }
  }

  /** `overrides` take the place of `extraBody`'s members too. */
  async #askFirstToken(turn: Turn, overrides: object = {}): Promise<Completion> {
    const body = await this.#body(turn, { max_tokens: 1, logprobs: true, top_logprobs: this.topLogprobs })
    return this.#complete(body, overrides)
  }

  async generate({ prompt, answerPrefix = '', maxTokens }: GenerateRequest): Promise<GenerateReply> {
    // A prompt that hit the cache would report a first token sooner than a user gets it.
    const turn = { message: prompt, answerPrefix, reuse: false }
    const expected = await this.#countWithRoom(turn, maxTokens)
    if (answerPrefix && !(await this.#continues())) return this.#generateRaw(turn, maxTokens, expected)
    const { chunks, promptTokens, cachedTokens } = await this.#stream(turn, maxTokens, expected)
    this.#refuseUnanswered(chunks.map(({ data }) => data))

    const pieces = chunks.map(({ data, ms }) => ({ text: data.choices?.[0]?.delta?.content ?? '', ms }))
    // Some servers send the forced start back, all in the first piece.
    const first = pieces.find(({ text }) => text !== '')
    if (first?.text.startsWith(answerPrefix)) first.text = first.text.slice(answerPrefix.length)
    const written = pieces.filter(({ text }) => text !== '')
    const text = this.#client.withoutSecret(written.map((piece) => piece.text).join(''))
    this.#refuseBareThought(text)
    const isUnparsed = !answerPrefix && !hasThought(chunks.map(({ data }) => data))
    if (isUnparsed && !closesThought(text) && (await this.#opensThought())) throw this.#onlyReasoning()
    const { obeys, ollama } = this.#offer
    const keptCache = !obeys && (ollama || this.#client.isLmStudio || cachedTokens)
    return { text, promptTokens, ...(!keptCache && { tokenTimesMs: written.map(({ ms }) => ms) }) }
  }

  /** The tokens that every prompt which starts with `document` has in common, without its images. */
  async documentTokens(document: string, suffix: string): Promise<number> {
    const { templated, vocabulary } = this.#offer
    if (!templated) return (await vocabulary!.tokenize(document)).length
    const alone = await this.#templated({ message: document, reuse: true })
    const asked = await this.#templated({ message: document + suffix, reuse: true })
    const parting = alone.findIndex((token, at) => token !== asked[at])
    return parting < 0 ? alone.length : parting
  }

  async #templated(turn: Turn): Promise<number[]> {
    return this.#offer.templated!(this.#members.write(await this.#body(turn)))
  }

  #complete(body: object, overrides: object = {}): Promise<Completion> {
    return this.#members.send(body, (taken) => this.#client.json(CHAT_PATH, { ...taken, ...overrides }))
  }

  async #stream(turn: Turn, maxTokens: number, expected: number): Promise<Usage & { chunks: Chunk[] }> {
    const body = await this.#body(turn, {
      max_tokens: maxTokens,
      stream: true,
      stream_options: { include_usage: true },
    })
    const chunks: Chunk[] = await this.#members.send(body, (taken) => this.#client.events(CHAT_PATH, taken))
    if (!chunks.some(({ data }) => data.choices?.[0]?.finish_reason)) {
      throw this.#client.error('ended its stream before the reply was finished, so it may have died')
    }
    return { chunks, ...this.#usage(chunks.findLast(({ data }) => data.usage)?.data ?? {}, expected, turn) }
  }

  /** Whether the model writes on from a final assistant message. Many templates end that turn, and start another. */
  readonly #continues = remembered(async (): Promise<boolean> => {
    const { render, obeys } = this.#offer
    const rendered = await render?.(this.#members.write(await this.#body(FORCED_GREETING)))
    if (typeof rendered === 'string') return rendered.trimEnd().endsWith(FORCED_GREETING.answerPrefix)
    if (obeys) return true
    const [plain, forced] = [await this.#stream(GREETING, 1, 0), await this.#stream(FORCED_GREETING, 1, 0)]
    return forced.promptTokens === plain.promptTokens + 1
  })

  /** Ollama can be given the whole prompt, with the forced start after its own template. */
  async #generateRaw(turn: Turn, maxTokens: number, expected: number): Promise<GenerateReply> {
    const { ollama } = this.#offer
    const opening = await ollama?.render(this.#members.write(await this.#body({ ...turn, answerPrefix: '' })))
    if (typeof opening !== 'string') {
      throw this.#client.error(
        "does not continue a forced start of the reply, so the model would be asked something else. For recall, give wording: { answerPrefix: '' }.",
      )
    }
    const { text, promptTokens } = await ollama!.complete(opening + turn.answerPrefix, maxTokens)
    const usage = this.#usage({ usage: { prompt_tokens: promptTokens } }, expected, turn)
    this.#refuseBareThought(text)
    return { text: this.#client.withoutSecret(text), promptTokens: usage.promptTokens }
  }

  /** `pieces` are one reply, or the chunks of its stream. */
  #refuseUnanswered(pieces: Completion[]): void {
    refuseWithheld(this.#client, pieces)
    if (hasThought(pieces) && !partsOf(pieces).some((part) => part?.content?.trim())) throw this.#onlyReasoning()
  }

  readonly #opensThought = remembered(async () =>
    opensThought(this.#offer, this.#members.write(await this.#body({ ...GREETING, reuse: true }))),
  )

  /** A server that does not parse reasoning leaves it in the text. */
  #refuseBareThought(text: string): void {
    const { content, reasoning_content } = messageFrom(text, { messages: [] })
    if (reasoning_content && !content?.trim()) throw this.#onlyReasoning()
  }

  #onlyReasoning(): Error {
    return this.#client.error(
      "gave only reasoning, and no answer: the model thinks first. Turn that off on the server, or with extraBody, as in { reasoning_effort: 'none' }.",
    )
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
      ...(this.#offer.ollama && { reasoning_effort: 'none' }),
      ...(answerPrefix && { continue_final_message: true, add_generation_prompt: false }),
      // An application sends no flag to turn a cache on, and one would hide a server that has it off.
      ...(!reuse && avoidingCache()),
      ...members,
    }
  }

  /** How many tokens the server must report for this turn's text. It throws when those and the reply do not fit. */
  async #countWithRoom(turn: Turn, maxTokens: number): Promise<number> {
    const { templated, vocabulary } = this.#offer
    if (turn.images?.length) refuseImages(this.#offer)
    const text = turn.message + (turn.answerPrefix ?? '')
    let count: number
    if (templated) count = (await this.#templated({ ...turn, images: [] })).length
    else count = (await leastTokens(this.#offer, text)) + (vocabulary ? await this.#measureTemplate() : 0)
    refuseTooLong(this.#offer, count, maxTokens)
    return count
  }

  /** What the chat template adds to a message. Without it, a cut smaller than the template would not show. */
  readonly #measureTemplate = remembered(async (): Promise<number> => {
    const reply = await this.greet()
    const own = await this.#offer.vocabulary!.tokenize(GREETING.message)
    return Math.max(0, this.#usage(reply, 0, GREETING).promptTokens - own.length)
  })

  #usage(reply: Completion, expected: number, { images = [] }: Turn): Usage {
    return readUsage(this.#client, this.#offer, reply, expected, images.length > 0)
  }
}

const partsOf = (pieces: Completion[]): (ReplyPart | undefined)[] =>
  pieces.map(({ choices }) => choices?.[0]?.delta ?? choices?.[0]?.message)

const hasThought = (pieces: Completion[]): boolean =>
  partsOf(pieces).some((part) => part?.reasoning || part?.reasoning_content)

/** Keeps the first answer. A failure is not kept. */
function remembered<T>(ask: () => Promise<T>): () => Promise<T> {
  let answer: Promise<T> | undefined
  return () =>
    (answer ??= ask().catch((error: unknown) => {
      answer = undefined
      throw error
    }))
}
