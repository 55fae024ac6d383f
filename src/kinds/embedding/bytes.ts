// A vector of bytes holds quantized numbers, or eight packed signs in each. Its type does not say which.
import type { NumberArray } from '../../base/tensor.ts'
import { is, type Rule } from '../../base/options.ts'

export type ByteReading = 'bits' | 'numbers'
export const isByteReading: Rule = is.oneOf('bits', 'numbers')

export interface ByteForm {
  signed: boolean
  /** As the user stated it. */
  reading: ByteReading | undefined
}

/** A plain list has no type, and a short one or one of small numbers is no model's bytes. */
const [FEWEST_LISTED, LARGE] = [8, 64]

/** `type` is the tensor's, or `undefined` for a plain list, such as `tolist()` gives. */
export function bytesIn(values: NumberArray, type: string | undefined, reading?: ByteReading): ByteForm | undefined {
  if (type === 'int8' || type === 'uint8') return { signed: type === 'int8', reading }
  if ((type && reading !== 'bits') || !values.every(Number.isInteger)) return undefined
  const signed = values.some((value) => value < 0)
  const fits = values.every((value) => (signed ? value >= -128 && value < 128 : value < 256))
  const isLikely = values.length >= FEWEST_LISTED && values.some((value) => Math.abs(value) >= LARGE)
  return fits && (isLikely || reading === 'bits') ? { signed, reading } : undefined
}

/** A cosine between bytes of packed bits means nothing. One between their signs follows the Hamming distance. */
export function signsOf(bytes: ArrayLike<number>, signed: boolean): Float32Array {
  const bit = (at: number): number => ((bytes[at >> 3]! + (signed ? 128 : 0)) >> (7 - (at & 7))) & 1
  return Float32Array.from({ length: bytes.length * 8 }, (_, at) => 2 * bit(at) - 1)
}

/** Packed bits spread evenly over a byte's range. Numbers crowd its middle half, here by four standard deviations. */
export function mayBeBits(values: NumberArray, { signed }: ByteForm): boolean {
  const low = signed ? -64 : 64
  let middle = 0
  for (const value of values) middle += Number(value >= low && value < low + 128)
  return middle - values.length / 2 <= 2 * Math.sqrt(values.length)
}

/** Unsigned vectors all point much the same way, so they are also measured from the reference's mean. */
export function centredCosine(candidate: NumberArray, reference: NumberArray): number {
  let centre = 0
  for (const value of reference) centre += value
  centre /= reference.length
  let [product, ours, theirs] = [0, 0, 0]
  for (let at = 0; at < reference.length; at++) {
    const [c, r] = [candidate[at]! - centre, reference[at]! - centre]
    product += c * r
    ours += c * c
    theirs += r * r
  }
  return theirs === 0 ? 1 : product / Math.sqrt(ours * theirs) || 0
}
