import { DoesNotFitError, isDoesNotFit, isRecord } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { toExactJson } from '../../formats/exact-json.ts'
import { type Behind, behindOf, withBehind } from '../../kinds/distribution/behind.ts'
import type { TopRow } from '../../kinds/top-tokens/row.ts'
import { abilitiesWhere, type AbilityName } from '../abilities.ts'
import type { Abilities, TopTokensRequest } from '../backend.ts'
import { needAbilities } from '../open.ts'
import { topTokensOf } from '../top-tokens.ts'
import { inputOf } from './input.ts'
import { loadLogits, loadOutput, type Stored, storeLogits, storeOutput } from './outputs.ts'
import type { Source } from './source.ts'
import type { Entry, Store } from './store.ts'
import { loadTopRows, storeTopRows } from './top-rows.ts'

/** The calls that a recording serves. */
export const CALLS = abilitiesWhere(({ fact, recorded }) => !fact && recorded !== false)

/** These were true of one run on one machine, and a replay must not pass them off as measured. */
const MEASUREMENTS = new Set(['tokenTimesMs', 'peakVramBytes', 'peakReservedBytes'])

/** Part of the key, so that gates with and without `truncate` can share a file, and never an answer. */
const cutting = (call: AbilityName): string => `${call}, truncating`

const rowsIn = (call: AbilityName, output: unknown): unknown[] =>
  call === 'classify' ? [output] : call === 'classifyBatch' && Array.isArray(output) ? output : []

const textOf = async (call: AbilityName, args: unknown[]): Promise<string> =>
  JSON.stringify(toExactJson(await inputOf(call, args)))

/** Answers calls from a recording, and records those that it lacks. */
export class Player {
  readonly #store: Store
  readonly #source: Source
  readonly #timesAsked = new Map<string, number>()

  constructor(store: Store, source: Source) {
    this.#store = store
    this.#source = source
  }

  async call(call: AbilityName, args: unknown[]): Promise<unknown> {
    const entry = await this.#entry(call, args, async (output, key) => {
      const reply = await output
      const isReply = (call === 'generate' || call === 'answer') && isRecord(reply)
      const kept = isReply
        ? Object.fromEntries(Object.entries(reply).filter(([name]) => !MEASUREMENTS.has(name)))
        : reply
      const behind = rowsIn(call, reply).map(behindOf)
      const behindKey = this.#store.key('behind', key)
      return {
        ...(await storeOutput(this.#store, key, kept)),
        ...(behind.some(Boolean) && {
          behind: { key: behindKey, ...(await storeOutput(this.#store, behindKey, behind)) },
        }),
      }
    })
    const output = await loadOutput(this.#store, entry)
    const behind = (entry.behind ? await loadOutput(this.#store, entry.behind) : []) as (Behind | undefined)[]
    for (const [at, row] of rowsIn(call, output).entries()) withBehind(row as object, behind[at])
    return output
  }

  async *scoreTokens(tokens: number[]): AsyncGenerator<Float32Array> {
    const keep = (rows: unknown, key: string): Promise<Stored> =>
      storeLogits(this.#store, key, rows as Iterable<Float32Array>)
    yield* loadLogits(this.#store, await this.#entry('scoreTokens', [tokens], keep))
  }

  async *topTokens(request: TopTokensRequest): AsyncGenerator<TopRow> {
    // Whole rows hold every top.
    const wholeRows = this.#key('scoreTokens', await textOf('scoreTokens', [request.tokens]), this.#source.truncates)
    if (this.#store.get(wholeRows))
      return yield* topTokensOf({ scoreTokens: (tokens) => this.scoreTokens(tokens) }, request)
    const keep = (rows: unknown, key: string): Promise<Stored> =>
      storeTopRows(this.#store, key, rows as AsyncIterable<TopRow>)
    yield* loadTopRows(this.#store, await this.#entry('topTokens', [request], keep))
  }

  async #entry(
    call: AbilityName,
    args: unknown[],
    keep: (output: unknown, key: string) => Promise<Stored>,
  ): Promise<Entry> {
    const input = await textOf(call, args)
    const { truncates } = this.#source
    const key = this.#key(call, input, truncates)
    let entry = this.#store.get(key)
    if (!entry) {
      const how = truncates
        ? ' with truncate'
        : this.#store.get(this.#store.key(cutting(call), input))
          ? ' without truncate'
          : ''
      const reason = `has no answer to ${call}(${printable(input.slice(1, -1), 80)})${how}`
      const live = needAbilities('the recorded backend', await this.#source.open(reason, this.#store.header), call)
      try {
        const output: unknown =
          call === 'topTokens'
            ? topTokensOf(live, args[0] as TopTokensRequest)
            : Reflect.apply(live[call] as () => unknown, live, args)
        entry = { key, call, ...(await keep(output, key)) }
      } catch (error) {
        if (!isDoesNotFit(error)) throw error
        entry = { key, call, does_not_fit: error.message }
      }
      await this.#store.add(entry)
    }
    if (entry.does_not_fit !== undefined) throw new DoesNotFitError(entry.does_not_fit)
    return entry
  }

  // The shared-document gate repeats a request to find a leak between branches. Giving it the first answer again would hide one.
  #key(call: AbilityName, input: string, truncates: boolean): string {
    const name = truncates ? cutting(call) : call
    const key = this.#store.key(name, input)
    if (call !== 'answer') return key
    const repeat = this.#timesAsked.get(key) ?? 0
    this.#timesAsked.set(key, repeat + 1)
    return repeat === 0 ? key : this.#store.key(`${name} ${repeat}`, input)
  }
}

export function recordedAbilities(player: Player, names: readonly string[]): Abilities {
  const streams: Abilities = {
    scoreTokens: (tokens) => player.scoreTokens(tokens),
    topTokens: (request) => player.topTokens(request),
  }
  const served = CALLS.filter((call) => names.includes(call)).map((call) => [
    call,
    streams[call] ?? ((...args: unknown[]) => player.call(call, args)),
  ])
  return Object.fromEntries(served) as Abilities
}
