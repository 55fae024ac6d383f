import { isDeepStrictEqual } from 'node:util'
import { isGateInputError } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import type { AbilityName } from '../abilities.ts'
import type { Abilities, ChatOptions, OpenContext } from '../backend.ts'
import { needAbilities } from '../open.ts'
import { type Entry, type Lookup, takeAnswer } from './answers.ts'
import { looksBroken } from './broken.ts'
import { askedWith, callName, inputText } from './input.ts'
import type { Source } from './source.ts'
import type { Store } from './store.ts'

/** Finds each call's answer in a recording, and records those that it lacks. */
export class Player implements Lookup {
  readonly #store: Store
  readonly #source: Source
  readonly #context: Omit<OpenContext, 'device'>
  readonly #timesAsked = new Map<string, number>()
  /** The keys whose answers this run has made or looked over. */
  readonly #settled = new Set<string>()
  /** Those that the backend failed to answer. */
  readonly #failed = new Set<string>()
  #wrote = false

  constructor(store: Store, source: Source, context: Omit<OpenContext, 'device'>) {
    this.#store = store
    this.#source = source
    this.#context = context
  }

  async find(call: AbilityName, args: unknown[]): Promise<Entry> {
    const [store, source] = [this.#store, this.#source]
    const input = await inputText(call, args)
    const key = this.#key(call, input, args)
    const asked = (): string => `${call}(${printable(input.slice(1, -1), 80)})${askedWith(call, args)}`
    const stored = store.get(key)
    if (!stored) {
      const cut = store.cutLine ? `, and its line ${store.cutLine} is cut short` : ''
      const reason = `has no answer to ${asked()}${this.#truncation(call, input)}${cut}`
      return this.#record(key, call, args, async () => source.open(reason, store.header))
    }

    if (!source.records || this.#settled.has(key)) return stored
    this.#settled.add(key)
    if (!(await looksBroken(store, stored, args))) return stored
    // Where the backend is not to be had, the gate judges the answer as it is.
    const live = await source.open(`has a broken answer to ${asked()}`, store.header).catch((error: unknown) => {
      if (!isGateInputError(error)) throw error
    })
    return live ? this.#record(key, call, args, async () => live, stored) : stored
  }

  async holds(call: AbilityName, args: unknown[]): Promise<boolean> {
    const name = callName(call, this.#context.truncate === true)
    return this.#store.get(this.#store.key(name, await inputText(call, args))) !== undefined
  }

  async close(): Promise<void> {
    const { signal, wasCutShort } = this.#context
    try {
      await this.#source.close()
    } finally {
      // A gate may expect an error, as when it tries a graph's ranges. With no gate to ask, any error counts.
      const whole = this.#settled.size > 0 && !(wasCutShort ? wasCutShort() : this.#failed.size > 0)
      if (!signal.aborted && this.#source.records && (this.#wrote || this.#store.isSuccessor))
        await this.#store.finish(whole, signal)
    }
  }

  async #record(
    key: string,
    call: AbilityName,
    args: unknown[],
    open: () => Promise<Abilities>,
    before?: Entry,
  ): Promise<Entry> {
    this.#failed.add(key)
    const live = needAbilities('the recorded backend', await open(), call)
    const entry = await takeAnswer(this.#store, key, live, call, args)
    if (!isDeepStrictEqual(entry, before)) {
      this.#wrote = true
      this.#context.onRecord?.()
      await this.#store.add(entry, this.#context.signal)
    }
    this.#failed.delete(key)
    this.#settled.add(key)
    return entry
  }

  #truncation(call: AbilityName, input: string): string {
    if (this.#context.truncate) return ' with truncate'
    return this.#store.get(this.#store.key(callName(call, true), input)) ? ' without truncate' : ''
  }

  // The shared-document gate repeats a request to find a leak between branches. Giving it the first answer again would hide one.
  // A warm request must also reach the backend, since the next one counts on what it leaves in the cache.
  #key(call: AbilityName, input: string, args: unknown[]): string {
    const name = callName(call, this.#context.truncate === true)
    const key = this.#store.key(name, input)
    const isWarm = call === 'chat' && (args[1] as ChatOptions | undefined)?.cache === 'warm'
    if (call !== 'answer' && !isWarm) return key
    const repeat = this.#timesAsked.get(key) ?? 0
    this.#timesAsked.set(key, repeat + 1)
    return repeat === 0 ? key : this.#store.key(`${name} ${repeat}`, input)
  }
}
