import { halfToFloat } from '../../base/tensor.ts'
import { ggmlType } from './types.ts'

/** Values, each with the gap between the values that its type could have held there. */
export interface Stepped {
  values: Float64Array
  steps: Float64Array
  /** Where a tensor of scales is kept apart from the codes: the place in it of each value's scale. */
  scalePlaces?: Float64Array | undefined
}

/** `put` takes a run of `count` values that share a step, and is called in their order. */
type BlockReader = (block: Buffer, put: (count: number, step: number, value: (at: number) => number) => void) => void

const half = (block: Buffer, at: number): number => halfToFloat(block[at]! | (block[at + 1]! << 8))
const bit = (block: Buffer, start: number, at: number): number => (block[start + (at >> 3)]! >> (at & 7)) & 1
/** Sixteen bytes hold 32 codes: the low nibbles first. */
const nibble = (block: Buffer, start: number, at: number): number => (block[start + (at & 15)]! >> ((at >> 4) * 4)) & 15
/** Each 32 bytes hold 128 codes of two bits. */
const crumb = (block: Buffer, start: number, at: number): number =>
  (block[start + (at >> 7) * 32 + (at & 31)]! >> (((at >> 5) & 3) * 2)) & 3
const packedNibble = (block: Buffer, start: number, at: number): number =>
  (block[start + (at >> 1)]! >> ((at & 1) * 4)) & 15

const IQ4_LEVELS = [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113]
const IQ4_GAP = 16
const FP4_LEVELS = [0, 0.5, 1, 1.5, 2, 3, 4, 6]

const kBlock =
  (codes: number, fifthBits?: number): BlockReader =>
  (block, put) => {
    const [d, dmin] = [half(block, 0), half(block, 2)]
    for (let part = 0; part < 8; part++) {
      const sixBits = (start: number, shift: number): number =>
        part < 4
          ? block[start + part]! & 63
          : ((block[8 + part]! >> shift) & 15) | ((block[start + part - 4]! >> 6) << 4)
      const [scale, minimum] = [d * sixBits(4, 0), dmin * sixBits(8, 4)]
      put(32, scale, (at) => {
        const low = (block[codes + (part >> 1) * 32 + at]! >> ((part & 1) * 4)) & 15
        return scale * (fifthBits ? low | (((block[fifthBits + at]! >> part) & 1) << 4) : low) - minimum
      })
    }
  }

const EXACT: Record<string, BlockReader> = {
  Q1_0(block, put) {
    const d = half(block, 0)
    put(128, 5 * d, (at) => (bit(block, 2, at) ? d : -d))
  },
  Q4_0(block, put) {
    const d = half(block, 0)
    put(32, d, (at) => d * (nibble(block, 2, at) - 8))
  },
  Q4_1(block, put) {
    const [d, m] = [half(block, 0), half(block, 2)]
    put(32, d, (at) => d * nibble(block, 4, at) + m)
  },
  Q5_0(block, put) {
    const d = half(block, 0)
    put(32, d, (at) => d * ((nibble(block, 6, at) | (bit(block, 2, at) << 4)) - 16))
  },
  Q5_1(block, put) {
    const [d, m] = [half(block, 0), half(block, 2)]
    put(32, d, (at) => d * (nibble(block, 8, at) | (bit(block, 4, at) << 4)) + m)
  },
  Q8_0(block, put) {
    const d = half(block, 0)
    put(32, d, (at) => d * ((block[2 + at]! << 24) >> 24))
  },
  Q2_K(block, put) {
    const [d, dmin] = [half(block, 80), half(block, 82)]
    for (let part = 0; part < 16; part++) {
      const [scale, minimum] = [d * (block[part]! & 15), dmin * (block[part]! >> 4)]
      put(16, scale, (at) => scale * crumb(block, 16, part * 16 + at) - minimum)
    }
  },
  Q3_K(block, put) {
    const d = half(block, 108)
    for (let part = 0; part < 16; part++) {
      const low = (block[96 + (part & 7)]! >> ((part >> 3) * 4)) & 15
      const high = (block[104 + (part & 3)]! >> ((part >> 2) * 2)) & 3
      const scale = d * ((low | (high << 4)) - 32)
      put(16, scale, (within) => {
        const at = part * 16 + within
        return scale * (crumb(block, 32, at) - ((block[at & 31]! >> (at >> 5)) & 1 ? 0 : 4))
      })
    }
  },
  Q4_K: kBlock(16),
  Q5_K: kBlock(48, 16),
  Q6_K(block, put) {
    const d = half(block, 208)
    for (let part = 0; part < 16; part++) {
      const scale = d * block.readInt8(192 + part)
      put(16, scale, (within) => {
        const at = part * 16 + within
        const low = (block[(at >> 7) * 64 + (at & 63)]! >> (((at >> 6) & 1) * 4)) & 15
        return scale * ((low | (crumb(block, 128, at) << 4)) - 32)
      })
    }
  },
  IQ4_NL(block, put) {
    const d = half(block, 0)
    put(32, d * IQ4_GAP, (at) => d * IQ4_LEVELS[nibble(block, 2, at)]!)
  },
  IQ4_XS(block, put) {
    for (let part = 0; part < 8; part++) {
      const high = (block.readUInt16LE(2) >> (2 * part)) & 3
      const scale = half(block, 0) * ((packedNibble(block, 4, part) | (high << 4)) - 32)
      put(32, scale * IQ4_GAP, (at) => scale * IQ4_LEVELS[nibble(block, 8 + part * 16, at)]!)
    }
  },
  MXFP4(block, put) {
    const scale = 2 ** (block[0]! - 127)
    put(32, scale, (at) => {
      const code = nibble(block, 1, at)
      return (code & 8 ? -scale : scale) * FP4_LEVELS[code & 7]!
    })
  },
  TQ1_0(block, put) {
    const d = half(block, 52)
    // A byte holds up to five digits of base 3, as a fraction of 256.
    const digits = (start: number, bytes: number, count: number): void =>
      put(bytes * count, d, (at) => {
        const shifted = (block[start + (at % bytes)]! * 3 ** Math.floor(at / bytes)) & 255
        return d * (((shifted * 3) >> 8) - 1)
      })
    digits(0, 32, 5)
    digits(32, 16, 5)
    digits(48, 4, 4)
  },
  TQ2_0(block, put) {
    const d = half(block, 64)
    put(256, d, (at) => d * (crumb(block, 0, at) - 1))
  },
}

/** Seven bits give eight signs, since an even number of them is negative. */
function paritySign(seven: number, at: number): number {
  if (at < 7) return (seven >> at) & 1
  let parity = 0
  for (let rest = seven & 127; rest > 0; rest >>= 1) parity ^= rest & 1
  return parity
}

/** `typical` is the mean size, in scales, of the codebook's entries as real weights use them. */
const bySigns =
  (
    typical: number,
    scaleOf: (block: Buffer, sixteenth: number) => number,
    isNegative: (block: Buffer, at: number) => number,
  ): BlockReader =>
  (block, put) => {
    for (let part = 0; part < 16; part++) {
      const size = half(block, 0) * scaleOf(block, part) * typical
      put(16, 2.6 * size, (at) => (isNegative(block, part * 16 + at) ? -size : size))
    }
  }

const wordSigns = (typical: number, start: number, stride: number): BlockReader =>
  bySigns(
    typical,
    (block, part) => 0.5 + (block[start + (part >> 1) * stride + 3]! >> 4),
    (block, at) => paritySign(block.readUInt32LE(start + (at >> 5) * stride) >>> (7 * ((at >> 3) & 3)), at & 7),
  )

/** These types keep the sizes of their values in codebooks, and the signs and scales outside them. */
const BY_SIGNS: Record<string, BlockReader> = {
  IQ2_XXS: wordSigns(4.5, 6, 8),
  IQ2_XS: bySigns(
    4.7,
    (block, part) => 0.5 + packedNibble(block, 66, part),
    (block, at) => paritySign(block[3 + (at >> 3) * 2]! >> 1, at & 7),
  ),
  IQ2_S: bySigns(
    4.7,
    (block, part) => 0.5 + packedNibble(block, 74, part),
    (block, at) => bit(block, 34, at),
  ),
  IQ3_XXS: wordSigns(10, 66, 4),
  IQ3_S: bySigns(
    5,
    (block, part) => 1 + 2 * packedNibble(block, 106, part >> 1),
    (block, at) => bit(block, 74, at),
  ),
}

/** The fewest steps that llama.cpp puts between zero and a block's largest value, before it searches for a better scale. */
const SPANS: [RegExp, number][] = [
  [/^Q8/, 127],
  [/^Q6/, 31],
  [/^Q5/, 15],
  [/^Q4/, 7],
  [/^IQ4/, 6.5],
  [/^MXFP4/, 4],
  [/^Q3/, 3],
  [/^Q2/, 1.5],
  [/^TQ/, 1],
  [/^Q1/, 0.2],
]

/** A step of a type that is read by its signs is 2.6 typical values. */
export const spanOf = (type: string): number => SPANS.find(([pattern]) => pattern.test(type))?.[1] ?? 1 / 2.6

/** Scales are float16, or small multiples of one. So a tiny block is lost, and a constant one is not kept exactly. */
export const leastStep = (type: string): number => (ggmlType(type)!.blockElements === 256 ? 2 ** -12 : 2 ** -17)

export function canDequantize(type: string): boolean {
  return Object.hasOwn(EXACT, type) || isReadBySigns(type)
}

/** `dequantize` gives each value of such a type its own sign, and the size that is typical of its block. */
export function isReadBySigns(type: string): boolean {
  return Object.hasOwn(BY_SIGNS, type)
}

/** The values of whole little-endian blocks of a quantized ggml type. */
export function dequantize(type: string, bytes: Buffer): Stepped {
  const { blockBytes, blockElements } = ggmlType(type)!
  const read = EXACT[type] ?? BY_SIGNS[type]!
  const values = new Float64Array((bytes.length / blockBytes) * blockElements)
  const steps = new Float64Array(values.length)
  const least = leastStep(type)
  let done = 0
  const put: Parameters<BlockReader>[1] = (count, step, value) => {
    for (let at = 0; at < count; at++, done++) {
      values[done] = value(at)
      steps[done] = Math.max(Math.abs(step), Math.abs(values[done]!) * 2 ** -10, least)
    }
  }
  for (let start = 0; start < bytes.length; start += blockBytes) read(bytes.subarray(start, start + blockBytes), put)
  return { values, steps }
}
