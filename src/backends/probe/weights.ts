import { SPECIAL_TOKENS, TOKENS } from './vocabulary.ts'

export const WIDTH = 128
export const ROPE_BASE = 1e14
export const NORM_EPSILON = 1e-8
/** The model continues from the earlier place where this many last bytes occurred. */
export const KEY_BYTES = 7

// The residual stream. Slot j, of eight dimensions, ends up holding the bits of the byte j places back, as +1 and -1.
const BITS = 8
export const CONSTANT = (KEY_BYTES + 1) * BITS
const OUTPUT_SLOT = CONSTANT + 1

// With so large a base, the first pairs of a head tell positions apart and the last barely turn in 128k positions.
const ROTATING_PAIRS = 24
const FIRST_STILL = WIDTH - KEY_BYTES * BITS

/** Row-major, with one row for each output. */
export type Matrix = Float32Array
export interface Layer {
  norm: Float32Array
  query: Matrix
  key: Matrix
  value: Matrix
  output: Matrix
}
export interface Weights {
  embedding: Matrix
  layers: Layer[]
  norm: Float32Array
  output: Matrix
}

export const pairFrequency = (pair: number): number => ROPE_BASE ** ((-2 * pair) / WIDTH)

/** Every position has the same number of dimensions at ±1, so one gain undoes RMSNorm. */
const normFor = (filled: number): Float32Array => new Float32Array(WIDTH).fill(Math.sqrt(filled / WIDTH))

/** A matrix that carries `count` dimensions from `from` on to `to` on. */
function move(from: number, to: number, count: number, gain = 1): Matrix {
  const matrix = new Float32Array(WIDTH * WIDTH)
  for (let at = 0; at < count; at++) matrix[(to + at) * WIDTH + from + at] = gain
  return matrix
}

/** Attends exactly `offset` positions back, and copies that position's filled slots into the next free ones. */
function lookBack(offset: number): Layer {
  const query = new Float32Array(WIDTH * WIDTH)
  const key = new Float32Array(WIDTH * WIDTH)
  for (let pair = 0; pair < ROTATING_PAIRS; pair++) {
    const angle = -offset * pairFrequency(pair)
    query[2 * pair * WIDTH + CONSTANT] = 24 * Math.cos(angle)
    query[(2 * pair + 1) * WIDTH + CONSTANT] = 24 * Math.sin(angle)
    key[2 * pair * WIDTH + CONSTANT] = 12
  }
  const filled = offset * BITS
  return { norm: normFor(filled + 1), query, key, value: move(0, 0, filled), output: move(0, filled, filled) }
}

/** Finds the position whose seven earlier bytes are the last seven here, and copies its byte to the output slot. */
function matchAndCopy(): Layer {
  return {
    norm: normFor(CONSTANT + 1),
    query: move(0, FIRST_STILL, KEY_BYTES * BITS, 12),
    key: move(BITS, FIRST_STILL, KEY_BYTES * BITS, 8),
    value: move(0, 0, BITS),
    output: move(0, OUTPUT_SLOT, BITS),
  }
}

export function probeWeights(gain: number): Weights {
  const embedding = new Float32Array(TOKENS.length * WIDTH)
  const output = new Float32Array(TOKENS.length * WIDTH)
  for (const token of TOKENS.keys()) {
    const row = token * WIDTH
    const byte = token - SPECIAL_TOKENS.length
    embedding[row + CONSTANT] = 1
    for (let bit = 0; bit < BITS; bit++) {
      const sign = byte >= 0 && (byte >> bit) & 1 ? 1 : -1
      embedding[row + bit] = sign
      if (byte < 0) continue
      output[row + OUTPUT_SLOT + bit] = gain * sign
      // Where several places match equally, bits average to 0. A slight lean keeps rounding from picking the top token.
      output[row + CONSTANT]! -= gain * sign * 0.01 * (bit + 1)
    }
  }
  const layers = [lookBack(1), lookBack(2), lookBack(4), matchAndCopy()]
  return { embedding, layers, norm: normFor(OUTPUT_SLOT + BITS), output }
}
