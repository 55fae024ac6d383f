import { type Tensor, tensorNumbers } from '../../base/tensor.ts'

/** Attention masks are at least this negative. They would drown every other value, and float16 cannot hold them. */
const MASKED = -1e4

/** What to add to the reference's tensor to get the candidate's, or `undefined` when their shapes differ. */
export function shiftOf(reference: Tensor, candidate: Tensor): Tensor | undefined {
  if (reference.dims.join() !== candidate.dims.join()) return undefined
  const [theirs, ours] = [tensorNumbers(reference), tensorNumbers(candidate)]
  const data = new Float32Array(theirs.length)
  for (let at = 0; at < data.length; at++) {
    const [a, b] = [theirs[at]!, ours[at]!]
    const isMask = a <= MASKED && (b === -Infinity || (a < -1e9 && b <= MASKED))
    if (!isMask && !Object.is(a, b)) data[at] = b - a
  }
  return { data, dims: reference.dims, type: 'float32' }
}

/** How far some tensors are from the reference's, over several runs. */
export class TensorDrift {
  /** The first pair of shapes that differed. */
  shapes: [reference: readonly number[], candidate: readonly number[]] | undefined
  #error = 0
  #size = 0

  /** It gives the shift. */
  add(reference: Tensor, candidate: Tensor): Tensor | undefined {
    const shift = shiftOf(reference, candidate)
    if (!shift) return void (this.shapes ??= [reference.dims, candidate.dims])
    const [values, gaps] = [tensorNumbers(reference), shift.data as Float32Array]
    for (let at = 0; at < gaps.length; at++) {
      const [value, gap] = [values[at]!, gaps[at]!]
      this.#error += gap * gap
      if (Number.isFinite(value) && (value > MASKED || (gap !== 0 && value > -1e9))) this.#size += value * value
    }
    return shift
  }

  /** The error's RMS over the values'. */
  get relative(): number {
    if (this.shapes || Number.isNaN(this.#error)) return Infinity
    return this.#error === 0 ? 0 : Math.sqrt(this.#error / (this.#size || this.#error))
  }
}
