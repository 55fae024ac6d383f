import { type BlockFigures, measureBlock, type OutsideValue, type Sums, type TensorPair } from './block.ts'
import { type BlockMeter, fastMeter } from './fast-block.ts'
import { BLOCK } from './values.ts'
import { Worst } from './worst.ts'

const WORST = 5
const PIECE = 128

export interface PairFigures extends Omit<BlockFigures, 'sums'> {
  nmse: number
  cosine: number
  /** Those furthest outside the tolerance, worst first. */
  worst: OutsideValue[]
}

export function measureTensors(pair: TensorPair, meter: BlockMeter = fastMeter(pair)): PairFigures {
  const { length } = pair.reference.data
  const total: Omit<BlockFigures, 'sums'> = { mismatches: 0, maxError: 0, atolNeeded: 0, rtolNeeded: 0 }
  const sums: Sums = [0, 0, 0, 0]
  const worstBlocks = new Worst<{ start: number; atolNeeded: number }>(WORST)

  for (let start = 0; start < length; start += BLOCK) {
    const block = meter(start, Math.min(BLOCK, length - start))
    total.maxError = Math.max(total.maxError, block.maxError)
    addTo(sums, block.sums)
    if (block.nanPairs) total.nanPairs = (total.nanPairs ?? 0) + block.nanPairs
    total.atolNeeded = Math.max(total.atolNeeded, block.atolNeeded)
    total.rtolNeeded = Math.max(total.rtolNeeded, block.rtolNeeded)
    if (block.mismatches === 0) continue
    total.mismatches += block.mismatches
    total.candidateNaN ??= block.candidateNaN
    total.referenceNaN ??= block.referenceNaN
    worstBlocks.add({ start, atolNeeded: block.atolNeeded })
  }

  // The five worst values lie in the five worst blocks, so only those are read again, and value by value only where it counts.
  const worst = new Worst<OutsideValue>(WORST)
  for (const { start } of worstBlocks.items.sort((a, b) => a.start - b.start)) {
    for (let from = start; from < Math.min(start + BLOCK, length); from += PIECE) {
      const count = Math.min(PIECE, length - from)
      const { mismatches, atolNeeded } = meter(from, count)
      if (mismatches > 0 && atolNeeded > worst.floor) measureBlock(pair, from, count, worst)
    }
  }
  return { ...total, ...likeness(pair, sums, total.maxError), worst: worst.items }
}

function addTo(sums: Sums, block: Sums): void {
  for (let at = 0; at < sums.length; at++) sums[at]! += block[at]!
}

function likeness(pair: TensorPair, given: Sums, maxError: number): { nmse: number; cosine: number } {
  if (maxError === 0) return { nmse: 0, cosine: 1 }
  // The square of a float64 can overflow or vanish, and neither figure depends on the scale.
  const energy = given[2] + given[3]
  const scale = energy < 1e-250 ? 2 ** 600 : energy > 1e250 ? 2 ** -600 : 1
  // The kernel's dot product is lost to rounding when one side is far the smaller.
  const isLopsided = Math.min(given[2], given[3]) < energy * 1e-6
  const sums = scale !== 1 || isLopsided ? plainSums(pair, scale) : given
  const [squaredError, dot, candidateEnergy, referenceEnergy] = sums
  const norms = Math.sqrt(candidateEnergy) * Math.sqrt(referenceEnergy)
  // Zeros point nowhere, so they are like nothing but themselves.
  return { nmse: squaredError / referenceEnergy, cosine: norms === 0 ? 0 : Math.max(-1, Math.min(1, dot / norms)) }
}

function plainSums(pair: TensorPair, scale: number): Sums {
  const { length } = pair.reference.data
  const sums: Sums = [0, 0, 0, 0]
  for (let start = 0; start < length; start += BLOCK) {
    addTo(sums, measureBlock(pair, start, Math.min(BLOCK, length - start), undefined, scale).sums)
  }
  return sums
}
