import { median, quantile } from '../../base/statistics.ts'
import type { BrokenVerdict, Verdict } from '../../base/verdict.ts'
import { type ChoiceVerdict, flipsOf, judgeChoice } from '../../kinds/distribution/choice.ts'
import type { Limits } from '../../kinds/distribution/limits.ts'
import { isMeasured, type Measure } from '../../kinds/distribution/measure.ts'
import { judgeProbability, type ProbabilityVerdict } from '../../kinds/distribution/probability.ts'
import type { Findings } from './findings.ts'
import { LATENCY_SEED } from './latency.ts'
import type { MachineFacts } from './machine.ts'
import { WARMUP_CALLS } from './measure-cases.ts'
import type { AgreementRow, Side } from './row.ts'

interface Tally {
  /** The cases that were compared; with `texts`, the positions. */
  checked: number
  /** Of those, how many made the same choice, or a near-tie that the limits allow. */
  choice_agreement: number
  /** `null` when nothing was compared, or when the candidate was broken somewhere. */
  max_probability_error: number | null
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

export interface CaseFigures {
  suite: string
  index: number | string
  choice_agrees: boolean
  max_probability_error: number | null
  expected?: string
  reference_choice?: string
  candidate_choice?: string
  /** On a case with `expected` whose choice changed. */
  flip?: 'broke' | 'mended' | 'still-wrong'
  prepare_ms: number | null
  reference_ms: number | null
  candidate_ms: number | null
  reference_total_ms: number | null
  candidate_total_ms: number | null
}

type Timings = Record<`${Side}_${'load' | 'p50' | 'p95' | 'total_p50'}_ms`, number | null>

export interface AgreementFigures extends Tally, Timings, Partial<MachineFacts> {
  reference: string
  candidate: string
  manifest: string | null
  compute_units: string | null
  unit: 'case' | 'position'
  limits: Required<Limits>
  probability_error_limit: number | null
  warmup_calls_per_model: number
  timed_order: string
  seed: number
  skipped: { suite: string; index: number | string; reason: string }[]
  mean_kl: number | null
  /** The matchers' verdicts. They are `null` when nothing was checked, and a lifted limit's always passes. */
  choice: ChoiceVerdict | BrokenVerdict | null
  probability: ProbabilityVerdict | BrokenVerdict | null
  latency: Verdict | null
  accuracy: Accuracy | null
  suites: ({ suite: string; skipped: number; accuracy: Accuracy | null } & Tally)[]
  cases: CaseFigures[]
}

export function judgeMeasures(
  measures: Measure[],
  limits: Required<Limits>,
): { choice: ChoiceVerdict | BrokenVerdict; probability: ProbabilityVerdict | BrokenVerdict } {
  const { maxFlipRate, tieMargin } = limits
  return {
    choice: judgeChoice(measures, { maxFlipRate: maxFlipRate === false ? 1 : maxFlipRate, tieMargin }),
    probability: judgeProbability(measures, limits),
  }
}

export function agreementFigures({
  settings,
  rows,
  latency,
  machine,
  computeUnits,
  loadMs,
}: Findings): AgreementFigures {
  const { reference, candidate, manifest, unit, limits } = settings
  const measures = rows.flatMap((row) => row.measures)
  const verdicts = measures.length > 0 ? judgeMeasures(measures, limits) : { choice: null, probability: null }
  const cases = rows.filter((row) => !row.skipped).map((row) => caseFigures(row, limits.tieMargin))
  const suites = new Map<string, AgreementRow[]>()
  for (const row of rows) (suites.get(row.suite) ?? suites.set(row.suite, []).get(row.suite)!).push(row)

  const timings = (side: Side): [string, number | null][] => {
    const calls = cases.flatMap((one) => one[`${side}_ms`] ?? [])
    const totals = cases.flatMap((one) => one[`${side}_total_ms`] ?? [])
    return [
      [`${side}_load_ms`, loadMs[side]],
      [`${side}_p50_ms`, calls.length > 0 ? median(calls) : null],
      [`${side}_p95_ms`, calls.length > 0 ? quantile(calls, 0.95) : null],
      [`${side}_total_p50_ms`, calls.length > 0 ? median(totals) : null],
    ]
  }

  return {
    reference,
    candidate,
    manifest,
    compute_units: computeUnits,
    ...machine,
    unit,
    limits,
    warmup_calls_per_model: unit === 'case' && cases.length > 0 ? WARMUP_CALLS : 0,
    timed_order: unit === 'case' ? 'alternating by case, the reference first' : 'not timed',
    seed: LATENCY_SEED,
    ...tally(rows, limits.tieMargin),
    skipped: rows.flatMap(({ suite, index, skipped }) => (skipped ? [{ suite, index, reason: skipped }] : [])),
    probability_error_limit: limits.maxError === false ? null : limits.maxError,
    mean_kl: verdicts.probability?.compared ? verdicts.probability.meanKl : null,
    ...(Object.fromEntries([...timings('reference'), ...timings('candidate')]) as Timings),
    ...verdicts,
    latency,
    accuracy: accuracyOf(rows),
    suites: Array.from(suites, ([suite, own]) => ({
      suite,
      ...tally(own, limits.tieMargin),
      skipped: own.filter((row) => row.skipped).length,
      accuracy: accuracyOf(own),
    })),
    cases,
  }
}

function tally(rows: AgreementRow[], tieMargin: number): Tally {
  const all = rows.flatMap((row) => row.measures)
  const measured = all.filter(isMeasured)
  const whole = measured.length === all.length && all.length > 0
  return {
    checked: all.length,
    choice_agreement: measured.filter((one) => flipsOf(one, tieMargin).length === 0).length,
    max_probability_error: whole ? measured.reduce((largest, { error }) => Math.max(largest, error), 0) : null,
  }
}

function flipEffect({ answers }: AgreementRow): CaseFigures['flip'] {
  if (!answers || answers.reference === answers.candidate) return undefined
  return answers.reference === answers.expected
    ? 'broke'
    : answers.candidate === answers.expected
      ? 'mended'
      : 'still-wrong'
}

function accuracyOf(rows: AgreementRow[]): Accuracy | null {
  const known = rows.flatMap(({ answers }) => answers ?? [])
  if (known.length === 0) return null
  const share = (side: Side): number => known.filter((one) => one[side] === one.expected).length / known.length
  const named = (effect: CaseFigures['flip']): string[] =>
    rows.filter((row) => flipEffect(row) === effect).map(({ suite, index }) => `${suite}/${index}`)
  return {
    cases: known.length,
    reference: share('reference'),
    candidate: share('candidate'),
    broke: named('broke'),
    mended: named('mended'),
  }
}

function caseFigures(row: AgreementRow, tieMargin: number): CaseFigures {
  const { suite, index, answers, times } = row
  const { checked, choice_agreement, max_probability_error } = tally([row], tieMargin)
  const total = (side: Side): number | null => (times?.[side] ? times[side].prepare + times[side].call : null)
  const preparations = Object.values(times ?? {}).map(({ prepare }) => prepare)
  return {
    suite,
    index,
    choice_agrees: choice_agreement === checked,
    max_probability_error,
    ...(answers && {
      expected: answers.expected,
      reference_choice: answers.reference,
      candidate_choice: answers.candidate,
      flip: flipEffect(row),
    }),
    // Each side prepares its own input, so this is the mean of the two.
    prepare_ms: preparations.length > 0 ? median(preparations) : null,
    reference_ms: times?.reference?.call ?? null,
    candidate_ms: times?.candidate?.call ?? null,
    reference_total_ms: total('reference'),
    candidate_total_ms: total('candidate'),
  }
}
