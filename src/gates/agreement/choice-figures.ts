// What a result holds beside the common figures, when its outputs are distributions.
import { largest } from '../../base/statistics.ts'
import { listNames, printable, roundUp } from '../../base/text.ts'
import type { BrokenVerdict, FullVerdict } from '../../base/verdict.ts'
import { choice, type ChoiceVerdict, flipsOf } from '../../kinds/distribution/choice.ts'
import { kind as distribution } from '../../kinds/distribution/index.ts'
import type { CaseMeasure } from '../../kinds/distribution/measure.ts'
import type { Limits } from '../../kinds/distribution/options.ts'
import type { ProbabilityVerdict } from '../../kinds/distribution/probability.ts'
import { isMeasure } from '../../kinds/judge.ts'
import type { Compared, Criterion } from '../../kinds/kind.ts'
import {
  type Accuracy,
  type AccuracyChange,
  accuracyOf,
  accuracyChange,
  describeAccuracy,
  flipOf,
  showShare,
} from './accuracy.ts'
import type { CaseRow } from './pairs.ts'
import type { AgreementRun } from './part.ts'

interface ChoiceCounts {
  /** The cases that were compared; with `texts`, the positions. */
  checked: number
  /** Of those, how many made the same choice, or a near-tie that the limits allow. */
  choice_agreement: number
  /** `null` when nothing was compared, or when the candidate was broken somewhere. */
  max_probability_error: number | null
}

export interface CaseChoice {
  choice_agrees: boolean
  max_probability_error: number | null
  expected?: string
  reference_choice?: string
  candidate_choice?: string
  /** On a case with `expected` whose choice changed. */
  flip?: 'broke' | 'mended' | 'still-wrong'
}

export interface ChoiceFigures extends ChoiceCounts {
  probability_error_limit: number | null
  mean_kl: number | null
  /** The matchers' verdicts. They are `null` when nothing was checked, and a lifted limit's always passes. */
  choice: ChoiceVerdict | BrokenVerdict | null
  probability: ProbabilityVerdict | BrokenVerdict | null
  accuracy: Accuracy | null
  accuracy_change: AccuracyChange | null
  suites: ({ suite: string; skipped: number; accuracy: Accuracy | null } & ChoiceCounts)[]
}

export function choiceFigures(rows: CaseRow[], verdicts: FullVerdict[], limits: Required<Limits>): ChoiceFigures {
  const [choice = null, probability = null] = verdicts as [ChoiceFigures['choice']?, ChoiceFigures['probability']?]
  const suites = new Map<string, CaseRow[]>()
  for (const row of rows) (suites.get(row.suite) ?? suites.set(row.suite, []).get(row.suite)!).push(row)
  return {
    ...countChoices(rows, limits),
    probability_error_limit: limits.maxError === false ? null : limits.maxError,
    mean_kl: probability?.compared ? probability.meanKl : null,
    choice,
    probability,
    accuracy: accuracyOf(rows),
    accuracy_change: accuracyChange(rows),
    suites: Array.from(suites, ([suite, own]) => ({
      suite,
      ...countChoices(own, limits),
      skipped: own.filter((row) => row.skipped).length,
      accuracy: accuracyOf(own),
    })),
  }
}

export function caseChoice(row: CaseRow, limits: Required<Limits>): CaseChoice {
  const { answers } = row
  const { checked, choice_agreement, max_probability_error } = countChoices([row], limits)
  return {
    choice_agrees: choice_agreement === checked,
    max_probability_error,
    ...(answers && {
      expected: answers.expected,
      reference_choice: answers.reference,
      candidate_choice: answers.candidate,
      flip: flipOf(row),
    }),
  }
}

function countChoices(rows: CaseRow[], { tieMargin }: Required<Limits>): ChoiceCounts {
  const all = rows.flatMap((row) => row.measures)
  const measures = all.filter(isMeasure) as CaseMeasure[]
  return {
    checked: all.length,
    choice_agreement: measures.filter((one) => flipsOf(one, tieMargin).length === 0).length,
    max_probability_error: largestError(all),
  }
}

/** `null` when there is no case, or a flawed one. */
export function largestError(cases: Compared[]): number | null {
  return cases.length > 0 && cases.every(isMeasure) ? largest(cases, ({ error }) => error) : null
}

/** The lines that a criterion's test adds to its verdict. Only a distribution's have any. */
export function choiceDetails(
  { rows, verdicts, settings }: AgreementRun & { verdicts: FullVerdict[] },
  criterion: Criterion,
): string[] {
  if (!distribution.criteria.includes(criterion)) return []
  const figures = choiceFigures(rows, verdicts, settings.limits as Required<Limits>)
  return criterion === choice ? flipDetails(figures, settings.unit) : errorDetails(figures)
}

function flipDetails({ checked, choice_agreement, choice, accuracy, suites }: ChoiceFigures, unit: string): string[] {
  const lines: string[] = []
  if (!choice?.compared) return lines
  if (unit === 'position')
    lines.push(`The top token agrees at ${showShare(choice_agreement / checked)} of the positions.`)
  if (accuracy) {
    const named = (verb: string, ids: string[]): string => (ids.length > 0 ? ` ${verb}: ${listNames(ids)}.` : '')
    lines.push(describeAccuracy(accuracy) + named('Broke', accuracy.broke) + named('Fixed', accuracy.mended))
  }
  const flipping = suites
    .map((suite) => ({ ...suite, flips: suite.checked - suite.choice_agreement }))
    .filter(({ flips }) => flips > 0)
    .sort((a, b) => b.flips / b.checked - a.flips / a.checked)
  if (suites.length > 1 && flipping.length > 0) {
    lines.push(
      `Flips by suite: ${listNames(flipping.map(({ suite, flips, checked }) => `${printable(suite, 30)} ${flips} of ${checked}`))}.`,
    )
  }
  return lines
}

function errorDetails({ probability, suites }: ChoiceFigures): string[] {
  if (!probability?.compared || probability.pass || suites.length < 2) return []
  const errors = suites.flatMap(({ suite, max_probability_error: error }) => (error === null ? [] : { suite, error }))
  const named = errors
    .sort((a, b) => b.error - a.error)
    .map(({ suite, error }) => `${printable(suite, 30)} ${roundUp(error, 3)}`)
  return [`Largest error by suite: ${listNames(named)}.`]
}
