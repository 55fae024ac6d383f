import { seededRandom } from '../../base/random.ts'

/** Q4_K blocks of bell-shaped weights, rounded as a plain quantizer would. */
export function seededQ4K(blocks: number, seed: number): Uint8Array {
  const random = seededRandom(seed, 'Q4_K')
  const weight = (): number => (random.next() + random.next() + random.next() + random.next() - 2) / 4
  const bytes = Buffer.alloc(blocks * 144)

  for (let at = 0; at < bytes.length; at += 144) {
    const subBlocks = Array.from({ length: 8 }, () => Array.from({ length: 32 }, weight))
    const depths = subBlocks.map((weights) => -Math.min(0, ...weights))
    const steps = subBlocks.map((weights, sub) => (Math.max(...weights) + depths[sub]!) / 15)
    const d = Math.max(...steps) / 63
    const dmin = Math.max(...depths) / 63
    bytes.writeUInt16LE(halfBits(d), at)
    bytes.writeUInt16LE(halfBits(dmin), at + 2)

    for (const [sub, weights] of subBlocks.entries()) {
      const scale = Math.round(steps[sub]! / d)
      const minimum = Math.round(depths[sub]! / dmin)
      if (sub < 4) {
        bytes[at + 4 + sub] = scale
        bytes[at + 8 + sub] = minimum
      } else {
        bytes[at + sub]! |= (scale >> 4) << 6
        bytes[at + 4 + sub]! |= (minimum >> 4) << 6
        bytes[at + 8 + sub] = (scale & 15) | ((minimum & 15) << 4)
      }
      for (const [index, value] of weights.entries()) {
        const code = Math.min(15, Math.max(0, Math.round((value + dmin * minimum) / (d * scale))))
        bytes[at + 16 + 32 * (sub >> 1) + index]! |= code << (4 * (sub & 1))
      }
    }
  }
  return bytes
}

// Enough for a positive value in fp16's normal range.
function halfBits(value: number): number {
  return (new Uint32Array(Float32Array.of(value).buffer)[0]! - 0x38000000) >>> 13
}
