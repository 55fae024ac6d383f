import type { TypedTensor } from './operand.ts'
import { isOutside, type Tolerance } from './tolerance.ts'
import { BLOCK, readValues } from './values.ts'
import type { Worst } from './worst.ts'

/** Two tensors of one shape. */
export interface Pair {
  candidate: TypedTensor
  reference: TypedTensor
  tolerance: Tolerance
}

export interface BlockFigures {
  mismatches: number
  /** Among finite values. */
  maxError: number
  /** The smallest `atol` that would pass the mismatches at the given `rtol`, and the reverse. Infinite where none would. */
  atolNeeded: number
  rtolNeeded: number
  /** The index of the first NaN that `equalNaN` does not excuse. */
  candidateNaN?: number
  referenceNaN?: number
}

export interface Mismatch {
  index: number
  error: number
  atolNeeded: number
}

const candidates = new Float64Array(BLOCK)
const references = new Float64Array(BLOCK)

/** The plain float64 comparison of one block: the standard that the SIMD kernel is held to. */
export function measureBlock(pair: Pair, start: number, count: number, worst?: Worst<Mismatch>): BlockFigures {
  const { tolerance } = pair
  const { atol, rtol, equalNaN } = tolerance
  readValues(pair.candidate, start, count, candidates)
  readValues(pair.reference, start, count, references)
  const hasBigInts = typeof pair.candidate.data[0] === 'bigint' || typeof pair.reference.data[0] === 'bigint'
  const figures: BlockFigures = { mismatches: 0, maxError: 0, atolNeeded: 0, rtolNeeded: 0 }

  for (let at = 0; at < count; at++) {
    const candidate = candidates[at]!
    const reference = references[at]!
    let error = Math.abs(candidate - reference)
    let atolNeeded = Infinity
    let rtolNeeded = Infinity

    if (error < Infinity) {
      if (hasBigInts && Math.abs(reference) >= 2 ** 52 && Number.isInteger(candidate)) {
        error = exactError(pair, start + at, candidate, reference)
      }
      if (error > figures.maxError) figures.maxError = error
      if (!isOutside(candidate, reference, error, tolerance)) continue
      atolNeeded = error - rtol * Math.abs(reference)
      rtolNeeded = (error - atol) / Math.abs(reference)
    } else {
      if (candidate === reference || (equalNaN && Number.isNaN(candidate) && Number.isNaN(reference))) continue
      if (Number.isNaN(candidate)) figures.candidateNaN ??= start + at
      if (Number.isNaN(reference) && !equalNaN) figures.referenceNaN ??= start + at
    }
    figures.mismatches++
    if (atolNeeded > figures.atolNeeded) figures.atolNeeded = atolNeeded
    if (rtolNeeded > figures.rtolNeeded) figures.rtolNeeded = rtolNeeded
    if (worst && atolNeeded > worst.floor) worst.add({ index: start + at, error, atolNeeded })
  }
  return figures
}

// Neighbouring 64-bit integers can round to the same float64.
function exactError(pair: Pair, index: number, candidate: number, reference: number): number {
  const exact = ({ data }: TypedTensor, rounded: number): bigint =>
    typeof data[index] === 'bigint' ? data[index] : BigInt(rounded)
  return Math.abs(Number(exact(pair.candidate, candidate) - exact(pair.reference, reference)))
}

/** Sums over the finite pairs, for NMSE and cosine similarity. */
export function sumProducts(pair: Pair, scale = 1): { nmse: number; cosine: number } {
  const { candidate, reference } = pair
  let squaredError = 0
  let dot = 0
  let candidateEnergy = 0
  let referenceEnergy = 0
  for (let start = 0; start < reference.data.length; start += BLOCK) {
    const count = Math.min(BLOCK, reference.data.length - start)
    readValues(candidate, start, count, candidates)
    readValues(reference, start, count, references)
    for (let at = 0; at < count; at++) {
      const c = scale * candidates[at]!
      const r = scale * references[at]!
      if (!Number.isFinite(c - r)) continue
      squaredError += (c - r) * (c - r)
      dot += c * r
      candidateEnergy += c * c
      referenceEnergy += r * r
    }
  }
  // The square of a float64 can overflow or vanish, and neither figure depends on the scale.
  const energy = candidateEnergy + referenceEnergy
  if (scale === 1 && (energy < 1e-250 || energy > 1e250)) return sumProducts(pair, energy < 1 ? 2 ** 600 : 2 ** -600)
  if (squaredError === 0) return { nmse: 0, cosine: 1 }
  const norms = Math.sqrt(candidateEnergy) * Math.sqrt(referenceEnergy)
  // Zeros point nowhere, so they are like nothing but themselves.
  return { nmse: squaredError / referenceEnergy, cosine: norms === 0 ? 0 : Math.min(1, dot / norms) }
}
