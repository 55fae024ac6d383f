import { isDeepStrictEqual } from 'node:util'
import { keeps } from '../../base/figures.ts'
import { given } from '../../base/options.ts'
import { countOf, paragraphs, printable, shorten, WORST_SHOWN } from '../../base/text.ts'
import type { JudgedFigure, Verdict } from '../../base/verdict.ts'
import { judgeEach, leadingVerdict } from '../../kinds/judge.ts'
import type { Criterion } from '../../kinds/kind.ts'
import { canFail, isLifted, resolveLimits } from '../../kinds/limits.ts'
import { nounOf, type StreamTask, type Survey, type Task } from '../../tasks/task.ts'
import { failed, fromVerdict, notRun, type Outcome, passed, relabelled } from '../engine/result.ts'
import { accuracyLimit, judgeAccuracy } from './accuracy.ts'
import { withTexts } from './case-text.ts'
import { choiceDetails } from './choice-figures.ts'
import { type JudgedRun, surveyed } from './figures.ts'
import { presetsOf } from './options.ts'
import type { CaseRow } from './pairs.ts'
import { type AgreementSettings, taskOf } from './part.ts'
import { judgeSkips } from './skips.ts'
import { otherTokens } from './same-input.ts'

export interface AgreementCheck {
  name: string
  preparatory?: true
  /** It needs the latency measurement, which the others do not wait for. */
  timed?: true
  judge(run: JudgedRun): Outcome
}

const NOTHING_COMPARED = failed('nothing was compared, since every case was skipped')

/** The gate's checks, in order. They only judge, so that one run and a merge of parts share them. */
export function agreementChecks(settings: AgreementSettings): AgreementCheck[] {
  const { limits, maxSkipRate, batchSize, maxLatencyRatio } = settings
  const task = taskOf(settings)
  const stream = 'pairs' in task ? task : undefined
  const noun = nounOf(task)
  const checks: (AgreementCheck | false | undefined)[] = [
    {
      name: `checks enough ${noun}s`,
      preparatory: true,
      judge: ({ rows }) =>
        judgeSkips(
          rows.filter(({ query }) => !query),
          noun,
          maxSkipRate,
        ),
    },
    settings.search && {
      name: 'checks enough queries',
      preparatory: true,
      judge: ({ rows }) =>
        judgeSkips(
          rows.filter(({ query }) => query),
          'query',
          maxSkipRate,
        ),
    },
    stream && { name: stream.sameInput.check, preparatory: true, judge: (run) => judgeMismatches(stream, run) },
    task.survey && { name: task.survey.check, preparatory: true, judge: (run) => judgeSurvey(task.survey!, run) },
    ...task.kind.criteria.map(
      (criterion, at): AgreementCheck | false =>
        !isLifted(criterion, limits) && {
          name: stream?.checkNames?.[criterion.check] ?? criterion.check,
          judge: (run) => judgeCriterion(task, run, at),
        },
    ),
    accuracyLimit(limits) !== undefined && { name: 'keeps its accuracy', judge: (run) => judgeDrop(task, run) },
    batchSize !== null && { name: 'answers a case alone as it does in a batch', judge: (run) => judgeBatch(task, run) },
    maxLatencyRatio !== null && {
      name: 'keeps the latency limit',
      preparatory: true,
      timed: true,
      judge: ({ latency }) =>
        relabelled(
          withDetails(latency && { ...latency, message: latency.message.replace('(maxRatio)', '(maxLatencyRatio)') }),
          { name: 'maxLatencyRatio' },
        ),
    },
  ]
  return checks.flatMap((check) =>
    check ? { ...check, judge: (run) => showingTexts(check.judge(run), run.rows) } : [],
  )
}

function showingTexts(outcome: Outcome, rows: CaseRow[]): Outcome {
  return outcome.status === 'failed' ? { ...outcome, message: withTexts(outcome.message, rows) } : outcome
}

/** It may be the only limit, so it also fails on all that any criterion would refuse to compare. */
function judgeDrop({ kind }: Task, { settings, rows, verdicts }: JudgedRun): Outcome {
  const { limits, sameTokens = true } = settings
  const unsound = verdicts.find(({ compared }) => !compared)
  if (unsound || verdicts.length === 0) return withDetails(unsound)
  const outcome = judgeAccuracy(rows, accuracyLimit(limits)!, !kind.criteria.some((one) => canFail(one, limits)))
  const tokens = otherTokens(rows, sameTokens)
  const isFirst = kind.criteria.every((one) => isLifted(one, limits))
  if (outcome.status === 'passed' && !(tokens.fails && isFirst)) return outcome
  return { ...outcome, ...failed(paragraphs(tokens.lines, outcome.message)) }
}

/** It names `port` only where that preset would loosen a limit that broke. */
function presetAdvice(task: Task, { judged = [] }: Verdict): string {
  const port: Record<string, number | false> = presetsOf(task)!.port
  const loosens = ({ name, limit, broke }: JudgedFigure): boolean =>
    broke &&
    (port[name] === false ||
      !keeps(name, port[name] ?? Number(limit), Number(limit)) ||
      (name === 'maxFlipRate' && 'tieMargin' in port))
  return judged.some(loosens)
    ? "These are the default limits. For another runtime or a quantized model, start from limits: { preset: 'port' }, '8-bit' or '4-bit'."
    : "These are the default limits, and the preset port is no wider. For a quantized model, start from limits: { preset: '8-bit' } or '4-bit'."
}

/** Other tokens explain whatever follows from them, so they come first. By themselves they fail the first criterion. */
function judgeCriterion(task: Task, run: JudgedRun, at: number): Outcome {
  const { criteria } = task.kind
  const { limits, sameTokens = true } = run.settings
  const verdict = run.verdicts[at]
  if (verdict && 'idle' in verdict) return notRun(verdict.message)
  const tokens = otherTokens('call' in task ? run.rows : [], sameTokens)
  const defaults = { ...resolveLimits('defaults', criteria, {}), ...run.settings.unmeasured }
  const onDefaults = isDeepStrictEqual(given(limits), given(defaults)) && isPreset(task, criteria[at]!)
  const advised = onDefaults && verdict?.compared && !verdict.pass && tokens.lines.length === 0 && presetsOf(task)
  const outcome = withDetails(verdict, [
    ...choiceDetails(run, criteria[at]!),
    ...(advised ? [presetAdvice(task, verdict)] : []),
  ])
  const isFirst = at === criteria.findIndex((one) => !isLifted(one, limits))
  if (outcome.status === 'passed' && !(tokens.fails && isFirst)) return outcome
  return { ...outcome, ...failed(shorten(paragraphs(tokens.lines, outcome.message))) }
}

/** Whether a preset would change any of the criterion's limits. */
function isPreset(task: Task, { limits }: Criterion): boolean {
  return !('settle' in task) || Object.keys(limits).some((name) => name in presetsOf(task)!.port)
}

function withDetails(verdict: Verdict | null | undefined, details: string[] = []): Outcome {
  if (!verdict) return NOTHING_COMPARED
  return fromVerdict({ ...verdict, message: [verdict.message, ...details.map((line) => `  ${line}`)].join('\n') })
}

function judgeMismatches({ noun, sameInput }: StreamTask, { rows, verdicts }: JudgedRun): Outcome {
  if (verdicts.length === 0) return NOTHING_COMPARED
  const lines = rows.flatMap(({ index, mismatch }) =>
    mismatch ? `  on ${noun} ${printable(String(index))}, the candidate ${mismatch}` : [],
  )
  const settings = rows.find(({ otherSettings }) => otherSettings)?.otherSettings
  if (!settings && rows.every(({ unshown, skipped }) => unshown || skipped))
    return notRun('a side cannot show what it reads')
  if (lines.length === 0) return settings ? failed(settings) : passed(sameInput.passed)
  return failed(
    paragraphs(
      `${countOf(lines.length, rows.length, noun)} are read differently`,
      lines.slice(0, settings ? 3 : WORST_SHOWN),
      sameInput.advice && `  ${sameInput.advice}`,
      settings,
    ),
  )
}

function judgeSurvey(survey: Survey, { rows }: JudgedRun): Outcome {
  const cases = surveyed(rows)
  if (cases.length === 0) return NOTHING_COMPARED
  const { pass, message } = survey.judge(cases)
  return (pass ? passed : failed)(message)
}

function judgeBatch({ kind }: Task, { settings, rows }: JudgedRun): Outcome {
  const cases = rows.flatMap(({ inBatch }) => inBatch ?? [])
  if (cases.length === 0)
    return failed('no batch could be made: that takes two cases in a row that the candidate answers alone')
  // Outputs that are all alike are misuse in a reference. Here they are the candidate's, and the other checks fail them.
  const judged = kind.across ? { ...kind, refuse: undefined } : kind
  const verdicts = judgeEach(judged, cases, settings.limits)
  const outcome = withDetails(leadingVerdict(verdicts), [
    `The reference here is the candidate on one case at a time, against batches of ${settings.batchSize}.`,
  ])
  return relabelled({ ...outcome, judged: verdicts.flatMap((one) => one.judged ?? []) }, { of: 'in a batch' })
}
