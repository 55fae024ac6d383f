import { deflateSync, inflateSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { type Codec, describeCompression, planes, runCompression } from 'vitest-model-gates'

describeCompression('every codec on 100 seeded Q4_K blocks', { selfTest: true })

test('planes halves float32 values that came from BF16', async () => {
  const weights = Float32Array.from({ length: 50_000 }, (_, index) => Math.round(100 * Math.sin(index)) / 4096)
  await expect(planes).toRoundTripLosslessly(weights, { type: 'F32', minRatio: 2 })
})

test('a codec that drops the last bit of each dmin is caught', async () => {
  const lossy: Codec = {
    name: 'lossy',
    compress: (bytes) => deflateSync(bytes.map((byte, at) => (at % 144 === 2 ? byte & 0xfe : byte))),
    decompress: (frame) => inflateSync(frame),
  }
  const { pass, checks } = await runCompression({ selfTest: true, codecs: [lossy] })
  console.log(checks[0]!.message)
  expect(pass).toBe(false)
})
