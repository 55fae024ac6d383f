import type { TypedTensor } from './operand.ts'
import { finiteAtol, isOutside, type Tolerance } from './tolerance.ts'
import { BLOCK, readValues } from './values.ts'
import type { Worst } from './worst.ts'

/** Two tensors of one shape. */
export interface TensorPair {
  candidate: TypedTensor
  reference: TypedTensor
  tolerance: Tolerance
}

export interface BlockFigures {
  mismatches: number
  /** Among finite values. */
  maxError: number
  /** The smallest `atol` that would pass at the given `rtol`, and the reverse. Infinite where none would. */
  atolNeeded: number
  rtolNeeded: number
  /** The index of the first NaN that `equalNaN` does not excuse. */
  candidateNaN?: number
  referenceNaN?: number
  /** How many it does excuse. */
  nanPairs?: number
  sums: Sums
}

/** Over the finite pairs, for NMSE and cosine similarity. */
export type Sums = [squaredError: number, dot: number, candidateEnergy: number, referenceEnergy: number]

export interface OutsideValue {
  index: number
  error: number
  atolNeeded: number
}

const candidates = new Float64Array(BLOCK)
const references = new Float64Array(BLOCK)

/** The plain float64 comparison of one block: the standard that the SIMD kernel is held to. */
export function measureBlock(
  pair: TensorPair,
  start: number,
  count: number,
  worst?: Worst<OutsideValue>,
  scale = 1,
): BlockFigures {
  const { tolerance } = pair
  const { rtol, equalNaN } = tolerance
  const atol = finiteAtol(tolerance)
  readValues(pair.candidate, start, count, candidates)
  readValues(pair.reference, start, count, references)
  const hasBigInts = typeof pair.candidate.data[0] === 'bigint' || typeof pair.reference.data[0] === 'bigint'
  const figures: BlockFigures = {
    mismatches: 0,
    maxError: 0,
    atolNeeded: 0,
    rtolNeeded: 0,
    sums: sumBlock(count, scale),
  }

  for (let at = 0; at < count; at++) {
    const candidate = candidates[at]!
    const reference = references[at]!
    let error = Math.abs(candidate - reference)
    let atolNeeded = Infinity
    let rtolNeeded = Infinity
    let outside = true

    if (error < Infinity) {
      if (hasBigInts && Math.abs(reference) >= 2 ** 52 && Number.isInteger(candidate)) {
        error = exactError(pair, start + at, candidate, reference)
      }
      if (error > figures.maxError) figures.maxError = error
      atolNeeded = error - rtol * Math.abs(reference)
      rtolNeeded = (error - atol) / Math.abs(reference)
      outside = isOutside(candidate, reference, error, tolerance)
    } else {
      const isNanPair = equalNaN && Number.isNaN(candidate) && Number.isNaN(reference)
      if (isNanPair) figures.nanPairs = (figures.nanPairs ?? 0) + 1
      if (candidate === reference || isNanPair) continue
      if (Number.isNaN(candidate)) figures.candidateNaN ??= start + at
      if (Number.isNaN(reference) && !equalNaN) figures.referenceNaN ??= start + at
    }
    if (atolNeeded > figures.atolNeeded) figures.atolNeeded = atolNeeded
    if (rtolNeeded > figures.rtolNeeded) figures.rtolNeeded = rtolNeeded
    if (!outside) continue
    figures.mismatches++
    if (worst && atolNeeded > worst.floor) worst.add({ index: start + at, error, atolNeeded })
  }
  return figures
}

// Neighbouring 64-bit integers can round to the same float64.
function exactError(pair: TensorPair, index: number, candidate: number, reference: number): number {
  const exact = ({ data }: TypedTensor, rounded: number): bigint =>
    typeof data[index] === 'bigint' ? data[index] : BigInt(rounded)
  return Math.abs(Number(exact(pair.candidate, candidate) - exact(pair.reference, reference)))
}

function sumBlock(count: number, scale: number): Sums {
  let [squaredError, dot, candidateEnergy, referenceEnergy] = [0, 0, 0, 0]
  for (let at = 0; at < count; at++) {
    const c = scale * candidates[at]!
    const r = scale * references[at]!
    if (!Number.isFinite(c - r)) continue
    squaredError += (c - r) * (c - r)
    dot += c * r
    candidateEnergy += c * c
    referenceEnergy += r * r
  }
  return [squaredError, dot, candidateEnergy, referenceEnergy]
}
