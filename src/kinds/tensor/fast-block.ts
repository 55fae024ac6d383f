import { lazyKernel } from '../../base/kernel.ts'
import { type BlockFigures, measureBlock, type Pair } from './block.ts'
import { BLOCK, fitsFloat32, readValues } from './values.ts'
import { wasmBase64 } from './wasm.generated.ts'

interface Kernel {
  memory: WebAssembly.Memory
  screen(candidate: number, reference: number, bytes: number, atol: number, rtol: number): number
  measure(candidate: number, reference: number, bytes: number, atol: number, rtol: number, rounding: number): number
}

const loadKernel = lazyKernel<Kernel>(wasmBase64)
const CANDIDATE = 1024
const REFERENCE = CANDIDATE + 4 * BLOCK

export type BlockMeter = (start: number, count: number) => BlockFigures

/** `measureBlock` for this pair, through the SIMD kernel where its values fit float32. */
export function fastMeter(pair: Pair): BlockMeter {
  const kernel = fitsFloat32(pair.candidate) && fitsFloat32(pair.reference) ? loadKernel() : undefined
  if (!kernel) return (start, count) => measureBlock(pair, start, count)

  const { atol, rtol, rounding } = pair.tolerance
  const figures = new Float64Array(kernel.memory.buffer, 0, 4)
  const candidates = new Float32Array(kernel.memory.buffer, CANDIDATE, BLOCK)
  const references = new Float32Array(kernel.memory.buffer, REFERENCE, BLOCK)
  let lastPassed = true

  return (start, count) => {
    readValues(pair.candidate, start, count, candidates)
    readValues(pair.reference, start, count, references)
    const padded = 8 * Math.ceil(count / 8)
    candidates.fill(0, count, padded)
    references.fill(0, count, padded)
    const bytes = 4 * padded
    // After a block with a mismatch, the next one most likely has one too, and screening it would be wasted.
    const settled =
      (lastPassed && kernel.screen(CANDIDATE, REFERENCE, bytes, atol, rtol)) ||
      kernel.measure(CANDIDATE, REFERENCE, bytes, atol, rtol, rounding)
    if (!settled) return measureBlock(pair, start, count)
    lastPassed = figures[0] === 0
    return { mismatches: figures[0]!, maxError: figures[1]!, atolNeeded: figures[2]!, rtolNeeded: figures[3]! }
  }
}
