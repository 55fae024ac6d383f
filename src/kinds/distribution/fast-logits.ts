import { lazyKernel } from '../../base/kernel.ts'
import { arrayKind } from '../../base/tensor.ts'
import type { RowMeasure } from './row-measure.ts'
import { wasmBase64 } from './wasm.generated.ts'

interface LogitsKernel extends Record<'BLOCK' | 'STEPS' | 'DEPTH' | 'TABLE' | 'FREE', { value: number }> {
  memory: WebAssembly.Memory
  argmax(row: number, count: number, peaks: number): number
  exponentiate(row: number, count: number, ceiling: number, out: number): number
  weighGaps(reference: number, candidate: number, count: number, weights: number): number
  weighMaskedGaps: LogitsKernel['weighGaps']
  areEqual(reference: number, candidate: number, count: number): number
  largestGap(p: number, q: number, count: number, scale: number, ...peaksAndFloors: number[]): number
}

/** A row in the kernel's memory. */
interface LoadedRow {
  logits: number
  weights: number
  peaks: number
  /** It may hold a logit so low that it stands for -Infinity. */
  masked: boolean
  count: number
  choice: number
  top: number
}

/** Narrower rows gain nothing, and wider ones would tie up memory that WebAssembly never gives back. */
const WIDTHS = { min: 256, max: 2 ** 21 }
/** The kernel's split of a logit is exact only below 4,096. */
const MAX_TOP = 4000
/** Far enough below any top to weigh nothing. */
const PADDING = -5000
const HUGE = 1e12

const loadKernel = lazyKernel<LogitsKernel>(wasmBase64)
let tableFilled = false

/** True when both rows surely have a softmax and make one choice. It costs a sixth of measuring them. */
export function haveSameChoice(reference: ArrayLike<number>, candidate: ArrayLike<number>): boolean {
  const loaded = load(reference, candidate)
  return loaded !== undefined && loaded.p.choice === loaded.q.choice
}

/**
 * `measureLogits` for wide float32 rows, to about 13 decimal places. It gives `undefined`, and so leaves the rows to the
 * plain version, wherever that might not be close enough.
 */
export function measureLogitsFast(reference: ArrayLike<number>, candidate: ArrayLike<number>): RowMeasure | undefined {
  const loaded = load(reference, candidate)
  if (!loaded) return undefined
  const { kernel } = loaded
  if (!tableFilled) fillTable(kernel)

  const exponentiate = (row: LoadedRow): LoadedRow & { ceiling: number; sum: number } => {
    const ceiling = Math.ceil(row.top * kernel.STEPS.value) / kernel.STEPS.value
    return { ...row, ceiling, sum: kernel.exponentiate(row.logits, row.count, ceiling, row.weights) }
  }
  const p = exponentiate(loaded.p)
  const q = exponentiate(loaded.q)
  const masked = p.masked || q.masked
  const gaps = kernel[masked ? 'weighMaskedGaps' : 'weighGaps'](p.logits, q.logits, p.count, p.weights)
  // The kernel drops weights below 1e-34, which matter beside an option that only the candidate masks.
  if (masked && leftResult(kernel) > HUGE) return undefined

  const referenceAt = (at: number): number => Math.exp(reference[at]! - p.ceiling) / p.sum
  const candidateAt = (at: number): number => Math.exp(candidate[at]! - q.ceiling) / q.sum
  const errorOf = (at: number): number => Math.abs(referenceAt(at) - candidateAt(at))
  // An option that both sides hold less likely than an error already found cannot have a larger one.
  const known = Math.max(errorOf(p.choice), errorOf(q.choice))
  const floors = [p, q].map(({ ceiling, sum }) => ceiling + Math.log(known * sum) - 0.01)
  let errorAt = kernel.largestGap(p.weights, q.weights, p.count, p.sum / q.sum, p.peaks, q.peaks, ...floors)
  const error = errorOf(errorAt)
  // Against a limit of 0, only the plain version can say whether so small an error is there at all.
  if (error < 1e-13) {
    if (!kernel.areEqual(p.logits, q.logits, p.count)) return undefined
    errorAt = p.choice
  }

  return {
    error,
    errorAt,
    referenceAtError: referenceAt(errorAt),
    candidateAtError: candidateAt(errorAt),
    kl: Math.max(0, gaps / p.sum - (p.ceiling - q.ceiling) + Math.log(q.sum / p.sum)),
    referenceChoice: p.choice,
    candidateChoice: q.choice,
    referenceTop: referenceAt(p.choice),
    referenceOther: referenceAt(q.choice),
    candidateTop: candidateAt(q.choice),
    candidateOther: candidateAt(p.choice),
  }
}

function load(
  reference: ArrayLike<number>,
  candidate: ArrayLike<number>,
): { kernel: LogitsKernel; p: LoadedRow; q: LoadedRow } | undefined {
  const { length } = reference
  const suits = (row: ArrayLike<number>): boolean => arrayKind(row) === 'Float32Array' && row.length === length
  const kernel = length >= WIDTHS.min && length <= WIDTHS.max && suits(reference) && suits(candidate) && loadKernel()
  if (!kernel) return undefined

  const { memory, BLOCK, FREE } = kernel
  const count = Math.ceil(length / BLOCK.value) * BLOCK.value
  const lacking = FREE.value + 26 * count - memory.buffer.byteLength
  if (lacking > 0) memory.grow(Math.ceil(lacking / 2 ** 16))

  const [p, q] = [reference, candidate].map((row, side): LoadedRow | undefined => {
    const logits = FREE.value + 13 * count * side
    new Float32Array(memory.buffer, logits, count).fill(PADDING, length).set(row)
    const [weights, peaks] = [logits + 4 * count, logits + 12 * count]
    const choice = kernel.argmax(logits, count, peaks)
    const masked = leftResult(kernel) < -HUGE
    const top = row[choice] ?? NaN
    return Math.abs(top) <= MAX_TOP ? { logits, weights, peaks, masked, count, choice, top } : undefined
  })
  return p && q && { kernel, p, q }
}

function leftResult({ memory }: LogitsKernel): number {
  return new Float64Array(memory.buffer, 0, 1)[0]!
}

function fillTable({ memory, TABLE, DEPTH, STEPS }: LogitsKernel): void {
  const table = new Float64Array(memory.buffer, TABLE.value, DEPTH.value * STEPS.value + 1)
  const [depth, steps] = [DEPTH.value, STEPS.value]
  for (let step = 1; step < table.length; step++) table[step] = Math.exp(step / steps - depth) / 6
  tableFilled = true
}
