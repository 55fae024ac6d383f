import { seededRandom } from '../../../src/base/random.ts'
import { blockOf } from '../../../src/formats/model/blocks.ts'

export const LAYOUT_TYPES = ['I8', 'F32', 'F16', 'BF16', 'Q4_0', 'Q5_0', 'Q8_0', 'Q4_K', 'Q5_K', 'Q6_K']

const HALVES = { Q4_0: [0], Q5_0: [0], Q8_0: [0], Q4_K: [0, 2], Q5_K: [0, 2], Q6_K: [208], F16: [0] }
const SCALES = { Q4_K: [4, 16], Q5_K: [4, 16], Q6_K: [192, 208] }

/**
 * Blocks with varied headers, and codes of which the share `noise` is random. The committed frames hold its output, so
 * it must not change.
 */
export function generated(type, blocks, { seed = 0, noise = 0.2 } = {}) {
  const random = seededRandom(seed, type)
  const size = blockOf(type).bytes
  const bytes = Buffer.alloc(blocks * size, 0x78)
  for (let at = 0; at < bytes.length; at++) if (random.next() < noise) bytes[at] = random.below(256)
  for (let at = 0; at < bytes.length; at += size) {
    // From subnormal up, with either sign.
    for (const field of HALVES[type] ?? [])
      bytes.writeUInt16LE(random.below(64) * 67 + random.below(2) * 0x8000, at + field)
    const [first, end] = SCALES[type] ?? [0, 0]
    for (let field = first; field < end; field++) bytes[at + field] = random.below(256)
    if (type !== 'BF16' && type !== 'F32') continue
    bytes.writeUInt16LE(0x3c00 + random.below(300) + random.below(2) * 0x8000, at + size - 2)
  }
  return new Uint8Array(bytes)
}

export function noise(length, seed = 0) {
  const random = seededRandom(seed, 'noise')
  return new Uint8Array(length).map(() => random.below(256))
}

/** Faster than `toEqual` on megabytes. */
export const same = (one, other) => Buffer.compare(one, other) === 0

/** Enough for the codes to be cut into several planes. Every one ends in a partial block, where it can. */
export const COMMITTED_BLOCKS = {
  I8: 1000,
  F32: 1000,
  F16: 1000,
  BF16: 1000,
  Q4_0: 1100,
  Q5_0: 1100,
  Q8_0: 4700,
  Q4_K: 280,
  Q5_K: 90,
  Q6_K: 170,
}

export function committedInput(type) {
  return generated(type, COMMITTED_BLOCKS[type] + 1, { noise: 0.004 }).subarray(0, -1)
}
