import { seededRandom } from './random.ts'

/** The true median: the mean of the middle two when the count is even. NaN for no values. */
export function median(values: ArrayLike<number>): number {
  const sorted = Float64Array.from(values).sort()
  const middle = sorted.length >> 1
  return sorted.length % 2 === 1 ? sorted[middle]! : (sorted[middle - 1]! + sorted[middle]!) / 2
}

/** The nearest-rank quantile, which is always one of the values. NaN for no values. */
export function quantile(values: ArrayLike<number>, fraction: number): number {
  const sorted = Float64Array.from(values).sort()
  return sorted[Math.max(0, Math.ceil(fraction * sorted.length - 1e-9) - 1)] ?? NaN
}

export function sum(values: Iterable<number>): number {
  let total = 0
  for (const value of values) total += value
  return total
}

/** NaN when any figure is, and -Infinity for no items. */
export function largest<T>(items: readonly T[], figure: (item: T) => number): number {
  return items.reduce((most, item) => Math.max(most, figure(item)), -Infinity)
}

/** How many of these values, which ascend, are less than `value`. */
export function countBelow(sorted: ArrayLike<number>, value: number): number {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (sorted[middle]! < value) low = middle + 1
    else high = middle
  }
  return low
}

/** At most `max` items, at even steps of rank, so the first and the last are always there. */
export function thinned<T>(sorted: T[], max = 1000): T[] {
  if (sorted.length <= max) return sorted
  return Array.from({ length: max }, (_, step) => sorted[Math.round((step * (sorted.length - 1)) / (max - 1))]!)
}

/** The exact (Clopper-Pearson) one-sided upper bound on a rate, after `count` events in `trials`. */
export function rateUpperBound(count: number, trials: number, confidence = 0.95): number {
  if (count >= trials) return 1
  let low = count / trials
  let high = 1
  for (let step = 0; step < 50; step++) {
    const rate = (low + high) / 2
    if (binomialAtMost(count, trials, rate) > 1 - confidence) low = rate
    else high = rate
  }
  return high
}

/** The exact two-sided interval of a rate. */
export function rateInterval(count: number, trials: number, confidence = 0.95): [low: number, high: number] {
  const eachSide = (1 + confidence) / 2
  return [1 - rateUpperBound(trials - count, trials, eachSide), rateUpperBound(count, trials, eachSide)]
}

/** The chance of at most `count` events. Terms are built in logarithms, since the first ones underflow. */
export function binomialAtMost(count: number, trials: number, rate: number): number {
  const logOdds = Math.log(rate) - Math.log1p(-rate)
  let logTerm = trials * Math.log1p(-rate)
  let total = 0
  for (let events = 0; events <= count; events++) {
    total += Math.exp(logTerm)
    logTerm += Math.log((trials - events) / (events + 1)) + logOdds
  }
  return total
}

const Z_95 = 1.959963984540054

/**
 * Tango's 95% score interval for the difference of two rates on the same `pairs`, of which `first` count only towards
 * the first rate and `second` only towards the second. Unlike Wald's, it is not empty when no pair differs.
 */
export function pairedInterval(first: number, second: number, pairs: number): [low: number, high: number] {
  const score = (difference: number): number => {
    // The likeliest rate of `second`, given this difference, is the root of a quadratic.
    const linear = (2 * pairs - first + second) * difference - first - second
    const root = Math.sqrt(Math.max(0, linear ** 2 + 8 * pairs * second * difference * (1 - difference)))
    const rate = (root - linear) / (4 * pairs)
    return (first - second - pairs * difference) / Math.sqrt(pairs * (2 * rate + difference * (1 - difference)))
  }
  const bound = (edge: 1 | -1): number => {
    let [inside, outside] = [(first - second) / pairs, edge as number]
    for (let step = 0; step < 50; step++) {
      const middle = (inside + outside) / 2
      if (Math.abs(score(middle)) <= Z_95) inside = middle
      else outside = middle
    }
    return outside
  }
  return [bound(-1), bound(1)]
}

export const RESAMPLING_SEED = 1

/** The percentile bootstrap interval of a figure. Each item is drawn whole, so it should hold all that goes together. */
export function resampledInterval<T>(
  items: readonly T[],
  figure: (drawn: T[]) => number,
  confidence = 0.95,
): [low: number, high: number] {
  const random = seededRandom(RESAMPLING_SEED)
  const figures = Array.from({ length: 1000 }, () => figure(items.map(() => random.pick(items))))
  const defined = figures.filter((one) => !Number.isNaN(one))
  return [quantile(defined, (1 - confidence) / 2), quantile(defined, (1 + confidence) / 2)]
}
