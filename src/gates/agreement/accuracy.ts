// Each side against the cases' `expected` answers. Only a gate has those, so this limit belongs to no kind.
import { formatFigure, judgeFigure } from '../../base/figures.ts'
import { is, type Rule } from '../../base/options.ts'
import { pairedInterval } from '../../base/statistics.ts'
import {
  countOf,
  firstOf,
  formatCount,
  formatNumber,
  listNames,
  paragraphs,
  plural,
  printable,
  roundUp,
  table,
} from '../../base/text.ts'
import { atMost } from '../../base/verdict.ts'
import { NO_LIMIT_PASSES } from '../../kinds/describe.ts'
import type { Side } from '../../kinds/kind.ts'
import type { BySide } from '../../tasks/task.ts'
import { failed, type Outcome, passed } from '../engine/result.ts'

export interface AccuracyLimit {
  /** The reference's accuracy less the candidate's, on the cases that have `expected`. 0.01 is one point. */
  maxAccuracyDrop?: number | false
}

export const ACCURACY_RULES: Record<keyof AccuracyLimit, Rule> = {
  maxAccuracyDrop: is.either(is.fraction, is.oneOf(false)),
}

/** The limit, where it is set and can fail. */
export function accuracyLimit({ maxAccuracyDrop: limit = false }: AccuracyLimit): number | undefined {
  return limit === false || limit === 1 ? undefined : limit
}

export interface Graded extends BySide<string> {
  expected: string
  /** Only where more than one key is expected. Otherwise a side is right when it gives `expected`. */
  right?: BySide<boolean>
  /** Those keys. */
  classes?: string[]
}

interface GradedRow {
  suite: string
  index: number | string
  answers?: Graded | undefined
}

export interface Accuracy {
  /** The checked cases that have `expected`, and the share of them that each side got right. */
  cases: number
  reference: number
  candidate: number
  /** The cases that only the reference, or only the candidate, got right. */
  broke: string[]
  mended: string[]
}

export interface ClassAccuracy extends BySide<number> {
  /** The expected key. A case with several counts under each. */
  class: string
  cases: number
  broke: number
  mended: number
}

export interface AccuracyChange {
  /** The reference's accuracy less the candidate's. A gain is negative. */
  drop: number
  /** Where the true drop lies, with 95% confidence, if the cases are independent draws: Tango's paired score interval. */
  interval: [low: number, high: number]
  /** Those that lost the most cases first. */
  classes: ClassAccuracy[]
}

export const isRight = (answers: Graded, side: Side): boolean =>
  answers.right?.[side] ?? answers[side] === answers.expected

export function flipOf({ answers }: GradedRow): 'broke' | 'mended' | 'still-wrong' | undefined {
  if (!answers) return undefined
  const [before, after] = [isRight(answers, 'reference'), isRight(answers, 'candidate')]
  if (before !== after) return before ? 'broke' : 'mended'
  return before || answers.reference === answers.candidate ? undefined : 'still-wrong'
}

const idOf = ({ suite, index }: GradedRow): string => `${suite}/${index}`

export function accuracyOf(rows: GradedRow[]): Accuracy | null {
  const known = rows.flatMap(({ answers }) => answers ?? [])
  if (known.length === 0) return null
  const share = (side: Side): number => known.filter((one) => isRight(one, side)).length / known.length
  const named = (effect: string): string[] => rows.filter((row) => flipOf(row) === effect).map(idOf)
  return {
    cases: known.length,
    reference: share('reference'),
    candidate: share('candidate'),
    broke: named('broke'),
    mended: named('mended'),
  }
}

export function accuracyChange(rows: GradedRow[]): AccuracyChange | null {
  const accuracy = accuracyOf(rows)
  if (!accuracy) return null
  const byClass = new Map<string, GradedRow[]>()
  for (const row of rows) {
    for (const name of row.answers?.classes ?? (row.answers ? [row.answers.expected] : []))
      (byClass.get(name) ?? byClass.set(name, []).get(name)!).push(row)
  }
  const classes = Array.from(byClass, ([name, own]): ClassAccuracy => {
    const { broke, mended, ...shares } = accuracyOf(own)!
    return { class: name, ...shares, broke: broke.length, mended: mended.length }
  })
  const { cases, broke, mended } = accuracy
  return {
    drop: (broke.length - mended.length) / cases,
    interval: pairedInterval(broke.length, mended.length, cases),
    classes: classes.sort((a, b) => b.broke - b.mended - (a.broke - a.mended)),
  }
}

export const showShare = (share: number): string => `${formatNumber(share * 100, 3)}%`

export function describeAccuracy({ cases, reference, candidate }: Accuracy): string {
  return `Accuracy on ${plural(cases, 'case')}: reference ${showShare(reference)}, candidate ${showShare(candidate)}.`
}

/** It is the measured drop that is held to the limit. The interval says how far these cases can be trusted for it. */
export function judgeAccuracy(rows: GradedRow[], limit: number, isOnlyLimit: boolean): Outcome {
  const accuracy = accuracyOf(rows)
  if (!accuracy) return failed('no accuracy was measured, since every case with expected was skipped')
  const { cases, reference, candidate, broke, mended } = accuracy
  const { drop, interval, classes } = accuracyChange(rows)!
  const figure = judgeFigure('maxAccuracyDrop', drop, limit)
  const over = figure.broke ? `, more than ${limit} (maxAccuracyDrop),` : ''
  const change =
    drop > 0
      ? `fell by ${formatFigure(figure)}${over}`
      : drop < 0
        ? `rose by ${formatNumber(-drop, 3)}`
        : 'is unchanged'
  const headline = `accuracy ${change} on ${plural(cases, 'case')}, from ${showShare(reference)} to ${showShare(candidate)}: ${formatCount(broke.length)} broke and ${formatCount(mended.length)} fixed`
  const within = `  The true drop is between ${formatNumber(interval[0])} and ${formatNumber(interval[1])} (95%, paired).`
  if (isOnlyLimit && atMost(reference, limit)) return failed(`nothing was checked: ${cannotFall(reference, limit)}`)
  if (!figure.broke) return { ...passed(`${headline}\n${within}`), judged: [figure] }

  const cells = (row: GradedRow): string[] => [idOf(row), row.answers!.expected, row.answers!.candidate]
  const listed = firstOf(
    rows.filter((row) => flipOf(row) === 'broke'),
    (first) => table(['case', 'expected', 'candidate'], first.map(cells)),
  )
  const fallen = classes
    .filter((one) => one.broke > one.mended)
    .map(
      (one) =>
        `${printable(one.class, 28)} ${showShare(one.reference)} to ${showShare(one.candidate)} of ${formatCount(one.cases)}`,
    )
  const passing = [2, 3, 4].map((digits) => roundUp(drop, digits)).find((value) => value < reference)
  const message = paragraphs(headline, listed, [
    within,
    ...(fallen.length > 0 ? [`  By class: ${listNames(fallen, 3)}.`] : []),
    `  maxAccuracyDrop is ${limit}. ${passing === undefined ? NO_LIMIT_PASSES : `Smallest limit that passes: ${passing}`}`,
  ])
  return { ...failed(message), judged: [figure] }
}

function cannotFall(reference: number, limit: number): string {
  return `the reference's accuracy is ${showShare(reference)}, so no candidate could exceed maxAccuracyDrop ${limit}. Check that expected names the right options.`
}

export function accuracyNotes(rows: (GradedRow & { skipped?: string })[], limit: number | undefined): string[] {
  const accuracy = limit === undefined ? null : accuracyOf(rows)
  if (!accuracy) return []
  const checked = rows.filter(({ skipped }) => !skipped).length
  return [
    ...(accuracy.cases < checked
      ? [`maxAccuracyDrop rests on ${countOf(accuracy.cases, checked, 'case')}: the others have no expected`]
      : []),
    ...(atMost(accuracy.reference, limit!) ? [cannotFall(accuracy.reference, limit!)] : []),
  ]
}
