import { setTimeout as sleep } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import { DoesNotFitError, GateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { formatCount, printable, printableLines } from '../../base/text.ts'
import { type Mask, maskOf } from '../mask.ts'
import { envSecrets } from '../secret-settings.ts'
import { encodeFrame, FrameReader, GREETING, PROTOCOL_VERSION } from './frames.ts'
import { type Launch, type PythonProcess, startPython } from './process.ts'

export interface WorkerOptions extends Launch {
  /** How long loading, or any one call, may take, in milliseconds. Default: 20 minutes. */
  timeout?: number | undefined
}

interface WorkerReply {
  result?: unknown
  error?: { name: string; message: string; traceback: string }
}

const DEFAULT_TIMEOUT_MS = 20 * 60_000
const CLOSE_TIMEOUT_MS = 5000
const LAST_WORDS_MS = 200
const KEPT_LOG_CHARACTERS = 16_384
const STACK_START = /^(?=Stack \(most recent call first\)|Fatal Python error)/m

/** A Python process that answers one request at a time. Once it has crashed or hung, every call fails with that cause. */
export class Worker {
  readonly #name: string
  readonly #process: PythonProcess
  readonly #timeout: number
  readonly #mask: Mask
  readonly #exited: Promise<void>
  readonly #frames = new FrameReader()
  #beforeGreeting: Buffer | undefined = Buffer.alloc(0)
  #log = ''
  #queue: Promise<unknown> = Promise.resolve()
  #waiting: { task: string; settle(message: unknown): void } | undefined
  #failure: Promise<Error> | undefined

  static async start(name: string, args: string[], options: WorkerOptions, signal: AbortSignal): Promise<Worker> {
    signal.throwIfAborted()
    const worker = new Worker(name, await startPython(args, options), options, signal)
    const hello = await worker.#receive('start-up', worker.#timeout)
    const version = isRecord(hello) ? hello.protocol : undefined
    if (version === PROTOCOL_VERSION) return worker
    throw await worker.#fail(
      `speaks protocol ${printable(String(version))}, and this package speaks ${PROTOCOL_VERSION}. Use the model_gates.py that comes with the package`,
    )
  }

  private constructor(name: string, python: PythonProcess, options: WorkerOptions, signal: AbortSignal) {
    this.#name = `the Python worker (${printable(name)})`
    this.#process = python
    this.#timeout = options.timeout ?? DEFAULT_TIMEOUT_MS
    this.#mask = maskOf(envSecrets(options.env))
    const { child } = python
    const onAbort = (): void => void this.#fail(`was stopped${this.#during()}: ${messageOf(signal.reason)}`, true)

    this.#exited = new Promise((resolve) => {
      child.on('exit', (code, killedBy) => {
        signal.removeEventListener('abort', onAbort)
        void this.#fail(this.#describeExit(code, killedBy))
        resolve()
      })
    })
    // A write to a dead worker fails too, but its exit says more.
    child.stdin.on('error', () => {})
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.#record(text))
    child.stdout.on('data', (chunk: Buffer) => {
      try {
        for (const message of this.#frames.push(this.#afterGreeting(chunk))) this.#waiting?.settle(message)
      } catch (error) {
        void this.#fail(`sent a broken frame${this.#during()}: ${printable(this.#mask(messageOf(error)), 200)}`)
      }
    })
    signal.addEventListener('abort', onAbort)
    if (signal.aborted) queueMicrotask(onAbort)
  }

  async call<T>(method: string, args: unknown[] = [], kwargs: object = {}): Promise<T> {
    const frame = encodeFrame({ method, args, kwargs })
    const timeout = method === 'close' ? Math.min(CLOSE_TIMEOUT_MS, this.#timeout) : this.#timeout
    const turn = this.#queue.then(async () => {
      if (this.#failure) throw await this.#failure
      this.#process.child.stdin.write(frame)
      return this.#receive(method === 'next' ? 'score_tokens' : method, timeout)
    })
    this.#queue = turn.catch(() => {})

    const { result, error } = (await turn) as WorkerReply
    if (!error) return result as T
    const [message, traceback] = [this.#mask(error.message), this.#mask(error.traceback)]
    if (error.name === 'DoesNotFitError') throw new DoesNotFitError(message)
    if (error.name === 'GateInputError') throw new GateInputError(`${this.#name}: ${printableLines(message)}`)
    const summary = printable(`${error.name}: ${message.split('\n')[0]}`, 300)
    throw new Error(`${this.#name} raised ${summary}\n${printableLines(traceback, 18)}`)
  }

  /** Lets the worker tidy up and leave, and kills what is left. */
  async close(): Promise<void> {
    try {
      if (!this.#failure && !this.#waiting) await this.call('close')
    } finally {
      const idle = !this.#waiting
      this.#process.child.stdin.end()
      if (idle) await Promise.race([this.#exited, sleep(CLOSE_TIMEOUT_MS, undefined, { ref: false })])
      await this.#fail('was closed')
      await this.#exited
    }
  }

  async #receive(task: string, timeout: number): Promise<unknown> {
    const advice = task === 'close' ? '' : '. If it needs longer, raise its timeout'
    const onTimeout = (): void =>
      void this.#fail(`gave no answer${this.#during()} within ${formatCount(timeout)} ms${advice}`, true)
    const timer = setTimeout(onTimeout, Math.min(timeout, 2 ** 31 - 1))
    const message = await new Promise((settle) => (this.#waiting = { task, settle }))
    clearTimeout(timer)
    this.#waiting = undefined
    if (message === undefined) throw await this.#failure
    return message
  }

  /** Ends the worker. The first cause stands. */
  #fail(cause: string, mayHang = false): Promise<Error> {
    return (this.#failure ??= (async () => {
      const { child } = this.#process
      if (mayHang && this.#waiting && !this.#beforeGreeting) {
        this.#process.askForStack()
        await sleep(LAST_WORDS_MS)
      }
      this.#process.kill()
      // The last of standard error may still be in the pipe, which a stray grandchild can also hold open for ever.
      if (!child.stderr.closed) {
        await Promise.race([new Promise((resolve) => child.stderr.once('close', resolve)), sleep(LAST_WORDS_MS)])
      }
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy()
      this.#record(this.#beforeGreeting?.toString() ?? '')
      this.#waiting?.settle(undefined)
      return new Error(`${this.#name} ${cause.replace(/\.$/, '')}.${this.#logTail()}`)
    })())
  }

  #during(): string {
    return this.#waiting ? ` during ${this.#waiting.task}` : ''
  }

  #describeExit(code: number | null, signal: string | null): string {
    if (code === 0 && this.#beforeGreeting) return 'ended without calling serve() from model_gates'
    const hint = signal === 'SIGKILL' ? ', as happens when memory runs out' : ''
    return signal ? `was killed by ${signal}${this.#during()}${hint}` : `exited with code ${code}${this.#during()}`
  }

  #afterGreeting(chunk: Buffer): Buffer {
    if (!this.#beforeGreeting) return chunk
    const seen = Buffer.concat([this.#beforeGreeting, chunk])
    const at = seen.indexOf(GREETING)
    // The greeting starts with a zero byte and may be cut, so a short end from such a byte on waits for more.
    const held = at >= 0 ? at : seen.indexOf(0, Math.max(0, seen.length - GREETING.length))
    const stray = held >= 0 ? held : seen.length
    this.#record(seen.toString('utf8', 0, stray))
    this.#beforeGreeting = at >= 0 ? undefined : seen.subarray(stray)
    return at >= 0 ? seen.subarray(at + GREETING.length) : Buffer.alloc(0)
  }

  #record(text: string): void {
    // Before it is cut, which could leave the end of a secret.
    this.#log = this.#mask(this.#log + text).slice(-KEPT_LOG_CHARACTERS)
    if (process.env.MODEL_GATES_PYTHON_LOG === '1') process.stderr.write(text)
  }

  #logTail(): string {
    // A progress bar rewrites its line, and a stack dump has its most telling lines first.
    const [output = [], stack = []] = stripVTControlCharacters(this.#log)
      .split(STACK_START)
      .map((part) => part.split(/\r?\n/).map((line) => line.split('\r').findLast(Boolean) ?? ''))
      .map((lines) => lines.filter((line) => line.trim() !== '' && !line.startsWith('Extension modules:')))
    const lines = [...output.slice(stack.length > 0 ? -8 : -14), ...stack.slice(0, 6)]
    if (lines.length === 0) return ' It wrote nothing to standard error.'
    return ` The end of its standard error:\n${lines.map((line) => `  ${printable(line, 300)}`).join('\n')}`
  }
}
