import { GateInputError } from '../../base/errors.ts'
import { is, rule } from '../../base/options.ts'
import { largest } from '../../base/statistics.ts'
import { tensorNumbers } from '../../base/tensor.ts'
import { atLeast, atMost, type BrokenVerdict } from '../../base/verdict.ts'
import { compare } from '../compare.ts'
import { inFirst, swappedRows } from '../faults.ts'
import { isFlaw } from '../flaw.ts'
import type { Criterion, Fault, Kind } from '../kind.ts'
import { spreadView } from '../spread.ts'
import { alignOutputs } from './align.ts'
import type { TensorLimits, TensorMeasuring, TensorVerdict } from './limits.ts'
import { describeOutputs } from './message.ts'
import { type Outputs, readOutputs } from './named.ts'
import type { TensorOutputs, TypedTensor } from './operand.ts'
import { measureOutput, type OutputMeasure } from './output.ts'

const TOLERANCE = {
  bound: 'max',
  default: undefined,
  range: is.nonNegative,
  passes: (outputs: OutputMeasure[]) => outputs.every(({ mismatches }) => mismatches === 0),
} as const

// NMSE and cosine pass over an infinity that differs, so they must not pass beside one.
const allFinite = (outputs: OutputMeasure[]): boolean => outputs.every(({ atolNeeded }) => atolNeeded < Infinity)

const closeness: Criterion<OutputMeasure, TensorLimits> = {
  matcher: 'toBeCloseToTensor',
  check: 'is close to the reference',
  limits: {
    // The two make one tolerance, so each one's figure is what it would need beside the other.
    atol: {
      ...TOLERANCE,
      help: "The absolute tolerance (default: PyTorch's)",
      of: (outputs) => largest(outputs, (one) => one.atolNeeded),
      each: { unit: 'output', of: (one) => one.atolNeeded },
    },
    rtol: {
      ...TOLERANCE,
      help: "The relative tolerance (default: PyTorch's)",
      of: (outputs) => largest(outputs, (one) => one.rtolNeeded),
      // Calibration moves atol alone: the two add up, and the noise in rtol is that of the values nearest to 0.
      propose: () => undefined,
    },
    maxNmse: {
      bound: 'max',
      default: false,
      range: is.nonNegative,
      help: "A limit on each output's normalised squared error",
      of: (outputs) => largest(outputs, ({ nmse }) => nmse),
      each: { unit: 'output', of: ({ nmse }) => nmse },
      passes: (outputs, limit, nmse) => atMost(nmse, limit) && allFinite(outputs),
      noiseFloor: 1e-4,
    },
    minCosine: {
      bound: 'min',
      default: false,
      range: rule('a number above -1 and at most 1', (value) => typeof value === 'number' && value > -1 && value <= 1),
      help: "A limit on each output's cosine similarity",
      of: (outputs) => -largest(outputs, ({ cosine }) => -cosine),
      each: { unit: 'output', of: ({ cosine }) => cosine },
      passes: (outputs, limit, cosine) => atLeast(cosine, limit) && allFinite(outputs),
      noiseFloor: 1e-4,
      // A scale leaves every cosine as it was.
      catches: ['swapped rows', 'values moved by one place'],
    },
  },
  settings: { equalNaN: { default: false, range: is.boolean } },
  resolve(where, limits) {
    const { atol, rtol } = limits
    if (atol !== false && rtol !== false) return limits
    if (typeof atol !== 'number' && typeof rtol !== 'number') return { ...limits, atol: false, rtol: false }
    throw new GateInputError(`${where}: false lifts both atol and rtol. To use only one of them, set the other to 0`)
  },
  whenLifted:
    'every limit is lifted, so nothing would be checked. Give maxNmse or minCosine, or for a batch of vectors use toAgreeOnEmbeddings',
  describe: describeOutputs,
}

/** Tensors, by name. */
export const kind: Kind<Outputs, OutputMeasure, TensorLimits> = {
  criteria: [closeness],
  read: readOutputs,
  measure(candidate, reference, limits) {
    const aligned = alignOutputs(candidate, reference, (limits as TensorMeasuring).mayBeEmpty)
    if (isFlaw(aligned)) return aligned
    const measures = aligned.map((output) => measureOutput(output, limits))
    return measures.find(isFlaw) ?? (measures as OutputMeasure[])
  },
  refuse(outputs) {
    if (outputs.every(({ values }) => values === 0))
      return 'every output is empty on both sides, so nothing was compared'
    const allNaN = outputs.every(({ values, nanPairs = 0 }) => nanPairs === values)
    return allNaN && 'every value is NaN on both sides, so nothing was compared'
  },
  faults: () => ({
    NaN: inFirst(changing((values) => values.fill(NaN, 0, 1))),
    'swapped rows': swappedRows((outputs) =>
      Array.from(outputs.values(), (one) => (one as TypedTensor).dims).join(';'),
    ),
    'a scale of 1.1': changing((values) => values.map((value) => 1.1 * value)),
    'values moved by one place': changing((values) => values.map((_, at) => values.at(at - 1)!)),
  }),
  view: (verdict) => ['mismatches' in verdict && spreadView(verdict)],
  nonFinite: ['atol', 'atolNeeded', 'rtolNeeded', 'nmse'],
}

export const comparisons = { toBeCloseToTensor: compareTensors }

/** The comparison behind `toBeCloseToTensor`. */
export function compareTensors(
  candidate: TensorOutputs,
  reference: TensorOutputs,
  limits: TensorLimits = {},
): TensorVerdict | BrokenVerdict {
  return compare(kind, candidate, reference, limits)
}

function changing(change: (values: Float64Array) => Float64Array): Fault<Outputs> {
  const plant = (tensor: TypedTensor): TypedTensor => ({
    ...tensor,
    data: change(Float64Array.from(tensorNumbers(tensor))),
  })
  return (outputs) => new Map(Array.from(outputs, ([name, tensor]) => [name, plant(tensor as TypedTensor)]))
}
