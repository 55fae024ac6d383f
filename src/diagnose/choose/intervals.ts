import { seededRandom } from '../../base/random.ts'
import { quantile, rateInterval, sum } from '../../base/statistics.ts'
import type { CaseRow } from '../../gates/agreement/pairs.ts'
import { isMeasure } from '../../kinds/judge.ts'
import type { Limit, Measure } from '../../kinds/kind.ts'
import type { GateTrial } from '../trial.ts'

/** A 95% interval. The worst case has no bound on its worse side, since more cases can always hold a worse one. */
export type FigureInterval = [low: number | null, high: number | null]

export const INTERVAL_SEED = 1
/** Neighbouring positions of a text go together, so they are drawn in blocks of up to this many. */
const BLOCK = 16
/** The figures that are a share of something, unlike a word error rate. */
const SHARE = /(?<!Error)Rate$/

/** How far each figure could move on other cases like these, by the percentile bootstrap over the limit's own formula. */
export function intervalsOf({ rows, task, result }: GateTrial): Record<string, FigureInterval> {
  const blocksOf = ({ measures }: CaseRow): Measure[][] => {
    const sound = measures.filter(isMeasure)
    const size = result.unit === 'position' ? BLOCK : sound.length
    return Array.from({ length: Math.ceil(sound.length / size) || 0 }, (_, at) =>
      sound.slice(at * size, (at + 1) * size),
    )
  }
  const strata = [true, undefined].map((query) => rows.filter((row) => row.query === query).flatMap(blocksOf))
  const all = strata.flat(2)
  if (!task || strata.flat().length < 2) return {}

  const limits = task.kind.criteria
    .flatMap((criterion) => Object.entries(criterion.limits))
    .filter(([name]) => result.measured[name] !== undefined)
  const figureOf = (limit: Limit, measures: Measure[]): number => limit.of(measures, result.limits)
  const random = seededRandom('intervals', INTERVAL_SEED)
  const draws = Array.from({ length: all.length > 10_000 ? 200 : 1000 }, () => {
    const drawn = strata.flatMap((blocks) => blocks.flatMap(() => random.pick(blocks)))
    return limits.map(([, limit]) => figureOf(limit, drawn))
  })

  const entries = limits.flatMap(([name, limit], at): [string, FigureInterval][] => {
    const figure = figureOf(limit, all)
    const drawn = draws.map((draw) => draw[at]!).filter((one) => !Number.isNaN(one))
    if (!Number.isFinite(figure) || drawn.length === 0) return []
    const [low, high] = [Math.min(figure, quantile(drawn, 0.025)), Math.max(figure, quantile(drawn, 0.975))]
    const singles = SHARE.test(name) ? all.map((one) => figureOf(limit, [one])).filter((one) => !Number.isNaN(one)) : []
    if (singles.length > 0 && singles.every((one) => one === 0 || one === 1)) {
      // A bootstrap finds no doubt in a rate of 0, and the exact interval does.
      const exact = rateInterval(sum(singles), singles.length)
      return [[name, [Math.min(low, exact[0]), Math.max(high, exact[1])]]]
    }
    if (low === high) return []
    const isWorstCase = drawn.every((one) => (limit.bound === 'max' ? one <= figure : one >= figure))
    return [[name, !isWorstCase ? [low, high] : limit.bound === 'max' ? [low, null] : [null, high]]]
  })
  const drop = result.measured.maxAccuracyDrop !== undefined && result.accuracy_change?.interval
  return { ...Object.fromEntries(entries), ...(drop && { maxAccuracyDrop: drop }) }
}
