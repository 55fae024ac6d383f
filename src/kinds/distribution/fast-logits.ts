import { lazyKernel } from '../../base/kernel.ts'
import { arrayKind } from '../../base/tensor.ts'
import type { Choices, RowMeasure } from './row-measure.ts'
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

/** Its `weights` hold each `exp(logit - ceiling)`. */
interface WeighedRow extends LoadedRow {
  ceiling: number
  sum: number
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

/** Where two rows choose differently. No probability is too low, and none is over `slack` times too high. */
export type RoughChoices = Choices & { slack: number }

/**
 * The choices of two rows that surely have a softmax, at a quarter of the cost of measuring them. It gives `undefined`
 * for any others.
 */
export function chooseRoughly(
  reference: ArrayLike<number>,
  candidate: ArrayLike<number>,
): RoughChoices | 'same' | undefined {
  const loaded = load(reference, candidate)
  if (!loaded) return undefined
  const { kernel, p, q } = loaded
  if (p.choice === q.choice) return 'same'

  // Each peak is the largest of so many logits, and their softmax leaves the others out.
  const slack = kernel.BLOCK.value / 4
  const ofPeaks = (row: LoadedRow): WeighedRow => {
    const count = wholeBlocks(kernel, row.count / slack)
    new Float32Array(kernel.memory.buffer, row.peaks, count).fill(PADDING, row.count / slack)
    return exponentiate(kernel, { ...row, logits: row.peaks, count })
  }
  return { ...choicesOf(reference, ofPeaks(p), candidate, ofPeaks(q)), slack }
}

/**
 * `measureLogits` for wide float32 rows, to about 13 decimal places. It gives `undefined`, and so leaves the rows to the
 * plain version, wherever that might not be close enough.
 */
export function measureLogitsFast(reference: ArrayLike<number>, candidate: ArrayLike<number>): RowMeasure | undefined {
  const loaded = load(reference, candidate)
  if (!loaded) return undefined
  const { kernel } = loaded
  const [p, q] = [exponentiate(kernel, loaded.p), exponentiate(kernel, loaded.q)]
  const masked = p.masked || q.masked
  const gaps = kernel[masked ? 'weighMaskedGaps' : 'weighGaps'](p.logits, q.logits, p.count, p.weights)
  // The kernel drops weights below 1e-34, which matter beside an option that only the candidate masks.
  if (masked && leftResult(kernel) > HUGE) return undefined

  const referenceAt = (at: number): number => chance(reference, p, at)
  const candidateAt = (at: number): number => chance(candidate, q, at)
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
    ...choicesOf(reference, p, candidate, q),
  }
}

function exponentiate(kernel: LogitsKernel, row: LoadedRow): WeighedRow {
  if (!tableFilled) fillTable(kernel)
  const ceiling = Math.ceil(row.top * kernel.STEPS.value) / kernel.STEPS.value
  return { ...row, ceiling, sum: kernel.exponentiate(row.logits, row.count, ceiling, row.weights) }
}

const chance = (logits: ArrayLike<number>, { ceiling, sum }: WeighedRow, at: number): number =>
  Math.exp(logits[at]! - ceiling) / sum

function choicesOf(reference: ArrayLike<number>, p: WeighedRow, candidate: ArrayLike<number>, q: WeighedRow): Choices {
  return {
    referenceChoice: p.choice,
    candidateChoice: q.choice,
    referenceTop: chance(reference, p, p.choice),
    referenceOther: chance(reference, p, q.choice),
    candidateTop: chance(candidate, q, q.choice),
    candidateOther: chance(candidate, q, p.choice),
  }
}

const wholeBlocks = ({ BLOCK }: LogitsKernel, count: number): number => Math.ceil(count / BLOCK.value) * BLOCK.value

function load(
  reference: ArrayLike<number>,
  candidate: ArrayLike<number>,
): { kernel: LogitsKernel; p: LoadedRow; q: LoadedRow } | undefined {
  const { length } = reference
  const suits = (row: ArrayLike<number>): boolean => arrayKind(row) === 'Float32Array' && row.length === length
  const kernel = length >= WIDTHS.min && length <= WIDTHS.max && suits(reference) && suits(candidate) && loadKernel()
  if (!kernel) return undefined

  const { memory, FREE } = kernel
  const count = wholeBlocks(kernel, length)
  const lacking = FREE.value + 28 * count - memory.buffer.byteLength
  if (lacking > 0) memory.grow(Math.ceil(lacking / 2 ** 16))

  const [p, q] = [reference, candidate].map((row, side): LoadedRow | undefined => {
    const logits = FREE.value + 14 * count * side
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
