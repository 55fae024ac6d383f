import { GateInputError, messageOf } from '../../base/errors.ts'
import { printable, printableLines } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import type { Abilities, Backend, BackendIdentity, OpenContext } from '../backend.ts'
import { describeDevice, requestFor } from '../device.ts'
import { closeAll, openBackend } from '../open.ts'
import { compareProvenance, type Provenance, provenanceOf } from '../provenance.ts'
import type { Header } from './lines.ts'

export interface RecordedOptions {
  /** `record` runs the backend for whatever is missing or stale. `replay` never runs it. Default: `replay` in CI. */
  mode?: 'record' | 'replay'
  /** Part of the key. Change it when the outputs change for a reason that `identity()` does not show. */
  version?: string
}

/** The real backend behind a recording. It is opened only for an answer that the recording lacks. */
export class Source {
  readonly #backend: Backend
  readonly #path: string
  readonly #options: RecordedOptions
  readonly #context: Omit<OpenContext, 'device'>
  #opening: Promise<Abilities> | undefined

  constructor(backend: Backend, path: string, options: RecordedOptions, context: Omit<OpenContext, 'device'>) {
    this.#backend = backend
    this.#path = path
    this.#options = options
    this.#context = context
  }

  /** It may run the backend. */
  get records(): boolean {
    const inCi = !['', '0', 'false'].includes(process.env.CI?.toLowerCase() ?? '')
    return (this.#options.mode ?? (inCi ? 'replay' : 'record')) === 'record'
  }

  async provenance(): Promise<Provenance> {
    return provenanceOf(await this.#identity())
  }

  /** What has changed since `header` was written, and what cannot be told. */
  async check(header: Header): Promise<{ changed: string[]; unverified: string[] }> {
    const identity = await this.#identity()
    const found = compareProvenance(header.made_by, await provenanceOf(identity))
    if (this.#options.version !== undefined) return found
    if (!this.#backend.identity)
      found.unverified.push('the backend has no identity(), so a change in its model cannot be seen')
    for (const what of identity.unseen ?? [])
      found.unverified.push(`a change in ${printable(what, 200)} cannot be seen: give version, and change it with that`)
    return found
  }

  /** `reason` follows the file's name, as in "does not exist". `header` is that of the recording being added to. */
  open(reason: string, header?: Header): Promise<Abilities> {
    const problem = `the recording ${showPath(this.#path)} ${reason}`
    if (!this.records) {
      const where = this.#options.mode ? "with mode: 'replay'" : 'in CI'
      throw new GateInputError(`${problem}. Nothing is recorded ${where}: record it where the model is, and commit it.`)
    }
    return (this.#opening ??= this.#load(problem, header))
  }

  close(): Promise<void> {
    return closeAll(this.#opening ? [this.#opening] : [])
  }

  async #identity(): Promise<BackendIdentity> {
    const { name, device = 'cpu' } = this.#backend
    const identity = (await this.#backend.identity?.()) ?? { settings: { name } }
    const own = { 'the device option': device, 'the version option': this.#options.version }
    return { ...identity, settings: { ...identity.settings, ...own } }
  }

  async #load(problem: string, header: Header | undefined): Promise<Abilities> {
    const name = printable(this.#backend.name)
    console.warn(`model-gates: ${problem}, so ${name} is run and recorded.`)
    const context = { ...this.#context, device: requestFor(this.#backend.device ?? 'cpu') }
    const live = await openBackend(this.#backend, context).catch((cause: unknown) => {
      context.signal.throwIfAborted()
      throw new GateInputError(`${problem}, and ${name} did not open: ${printableLines(messageOf(cause), 20)}`, {
        cause,
      })
    })
    try {
      if (header) await this.#checkStillSame(header, live)
      return live
    } catch (error) {
      await live.close?.()
      throw error
    }
  }

  // Opening may have downloaded a file that could not be hashed before.
  async #checkStillSame(header: Header, { device }: Abilities): Promise<void> {
    const { changed } = await this.check(header)
    if (device && header.device && (device.kind !== header.device.kind || device.api !== header.device.api)) {
      changed.push(`the device was ${describeDevice(header.device)}, and is now ${describeDevice(device)}`)
    }
    if (changed.length === 0) return
    const stale = `the recording ${showPath(this.#path)} is stale: ${changed.join('; ')}`
    throw new GateInputError(`${stale}. Delete it, and record again.`)
  }
}
