import { formatCount, formatNumber, listNames, plural, printable, roundUp, table } from '../../base/text.ts'
import { atMost, type Verdict } from '../../base/verdict.ts'
import { hasProbabilityLimit } from '../../kinds/distribution/limits.ts'
import { failed, fromVerdict, type Outcome, passed } from '../engine/gate.ts'
import { type Accuracy, type AgreementFigures, judgeMeasures } from './figures.ts'
import type { Findings, Settings } from './findings.ts'
import type { AgreementRow } from './row.ts'

export interface AgreementCheck {
  name: string
  preparatory?: true
  /** It needs the latency measurement, which the others do not wait for. */
  timed?: true
  judge(figures: AgreementFigures, findings: Findings): Outcome
}

const NOTHING_CHECKED = failed('nothing was compared, since every case was skipped')

/** The gate's checks, in order. They only judge, so that one run and a merge of parts share them. */
export function agreementChecks({ unit, limits, maxSkipRate, batchSize, maxLatencyRatio }: Settings): AgreementCheck[] {
  const forTexts = unit === 'position'
  const noun = forTexts ? 'text' : 'case'
  const checks: (AgreementCheck | false)[] = [
    { name: `checks enough ${noun}s`, preparatory: true, judge: (_, { rows }) => judgeSkips(rows, noun, maxSkipRate) },
    forTexts && { name: 'reads the same tokens', preparatory: true, judge: judgeTokens },
    limits.maxFlipRate !== false && {
      name: forTexts ? 'agrees on the top token' : 'agrees on choice',
      judge: (figures) => withNotes(figures.choice, choiceNotes(figures)),
    },
    hasProbabilityLimit(limits) && {
      name: 'is within probability',
      judge: (figures) => withNotes(figures.probability, probabilityNotes(figures)),
    },
    batchSize !== null && { name: 'answers a case alone as it does in a batch', judge: judgeBatch },
    maxLatencyRatio !== null && {
      name: 'keeps the latency limit',
      preparatory: true,
      timed: true,
      judge: ({ latency }) => withNotes(latency, []),
    },
  ]
  return checks.filter((check) => check !== false)
}

function withNotes(verdict: Verdict | null, notes: string[]): Outcome {
  if (!verdict) return NOTHING_CHECKED
  return fromVerdict({ ...verdict, message: [verdict.message, ...notes.map((note) => `  ${note}`)].join('\n') })
}

export function judgeSkips(rows: AgreementRow[], noun: string, maxSkipRate: number): Outcome {
  const skipped = rows.filter((row) => row.skipped)
  const rate = skipped.length / rows.length
  const headline = `${formatCount(skipped.length)} of ${plural(rows.length, noun)} skipped`
  if (skipped.length === 0) return passed(`${plural(rows.length, noun)} checked, none skipped`)

  const list = [
    '',
    ...table(
      [noun, 'reason'],
      skipped.slice(0, 10).map(({ suite, index, skipped }) => [`${suite}/${index}`, skipped!]),
      120,
    ),
    ...(skipped.length > 10 ? [`  and ${formatCount(skipped.length - 10)} more`] : []),
  ]
  if (rate === 1) return failed([`${headline}, so nothing was checked`, ...list].join('\n'))
  if (atMost(rate, maxSkipRate)) return passed([headline, ...list].join('\n'))
  const advice = `  maxSkipRate is ${maxSkipRate}. Smallest limit that passes: ${roundUp(rate)}`
  return failed([headline, ...list, '', advice].join('\n'))
}

function judgeTokens({ checked }: AgreementFigures, { rows }: Findings): Outcome {
  if (checked === 0) return NOTHING_CHECKED
  const faults = rows.flatMap(({ index, tokenFault }) =>
    tokenFault ? `  on text ${printable(String(index))}, the candidate ${tokenFault}` : [],
  )
  if (faults.length === 0) return passed('the two sides have the same tokens and vocabulary size')
  return failed(
    [
      `${formatCount(faults.length)} of ${plural(rows.length, 'text')} are read differently`,
      '',
      ...faults.slice(0, 10),
    ].join('\n'),
  )
}

function judgeBatch(_: AgreementFigures, { settings, rows }: Findings): Outcome {
  const measures = rows.flatMap(({ inBatch }) => inBatch ?? [])
  if (measures.length === 0)
    return failed('no batch could be made: that takes two cases in a row that the candidate answers alone')
  const { choice, probability } = judgeMeasures(measures, settings.limits)
  const verdict = probability.pass && !choice.pass ? choice : probability
  return withNotes(verdict, [
    `The reference here is the candidate on one case at a time, against batches of ${settings.batchSize}.`,
  ])
}

const percent = (share: number): string => `${formatNumber(share * 100, 3)}%`

export function describeAccuracy({ cases, reference, candidate }: Accuracy): string {
  return `Accuracy on ${plural(cases, 'case')}: reference ${percent(reference)}, candidate ${percent(candidate)}.`
}

function choiceNotes({ unit, checked, choice_agreement, choice, accuracy, suites }: AgreementFigures): string[] {
  const notes: string[] = []
  if (!choice?.compared) return notes
  if (unit === 'position')
    notes.push(`The top token agrees at ${percent(choice_agreement / checked)} of the positions.`)
  if (accuracy) {
    const named = (verb: string, ids: string[]): string => (ids.length > 0 ? ` ${verb}: ${listNames(ids)}.` : '')
    notes.push(describeAccuracy(accuracy) + named('Broke', accuracy.broke) + named('Mended', accuracy.mended))
  }
  const flipping = suites
    .map((suite) => ({ ...suite, flips: suite.checked - suite.choice_agreement }))
    .filter(({ flips }) => flips > 0)
    .sort((a, b) => b.flips / b.checked - a.flips / a.checked)
  if (suites.length > 1 && flipping.length > 0) {
    notes.push(
      `Flips by suite: ${listNames(flipping.map(({ suite, flips, checked }) => `${printable(suite, 30)} ${flips} of ${checked}`))}.`,
    )
  }
  return notes
}

function probabilityNotes({ probability, suites }: AgreementFigures): string[] {
  if (!probability?.compared || probability.pass || suites.length < 2) return []
  const errors = suites.flatMap(({ suite, max_probability_error: error }) => (error === null ? [] : { suite, error }))
  const named = errors
    .sort((a, b) => b.error - a.error)
    .map(({ suite, error }) => `${printable(suite, 30)} ${roundUp(error, 3)}`)
  return [`Largest error by suite: ${listNames(named)}.`]
}
