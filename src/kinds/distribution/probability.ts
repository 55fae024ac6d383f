import { is } from '../../base/options.ts'
import { largest, median, quantile, sum, thinned } from '../../base/statistics.ts'
import { countOf, firstOf, formatNumber, paragraphs, plural, roundUp, table, WORST_SHOWN } from '../../base/text.ts'
import { atMost, type FullVerdict } from '../../base/verdict.ts'
import type { Point } from '../../base/view.ts'
import { breachOf, shownFigure } from '../describe.ts'
import type { Criterion, Description, Judged } from '../kind.ts'
import { behindNotes } from './measure-behind.ts'
import type { CaseMeasure } from './measure.ts'
import type { LimitName, Limits, ProbabilityLimits, Reading } from './options.ts'

export interface ProbabilityOptions extends ProbabilityLimits, Reading {}

export type CaseError = Pick<CaseMeasure, 'id' | 'option' | 'reference' | 'candidate' | 'error' | 'kl'>

export interface ProbabilityVerdict extends FullVerdict<LimitName> {
  compared: true
  limits: Required<ProbabilityLimits>
  cases: number
  /** The cases above `maxError`. */
  exceeding: number
  maxError: number
  p50Error: number
  p99Error: number
  /** `null` when the rows are not whole distributions. */
  meanKl: number | null
  worst: CaseError[]
  /**
   * For plots: both sides' probabilities where a case differs most, from the largest error down. A large set is
   * thinned to even steps of rank, so the first and the last case are always there.
   */
  points: [reference: number, candidate: number][]
}

/** How far the order of its additions can move a sum over a whole vocabulary. */
const KL_ROUNDING = 2 ** -40

const above = (cases: CaseMeasure[], limit: number | false): CaseMeasure[] =>
  limit === false ? [] : cases.filter(({ error, rounding }) => !atMost(error, limit, rounding))

const ERROR = { bound: 'max', range: is.fraction, loosest: 1 } as const

export const probability: Criterion<CaseMeasure, Required<Limits>> = {
  matcher: 'toBeWithinProbability',
  check: 'is within probability',
  limits: {
    maxError: {
      ...ERROR,
      default: 0.02,
      flag: 'max-probability-error',
      help: 'The largest error in a probability (default 0.02)',
      of: (cases) => largest(cases, ({ error }) => error),
      passes: (cases, limit) => above(cases, limit).length === 0,
    },
    maxP99Error: {
      ...ERROR,
      default: false,
      help: "A limit on the 99th percentile of the cases' errors",
      of: (cases) => (cases.some(({ error }) => Number.isNaN(error)) ? NaN : quantile(errorsOf(cases), 0.99)),
      passes: (cases, limit, p99) => above(cases, limit).every(({ error }) => error > p99),
    },
    maxMeanKl: {
      bound: 'max',
      default: false,
      range: is.nonNegative,
      help: 'A limit on the mean KL divergence',
      of: (cases) => sum(cases.map(({ kl }) => kl ?? NaN)) / cases.length,
      each: { of: ({ kl }) => kl ?? undefined },
      passes: (_, limit, meanKl) => atMost(meanKl, limit, KL_ROUNDING),
      // A KL grows with the square of an error.
      noiseFloor: 1e-4,
    },
  },
  whenLifted: 'every limit is lifted. Give maxError, maxP99Error or maxMeanKl.',
  describe,
}

const errorsOf = (cases: CaseMeasure[]): number[] => cases.map(({ error }) => error)

function describe(judged: Judged<CaseMeasure, Required<Limits>>): Description {
  const { measures: cases, limits, measured, breaches, unit } = judged
  const { maxError = NaN, maxP99Error: p99Error = NaN, maxMeanKl: meanKl = null } = measured
  const ranked = cases.toSorted((a, b) => b.error - a.error)
  const exceeding = above(ranked, limits.maxError)
  const over = `over ${plural(cases.length, unit)}`
  const told: Record<string, () => [headline: string, toBlame: CaseMeasure[]]> = {
    maxError: () => [
      `${countOf(exceeding.length, cases.length, unit)} exceed${cases.length === 1 ? 's' : ''} ${limits.maxError} (maxError), with a largest error of ${shownFigure(judged, 'maxError')}`,
      exceeding,
    ],
    maxP99Error: () => [`${breachOf(judged, 'maxP99Error')} ${over}`, above(ranked, limits.maxP99Error)],
    maxMeanKl: () => [
      `${breachOf(judged, 'maxMeanKl')} ${over}`,
      cases.filter(({ kl }) => kl !== 0).sort((a, b) => b.kl! - a.kl! || 0),
    ],
  }
  const broke = [...breaches.keys()].map((name) => told[name]!())
  const worst = broke[0]?.[1] ?? ranked
  const figures = {
    limits: { maxError: limits.maxError, maxP99Error: limits.maxP99Error, maxMeanKl: limits.maxMeanKl },
    cases: cases.length,
    exceeding: exceeding.length,
    maxError,
    p50Error: median(errorsOf(cases)),
    p99Error,
    meanKl,
    worst: worst
      .slice(0, WORST_SHOWN)
      .map(({ id, option, reference, candidate, error, kl }) => ({ id, option, reference, candidate, error, kl })),
    points: thinned(ranked).map(({ reference, candidate }): Point => [reference, candidate]),
  } satisfies Partial<ProbabilityVerdict>

  const withKl = breaches.has('maxMeanKl')
  const kl = meanKl === null ? '' : `, mean KL ${shownFigure(judged, 'maxMeanKl')}`
  const spread = `p50 ${formatNumber(figures.p50Error)}, p99 ${shownFigure(judged, 'maxP99Error')}${kl}`
  const notes = behindNotes(cases)
  if (breaches.size === 0) {
    const message = `${plural(cases.length, unit)} within the limits: largest error ${shownFigure(judged, 'maxError')}, ${spread}`
    return { message, notes, figures }
  }

  const header = [unit, 'option', 'reference', 'candidate', 'error', ...(withKl ? ['KL'] : [])]
  const row = (one: CaseMeasure): string[] => [...caseRow(one), ...(withKl ? [String(roundUp(one.kl ?? NaN, 3))] : [])]
  const smallest = [...breaches].map(([name, nearest]) => {
    if (nearest !== undefined) return breaches.size === 1 && name === 'maxError' ? nearest : `${name} ${nearest}`
    return `no ${name}, since ${name === 'maxMeanKl' ? 'the candidate gives 0 to an option that the reference allows' : 'at 1 nothing can fail'}`
  })
  const listed = firstOf(worst, (first) => table(header, first.map(row)))
  const advice = `  ${spread}. Smallest limit that passes: ${smallest.join(', ')}`
  return { message: paragraphs(broke.map(([headline]) => headline).join('; '), listed, advice), notes, figures }
}

export function caseRow({ id, option, reference, candidate, error }: CaseError): string[] {
  return [id, option, reference.toFixed(4), candidate.toFixed(4), String(roundUp(error, 3))]
}
