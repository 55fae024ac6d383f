import { messageOf } from '../base/errors.ts'
import { printable } from '../base/text.ts'
import type { GateOptions } from '../gates/engine/options.ts'
import type { Check, GateResult } from '../gates/engine/result.ts'
import type { GateRun } from '../gates/engine/run.ts'

type AnyGateRun = Pick<GateRun<GateOptions, object>, keyof GateRun<GateOptions, object>>

/** A gate under Vitest's `retry` and `repeats`. A run keeps what it has measured, so a check that comes again needs a new one. */
export class Attempts {
  run: AnyGateRun
  /** The failures that a retry replaced. */
  readonly retried: { check: string; message: string }[] = []

  readonly #start: () => AnyGateRun
  /** For each check that has run, Vitest's count of its retries. */
  readonly #retries = new Map<number, number>()
  /** Only a retry clears one: a later repeat that passes does not. */
  readonly #failures = new Map<number, Check>()

  constructor(start: () => AnyGateRun) {
    this.#start = start
    this.run = start()
  }

  /** How many of the checks have run. */
  get count(): number {
    return this.#retries.size
  }

  async check(index: number, retryCount: number): Promise<Check> {
    const name = this.run.checkNames[index]!
    const again = this.#retries.has(index)
    if (retryCount > (this.#retries.get(index) ?? 0)) {
      this.retried.push({ check: name, message: this.#failures.get(index)?.message ?? 'a hook failed' })
      this.#failures.delete(index)
    }
    this.#retries.set(index, retryCount)
    try {
      const lapse = again ? await this.#restart(index) : undefined
      const own = await this.run.runCheck(index)
      const check = own.status !== 'failed' && lapse ? { ...lapse, name } : own
      if (check.status === 'failed') this.#failures.set(index, check)
      return check
    } catch (error) {
      this.#failures.set(index, { name, status: 'failed', message: messageOf(error) })
      throw error
    }
  }

  result(): GateResult {
    const result = this.run.result()
    const checks = result.checks.map((check, index) => this.#failures.get(index) ?? check)
    return { ...result, pass: result.pass && this.#failures.size === 0, checks }
  }

  /** Runs the earlier checks too, so that the result is of one measurement. Resolves to one that no longer passes. */
  async #restart(current: number): Promise<Check | undefined> {
    await this.run.session.close()
    this.run = this.#start()
    let lapse: Check | undefined
    for (const index of this.#retries.keys()) {
      if (index === current) continue
      const check = await this.run.runCheck(index)
      if (check.status !== 'failed' || this.#failures.has(index)) continue
      lapse ??= { ...check, message: `measured again, "${printable(check.name, 100)}" fails: ${check.message}` }
    }
    return lapse
  }
}
