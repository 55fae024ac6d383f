import { setImmediate, setTimeout as sleep } from 'node:timers/promises'
import type { Abilities, Awaitable, Backend } from '../../backends/backend.ts'
import { explainDevice, type DeviceRequest, requestFor } from '../../backends/device.ts'
import { closeAll, needAbilities, openBackend, type WithAbilities } from '../../backends/open.ts'
import { throttledProgress } from '../../backends/progress.ts'
import { GateInputError, isDoesNotFit, isGateInputError, messageOf } from '../../base/errors.ts'
import { printable, printableLines } from '../../base/text.ts'
import type { GateOptions } from './options.ts'
import type { BackendFacts } from './backend-facts.ts'

/** A backend's place in a gate. One role may have several backends, and one backend several roles. */
export interface Seat {
  /** As a message names it: `candidate`, `reference`, `memory model`. */
  role: string
  backend: Backend
  /** It follows `gpu` and `requireDevice`, and a release checks its device. Any other stays on the CPU unless it names one. */
  underTest: boolean
}

export const underTest = (role: string, backend: Backend): Seat => ({ role, backend, underTest: true })
export const asReference = (backend: Backend): Seat => ({ role: 'reference', backend, underTest: false })

const PAUSE_EVERY_MS = 10

/** The backends that one run of a gate has open. */
export class Session {
  readonly backends: BackendFacts[] = []
  readonly signal: AbortSignal
  /** Tells how a long run is going. Call it often: it prints only now and then. */
  readonly progress: (text: string) => void
  /** Every backend is asked to cut an input that is too long. */
  readonly truncate: boolean
  /** An error ended a measurement. */
  cutShort = false

  readonly #options: GateOptions
  readonly #controller = new AbortController()
  readonly #open = new Map<Seat, Promise<Abilities>>()
  readonly #cleanups: (() => Awaitable<void>)[] = []
  #pausedAt = performance.now()

  constructor(label: string, options: GateOptions & { truncate?: boolean | undefined }) {
    this.#options = options
    this.truncate = options.truncate === true
    // The plan checks the options after this, so a wrong `signal` must not throw here.
    const outer = options.signal instanceof AbortSignal ? [options.signal] : []
    this.signal = AbortSignal.any([this.#controller.signal, ...outer])
    this.progress = throttledProgress(printable(label))
  }

  /** Opens the backend on its first use in this role, proves its device, and checks that it has the abilities in `needs`. */
  async open<Name extends keyof Abilities = never>(seat: Seat, ...needs: Name[]): Promise<WithAbilities<Name>> {
    const { role, backend } = seat
    const known = this.#find(seat)
    if (!known)
      this.#open.set(seat, role === 'reference' ? fromReference('to open', () => this.#load(seat)) : this.#load(seat))
    return needAbilities(`the ${role} (${printable(backend.name)})`, await this.#open.get(known ?? seat)!, ...needs)
  }

  /** Frees one backend early, to make room for the next. */
  async release(seat: Seat): Promise<void> {
    const known = this.#find(seat) ?? seat
    const opening = this.#open.get(known)
    if (this.#open.delete(known)) await closeAll([opening!])
  }

  /** `close` calls it, however the run ended. */
  onClose(cleanup: () => Awaitable<void>): void {
    this.#cleanups.push(cleanup)
  }

  abort(reason: unknown): void {
    this.#controller.abort(reason)
  }

  /**
   * Throws when the run was stopped. Work that never waits for anything keeps timers and Ctrl-C from being noticed, so
   * this gives them a turn, if `everyMs` have passed since their last. Call it often, and outside what is timed.
   */
  async pause(everyMs: number = PAUSE_EVERY_MS): Promise<void> {
    if (Math.abs(performance.now() - this.#pausedAt) >= everyMs) {
      // The first may come before the event loop reaches its timers.
      await setImmediate()
      await setImmediate()
      this.#pausedAt = performance.now()
    }
    this.signal.throwIfAborted()
  }

  /** Releases every backend, even when one of them throws. */
  async close(): Promise<void> {
    const opening = [...this.#open.values()]
    this.#open.clear()
    const closing = closeAll(opening, this.#cleanups.splice(0))
    // After a time-out a backend may never finish opening. It is released if it does, and not waited for long.
    await Promise.race([closing, ...(this.signal.aborted ? [sleep(5000, undefined, { ref: false })] : [])])
  }

  #find({ role, backend }: Seat): Seat | undefined {
    return [...this.#open.keys()].find((seat) => seat.role === role && seat.backend === backend)
  }

  async #load({ role, backend, underTest }: Seat): Promise<Abilities> {
    const start = performance.now()
    const facts: BackendFacts = { role, name: backend.name, under_test: underTest, device: null, load_ms: 0 }
    const request = this.#request(backend, underTest)
    if (request.kind === 'cpu' && (backend.device ?? 'cpu') !== 'cpu') facts.gpu_waived = true
    const abilities = await openBackend(backend, {
      device: request,
      signal: this.signal,
      ...(this.truncate && { truncate: true }),
      onRecord: () => void (facts.recorded_now = true),
      wasCutShort: () => this.cutShort,
    })
    const { device = null, replayed, unverified } = abilities
    Object.assign(facts, { device, load_ms: performance.now() - start }, replayed && { replayed, unverified })
    this.backends.push(facts)

    const { requireDevice } = this.#options
    if (underTest && requireDevice && (!device || device.name.search(requireDevice) < 0)) {
      await abilities.close?.()
      const found = device ? `ran on ${explainDevice(device)}` : 'does not report a device'
      throw new Error(`requireDevice is ${String(requireDevice)}, but ${printable(backend.name)} ${found}`)
    }
    return abilities
  }

  #request(backend: Backend, underTest: boolean): DeviceRequest {
    const onGpu = underTest && this.#options.gpu === true
    if (onGpu && backend.device === 'cpu') {
      throw new GateInputError(`${printable(backend.name)} has device: 'cpu' in a gate with gpu: true. Remove one.`)
    }
    return requestFor(backend.device ?? (onGpu ? 'gpu' : 'cpu'))
  }
}

/** A reference that throws is misuse, not a red candidate. `place` completes "the reference failed ...". */
export async function fromReference<T>(place: string, call: () => T | Promise<T>): Promise<T> {
  try {
    return await call()
  } catch (cause) {
    if (isGateInputError(cause) || isDoesNotFit(cause)) throw cause
    throw new GateInputError(`the reference failed ${place}: ${printableLines(messageOf(cause))}`, { cause })
  }
}
