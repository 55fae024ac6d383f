import type { Codec } from '../../codecs/codec.ts'
import type { Planting } from '../engine/strength.ts'
import { resolveCodecs } from './codecs.ts'
import type { CompressionOptions } from './options.ts'

const FAULTS: Record<string, (bytes: Uint8Array) => Uint8Array> = {
  'a flipped bit': (bytes) => bytes.map((byte, at) => (at === bytes.length >> 1 ? byte ^ 1 : byte)),
  'a lost byte': (bytes) => bytes.subarray(0, -1),
}

/** The fault goes into what a codec decodes, since a frame's own checksum would catch it before the gate had to. */
export function plantInCompression(options: CompressionOptions): Planting<CompressionOptions> {
  return {
    options,
    faults: Object.entries(FAULTS).map(([fault, plant]) => {
      let changed = false
      const codecs = resolveCodecs(options).map(({ name, create }) => (): Codec => {
        const codec = create()
        return {
          name,
          ...(codec.profile && { profile: codec.profile }),
          compress: (bytes, tensor) => codec.compress(bytes, tensor),
          async decompress(frame) {
            const bytes = await codec.decompress(frame)
            changed ||= bytes.length > 0
            return plant(bytes)
          },
        }
      })
      return { name: fault, options: { ...options, codecs }, tookEffect: () => changed }
    }),
  }
}
