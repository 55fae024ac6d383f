// What spans and boxes share: a model finds labelled things, and each is matched, lost or added.
import { countBelow, largest } from '../../base/statistics.ts'
import { type Flaw, isFlaw } from '../flaw.ts'
import type { Measure } from '../kind.ts'
import { matchMost } from '../matching.ts'
import { isRecord } from '../../base/errors.ts'
import { describeValue } from '../../base/text.ts'

export interface Thing {
  label: string
  score?: number | undefined
}

/** A thing that only one side found. */
export interface Unmatched extends Thing {
  /** Where it is, in the user's terms. */
  place: string
}

export interface FoundMeasure extends Measure {
  /** The label of each match. */
  matched: string[]
  lost: Unmatched[]
  added: Unmatched[]
  /** The largest difference in a match's scores, and the lowest score on either side. `null` without scores. */
  scoreError: number | null
  lowest: number | null
  /** Spans without bounds were matched by their words. */
  byWord?: true
  /** Only one side spells its spans, so the spelling was not compared. */
  spelledByOne?: true
}

export interface Geometry<T> {
  /** Above 0 for two things of one label that may match, and higher for a better match. */
  closeness(ours: T, theirs: T): number
  /** Where a thing starts, and how far from there a match can start. Only those within reach are tried. */
  start(thing: T): number
  reach(theirs: T): number
  placeOf(thing: T): string
}

export function measureFound<T extends Thing>(candidate: T[], reference: T[], geometry: Geometry<T>): FoundMeasure {
  const scored = ({ score }: T): boolean => score !== undefined
  const gap = (ours: T, theirs: T): number => Math.abs(ours.score! - theirs.score!)
  // The surest are matched first, so that what is left over is what a tie margin may excuse.
  const references = reference.toSorted((a, b) => b.score! - a.score! || 0)
  const byStart = [...candidate.keys()].sort((a, b) => geometry.start(candidate[a]!) - geometry.start(candidate[b]!))
  const starts = byStart.map((at) => geometry.start(candidate[at]!))
  const choices = references.map((theirs) => {
    const [start, reach] = [geometry.start(theirs), geometry.reach(theirs)]
    const suited: { at: number; near: number; gap: number }[] = []
    for (let next = countBelow(starts, start - reach); starts[next]! <= start + reach; next++) {
      const at = byStart[next]!
      const ours = candidate[at]!
      const near = ours.label === theirs.label ? geometry.closeness(ours, theirs) : 0
      if (near > 0) suited.push({ at, near, gap: gap(ours, theirs) })
    }
    return suited.sort((a, b) => b.near - a.near || a.gap - b.gap || a.at - b.at).map(({ at }) => at)
  })
  const matches = matchMost(choices)
  const pairs = Array.from(matches, ([ours, theirs]) => [candidate[ours]!, references[theirs]!] as const)
  const kept = new Set(matches.values())
  const unmatched = (one: T): Unmatched => ({
    label: one.label,
    place: geometry.placeOf(one),
    ...(scored(one) && { score: one.score }),
  })

  const gaps = pairs.flatMap((pair) => (pair.every(scored) ? gap(...pair) : []))
  const scores = [...candidate, ...reference].flatMap(({ score }) => score ?? [])
  const scoreError = gaps.length > 0 ? largest(gaps, (one) => one) : null
  const total = candidate.length + reference.length
  return {
    error: Math.max(total === 0 ? 0 : 1 - (2 * pairs.length) / total, scoreError ?? 0),
    matched: pairs.map(([{ label }]) => label),
    lost: references.filter((_, at) => !kept.has(at)).map(unmatched),
    added: candidate.filter((_, at) => !matches.has(at)).map(unmatched),
    scoreError,
    lowest: scores.length > 0 ? scores.reduce((a, b) => Math.min(a, b)) : null,
  }
}

/** One case's list, and not a list of cases. An empty list is a case in which nothing was found. */
export function isOneList(raw: unknown): boolean {
  return Array.isArray(raw) && !raw.some(Array.isArray)
}

/** `readOne` says what is wrong with an item as in "has no box". */
export function readFound<T extends Thing>(
  raw: unknown,
  noun: string,
  readOne: (item: Record<string, unknown>) => T | Flaw,
): T[] | Flaw {
  if (!Array.isArray(raw)) return { flaw: `is ${describeValue(raw)}, not a list with each ${noun}` }
  const things: T[] = []
  for (const [at, item] of raw.entries()) {
    const thing = isRecord(item) ? readOne(item) : { flaw: `is ${describeValue(item)}` }
    const found = isFlaw(thing) ? thing.flaw : findFlaw(thing as T)
    if (found) return { flaw: `has a ${noun} at ${at} that ${found}` }
    things.push(thing as T)
  }
  return things
}

function findFlaw({ label, score }: Thing): string | false {
  if (typeof label !== 'string' || label === '') return `has ${describeValue(label)} as its label`
  return score !== undefined && !Number.isFinite(score) && `has the score ${describeValue(score)}`
}
