import { median, quantile, sum } from '../../base/statistics.ts'
import type { FullVerdict, Measured, Verdict } from '../../base/verdict.ts'
import type { ChatVerdict } from '../../kinds/chat/agreement.ts'
import type { ChatMethod } from '../../kinds/chat/answered.ts'
import type { ChatLimits } from '../../kinds/chat/limits.ts'
import { kind as distribution } from '../../kinds/distribution/index.ts'
import type { Limits } from '../../kinds/distribution/options.ts'
import type { EmbeddingLimits, EmbeddingVerdict } from '../../kinds/embedding/limits.ts'
import { breaksAlone, judgeEach, leadingVerdict } from '../../kinds/judge.ts'
import type { Kind, Side } from '../../kinds/kind.ts'
import { nounOf, type SurveyedCase } from '../../tasks/task.ts'
import type { RunFigures } from '../../tasks/tensors/survey.ts'
import type { Findings } from '../engine/result.ts'
import { type AccuracyLimit, accuracyLimit, accuracyNotes } from './accuracy.ts'
import { WARMUP_CALLS } from './caller.ts'
import { caseChoice, type CaseChoice, choiceFigures, type ChoiceFigures, largestError } from './choice-figures.ts'
import { LATENCY_SEED } from './latency.ts'
import type { MachineFacts } from './machine.ts'
import type { CaseRow } from './pairs.ts'
import { type AgreementRun, taskOf } from './part.ts'
import { fedNotes } from './same-input.ts'
import { skipFindings } from './skips.ts'

export interface CaseFigures extends CaseChoice {
  suite: string
  index: number | string
  /** Its text, query or file name, up to 500 characters. */
  text?: string | undefined
  /** With any task but `classify` and `texts`: alone, it would break one of the gate's limits. */
  beyond_limits?: true
  prepare_ms: number | null
  reference_ms: number | null
  candidate_ms: number | null
  reference_total_ms: number | null
  candidate_total_ms: number | null
}

type Timings = Record<`${Side}_${'load' | 'p50' | 'p95' | 'total_p50'}_ms`, number | null>

export interface AgreementFigures extends ChoiceFigures, RunFigures, Timings, Partial<MachineFacts> {
  /** Absent for `classify` and `texts`. */
  task?: string | undefined
  reference: string
  candidate: string
  manifest: string | null
  compute_units: string | null
  unit: 'case' | 'position'
  /** With `chat`: how the replies were judged. */
  method?: ChatMethod
  /** The gate's `topTokens`. Where it is set, the KL and the errors are lower bounds. */
  top_tokens?: number
  limits: Required<Limits> & AccuracyLimit & EmbeddingLimits & ChatLimits
  /** The figure under each limit, set or not. It is empty when nothing was checked, or the candidate was broken. */
  measured: Measured
  warmup_calls_per_model: number
  timed_order: string
  seed: number
  skipped: { suite: string; index: number | string; reason: string }[]
  /** The cases that a side cut to fit. */
  truncated: number
  /** With any task but `classify`: the verdict that its matcher would give. */
  verdict?: FullVerdict | EmbeddingVerdict | ChatVerdict
  latency: Verdict | null
  cases: CaseFigures[]
}

/** A run with the verdict of each criterion. It has none when every case was skipped. */
export interface JudgedRun extends AgreementRun {
  verdicts: FullVerdict[]
}

/** A shard holds only some of the cases, so it refuses nothing that shows in all of them together. */
export function verdictsOf({ rows, settings }: AgreementRun, isShard = false): FullVerdict[] {
  const { kind } = taskOf(settings)
  const cases = rows.flatMap((row) => row.measures)
  const judged: Kind = isShard ? { ...kind, refuse: () => false } : kind
  return cases.length > 0 ? judgeEach(judged, cases, settings.limits, kind.criteria, settings.unit) : []
}

/** A task with another kind of output has `task`, and each case's `error`, in place of the figures about choices. */
export function agreementFindings(run: JudgedRun): Findings<AgreementFigures> {
  const { settings, rows, verdicts, loadMs } = run
  const { reference, candidate, manifest, task, unit } = settings
  const limits = settings.limits as Required<Limits>
  const chooses = taskOf(settings).kind === distribution
  const isTimed = 'call' in taskOf(settings)
  const cases = rows
    .filter((row) => !row.skipped)
    .map((row) => ({
      suite: row.suite,
      index: row.index,
      text: row.text,
      ...(chooses ? caseChoice(row, limits) : { error: largestError(row.measures) }),
      ...(!chooses && breaksAlone(taskOf(settings).kind, row.measures, limits) && { beyond_limits: true }),
      ...caseTimes(row),
    }))
  const skipped = rows.flatMap(({ suite, index, skipped }) => (skipped ? [{ suite, index, reason: skipped }] : []))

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

  const choices = chooses && choiceFigures(rows, verdicts, limits)
  const drop = choices && verdicts.every(({ compared }) => compared) ? choices.accuracy_change?.drop : undefined
  const seen = surveyed(rows)
  const survey = seen.length > 0 ? taskOf(settings).survey!.findings(seen) : undefined
  const figures = {
    task,
    reference,
    candidate,
    manifest,
    compute_units: run.computeUnits,
    ...run.machine,
    unit,
    method: settings.method,
    ...(settings.topTokens && { top_tokens: settings.topTokens }),
    limits,
    measured: { ...verdicts[0]?.measured, maxAccuracyDrop: drop },
    warmup_calls_per_model: isTimed && cases.length > 0 ? WARMUP_CALLS : 0,
    timed_order: isTimed ? 'alternating by case, the reference first' : 'not timed',
    seed: LATENCY_SEED,
    checked: sum(rows.map(({ measures }) => measures.length)),
    skipped,
    truncated: rows.filter(({ cut }) => cut).length,
    ...(choices || (verdicts.length > 0 && { verdict: leadingVerdict(verdicts) })),
    ...(Object.fromEntries([...timings('reference'), ...timings('candidate')]) as Timings),
    ...survey?.figures,
    latency: run.latency,
    cases,
  } as AgreementFigures
  const skips = skipFindings(rows, nounOf(taskOf(settings)), settings.acceptsRefusals === true)
  const notes = [
    ...skips.notes,
    ...(isTimed ? fedNotes(rows, settings.sameTokens ?? true) : []),
    ...(run.caseNotes ?? []),
    ...accuracyNotes(rows, accuracyLimit(settings.limits)),
    ...(survey?.notes ?? []),
    ...taskNotes(rows),
    ...(run.abilityNotes ?? []),
    ...new Set(verdicts.flatMap((verdict) => verdict.notes)),
  ]
  return { figures, notes, blockers: skips.blockers }
}

export const surveyed = (rows: CaseRow[]): SurveyedCase[] =>
  rows.flatMap(({ suite, index, seen, measures }) => (seen ? { id: `${suite}/${index}`, seen, measures } : []))

export const taskNotes = (rows: CaseRow[]): string[] => [...new Set(rows.flatMap((row) => row.notes ?? []))]

function caseTimes({ times = {} }: CaseRow): Omit<CaseFigures, keyof CaseChoice | 'suite' | 'index'> {
  const total = (side: Side): number | null => (times[side] ? times[side].prepare + times[side].call : null)
  const preparations = Object.values(times).map(({ prepare }) => prepare)
  return {
    // Each side prepares its own input, so this is the mean of the two.
    prepare_ms: preparations.length > 0 ? median(preparations) : null,
    reference_ms: times.reference?.call ?? null,
    candidate_ms: times.candidate?.call ?? null,
    reference_total_ms: total('reference'),
    candidate_total_ms: total('candidate'),
  }
}
