import { GPU_SKIP_NOTE, gpuSettings } from '../../backends/device.ts'
import { isGateInputError, messageOf } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import { printableLines } from '../../base/text.ts'
import type { Gate, Plan } from './gate.ts'
import type { GateOptions } from './options.ts'
import {
  type Check,
  failed,
  LEFT_OUT,
  notRun,
  type Outcome,
  resultOf,
  type ResultWith,
  type Strength,
} from './result.ts'
import { runWatcher } from './run-watcher.ts'
import { Session } from './session.ts'
import { faultsWanted, NO_EFFECT, type Planting, strengthOf } from './strength.ts'
import { type GateTerms, gateTerms } from './terms.ts'

/** One run of a gate, a check at a time. */
export class GateRun<Options extends GateOptions, Figures extends object> {
  readonly session: Session
  readonly checkNames: string[]
  /** A GPU gate without `GPU_TEST=1`: none of its checks runs. */
  readonly optedOut: boolean

  readonly #gate: Gate<Options, Figures>
  readonly #options: Options
  readonly #plan: Plan<Figures>
  readonly #timeout: number | undefined
  readonly #outcomes = new Map<number, Outcome>()
  readonly #label: string
  readonly #withFaults: boolean
  readonly #planting: Planting<Options> | undefined
  #strength: Strength | undefined

  constructor(
    gate: Gate<Options, Figures>,
    options: Options,
    label: string = gate.kind,
    withFaults: boolean = faultsWanted(),
  ) {
    checkValue(`${label}: the options`, options, is.object)
    this.#gate = gate
    this.#options = options
    this.session = new Session(label, options)
    this.#plan = gate.plan(options, this.session)
    this.#label = label
    this.#withFaults = withFaults
    this.#planting = withFaults ? gate.plant?.(options) : undefined
    if (this.#planting) this.#plan = gate.plan(this.#planting.options, this.session)
    this.#timeout = options.timeout
    this.checkNames = this.#plan.checks.map(({ name }) => name)
    this.optedOut = options.gpu === true && !gpuSettings().enabled
  }

  /** Misuse is recorded as a failure and thrown on. Any other error only fails the check. */
  async runCheck(index: number): Promise<Check> {
    try {
      this.#outcomes.set(index, this.optedOut ? notRun(GPU_SKIP_NOTE) : await this.#untilAborted(index))
    } catch (error) {
      this.session.cutShort = true
      this.#outcomes.set(index, failed(printableLines(messageOf(error))))
      if (isGateInputError(error)) throw error
    }
    // A gate that is already red would seem to catch everything.
    if (this.#withFaults && this.#outcomes.size === this.checkNames.length && this.result().pass)
      await this.#measureStrength()
    const { judged: _, ...check } = this.#check(index)
    return check
  }

  result(): ResultWith<Figures> {
    const checks = this.#plan.checks.map((planned, index) => {
      const check = this.#check(index)
      const requested = check.status === 'not-run' && planned.wasRequested?.() && { requested: true }
      return { ...check, ...requested, preparatory: planned.preparatory }
    })
    return resultOf(this.#gate.kind, checks, this.session.backends, {
      ...this.#plan.findings(),
      strength: this.#strength,
    })
  }

  async terms(): Promise<GateTerms> {
    return gateTerms(this.#options, await this.#plan.terms?.())
  }

  #check(index: number): Check & Outcome {
    const leftOut: Outcome = { ...notRun(LEFT_OUT), requested: true }
    return { name: this.checkNames[index]!, ...(this.#outcomes.get(index) ?? leftOut) }
  }

  async #measureStrength(): Promise<void> {
    const faults = this.#plan.judgeFaults?.() ?? []
    for (const fault of this.#planting?.faults ?? []) {
      const options = { ...fault.options, signal: this.session.signal }
      const red = await new GateRun(this.#gate, options, `${this.#label}, with ${fault.name}`, false).#firstFailure()
      const { name } = fault
      if (!fault.tookEffect()) faults.push({ name, status: 'not-run', message: red?.message ?? NO_EFFECT })
      else if (red) faults.push({ name, status: 'caught', message: `${red.name}: ${red.message.split('\n')[0]}` })
      else faults.push({ name, status: 'missed', message: 'every check still passed' })
    }
    if (faults.length > 0) this.#strength = strengthOf(faults)
  }

  async #firstFailure(): Promise<Check | undefined> {
    try {
      for (const index of this.checkNames.keys()) {
        const check = await this.runCheck(index)
        if (check.status === 'failed') return check
      }
      return undefined
    } finally {
      await this.session.close()
    }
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
      await session.pause(0)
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
): Promise<ResultWith<Figures>> {
  const run = new GateRun(gate, options)
  const onEnd = runWatcher()?.(gate.kind)
  let result: ResultWith<Figures> | undefined
  try {
    try {
      for (const index of run.checkNames.keys()) await run.runCheck(index)
    } finally {
      await run.session.close()
    }
    options.signal?.throwIfAborted()
    return (result = run.result())
  } finally {
    onEnd?.(result)
  }
}
