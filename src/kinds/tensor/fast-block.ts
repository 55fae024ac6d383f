import { lazyKernel } from '../../base/kernel.ts'
import { type BlockFigures, measureBlock, type TensorPair } from './block.ts'
import { finiteAtol } from './tolerance.ts'
import { BLOCK, fitsFloat32, readValues } from './values.ts'
import { wasmBase64 } from './wasm.generated.ts'

interface TensorKernel {
  memory: WebAssembly.Memory
  screen(candidate: number, reference: number, bytes: number, ...tolerances: number[]): number
  sum(candidate: number, reference: number, bytes: number): number
  measure(candidate: number, reference: number, bytes: number, atol: number, rtol: number, rounding: number): void
}

const loadKernel = lazyKernel<TensorKernel>(wasmBase64)
const CANDIDATE = 1024
const REFERENCE = CANDIDATE + 4 * BLOCK

export type BlockMeter = (start: number, count: number) => BlockFigures

/** `measureBlock` for this pair, through the SIMD kernel where its values fit float32. */
export function fastMeter(pair: TensorPair): BlockMeter {
  const kernel = fitsFloat32(pair.candidate) && fitsFloat32(pair.reference) ? loadKernel() : undefined
  if (!kernel) return (start, count) => measureBlock(pair, start, count)

  const { atol, rtol, rounding } = pair.tolerance
  const figures = new Float64Array(kernel.memory.buffer, 0, 8)
  const candidates = new Float32Array(kernel.memory.buffer, CANDIDATE, BLOCK)
  const references = new Float32Array(kernel.memory.buffer, REFERENCE, BLOCK)
  const slack = finiteAtol(pair.tolerance)
  let lastPassed = true
  let [atolSoFar, rtolSoFar] = [0, 0]

  return (start, count) => {
    readValues(pair.candidate, start, count, candidates)
    readValues(pair.reference, start, count, references)
    const padded = 4 * Math.ceil(count / 4)
    candidates.fill(0, count, padded)
    references.fill(0, count, padded)
    const bytes = 4 * padded
    if (!kernel.sum(CANDIDATE, REFERENCE, bytes)) return measureBlock(pair, start, count)
    const maxError = figures[3]!
    // Only a block that may fail, or may need more than the earlier ones did, is measured. After a block with a
    // mismatch, the next one most likely has one too, and screening it would be wasted.
    const least = Math.min(atol, atolSoFar)
    const settled =
      maxError <= Math.min(least, slack) ||
      (lastPassed && kernel.screen(CANDIDATE, REFERENCE, bytes, least, rtol, slack, rtolSoFar))
    if (settled) figures.fill(0, 0, 3)
    else kernel.measure(CANDIDATE, REFERENCE, bytes, atol, rtol, rounding)
    const [mismatches, atolNeeded, rtolNeeded] = [figures[0]!, figures[1]!, figures[2]!]
    lastPassed = mismatches === 0
    atolSoFar = Math.max(atolSoFar, atolNeeded)
    rtolSoFar = Math.max(rtolSoFar, rtolNeeded)
    return { mismatches, maxError, atolNeeded, rtolNeeded, sums: [figures[4]!, figures[5]!, figures[6]!, figures[7]!] }
  }
}
