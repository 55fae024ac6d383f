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
    if (worstBlocks.length === WORST && block.atolNeeded <= worstBlocks.at(-1)!.atolNeeded) continue
    worstBlocks.push({ start, atolNeeded: block.atolNeeded })
    worstBlocks.sort(worseFirst).splice(WORST)
  }

  // The five worst values lie in the five worst blocks, so only those are read again.
  const found: Mismatch[] = []
  for (const { start } of worstBlocks) measureBlock(pair, start, Math.min(BLOCK, length - start), found)
  return { ...total, worst: found.sort((a, b) => worseFirst(a, b) || a.index - b.index).slice(0, WORST) }
}

function worseFirst(a: { atolNeeded: number }, b: { atolNeeded: number }): number {
  return a.atolNeeded === b.atolNeeded ? 0 : b.atolNeeded - a.atolNeeded
}
