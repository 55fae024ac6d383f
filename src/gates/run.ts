import { GPU_SKIP_NOTE, gpuSettings } from '../backends/device.ts'
import { isGateInputError, messageOf } from '../compare/errors.ts'
import { checkValue, is } from '../compare/options.ts'
import { printableLines } from '../compare/text.ts'
import { toPlainJson } from '../formats/plain-json.ts'
import {
  type Check,
  failed,
  type Gate,
  type GateOptions,
  type GateResult,
  notRun,
  type Outcome,
  type Plan,
} from './gate.ts'
import { Session } from './session.ts'

/** One run of a gate, a check at a time. */
export class GateRun<Options extends GateOptions, Figures extends object> {
  readonly session: Session
  readonly checkNames: string[]
  /** A GPU gate without `GPU_TEST=1`: none of its checks runs. */
  readonly optedOut: boolean

  readonly #gate: Gate<Options, Figures>
  readonly #plan: Plan<Figures>
  readonly #timeout: number | undefined
  readonly #outcomes = new Map<number, Outcome>()

  constructor(gate: Gate<Options, Figures>, options: Options, label: string = gate.kind) {
    checkValue(`${label}: the options`, options, is.object)
    this.#gate = gate
    this.session = new Session(label, options)
    this.#plan = gate.plan(options, this.session)
    this.#timeout = options.timeout
    this.checkNames = this.#plan.checks.map(({ name }) => name)
    this.optedOut = options.gpu === true && !gpuSettings().enabled
  }

  /** Misuse is recorded as a failure and thrown on. Any other error only fails the check. */
  async runCheck(index: number): Promise<Check> {
    try {
      this.#outcomes.set(index, this.optedOut ? notRun(GPU_SKIP_NOTE) : await this.#untilAborted(index))
    } catch (error) {
      this.#outcomes.set(index, failed(printableLines(messageOf(error))))
      if (isGateInputError(error)) throw error
    }
    return this.#check(index)
  }

  result(): GateResult & Figures {
    const checks = this.checkNames.map((_, index) => this.#check(index))
    const proven = checks.some(({ status }, index) => status === 'passed' && !this.#plan.checks[index]!.preparatory)
    return toPlainJson({
      format_version: 1,
      gate: this.#gate.kind,
      pass: proven && checks.every(({ status }) => status !== 'failed'),
      checks,
      backends: this.session.backends,
      ...this.#plan.figures(),
    })
  }

  #check(index: number): Check {
    const leftOut: Outcome = { ...notRun('left out of this run'), requested: true }
    return { name: this.checkNames[index]!, ...(this.#outcomes.get(index) ?? leftOut) }
  }

  // A backend that hangs may ignore the signal, so the check is raced against it. It gets a moment to fail in its own
  // words first, which may hold a worker's last output.
  async #untilAborted(index: number): Promise<Outcome> {
    const { session } = this
    const { signal } = session
    signal.throwIfAborted()
    const timers: NodeJS.Timeout[] = []
    if (this.#timeout !== undefined) {
      const reason = new Error(`timed out after ${this.#timeout} ms. Raise the gate's timeout.`)
      timers.push(setTimeout(() => session.abort(reason), Math.min(this.#timeout, 2 ** 31 - 1)))
    }
    let onAbort!: () => void
    const givenUp = new Promise<never>((_, reject) => {
      onAbort = () => timers.push(setTimeout(reject, 1000, signal.reason))
    })
    signal.addEventListener('abort', onAbort)
    try {
      const outcome = await Promise.race([this.#plan.checks[index]!.run(), givenUp])
      signal.throwIfAborted()
      return outcome
    } finally {
      timers.forEach(clearTimeout)
      signal.removeEventListener('abort', onAbort)
    }
  }
}

/** Runs every check in order, and always releases the backends. */
export async function runGate<Options extends GateOptions, Figures extends object>(
  gate: Gate<Options, Figures>,
  options: Options,
): Promise<GateResult & Figures> {
  const run = new GateRun(gate, options)
  try {
    for (const index of run.checkNames.keys()) await run.runCheck(index)
  } finally {
    await run.session.close()
  }
  options.signal?.throwIfAborted()
  return run.result()
}
