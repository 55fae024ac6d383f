// What spans and boxes share: a model finds labelled things, and each is matched, lost or added.
import { largest } from '../../base/statistics.ts'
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
}

/** `closeness` is above 0 for two things of one label that may match, and higher for a better match. */
export function measureFound<T extends Thing>(
  candidate: T[],
  reference: T[],
  closeness: (ours: T, theirs: T) => number,
  placeOf: (thing: T) => string,
): FoundMeasure {
  const scored = ({ score }: T): boolean => score !== undefined
  const gap = (ours: T, theirs: T): number => Math.abs(ours.score! - theirs.score!)
  // The surest are matched first, so that what is left over is what a tie margin may excuse.
  const references = reference.toSorted((a, b) => b.score! - a.score! || 0)
  const choices = references.map((theirs) =>
    candidate
      .flatMap((ours, at) => {
        const near = ours.label === theirs.label ? closeness(ours, theirs) : 0
        return near > 0 ? { at, near, gap: gap(ours, theirs) } : []
      })
      .sort((a, b) => b.near - a.near || a.gap - b.gap || 0)
      .map(({ at }) => at),
  )
  const matches = matchMost(choices)
  const pairs = Array.from(matches, ([ours, theirs]) => [candidate[ours]!, references[theirs]!] as const)
  const kept = new Set(matches.values())
  const unmatched = (one: T): Unmatched => ({
    label: one.label,
    place: placeOf(one),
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
