// Which way an option must move to let more through. One that is not known here counts as weakened by any change.
import { formatLimit } from '../../base/figures.ts'
import { DIGEST_MARK, type TermValue, type TermValues } from '../../base/terms.ts'
import { formatCount, listNames } from '../../base/text.ts'
import type { Remark } from './comparison.ts'

/** `up` and `down` are for bounds, which `false` lifts. `more` and `fewer` are for the rest, in which `false` is 0. */
type Looser = 'up' | 'down' | 'more' | 'fewer' | 'neither'

const LOOSER: Record<Looser, string> = {
  up: 'atol rtol',
  down: '',
  more: 'tieMargin endMargin threshold characterisation equalNaN ignoreAntialiasing normalize truncate fromPosition acceptChanges acceptsRefusals maxNewTokens',
  fewer: 'sameTokens maxTokens maxOptions minSamples trials lengths depths longDocumentTokens wholeFile gpu batchSize',
  neither:
    'preset dictionary timeBudget latencyBudget maxFrameBytes gpuHourlyCost hotWindow chunkTokens topK memoryTopKRecords',
}

function looserOf(name: string): Looser | undefined {
  const listed = Object.entries(LOOSER).find(([, names]) => names.split(' ').includes(name))
  return (listed?.[0] as Looser) ?? (/^max[A-Z]/.test(name) ? 'up' : /^min[A-Z]/.test(name) ? 'down' : undefined)
}

/** Unset, these have a default that depends on the run, so that no direction is known. */
const HAS_OWN_DEFAULT = /^(atol|rtol|maxTokens|maxOptions|minSamples|longDocumentTokens)$/

type Value = TermValue | undefined

export interface SettingsReading {
  /** Compare only what both sides have, since one of them does not tell everything. */
  partly?: boolean
  /** Under `.not`, no direction is the safe one. */
  negated?: boolean
}

export function compareSettings(then: TermValues, now: TermValues, reading: SettingsReading = {}): Remark[] {
  // The same change to an option's value for several things is one remark.
  const changes = new Map<string, { name: string; of: string[]; values: [Value, Value] }>()
  for (const key of Object.keys({ ...then, ...now })) {
    const values: [Value, Value] = [then[key], now[key]]
    if (JSON.stringify(values[0]) === JSON.stringify(values[1])) continue
    if (reading.partly && values.includes(undefined)) continue
    const [, name = key, of] = /^(\w+) \((.*)\)$/s.exec(key) ?? []
    const alike = JSON.stringify([name, values])
    if (!changes.has(alike)) changes.set(alike, { name, of: [], values })
    if (of) changes.get(alike)!.of.push(of)
  }
  return [...changes.values()].flatMap(({ name, of, values }) =>
    remarksOn(name, of.length > 0 ? `${name} for ${listNames(of)}` : name, values, reading.negated),
  )
}

function remarksOn(name: string, title: string, [then, now]: [Value, Value], negated = false): Remark[] {
  const looser = negated ? undefined : looserOf(name)
  const isDigest = [then, now].every((one) => typeof one === 'string' && one.startsWith(DIGEST_MARK))
  const plain = isDigest ? `${title} was changed` : `${title} was ${show(then)}, and is now ${show(now)}`
  if (looser === 'neither') return [['other', plain]]
  if (!looser || (HAS_OWN_DEFAULT.test(name) && [then, now].includes(undefined))) return [['weakening', plain]]

  if (Array.isArray(then) && Array.isArray(now)) {
    const [lost, gained] = [then.filter((one) => !now.includes(one)), now.filter((one) => !then.includes(one))]
    return [[(looser === 'more' ? gained : lost).length > 0 ? 'weakening' : 'other', plain]]
  }
  const [before, after] = [looseness(looser, then), looseness(looser, now)]
  if (before === after) return []
  if (Number.isNaN(before) || Number.isNaN(after)) return [['weakening', plain]]
  const weight = after > before ? 'weakening' : 'other'
  if (name === 'acceptsRefusals' && now)
    return [[weight, 'cases that only the candidate refuses no longer block a release, since maxSkipRate is given']]
  if (after === Infinity) return [[weight, `${title} was ${show(then)}, and is now turned off`]]
  if (typeof then !== 'number' || typeof now !== 'number') return [[weight, plain]]
  return [[weight, `${title} was ${after > before ? 'loosened' : 'tightened'} from ${show(then)} to ${show(now)}`]]
}

function looseness(looser: Looser, value: Value): number {
  if (!value && value !== 0 && (looser === 'up' || looser === 'down')) return Infinity
  return (looser === 'up' || looser === 'more' ? 1 : -1) * Number(value ?? 0)
}

function show(value: Value): string {
  if (Array.isArray(value)) return `[${value.join(', ')}]`
  if (typeof value === 'number') return formatLimit(value)
  return value === undefined ? 'unset' : String(value).startsWith(DIGEST_MARK) ? 'set' : String(value)
}

/** Counts of what was checked. Fewer is weaker, but for those that were cut. */
export function compareAmounts(then: TermValues, now: TermValues): Remark[] {
  return Object.entries(then).flatMap(([name, before]): Remark[] => {
    const after = now[name]
    if (typeof before !== 'number' || typeof after !== 'number' || before === after) return []
    const isWeaker = name === 'cut cases' ? after > before : after < before
    const message = `the number of ${name} went from ${formatCount(before)} to ${formatCount(after)}`
    return [[isWeaker ? 'weakening' : 'other', message]]
  })
}
