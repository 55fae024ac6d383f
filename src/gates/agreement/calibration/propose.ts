import { given } from '../../../base/options.ts'
import { formatNumber, paragraphs, printable, roundDown, roundScore, roundUp, table } from '../../../base/text.ts'
import type { Measured } from '../../../base/verdict.ts'
import type { Calibration, Metric } from '../../../formats/calibration.ts'
import type { Limits } from '../../../kinds/distribution/options.ts'
import { isFlaw } from '../../../kinds/flaw.ts'
import { judge } from '../../../kinds/judge.ts'
import type { Compared, Kind, Limit } from '../../../kinds/kind.ts'
import { declaredBy, withDefaults } from '../../../kinds/limits.ts'

export interface NamedRun {
  name: string
  cases: Compared[]
}

type Proposal = Pick<Calibration, 'pass' | 'limits' | 'message' | 'metrics' | 'harmless' | 'faults'> & {
  notes: string[]
}
type TrialFigures = Calibration['faults'][number]
type Gap = Calibration['metrics'][Metric]

/** Puts each limit at the geometric mean of the largest noise and the smallest fault. The harmless runs must be whole. */
export function proposeLimits(kind: Kind, harmlessRuns: NamedRun[], faultRuns: NamedRun[]): Proposal {
  const declared = declaredBy(kind.criteria)
  const measuredIn = ({ cases }: NamedRun): Measured =>
    judge(kind, kind.criteria[0]!, cases, withDefaults(kind.criteria, {})).measured
  const bounds = declared.filter((entry): entry is [string, Limit] => 'bound' in entry[1])
  const calibrated = bounds.filter(
    ([name, limit]) => !limit.propose && (!limit.whereMeasured || name in measuredIn(harmlessRuns[0]!)),
  )
  // A broken run fails under any limit, and has no figures.
  const figuresOf = (run: NamedRun): TrialFigures => {
    const [{ name }, measured] = [run, measuredIn(run)]
    return { name, ...given(Object.fromEntries(calibrated.map(([limit]) => [limit, measured[limit]]))) }
  }
  const harmless = harmlessRuns.map(figuresOf) as Calibration['harmless']
  // A fault that changed nothing, such as swapped rows in a single case, says nothing about a limit.
  const faults = faultRuns
    .filter(({ cases }) => cases.some((one) => isFlaw(one) || one.error > (one.rounding ?? 0)))
    .map(figuresOf)

  const gaps = calibrated.map(
    ([name, limit]) =>
      [
        name,
        gapUnder(
          name as Metric,
          limit,
          harmless,
          faults.filter((fault) => isFor(limit, fault)),
        ),
      ] as const,
  )
  const noise = Object.fromEntries(gaps.map(([name, gap]) => [name, gap.noise]))
  const placed = calibrated.filter((_, at) => gaps[at]![1].limit !== null)
  const isBroken = (fault: TrialFigures): boolean => Object.keys(fault).length === 1
  const catching = [...placed, ...bounds.filter(([, limit]) => limit.propose && limit.catches)]
  const pass =
    placed.length > 0 && faults.every((fault) => isBroken(fault) || catching.some(([, limit]) => isFor(limit, fault)))
  const others = declared.flatMap(([name, one]) => (one.propose ? [[name, one.propose(noise)] as const] : []))
  const notes = others.flatMap(([name, value]) =>
    pass && value ? `${name} is ${value}: a change within it will not count` : [],
  )
  // A limit that cannot be lifted stays at its default.
  const limits = Object.fromEntries([
    ...gaps.map(([name, gap], at) => [name, gap.limit ?? (calibrated[at]![1].required ? undefined : false)]),
    ...others,
  ]) as Limits
  const metrics = Object.fromEntries(gaps) as Calibration['metrics']
  return {
    pass,
    limits: pass ? limits : null,
    message: describe(pass, metrics, new Map(calibrated)),
    notes,
    metrics,
    harmless,
    faults,
  }
}

const isFor = ({ catches }: Limit, { name }: TrialFigures): boolean => catches?.includes(name) ?? true

function gapUnder(
  name: Metric,
  { bound, noiseFloor = 0.01 }: Limit,
  harmless: TrialFigures[],
  faults: TrialFigures[],
): Gap {
  // A score's distance is how far it falls short of 1.
  const flip = (figure: number): number => (bound === 'min' ? 1 - figure : figure)
  const distance = (run: TrialFigures): number => (run[name] === undefined ? Infinity : flip(run[name]))
  const noise = harmless.reduce((worst, run) => (distance(run) > distance(worst) ? run : worst))
  const fault = faults.reduce(
    (least, run) => (distance(run) < distance(least) ? run : least),
    faults[0] ?? { name: 'none' },
  )
  const [low, high] = [distance(noise), distance(fault)]
  const limit = between(Math.max(low, high * noiseFloor), high)
  return {
    noise: flip(low),
    noise_from: noise.name,
    fault: flip(high),
    fault_from: fault.name,
    limit: limit === null ? null : Number(flip(limit).toPrecision(15)),
  }
}

/** The shortest number near the geometric mean that lies strictly between the two. */
function between(low: number, high: number): number | null {
  if (!Number.isFinite(high)) return null
  const rounded = [2, 3].map((digits) => Number(Math.sqrt(low * high).toPrecision(digits)))
  return rounded.find((limit) => low < limit && limit < high) ?? null
}

function describe(pass: boolean, metrics: Calibration['metrics'], limits: Map<string, Limit>): string {
  const rows = Object.entries(metrics).map(([name, { noise, noise_from, fault, fault_from, limit }]) => {
    const isScore = limits.get(name)!.bound === 'min'
    const source = noise === Number(isScore) ? '' : ` (${printable(noise_from, 50)})`
    const [worst, least] = isScore ? [roundScore(noise), formatNumber(fault, 6)] : [roundUp(noise), roundDown(fault)]
    return [name, `${worst}${source}`, String(limit ?? 'overlap'), `${least} (${fault_from})`]
  })
  const headline = pass
    ? 'These limits lie between the noise and the smallest planted fault.'
    : 'The noise overlaps a planted fault, so no limit can pass every healthy run and catch every fault.'
  const advice =
    '  Remove the source of that noise, or stop declaring that candidate good. A wider limit would only hide faults.'
  return paragraphs(headline, table(['figure', 'largest noise', 'limit', 'smallest fault'], rows, 70), !pass && advice)
}
