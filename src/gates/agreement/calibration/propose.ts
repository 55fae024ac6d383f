import { formatNumber, printable, roundDown, roundUp, table } from '../../../base/text.ts'
import type { Calibration, Distances, Metric } from '../../../formats/calibration.ts'
import type { Limits } from '../../../kinds/distribution/limits.ts'
import { isMeasured, type Measure } from '../../../kinds/distribution/measure.ts'
import { judgeProbability } from '../../../kinds/distribution/probability.ts'

export interface NamedRun {
  name: string
  measures: Measure[]
}

const METRICS: Metric[] = ['maxError', 'maxP99Error', 'maxMeanKl']

/**
 * A run that shows no noise does not prove that no machine has any. So the noise is taken as at least this share of the
 * smallest fault. A KL grows with the square of an error.
 */
const LEAST_NOISE: Distances = { maxError: 1e-2, maxP99Error: 1e-2, maxMeanKl: 1e-4 }

/** `undefined` when the run is broken, which fails under any limit. */
function distancesOf(measures: Measure[]): Distances | undefined {
  const verdict = judgeProbability(measures, { maxError: false, maxP99Error: false, maxMeanKl: false })
  if (!verdict.compared) return undefined
  return { maxError: verdict.maxError, maxP99Error: verdict.p99Error, maxMeanKl: verdict.meanKl ?? Infinity }
}

/** Puts each limit at the geometric mean of the largest noise and the smallest fault. The harmless runs must be whole. */
export function proposeLimits(
  harmlessRuns: NamedRun[],
  faultRuns: NamedRun[],
): Pick<Calibration, 'pass' | 'limits' | 'message' | 'metrics' | 'harmless' | 'faults'> {
  const harmless = harmlessRuns.map(({ name, measures }) => ({ name, ...distancesOf(measures)! }))
  // A fault that changed nothing, such as swapped rows in a single case, says nothing about a limit.
  const faults = faultRuns
    .filter(({ measures }) => measures.some((one) => !isMeasured(one) || one.error > one.rounding))
    .map(({ name, measures }) => ({ name, ...distancesOf(measures) }))

  const metrics = Object.fromEntries(
    METRICS.map((metric) => {
      const noise = harmless.reduce((worst, run) => (run[metric] > worst[metric] ? run : worst))
      const fault = faults.reduce((least, run) =>
        (run[metric] ?? Infinity) < (least[metric] ?? Infinity) ? run : least,
      )
      const [low, high] = [noise[metric], fault[metric] ?? Infinity]
      const limit = between(Math.max(low, high * LEAST_NOISE[metric]), high)
      return [metric, { noise: low, noise_from: noise.name, fault: high, fault_from: fault.name, limit }]
    }),
  ) as Calibration['metrics']

  const pass = METRICS.some((metric) => metrics[metric].limit !== null)
  const limits: Limits = {
    ...Object.fromEntries(METRICS.map((metric) => [metric, metrics[metric].limit ?? false])),
    maxFlipRate: 0,
    // Noise of e in each probability can reverse a lead of 2e, on a case that was not among these.
    tieMargin: Math.min(1, roundUp(2 * metrics.maxError.noise)),
  }
  return { pass, limits: pass ? limits : null, message: describe(pass, metrics), metrics, harmless, faults }
}

/** The shortest number near the geometric mean that lies strictly between the two. */
function between(low: number, high: number): number | null {
  if (!Number.isFinite(high)) return null
  const rounded = [2, 3].map((digits) => Number(Math.sqrt(low * high).toPrecision(digits)))
  return rounded.find((limit) => low < limit && limit < high) ?? null
}

function describe(pass: boolean, metrics: Calibration['metrics']): string {
  const rows = METRICS.map((metric) => {
    const { noise, noise_from, fault, fault_from, limit } = metrics[metric]
    const source = noise > 0 ? ` (${printable(noise_from, 50)})` : ''
    return [
      metric,
      `${roundUp(noise)}${source}`,
      limit === null ? 'overlap' : formatNumber(limit, 3),
      `${roundDown(fault)} (${fault_from})`,
    ]
  })
  const headline = pass
    ? 'These limits lie between the noise and the smallest planted fault.'
    : 'The noise overlaps a planted fault, so no limit can pass every healthy run and catch every fault.'
  const advice = pass
    ? []
    : [
        '',
        '  Remove the source of that noise, or stop declaring that candidate good. A wider limit would only hide faults.',
      ]
  return [headline, '', ...table(['figure', 'largest noise', 'limit', 'smallest fault'], rows, 70), ...advice].join(
    '\n',
  )
}
