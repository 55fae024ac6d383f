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
const FIRST_WAIT_MS = 250
const LONGEST_WAIT_MS = 30_000
const NETWORK_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused, so it is not running or has died',
  ECONNRESET: 'it closed the connection before the end of its reply, so it may have died',
  EPIPE: 'it closed the connection during the request, so it may have died',
  ENOTFOUND: 'its name does not resolve',
}

interface Reply {
  status: number
  retryAfter: string | undefined
  /** The body, unless it was streamed. */
  text: string
}

/** Takes a server-sent event's data, and the milliseconds since the request was sent. */
type OnEvent = (data: string, ms: number) => void

/**
 * Requests to one server. It uses `node:http`, since `fetch` gives up on a reply that takes five minutes to start,
 * as a long prompt's does. It follows no redirect, so the key goes to this address only.
 */
export class Client {
  readonly #base: URL
  readonly #key: string
  readonly #mask: Mask
  readonly #maskKey: Mask
  readonly #timeout: number
  readonly #retries: number
  readonly #signal: AbortSignal
  readonly #transport: typeof http | typeof https
  readonly #agent: http.Agent
  readonly #closing = new AbortController()

  constructor(options: OpenAiCompatibleOptions, signal: AbortSignal) {
    this.#base = new URL(options.baseUrl)
    this.#base.pathname = this.#base.pathname.replace(/v1\/?$/, '')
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

  /** `path` starts beside `v1`. Without a body, it is a GET. */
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
    // A server with a web page of its own may answer every unknown path with that.
    return text.trimStart().startsWith('{') ? this.#parse(path, text) : undefined
  }

  async events(path: string, body: object): Promise<{ data: Record<string, unknown>; ms: number }[]> {
    const events: { text: string; ms: number }[] = []
    this.#accept(path, await this.#send(path, body, (text, ms) => events.push({ text, ms })))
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

  #accept(path: string, { status, text }: Reply): string {
    if (status >= 200 && status < 300) return text
    const again = BUSY.includes(status) ? ` after ${plural(this.#retries + 1, 'attempt')}` : ''
    const hint = status === 401 || status === 403 ? '. Check apiKey' : ''
    throw this.#refusal(`answered ${status} to /${path}${again}${hint}`, text, status)
  }

  #refusal(fault: string, body: string, status: number): Error {
    const value = parseJson(body)
    const { said, code } = reasonIn(value)
    const { message } = this.error(`${fault}: ${this.quote(said ?? body) || 'no reason given'}`)
    const isLength = isTooLong(status, said ?? (isRecord(value) ? '' : body), code)
    return isLength ? new DoesNotFitError(message) : new Error(message)
  }

  #parse(path: string, text: string, value = parseJson(text)): Record<string, unknown> {
    if (!isRecord(value)) throw this.error(`answered /${path} with something other than JSON: ${this.quote(text, 120)}`)
    if (value.error) throw this.#refusal(`failed in /${path}`, text, 200)
    return value
  }

  async #send(path: string, body?: object, onEvent?: OnEvent): Promise<Reply> {
    for (let attempt = 0; ; attempt++) {
      const reply = await this.#exchange(path, body, onEvent)
      if (!BUSY.includes(reply.status) || attempt >= this.#retries) return reply
      const wait = Math.max(FIRST_WAIT_MS * 2 ** attempt, retryAfterMs(reply.retryAfter))
      await sleep(Math.min(wait, LONGEST_WAIT_MS), undefined, { signal: this.#signal })
    }
  }

  async #exchange(path: string, body?: object, onEvent?: OnEvent): Promise<Reply> {
    const payload = body && JSON.stringify(body)
    const late = new AbortController()
    let timer: NodeJS.Timeout | undefined
    let start = 0
    const request = this.#transport.request(new URL(path, this.#base), {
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
        else reply.text += chunk
      }
      return reply
    } catch (error) {
      this.#signal.throwIfAborted()
      if (late.signal.aborted) {
        throw this.error(
          `did not answer /${path} within ${formatCount(this.#timeout)} ms. If it needs longer, raise timeout.`,
        )
      }
      const { code = '' } = error as NodeJS.ErrnoException
      throw this.error(`failed in /${path}: ${NETWORK_CAUSES[code] ?? this.quote(messageOf(error))} (${code})`)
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
