import { is, rule } from '../../base/options.ts'
import { largest, sum } from '../../base/statistics.ts'
import { countOf, formatNumber, listNames, plural, roundUp } from '../../base/text.ts'
import { atMost } from '../../base/verdict.ts'
import { explain, type ExplainedVerdict } from '../explain.ts'
import type { Criterion, Description, Judged } from '../kind.ts'
import type { RankingMeasure } from './measure.ts'

export interface RankingLimits {
  /** The mean share of the reference's top `k` that is in the candidate's. Default 1. */
  minOverlap?: number | false
  /** The largest difference in a score, on the model's own scale. Default 0.02. */
  maxScoreError?: number | false
  /** The same, as a share of the range of all the reference's scores, so that one limit suits any scale. */
  maxRelativeError?: number | false
  /** The mean of Kendall's tau-b, over all of each query's documents. */
  minTau?: number | false
  /** Two documents may change places when their scores are within this of each other on both sides. Default 0. */
  tieMargin?: number
}

export interface RankingVerdict extends ExplainedVerdict<Exclude<keyof RankingLimits, 'tieMargin'>> {
  /** The pairs of documents that changed places within `tieMargin`. */
  excused: number
}

/** The planted faults that change an order. */
const OF_ORDER = ['a reversed order', 'scores of the next document', 'swapped rows']

const overlapOf = ({ k, dropped }: RankingMeasure): number => 1 - dropped.length / k
const mean = (values: number[]): number => sum(values) / values.length
const coversAll = ({ k, documents }: RankingMeasure): boolean => k === documents

export const ranking: Criterion<RankingMeasure, RankingLimits> = {
  matcher: 'toAgreeOnRanking',
  check: 'agrees on the ranking',
  limits: {
    minOverlap: {
      bound: 'min',
      default: 1,
      range: is.fraction,
      loosest: 0,
      help: "The share of the reference's top k that the candidate's must hold (default 1 for rank, 0.95 for embed)",
      of: (cases) => mean(cases.map(overlapOf)),
      each: { unit: 'query', of: overlapOf },
      catches: OF_ORDER,
    },
    maxScoreError: {
      bound: 'max',
      default: 0.02,
      range: is.nonNegative,
      help: 'The largest difference in a score (default 0.02 for rank)',
      of: (cases) => largest(cases, ({ error }) => error),
      each: { unit: 'query', of: ({ error }) => error },
      passes: (cases, limit) => cases.every(({ error, rounding }) => atMost(error, limit, rounding)),
    },
    maxRelativeError: {
      bound: 'max',
      default: false,
      range: is.nonNegative,
      help: "The largest difference in a score, as a share of the range of the reference's",
      of: (cases) =>
        largest(cases, ({ error }) => error) /
        (largest(cases, ({ span }) => span[1]) + largest(cases, ({ span }) => -span[0])),
      each: { unit: 'query', of: ({ error }) => error, scaled: true },
    },
    minTau: {
      bound: 'min',
      default: false,
      range: rule('a number from -1 to 1', (value) => typeof value === 'number' && Math.abs(value) <= 1),
      loosest: -1,
      help: "A limit on the mean of Kendall's tau-b",
      of: (cases) => mean(cases.flatMap(({ tau }) => tau ?? [])),
      each: { unit: 'query', of: ({ tau }) => tau ?? undefined },
      catches: OF_ORDER,
    },
  },
  settings: {
    tieMargin: { default: 0, range: is.nonNegative, help: 'A closer call than this is a near-tie (default 0)' },
  },
  describe,
}

export function refuseRankings(cases: RankingMeasure[], limits: RankingLimits): string | false {
  const [score] = cases[0]!.span
  if (sum(cases.map(({ documents }) => documents)) > 1 && cases.every(({ span }) => span.every((one) => one === score)))
    return `the reference gives every document the score ${score}, so nothing was checked`
  if (limits.maxScoreError !== false || limits.maxRelativeError !== false) return false
  if (limits.minTau === false && cases.every(coversAll))
    return `no case has more than k documents, so minOverlap cannot fail, and nothing would be checked. Lower k, or set minTau.`
  const { tieMargin = 0 } = limits
  return (
    cases.every(({ span }) => span[1] - span[0] <= tieMargin) &&
    `in each case all the reference's scores lie within tieMargin ${tieMargin}, so no order was checked`
  )
}

function describe(judged: Judged<RankingMeasure, RankingLimits>): Description {
  const { measures: cases, limits, breaches } = judged
  const excused = sum(cases.map((one) => one.excused))
  const unordered = cases.filter(({ tau }) => tau === null).length
  const whole = cases.filter(coversAll).length
  const [least, most] = [-largest(cases, ({ shift }) => -shift[0]), largest(cases, ({ shift }) => shift[1])]
  const isShifted = most - least < Math.abs(most + least) / 20
  return explain(judged, {
    kind: 'ranking',
    limits: {
      minOverlap: { name: `top-${largest(cases, ({ k }) => k)} overlap`, blame: (one) => 1 - overlapOf(one) },
      maxScoreError: { blame: ({ error }) => error },
      maxRelativeError: { blame: ({ error }) => error },
      minTau: { blame: ({ tau }) => 1 - (tau ?? 1) },
    },
    summary: `${plural(cases.length, 'case')}, ${plural(sum(cases.map(({ documents }) => documents)), 'document')}`,
    columns: ({ dropped, tau, document, reference, candidate, error }) => ({
      ...(breaches.has('minOverlap') && { 'left the top': listNames(dropped.map(String), 3) || '–' }),
      tau: tau === null ? '–' : formatNumber(tau, 3),
      document: String(document),
      reference: formatNumber(reference, 4),
      candidate: formatNumber(candidate, 4),
      error: String(roundUp(error, 3)),
    }),
    details: [
      isShifted &&
        `Every score is about ${formatNumber(Math.abs(most + least) / 2)} ${most < 0 ? 'lower' : 'higher'}, so a threshold on them now picks other documents.`,
    ],
    notes: [
      excused > 0 &&
        `${plural(excused, 'pair')} of documents changed places within tieMargin ${limits.tieMargin}, and did not count`,
      whole > 0 &&
        limits.minTau === false &&
        `in ${countOf(whole, cases.length, 'case')} the top k holds every document, so their order was not checked. Lower k, or set minTau`,
      unordered > 0 &&
        limits.minTau !== false &&
        `in ${countOf(unordered, cases.length, 'case')} the reference's scores give no order, so tau leaves them out`,
    ],
    figures: { excused },
  })
}
