// How any ability's answer is kept and given back. Recordings and approved answers share this.
import { hash } from 'node:crypto'
import { DoesNotFitError, GateInputError, isDoesNotFit, isGateInputError, isRecord } from '../../base/errors.ts'
import { type Behind, behindOf, withBehind } from '../../kinds/distribution/behind.ts'
import { abilitiesWhere, type AbilityName, FACT_NAMES, has, snakeCase } from '../abilities.ts'
import type { Abilities, TopTokensRequest } from '../backend.ts'
import { servedBy, topTokensOf } from '../top-tokens.ts'
import { type Kept, loadLogits, loadOutput, type Shelf, storeLogits, storeOutput } from './outputs.ts'
import { loadTopRows, storeTopRows } from './top-rows.ts'

/** One answer. It has one of `output`, `bytes` and `does_not_fit`. */
export interface Entry extends Kept {
  call: string
  does_not_fit?: string
  /** What lay behind each row of a classifier's output, kept as an output is. */
  behind?: Kept
}

const CALLS = abilitiesWhere(({ fact, recorded }) => !fact && recorded !== false)

/** These were true of one run on one machine, and a replay must not pass them off as measured. */
const MEASUREMENTS = new Set(['tokenTimesMs', 'peakVramBytes', 'peakReservedBytes'])

const rowsIn = (call: string, output: unknown): unknown[] =>
  call === 'classify' ? [output] : call === 'classifyBatch' && Array.isArray(output) ? output : []

export const keyFrom = (...parts: string[]): string => hash('sha256', parts.join('\0')).slice(0, 32)

export const isKey = (key: unknown): key is string => typeof key === 'string' && /^[\da-f]{32}$/.test(key)

/** What a file's first line says of an open backend: its calls, and its facts, such as `context_size`. */
export function describeAbilities(live: Abilities): { abilities: string[] } {
  const facts = FACT_NAMES.filter((name) => has(live, name)).map((name) => [snakeCase(name), live[name]])
  return { abilities: CALLS.filter((call) => has(live, servedBy(live, call))), ...Object.fromEntries(facts) }
}

/** Asks `live`, and keeps what it answers. Only "too long" and a template's refusal are answers among its errors. */
export async function takeAnswer(
  shelf: Shelf,
  key: string,
  live: Abilities,
  call: AbilityName,
  args: unknown[],
): Promise<Entry> {
  try {
    if (call === 'topTokens')
      return { key, call, ...(await storeTopRows(shelf, key, topTokensOf(live, args[0] as TopTokensRequest))) }
    const reply: unknown = await Reflect.apply(live[call] as () => unknown, live, args)
    if (call === 'scoreTokens')
      return { key, call, ...(await storeLogits(shelf, key, reply as Iterable<Float32Array>)) }

    const isReply = (call === 'generate' || call === 'answer') && isRecord(reply)
    const kept = isReply ? Object.fromEntries(Object.entries(reply).filter(([name]) => !MEASUREMENTS.has(name))) : reply
    const behind = rowsIn(call, reply).map(behindOf)
    const behindKey = keyFrom('behind', key)
    return {
      key,
      call,
      ...(await storeOutput(shelf, key, kept)),
      ...(behind.some(Boolean) && { behind: { key: behindKey, ...(await storeOutput(shelf, behindKey, behind)) } }),
    }
  } catch (error) {
    if (call === 'chatPrompt' && isGateInputError(error)) return { key, call, output: { refused: error.message } }
    if (!isDoesNotFit(error)) throw error
    return { key, call, does_not_fit: error.message }
  }
}

export interface Lookup {
  find(call: AbilityName, args: unknown[]): Promise<Entry>
  /** Whether `find` has the answer already. */
  holds?(call: AbilityName, args: unknown[]): Promise<boolean>
}

/** The calls in `names`, each answered by the entry that `lookup` finds. */
export function replaying(shelf: Shelf, names: readonly string[], lookup: Lookup): Abilities {
  async function answered(call: AbilityName, args: unknown[]): Promise<Entry> {
    const entry = await lookup.find(call, args)
    if (entry.does_not_fit !== undefined) throw new DoesNotFitError(entry.does_not_fit)
    return entry
  }
  async function value(call: AbilityName, args: unknown[]): Promise<unknown> {
    const entry = await answered(call, args)
    const output = await loadOutput(shelf, entry)
    if (call === 'chatPrompt' && isRecord(output) && typeof output.refused === 'string')
      throw new GateInputError(output.refused)
    const behind = (entry.behind ? await loadOutput(shelf, entry.behind) : []) as (Behind | undefined)[]
    for (const [at, row] of rowsIn(call, output).entries()) withBehind(row as object, behind[at])
    return output
  }
  async function* scoreTokens(tokens: number[]): AsyncGenerator<Float32Array> {
    yield* loadLogits(shelf, await answered('scoreTokens', [tokens]))
  }
  const streams: Abilities = {
    scoreTokens,
    async *topTokens(request) {
      // Whole rows hold every top.
      if (!(await lookup.holds?.('topTokens', [request])) && (await lookup.holds?.('scoreTokens', [request.tokens])))
        return yield* topTokensOf({ scoreTokens }, request)
      yield* loadTopRows(shelf, await answered('topTokens', [request]))
    },
  }
  const served = CALLS.filter((call) => names.includes(call))
  return Object.fromEntries(served.map((call) => [call, streams[call] ?? ((...args: unknown[]) => value(call, args))]))
}

/** The names of the files that hold an entry's large parts. */
export const dataKeys = (entry: Entry): string[] =>
  [entry, entry.behind].flatMap((part) => (part?.bytes === undefined ? [] : part.key))
