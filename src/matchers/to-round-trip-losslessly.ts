import type { CodecSource } from '../codecs/codec.ts'
import type { RoundTripInput, RoundTripOptions } from '../codecs/round-trip/compare.ts'
import { defineAsyncMatcher } from './define-matcher.ts'

export const toRoundTripLosslessly = defineAsyncMatcher(
  'toRoundTripLosslessly',
  async (codec: CodecSource, bytes: RoundTripInput, options?: RoundTripOptions) => {
    const { compareRoundTrip } = await import('../codecs/round-trip/compare.ts')
    return compareRoundTrip(codec, bytes, options)
  },
)

declare module 'vitest' {
  interface Matchers {
    /**
     * The codec gives back every byte, and leaves its input alone. Its profile is charged to the compressed size. Given
     * a function that makes the codec, each frame is decoded by a new instance.
     *
     * @example
     * await expect(() => myCodec()).toRoundTripLosslessly(bytes, { type: 'Q4_K', minRatio: 1.05 })
     */
    toRoundTripLosslessly(bytes: RoundTripInput, options?: RoundTripOptions): Promise<void>
  }
}
