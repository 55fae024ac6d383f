import { GateInputError } from '../base/errors.ts'
import { wideLimitNotes } from '../base/figures.ts'
import { countOf, firstOf, paragraphs, plural, printable, roundUp, shorten } from '../base/text.ts'
import {
  atLeast,
  atMost,
  broken,
  type BrokenVerdict,
  type FullVerdict,
  type JudgedFigure,
  type Measured,
} from '../base/verdict.ts'
import { isFlaw, sayFlaw } from './flaw.ts'
import type { Compared, Criterion, Kind, Limit, Measure } from './kind.ts'
import { nearestPassing } from './limits.ts'
import { spreadOf } from './spread.ts'

/** Holds measured cases to one criterion. Every matcher, baseline, gate and planted fault gets its verdict here. */
export function judge(kind: Kind, criterion: Criterion, cases: readonly Compared[], limits: object): FullVerdict {
  return judgeEach(kind, cases, limits, [criterion])[0]!
}

/** A verdict for each of the kind's criteria. One whose limits are lifted fails only on a broken candidate. */
export function judgeEach(
  kind: Kind,
  cases: readonly Compared[],
  limits: object,
  criteria: readonly Criterion[] = kind.criteria,
  unit = 'case',
): FullVerdict[] {
  const flawed = judgeFlaws(cases, unit)
  if (flawed) return criteria.map(() => ({ ...flawed }))

  const measures = cases as Measure[]
  const misuse = kind.refuse?.(measures, limits)
  if (misuse) throw new GateInputError(misuse)
  const measured = measuredOf(kind, measures, limits)
  return criteria.map((criterion) => verdictOf(criterion, measures, limits, { ...measured }, unit))
}

function verdictOf(
  criterion: Criterion,
  measures: Measure[],
  limits: object,
  measured: Measured,
  unit: string,
): FullVerdict {
  const breaches = new Map<string, number | undefined>()
  for (const [name, limit] of Object.entries(criterion.limits)) {
    const value = (limits as Record<string, number | false>)[name]!
    const figure = measured[name] ?? NaN
    if (limit.whereMeasured && Number.isNaN(figure)) continue
    if (value !== false && !passes(limit, measures, value, figure)) breaches.set(name, nearestPassing(limit, figure))
  }
  const found = criterion.describe({ measures, limits, measured, unit, breaches })
  const message = shorten(found.message)
  if (found.broken) return broken(message, '')
  const judged = judgedFigures(criterion, { ...limits, ...found.limits }, measured, breaches)
  const spread = spreadOf(criterion, measures, judged, limits, unit)
  const figures = { ...found.figures, ...(found.idle && { idle: true }), ...(spread && { spread }) }
  const notes = [
    ...(found.notes ?? []),
    ...wideMarginNotes(criterion, limits),
    ...wideLimitNotes(judged.filter(({ value }) => value !== null)),
  ]
  return { pass: breaches.size === 0, compared: true, ...figures, message, measured, notes, judged }
}

function judgedFigures(
  criterion: Criterion,
  limits: object,
  measured: Measured,
  breaches: Map<string, unknown>,
): JudgedFigure[] {
  const values = limits as Record<string, number | false>
  const settings = Object.keys(criterion.settings ?? {}).flatMap((name) =>
    values[name] && typeof values[name] === 'number' ? [[name, values[name]]] : [],
  )
  return Object.keys(criterion.limits).map((name) => ({
    name,
    value: measured[name] ?? null,
    limit: values[name]!,
    broke: breaches.has(name),
    ...(settings.length > 0 && { settings: Object.fromEntries(settings) }),
  }))
}

/** Whether one case's measures, by themselves, would break a limit whose figure they give. */
export function breaksAlone({ criteria }: Kind, cases: readonly Compared[], limits: object): boolean {
  if (cases.some(isFlaw)) return true
  const breaks = ([name, limit]: [string, Limit]): boolean => {
    const value = (limits as Record<string, number | false>)[name]!
    const figure = value === false ? NaN : limit.of(cases as Measure[], limits)
    return !Number.isNaN(figure) && !passes(limit, cases as Measure[], value as number, figure)
  }
  return cases.length > 0 && criteria.some((criterion) => Object.entries(criterion.limits).some(breaks))
}

/** A margin on probabilities, of which 1 excuses everything. */
function wideMarginNotes({ settings = {} }: Criterion, { tieMargin = 0 }: { tieMargin?: number }): string[] {
  const isWide = settings.tieMargin?.loosest === 1 && tieMargin >= 0.5
  return isWide ? [`tieMargin ${tieMargin} is so wide that it excuses nearly any change`] : []
}

/** The verdict that says most: the finest that fails, or else the finest. */
export function leadingVerdict(verdicts: FullVerdict[]): FullVerdict {
  return verdicts.findLast(({ pass }) => !pass) ?? verdicts.at(-1)!
}

function passes(limit: Limit, measures: Measure[], value: number, figure: number): boolean {
  return limit.passes?.(measures, value, figure) ?? (limit.bound === 'max' ? atMost : atLeast)(figure, value)
}

function measuredOf({ criteria }: Kind, measures: Measure[], limits: object): Measured {
  const declared = criteria.flatMap((criterion) => Object.entries(criterion.limits))
  const figures = declared.map(([name, limit]) => [name, limit.of(measures, limits)] as const)
  return Object.fromEntries(figures.filter(([, figure]) => !Number.isNaN(figure)))
}

export function isMeasure<C extends Compared>(one: C): one is Exclude<C, { flaw: string }> {
  return !isFlaw(one)
}

/** The verdict when any case could not be compared. It also gives the worst of the rest, which a NaN must not hide. */
export function judgeFlaws(cases: readonly Compared[], unit = 'case'): BrokenVerdict | undefined {
  if (cases.length === 0) throw new GateInputError('there is no case to compare')
  const flawed = cases.filter(isFlaw)
  if (flawed.length === 0) return undefined
  if (flawed[0]!.id === undefined) return broken(sayFlaw('the candidate', flawed[0]!))

  // A forced text may be broken as a whole, or at one position. Either id starts with the text's.
  const [noun, counted] = unit === 'position' ? ['text', 'place'] : [unit, unit]
  const listed = firstOf(flawed, (first) =>
    first.map((one) => `  ${sayFlaw(`${noun} ${printable(one.id!)}`, { ...one, flaw: printable(one.flaw, 300) })}`),
  )
  const rest = cases.filter(isMeasure)
  const worst = rest.reduce((one, other) => (other.error > one!.error ? other : one), rest[0])
  const message = paragraphs(
    `the candidate is broken in ${countOf(flawed.length, cases.length, counted)}`,
    listed,
    worst &&
      `  In the other ${plural(rest.length, counted)}, the largest error is ${roundUp(worst.error, 3)} (${noun} ${printable(worst.id!)}).`,
  )
  return broken(message, '')
}
