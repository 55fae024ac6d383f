import { setMaxListeners } from 'node:events'
import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'
import { setTimeout as sleep } from 'node:timers/promises'
import { createParser } from 'eventsource-parser'
import { DoesNotFitError, isRecord, messageOf } from '../../base/errors.ts'
import { formatCount, plural, printable } from '../../base/text.ts'
import { type Mask, maskOf } from '../mask.ts'
import { bodySecrets } from '../secret-settings.ts'
import type { OpenAiCompatibleOptions } from './options.ts'
import { isTooLong, reasonIn } from './too-long.ts'

const BUSY = [429, 503]
const ABSENT = [400, 403, 404, 405, 422, 501]
/** LM Studio's answer, with a 200, to a path that it does not have. */
const UNEXPECTED_ENDPOINT = /^\s*{\s*"error"\s*:\s*"Unexpected endpoint or method/
const FIRST_WAIT_MS = 250
const LONGEST_WAIT_MS = 30_000
const NETWORK_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused, so it is not running or has died',
  ECONNRESET: 'it closed the connection before the end of its reply, so it may have died',
  EPIPE: 'it closed the connection during the request, so it may have died',
  ENOTFOUND: 'its name does not resolve',
}

interface HttpReply {
  status: number
  retryAfter: string | undefined
  text: string
}

/** The server would not take a request as it was written. */
export class BadRequest extends Error {}

/** For a server that this process started: why it ended, if it has. */
export type WhyEnded = () => Promise<Error | undefined>

/** Takes a server-sent event's data, and the milliseconds since the request was sent. */
type OnEvent = (data: string, ms: number) => void

/**
 * Requests to one server. It uses `node:http`, since `fetch` gives up on a reply that takes five minutes to start,
 * as a long prompt's does. It follows no redirect, so the key goes to this address only.
 */
export class Client {
  readonly #base: URL
  readonly #model: string
  readonly #key: string
  readonly #mask: Mask
  readonly #maskKey: Mask
  readonly #timeout: number
  readonly #retries: number
  readonly #signal: AbortSignal
  readonly #transport: typeof http | typeof https
  readonly #agent: http.Agent
  readonly #ending: WhyEnded | undefined
  readonly #closing = new AbortController()
  #isLmStudio = false

  constructor(options: OpenAiCompatibleOptions, signal: AbortSignal, ending?: WhyEnded) {
    this.#ending = ending
    this.#base = new URL(options.baseUrl)
    this.#base.pathname = this.#base.pathname.replace(/\/*$/, '/')
    this.#model = options.model
    this.#key = options.apiKey?.trim() ?? ''
    this.#mask = maskOf([this.#key, ...bodySecrets(options.extraBody)])
    this.#maskKey = maskOf(this.#key.length < 8 ? [] : [this.#key])
    this.#timeout = options.timeout ?? 10 * 60_000
    this.#retries = options.retries ?? 4
    this.#signal = AbortSignal.any([signal, this.#closing.signal])
    // Every request of a batch may be waiting to be sent again.
    setMaxListeners(0, this.#signal)
    this.#transport = this.#base.protocol === 'https:' ? https : http
    // The agent queues requests beyond this many.
    this.#agent = new this.#transport.Agent({ maxSockets: options.concurrency ?? 4 })
  }

  /** Known once it has been asked for a path that it lacks. */
  get isLmStudio(): boolean {
    return this.#isLmStudio
  }

  /** `path` starts beside `v1`, which stands for `baseUrl`. Without a body, it is a GET. */
  async json(path: string, body?: object): Promise<Record<string, unknown>> {
    return this.#parse(path, this.#accept(path, await this.#send(path, body)))
  }

  /** For an endpoint at which some servers answer with a bare array. */
  async jsonOrList(path: string, body: object): Promise<Record<string, unknown> | unknown[]> {
    const text = this.#accept(path, await this.#send(path, body))
    const value = parseJson(text)
    return Array.isArray(value) ? value : this.#parse(path, text, value)
  }

  /** For an endpoint that only some servers have. */
  async jsonIfOffered(path: string, body?: object): Promise<Record<string, unknown> | undefined> {
    const reply = await this.#send(path, body)
    if (ABSENT.includes(reply.status)) return undefined
    const text = this.#accept(path, reply)
    // A server may answer every unknown path with its web page, or with an error under a 200.
    const value = parseJson(text)
    return isRecord(value) && !value.error ? value : undefined
  }

  async events(path: string, body: object): Promise<{ data: Record<string, unknown>; ms: number }[]> {
    const events: { text: string; ms: number }[] = []
    const whole = this.#accept(path, await this.#send(path, body, (text, ms) => events.push({ text, ms })))
    // An error may come in place of the stream.
    if (events.length === 0 && whole.trimStart().startsWith('{')) this.#parse(path, whole)
    return events.filter(({ text }) => text !== '[DONE]').map(({ text, ms }) => ({ data: this.#parse(path, text), ms }))
  }

  /** An error about this server. Whatever came from the server must pass through `quote` first. */
  error(fault: string): Error {
    return new Error(`the server at ${this.#base.origin} ${fault}`)
  }

  quote(text: string, max = 400): string {
    return printable(this.#mask(text).trim(), max)
  }

  /** For what the model wrote. A placeholder such as "ollama" is no secret, and may be a word of a true reply. */
  withoutSecret(text: string): string {
    return this.#maskKey(text)
  }

  close(): void {
    this.#closing.abort(new Error('the backend was closed'))
    this.#agent.destroy()
  }

  #accept(path: string, { status, text }: HttpReply): string {
    if (status >= 200 && status < 300) return text
    const again = BUSY.includes(status) ? ` after ${plural(this.#retries + 1, 'attempt')}` : ''
    const isMisplaced = status === 404 && !this.#base.pathname.endsWith('/v1/')
    const hint =
      status === 401 || status === 403
        ? '. Check apiKey'
        : isMisplaced
          ? '. Check baseUrl, which usually ends in /v1'
          : ''
    throw this.#refusal(`answered ${status} to ${this.#url(path).pathname}${again}${hint}`, text, status)
  }

  /** Under an address that does not end in /v1, nothing is asked outside it. */
  #url(path: string): URL {
    if (path.startsWith('v1/')) return new URL(path.slice('v1/'.length), this.#base)
    return new URL(this.#base.pathname.endsWith('/v1/') ? `../${path}` : path, this.#base)
  }

  #refusal(fault: string, body: string, status: number): Error {
    const value = parseJson(body)
    const { said, code } = reasonIn(value)
    const { message } = this.error(`${fault}: ${this.quote(said ?? body) || 'no reason given'}`)
    const isLength = isTooLong(status, said ?? (isRecord(value) ? '' : body), code)
    return new (isLength ? DoesNotFitError : status === 400 || status === 422 ? BadRequest : Error)(message)
  }

  #parse(path: string, text: string, value = parseJson(text)): Record<string, unknown> {
    if (!isRecord(value))
      throw this.error(`answered ${this.#url(path).pathname} with something other than JSON: ${this.quote(text, 120)}`)
    if (value.error) throw this.#refusal(`failed in ${this.#url(path).pathname}`, text, 200)
    const { model } = value
    // A second copy of a model has a number after its name.
    if (this.#isLmStudio && typeof model === 'string' && ![model, model.replace(/:\d+$/, '')].includes(this.#model)) {
      const [asked, got] = [this.#model, model].map((name) => this.quote(name, 100))
      throw this.error(
        `was asked for "${asked}", and answered with "${got}": LM Studio uses whichever model is loaded. Load yours, or correct model.`,
      )
    }
    return value
  }

  async #send(path: string, body?: object, onEvent?: OnEvent): Promise<HttpReply> {
    for (let attempt = 0; ; attempt++) {
      const reply = await this.#exchange(path, body, onEvent)
      if (!BUSY.includes(reply.status) || attempt >= this.#retries) return reply
      const wait = Math.max(FIRST_WAIT_MS * 2 ** attempt, retryAfterMs(reply.retryAfter))
      await sleep(Math.min(wait, LONGEST_WAIT_MS), undefined, { signal: this.#signal })
    }
  }

  async #exchange(path: string, body?: object, onEvent?: OnEvent): Promise<HttpReply> {
    const payload = body && JSON.stringify(body)
    const late = new AbortController()
    let timer: NodeJS.Timeout | undefined
    let start = 0
    const url = this.#url(path)
    const request = this.#transport.request(url, {
      method: body ? 'POST' : 'GET',
      agent: this.#agent,
      signal: AbortSignal.any([this.#signal, late.signal]),
      headers: {
        // A kept connection that the server has just closed would look like a server that died.
        connection: 'close',
        ...(body && { 'content-type': 'application/json' }),
        ...(this.#key && { authorization: `Bearer ${this.#key}` }),
      },
    })
    // The clock starts when the request leaves the queue.
    request.once('socket', () => {
      start = performance.now()
      timer = setTimeout(() => late.abort(), Math.min(this.#timeout, 2 ** 31 - 1))
    })

    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        request.on('response', resolve).on('error', reject).end(payload)
      })
      const reply = { status: response.statusCode!, retryAfter: response.headers['retry-after'], text: '' }
      const parser = createParser({ onEvent: ({ data }) => onEvent?.(data, performance.now() - start) })
      for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
        if (onEvent && reply.status === 200) parser.feed(chunk)
        reply.text += chunk
      }
      if (!UNEXPECTED_ENDPOINT.test(reply.text)) return reply
      this.#isLmStudio = true
      return { ...reply, status: 404 }
    } catch (error) {
      this.#signal.throwIfAborted()
      if (late.signal.aborted) {
        throw this.error(
          `did not answer ${url.pathname} within ${formatCount(this.#timeout)} ms. If it needs longer, raise timeout.`,
        )
      }
      const ending = await this.#ending?.()
      if (ending) throw ending
      const { code = '' } = error as NodeJS.ErrnoException
      throw this.error(`failed in ${url.pathname}: ${NETWORK_CAUSES[code] ?? this.quote(messageOf(error))} (${code})`)
    } finally {
      clearTimeout(timer)
    }
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** The header holds seconds or a date. */
function retryAfterMs(header = ''): number {
  return (Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000) || 0
}
