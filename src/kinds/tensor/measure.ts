import { type BlockFigures, measureBlock, type Mismatch, type Pair } from './block.ts'
import { type BlockMeter, fastMeter } from './fast-block.ts'
import { BLOCK } from './values.ts'
import { Worst } from './worst.ts'

const WORST = 5
const PIECE = 128

export interface PairFigures extends BlockFigures {
  /** Those furthest outside the tolerance, worst first. */
  worst: Mismatch[]
}

export function measurePair(pair: Pair, meter: BlockMeter = fastMeter(pair)): PairFigures {
  const { length } = pair.reference.data
  const total: BlockFigures = { mismatches: 0, maxError: 0, atolNeeded: 0, rtolNeeded: 0 }
  const worstBlocks = new Worst<{ start: number; atolNeeded: number }>(WORST)

  for (let start = 0; start < length; start += BLOCK) {
    const block = meter(start, Math.min(BLOCK, length - start))
    total.maxError = Math.max(total.maxError, block.maxError)
    if (block.mismatches === 0) continue
    total.mismatches += block.mismatches
    total.atolNeeded = Math.max(total.atolNeeded, block.atolNeeded)
    total.rtolNeeded = Math.max(total.rtolNeeded, block.rtolNeeded)
    total.candidateNaN ??= block.candidateNaN
    total.referenceNaN ??= block.referenceNaN
    worstBlocks.add({ start, atolNeeded: block.atolNeeded })
  }

  // The five worst values lie in the five worst blocks, so only those are read again, and value by value only where it counts.
  const worst = new Worst<Mismatch>(WORST)
  for (const { start } of worstBlocks.items.sort((a, b) => a.start - b.start)) {
    for (let from = start; from < Math.min(start + BLOCK, length); from += PIECE) {
      const count = Math.min(PIECE, length - from)
      const { mismatches, atolNeeded } = meter(from, count)
      if (mismatches > 0 && atolNeeded > worst.floor) measureBlock(pair, from, count, worst)
    }
  }
  return { ...total, worst: worst.items }
}
