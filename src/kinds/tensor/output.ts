import { given } from '../../base/options.ts'
import { roundDown, roundUp } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'
import type { Measure } from '../kind.ts'
import { type AlignedOutput, flawOf } from './align.ts'
import type { TensorLimits } from './limits.ts'
import { measureTensors, type PairFigures } from './measure.ts'
import { coordinates, showDims, type TypedTensor } from './operand.ts'
import { integerDefaults, toleranceFor } from './tolerance.ts'
import { shortestFloat32, valueAt } from './values.ts'

/** One named tensor, compared. `error` is the largest difference among finite values. */
export interface OutputMeasure
  extends Measure, Pick<PairFigures, 'mismatches' | 'atolNeeded' | 'rtolNeeded' | 'nmse' | 'cosine' | 'nanPairs'> {
  values: number
  /** The reference's shape. */
  dims: number[]
  /** What it was held to. `atol` is infinite when the tolerance is lifted. */
  atol: number
  rtol: number
  /** Where the candidate's first NaN is. */
  nanAt?: string
  /** For the values furthest outside the tolerance: the place, both values, the error and what was allowed. */
  worst: string[][]
}

export function measureOutput(output: AlignedOutput, limits: TensorLimits): OutputMeasure | Flaw {
  const { name, candidate, reference } = output
  const { atol, rtol, equalNaN } = limits
  // With the tolerance lifted, NaN and unequal infinities are still found.
  const own = atol === false || rtol === false ? { atol: Infinity, rtol: 0 } : given({ atol, rtol })
  const tolerance = toleranceFor([candidate.type, reference.type], {
    ...integerDefaults(candidate, reference),
    ...own,
    equalNaN,
  })
  const { maxError, candidateNaN, referenceNaN, worst, ...figures } = measureTensors({
    candidate,
    reference,
    tolerance,
  })
  const place = (index: number): string => showDims(coordinates(index, reference.dims))
  if (referenceNaN !== undefined) {
    return {
      ...flawOf(name, `has NaN at ${place(referenceNaN)}. If NaN belongs there, set equalNaN: true`),
      inReference: true,
    }
  }
  const allowedAt = (index: number): number =>
    tolerance.atol + tolerance.rtol * Math.abs(Number(valueAt(reference, index)))
  return {
    id: name,
    error: maxError,
    values: reference.data.length,
    dims: reference.dims,
    atol: tolerance.atol,
    rtol: tolerance.rtol,
    ...figures,
    ...(candidateNaN !== undefined && { nanAt: place(candidateNaN) }),
    worst: worst.map(({ index, error }) => [
      place(index),
      showValue(reference, index),
      showValue(candidate, index),
      showNumber(roundUp(error, 3)),
      Number.isFinite(error) ? showNumber(roundDown(allowedAt(index), 3)) : '',
    ]),
  }
}

export function showNumber(value: number): string {
  return value !== 0 && Math.abs(value) < 1e-3 ? value.toExponential() : String(value)
}

function showValue(tensor: TypedTensor, index: number): string {
  const value = valueAt(tensor, index)
  return String(typeof value === 'number' && /float(16|32)/.test(tensor.type) ? shortestFloat32(value) : value)
}
