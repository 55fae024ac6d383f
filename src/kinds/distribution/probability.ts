import { GateInputError } from '../../base/errors.ts'
import { checkOptions } from '../../base/options.ts'
import { median, quantile, sum } from '../../base/statistics.ts'
import { formatCount, formatNumber, plural, roundUp, table } from '../../base/text.ts'
import { atMost, type BrokenVerdict, type Verdict } from '../../base/verdict.ts'
import { judgeBroken, WORST_SHOWN } from './broken-cases.ts'
import {
  CHOICE_LIMIT_RULES,
  hasProbabilityLimit,
  PROBABILITY_LIMIT_RULES,
  type ProbabilityLimits,
  withDefaultLimits,
} from './limits.ts'
import { type CaseMeasure, isMeasured, type Measure, measureAll } from './measure.ts'
import { type Reading, READING_RULES, refuseLimitsOf } from './reading.ts'
import type { Distributions } from './shapes.ts'

export interface ProbabilityOptions extends ProbabilityLimits, Reading {}

export type CaseError = Pick<CaseMeasure, 'id' | 'option' | 'reference' | 'candidate' | 'error' | 'kl'>

export interface ProbabilityVerdict extends Verdict {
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

const MAX_POINTS = 1000
/** How far the order of its additions can move a sum over a whole vocabulary. */
const KL_ROUNDING = 2 ** -40

/** Are the candidate's probabilities near the reference's? This is `toBeWithinProbability` without a test runner. */
export function compareProbability(
  candidate: unknown,
  reference: Distributions,
  maxErrorOrOptions: number | ProbabilityOptions = {},
): ProbabilityVerdict | BrokenVerdict {
  const options = typeof maxErrorOrOptions === 'number' ? { maxError: maxErrorOrOptions } : maxErrorOrOptions
  refuseLimitsOf('toAgreeOnChoice', CHOICE_LIMIT_RULES, options)
  checkOptions<ProbabilityOptions>('toBeWithinProbability', options, { ...PROBABILITY_LIMIT_RULES, ...READING_RULES })
  const limits = withDefaultLimits(options)
  if (!hasProbabilityLimit(limits)) {
    throw new GateInputError('toBeWithinProbability: every limit is lifted. Give maxError, maxP99Error or maxMeanKl.')
  }
  return judgeProbability(
    measureAll(candidate, reference, options, limits.maxMeanKl === false ? 'values' : 'kl'),
    limits,
  )
}

export function judgeProbability(
  measures: readonly Measure[],
  { maxError, maxP99Error, maxMeanKl }: Required<ProbabilityLimits>,
): ProbabilityVerdict | BrokenVerdict {
  const broken = judgeBroken(measures)
  if (broken) return broken
  const cases = measures.filter(isMeasured)
  const ranked = cases.toSorted((a, b) => b.error - a.error)
  const errors = ranked.map(({ error }) => error)
  const p99Error = quantile(errors, 0.99)
  const meanKl = cases.some(({ kl }) => kl === null) ? null : sum(cases.map(({ kl }) => kl!)) / cases.length
  const above = (limit: number | false): CaseMeasure[] =>
    limit === false ? [] : ranked.filter(({ error, rounding }) => !atMost(error, limit, rounding))
  const exceeding = above(maxError)

  const breaches: Breach[] = []
  if (exceeding.length > 0) {
    const text = `${formatCount(exceeding.length)} of ${plural(cases.length, 'case')} exceed${cases.length === 1 ? 's' : ''} ${maxError}`
    breaches.push({ limit: 'maxError', text, smallest: Math.min(1, roundUp(errors[0]!)), cases: exceeding })
  }
  const tail = above(maxP99Error)
  if (tail.length > 0 && tail.at(-1)!.error <= p99Error) {
    const text = `p99 error ${roundUp(p99Error, 3)} exceeds ${maxP99Error} over ${plural(cases.length, 'case')}`
    breaches.push({ limit: 'maxP99Error', text, smallest: Math.min(1, roundUp(p99Error)), cases: tail })
  }
  if (maxMeanKl !== false && !atMost(meanKl ?? NaN, maxMeanKl, KL_ROUNDING)) {
    const text = `mean KL ${roundUp(meanKl ?? NaN, 3)} exceeds ${maxMeanKl} over ${plural(cases.length, 'case')}`
    const byKl = cases.filter(({ kl }) => kl !== 0).sort((a, b) => b.kl! - a.kl! || 0)
    breaches.push({ limit: 'maxMeanKl', text, smallest: roundUp(meanKl ?? NaN), cases: byKl })
  }

  const count = Math.min(ranked.length, MAX_POINTS)
  const verdict = {
    pass: breaches.length === 0,
    compared: true as const,
    limits: { maxError, maxP99Error, maxMeanKl },
    cases: cases.length,
    exceeding: exceeding.length,
    maxError: errors[0]!,
    p50Error: median(errors),
    p99Error,
    meanKl,
    worst: (breaches[0]?.cases ?? ranked)
      .slice(0, WORST_SHOWN)
      .map(({ id, option, reference, candidate, error, kl }) => ({ id, option, reference, candidate, error, kl })),
    points: Array.from({ length: count }, (_, step): [number, number] => {
      const { reference, candidate } = ranked[Math.round((step * (ranked.length - 1)) / Math.max(count - 1, 1))]!
      return [reference, candidate]
    }),
  }
  return { ...verdict, message: describe(verdict, breaches) }
}

interface Breach {
  limit: keyof ProbabilityLimits
  text: string
  smallest: number
  /** The cases to blame, worst first. */
  cases: CaseMeasure[]
}

function describe(verdict: Omit<ProbabilityVerdict, 'message'>, breaches: Breach[]): string {
  const { cases, maxError, p50Error, p99Error, meanKl, worst } = verdict
  const broke = (limit: Breach['limit']): boolean => breaches.some((breach) => breach.limit === limit)
  const figure = (value: number, digits: number, limit: Breach['limit']): string =>
    broke(limit) ? String(roundUp(value, 3)) : formatNumber(value, digits)
  const kl = meanKl === null ? '' : `, mean KL ${figure(meanKl, 2, 'maxMeanKl')}`
  const spread = `p50 ${formatNumber(p50Error)}, p99 ${p99Error === maxError && broke('maxError') ? roundUp(p99Error, 3) : figure(p99Error, 3, 'maxP99Error')}${kl}`
  const [first] = breaches
  if (!first) return `${plural(cases, 'case')} within the limits: largest error ${formatNumber(maxError, 3)}, ${spread}`

  const rows = worst.map((one) => [
    one.id,
    one.option,
    one.reference.toFixed(4),
    one.candidate.toFixed(4),
    String(roundUp(one.error, 3)),
    ...(broke('maxMeanKl') ? [formatNumber(one.kl ?? NaN, 3)] : []),
  ])
  const smallest = breaches.map(({ limit, smallest }) =>
    Number.isFinite(smallest)
      ? `${breaches.length === 1 && limit === 'maxError' ? '' : `${limit} `}${smallest}`
      : `no ${limit}, since the candidate gives 0 to an option that the reference allows`,
  )
  return [
    breaches.map(({ text }) => text).join('; '),
    '',
    ...table(['case', 'option', 'reference', 'candidate', 'error', ...(broke('maxMeanKl') ? ['KL'] : [])], rows),
    ...(first.cases.length > worst.length ? [`  and ${formatCount(first.cases.length - worst.length)} more`] : []),
    '',
    `  ${spread}. Smallest limit that passes: ${smallest.join(', ')}`,
  ].join('\n')
}
