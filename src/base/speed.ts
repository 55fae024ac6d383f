import { GateInputError, isGateInputError, messageOf } from './errors.ts'
import { formatFigure } from './figures.ts'
import { checkOptions, checkValue, is } from './options.ts'
import { binomialAtMost, median } from './statistics.ts'
import { formatNumber, plural, printableLines, roundDown, roundUp } from './text.ts'
import { atMost, broken, type BrokenVerdict, type FullVerdict } from './verdict.ts'

export interface SpeedOptions {
  /** The most time that the candidate may take, as a multiple of the reference's. Default 1. */
  maxRatio?: number
  /** How long to sample, in milliseconds, before failing as inconclusive. Default 3,000. */
  timeBudget?: number
  /** No verdict is given on fewer pairs of samples, unless the time runs out. Default 10. */
  minSamples?: number
}

export interface SpeedVerdict extends FullVerdict<'maxRatio'> {
  maxRatio: number
  /** The median over pairs of the candidate's time over the reference's, and its interval. */
  ratio: number
  interval: [low: number, high: number]
  samples: number
  /** The median time of one call. */
  candidateMs: number
  referenceMs: number
}

type Timed = () => unknown

/** The chance that one look misses the true median. The looks double in size, so a run has few of them. */
const RISK = 0.005
const MIN_SAMPLE_MS = 1
/** A browser's clock moves in steps of up to 1 ms, which would round a slower sample to a tie. */
const MIN_SAMPLE_STEPS = 100
const MAX_CALLS = 2 ** 20

/** Is the candidate no slower than the reference? This is `toBeNoSlowerThan` without a test runner. */
export function compareSpeed(
  candidate: Timed,
  reference: Timed,
  options: SpeedOptions = {},
): Promise<SpeedVerdict | BrokenVerdict> {
  return sampleSpeed(candidate, reference, options, async () => {})
}

/** `between` runs before each pair of samples, and is not timed. */
export async function sampleSpeed(
  candidate: Timed,
  reference: Timed,
  options: SpeedOptions,
  between: () => Promise<void>,
): Promise<SpeedVerdict | BrokenVerdict> {
  const where = 'toBeNoSlowerThan'
  checkValue(`${where}: the candidate`, candidate, is.function)
  checkValue(`${where}: the reference`, reference, is.function)
  checkOptions(where, options, { maxRatio: is.positive, timeBudget: is.positive, minSamples: is.positiveCount })
  const { maxRatio = 1, timeBudget = 3000, minSamples = 10 } = options

  const timeReference = (calls: number): Promise<number> =>
    time(reference, calls).catch((cause: unknown) => {
      throw new GateInputError(`${where}: the reference threw: ${printableLines(messageOf(cause))}`, { cause })
    })
  // Whichever side goes second finds warm caches, so they take turns.
  const timePair = async (calls: number, turn: number): Promise<PairOfTimes> => {
    await between()
    return turn % 2 === 0
      ? { reference: await timeReference(calls), candidate: await time(candidate, calls) }
      : { candidate: await time(candidate, calls), reference: await timeReference(calls) }
  }

  try {
    await timePair(1, 0)
    const deadline = performance.now() + timeBudget
    const calls = await callsPerSample(timePair)
    const pairs: PairOfTimes[] = []
    for (let nextLook = minSamples; ; nextLook *= 2) {
      do pairs.push(await timePair(calls, pairs.length))
      while (pairs.length < nextLook && performance.now() < deadline)
      const verdict = judge(pairs, calls, maxRatio)
      if (verdict.compared || performance.now() >= deadline) return verdict
    }
  } catch (error) {
    if (isGateInputError(error)) throw error
    return broken(`the candidate threw: ${printableLines(messageOf(error), 20)}`)
  }
}

interface PairOfTimes {
  candidate: number
  reference: number
}

async function time(work: Timed, calls: number): Promise<number> {
  const start = performance.now()
  for (let call = 0; call < calls; call++) {
    const result = work()
    if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function') await result
  }
  return performance.now() - start
}

// A quick function is called many times in a sample, or the clock's own cost would be measured.
async function callsPerSample(timePair: (calls: number, turn: number) => Promise<PairOfTimes>): Promise<number> {
  const minMs = Math.max(MIN_SAMPLE_MS, MIN_SAMPLE_STEPS * clockStep())
  for (let calls = 1; calls <= MAX_CALLS; calls *= 4) {
    const { candidate, reference } = await timePair(calls, 0)
    if (Math.max(candidate, reference) >= minMs) return calls
  }
  throw new GateInputError('toBeNoSlowerThan: the calls take no time. Do they do any work, and are the timers real?')
}

/** The least of a few steps of a page's clock. Node's are too small to matter. */
function clockStep(): number {
  if (globalThis.process?.versions?.node) return 0
  const steps: number[] = []
  let last = performance.now()
  for (let reads = 0; reads < 100_000 && steps.length < 3; reads++) {
    const now = performance.now()
    if (now > last) steps.push(now - last)
    last = now
  }
  return steps.length > 0 ? Math.min(...steps) : 0
}

function judge(pairs: PairOfTimes[], calls: number, maxRatio: number): SpeedVerdict {
  const ratios = Float64Array.from(pairs, ({ candidate, reference }) => candidate / reference).sort()
  // The interval of a median needs no assumption about the noise: it is a pair of ranks.
  let outside = 0
  while (binomialAtMost(outside, ratios.length, 0.5) <= RISK / 2) outside++
  const [low, high] = outside === 0 ? [0, Infinity] : [ratios[outside - 1]!, ratios[ratios.length - outside]!]
  const ratio = median(ratios)
  const pass = atMost(high, maxRatio)
  const slower = !atMost(low, maxRatio)
  const candidateMs = median(pairs.map(({ candidate }) => candidate)) / calls
  const referenceMs = median(pairs.map(({ reference }) => reference)) / calls

  const figure = { name: 'maxRatio', value: ratio, limit: maxRatio, broke: slower }
  const shown = formatFigure(figure)
  const interval =
    outside === 0
      ? 'too few for an interval'
      : `99.5% interval ${slower ? roundUp(low, 3) : roundDown(low, 3)} to ${roundUp(high, 3)}`
  const found = `the candidate takes ${shown} times as long (${plural(pairs.length, 'pair')}, ${interval})`
  const times = `  A call takes ${formatNumber(candidateMs, 3)} ms against the reference's ${formatNumber(referenceMs, 3)} ms.`
  const smallest = outside === 0 ? '' : ` Smallest limit that passes: ${roundUp(high, 3)}`
  const message = pass
    ? `${found}, within ${maxRatio}`
    : slower
      ? `${found}, above ${maxRatio} (maxRatio)\n\n${times}${smallest}`
      : `inconclusive at the time budget: ${found}, and the limit is ${maxRatio}\n\n${times} Allow more time, or use a quieter machine.${smallest}`
  // An inconclusive result proves neither "no slower" nor its opposite.
  const compared = pass || slower
  return {
    pass,
    compared,
    message,
    measured: { maxRatio: ratio },
    notes: [],
    judged: [figure],
    maxRatio,
    ratio,
    interval: [low, high],
    samples: pairs.length,
    candidateMs,
    referenceMs,
  }
}
