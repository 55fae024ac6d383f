import { seededRandom } from '../../base/random.ts'
import type { Sample } from '../../codecs/round-trip/run.ts'
import { blockOf } from '../../formats/model/blocks.ts'
import { HEADER } from './pieces.ts'

/** With any payload below it, each is the top of a NaN: in F16, in BF16 and F32, and in F64. */
const NAN_EXPONENTS = [
  [0x7c00, 0x3ff],
  [0x7f80, 0x7f],
  [0x7ff0, 0xf],
] as const

/** The inputs that break codecs, under each of these types. The first is a megabyte of zeros, of the first type. */
export function edgeInputs(types: readonly string[], seed: number): Sample[] {
  return types.flatMap((type, index) => {
    const random = seededRandom(seed, 'edge', type)
    const blockBytes = blockOf(type)?.bytes ?? 1
    const inBlocks = (atLeast: number): number => Math.ceil(atLeast / blockBytes) * blockBytes
    const noise = (length: number): Uint8Array => Uint8Array.from({ length }, () => random.below(256))
    const nans = Uint16Array.from({ length: inBlocks(512) }, () => {
      const [exponent, payloads] = random.pick(NAN_EXPONENTS)
      return (random.below(2) << 15) | exponent | (1 + random.below(payloads))
    })

    const inputs = {
      zeros: new Uint8Array(inBlocks(index === 0 ? 1 << 20 : 1024)),
      empty: new Uint8Array(0),
      'one byte': noise(1),
      random: noise(inBlocks(4096)),
      'a partial block': noise(3 * blockBytes + (blockBytes >> 1)),
      'NaN payloads': new Uint8Array(nans.buffer),
    }
    const tensor = type === HEADER ? undefined : { type }
    return Object.entries(inputs).map(([name, bytes]) => ({
      name: `${name} (${tensor ? `as ${type}` : 'no type'})`,
      bytes,
      tensor,
    }))
  })
}
