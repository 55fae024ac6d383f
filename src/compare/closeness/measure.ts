import { type BlockFigures, measureBlock, type Mismatch, type Pair } from './block.ts'
import { type BlockMeter, fastMeter } from './fast-block.ts'
import { BLOCK } from './values.ts'

const WORST = 5

export interface PairFigures extends BlockFigures {
  /** Those furthest outside the tolerance, worst first. */
  worst: Mismatch[]
}

export function measurePair(pair: Pair, meter: BlockMeter = fastMeter(pair)): PairFigures {
  const { length } = pair.reference.data
  const total: BlockFigures = { mismatches: 0, maxError: 0, atolNeeded: 0, rtolNeeded: 0 }
  const worstBlocks: { start: number; atolNeeded: number }[] = []

  for (let start = 0; start < length; start += BLOCK) {
    const block = meter(start, Math.min(BLOCK, length - start))
    total.maxError = Math.max(total.maxError, block.maxError)
    if (block.mismatches === 0) continue
    total.mismatches += block.mismatches
    total.atolNeeded = Math.max(total.atolNeeded, block.atolNeeded)
    total.rtolNeeded = Math.max(total.rtolNeeded, block.rtolNeeded)
    total.candidateNaN ??= block.candidateNaN
    total.referenceNaN ??= block.referenceNaN
    keepIfWorst(worstBlocks, { start, atolNeeded: block.atolNeeded })
  }

  // The five worst values lie in the five worst blocks, so only those are read again.
  const worst: Mismatch[] = []
  for (const { start } of worstBlocks.sort((a, b) => a.start - b.start)) {
    measureBlock(pair, start, Math.min(BLOCK, length - start), (found) => keepIfWorst(worst, found))
  }
  return { ...total, worst }
}

/** Keeps `worst` in order, with the earlier of two equals first. */
function keepIfWorst<Item extends { atolNeeded: number }>(worst: Item[], item: Item): void {
  let place = worst.length
  while (place > 0 && worst[place - 1]!.atolNeeded < item.atolNeeded) place--
  if (place === WORST) return
  worst.splice(place, 0, item)
  worst.splice(WORST)
}
