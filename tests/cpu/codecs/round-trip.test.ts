import { describe, expect, test } from 'vitest'
import { compareRoundTrip, GateInputError, planes } from '../../../src/core.ts'
import { changesItsInput, damaging, flipping, healthy, remembering, returnsItsInput } from './codecs.ts'
import { generated, noise } from './data.ts'

const blocks = generated('Q4_K', 20)
const failure = async (...args) => {
  const verdict = await compareRoundTrip(...args)
  expect(verdict.pass).toBe(false)
  return verdict.message
}

test('takes any typed array, an ArrayBuffer or a list, and only the bytes that a view covers', async () => {
  const floats = Float32Array.of(1, NaN, -0, 4)
  const inputs = [
    floats,
    floats.subarray(1, 3),
    floats.buffer,
    new DataView(floats.buffer, 1),
    BigInt64Array.of(1n),
    Buffer.from('abc'),
  ]
  for (const input of inputs) await expect(healthy).toRoundTripLosslessly(input)
  expect(await compareRoundTrip(planes, inputs)).toMatchObject({ pass: true, inputBytes: 16 + 8 + 16 + 15 + 8 + 3 })
})

test('gives the codec the type', async () => {
  const tensors = []
  const codec = { ...healthy, compress: (bytes, tensor) => (tensors.push(tensor), healthy.compress(bytes)) }
  await expect(codec).toRoundTripLosslessly(blocks, { type: 'Q4_K' })
  await expect(codec).toRoundTripLosslessly(blocks)
  expect(tensors).toEqual([{ type: 'Q4_K' }, undefined])
})

describe('a failure', () => {
  test('names the tensor, the block, the field, the count and both lengths', async () => {
    const options = { type: 'Q4_K', name: 'blk.3.ffn_down.weight' }
    const input = blocks.with(2450, 0x12)
    await expect(expect(flipping(2450)).toRoundTripLosslessly(input, options)).rejects.toThrow(
      `toRoundTripLosslessly: 1 of 1 input failed the round trip

  blk.3.ffn_down.weight, block 17, dmin
    1 byte differs, the first at offset 2,450 (0x12 became 0x13); 2,880 bytes in, 2,880 out`,
    )
    await expect(flipping(2450)).not.toRoundTripLosslessly(input)
  })

  test.for([
    ['Q6_K', 419, 'block 1, d'],
    ['Q5_0', 27, 'block 1, qh'],
    ['IQ2_XS', 80, 'block 1, byte 6'],
    ['BF16', 9, 'element 4'],
    ['F6_E2M3', 4, 'block 1, byte 1'],
  ])('in %s at %i is at %s', async ([type, offset, place]) => {
    expect(await failure(flipping(offset), blocks, { type })).toContain(`input, ${place}\n`)
  })

  test('counts lost and extra bytes', async () => {
    const lost = await compareRoundTrip(
      damaging((bytes) => bytes.subarray(0, -2)),
      blocks,
    )
    expect(lost).toMatchObject({
      pass: false,
      difference: { firstOffset: 2878, differingBytes: 2, inputLength: 2880, outputLength: 2878 },
    })
    expect(lost.ratio).toBeUndefined()
    expect(
      await failure(
        damaging((bytes) => Uint8Array.of(...bytes, 0)),
        blocks,
      ),
    ).toContain('(nothing became 0x00); 2,880 bytes in, 2,881 out')
  })

  test('shows the worst first, in at most 25 lines', async () => {
    const inputs = Array.from({ length: 100 }, (_, index) => noise(index + 1))
    const lines = (
      await failure(
        damaging((bytes) => bytes.map((byte) => ~byte)),
        inputs,
        { name: 'a\nb' },
      )
    ).split('\n')
    expect(lines.length).toBeLessThanOrEqual(25)
    expect([lines[0], lines[2], lines.at(-1)]).toEqual([
      '100 of 100 inputs failed the round trip',
      '  a\\nb 99',
      '  and 92 more',
    ])
  })

  test.for([
    [{ compress: () => Promise.reject(new GateInputError('no room')) }, 'compress failed: no room'],
    [{ decompress: () => JSON.parse('') }, 'decompress failed: Unexpected end'],
    [{ compress: () => 'text' }, 'compress failed: it returned "text", not bytes'],
    [{ decompress: () => undefined }, 'decompress failed: it returned undefined, not bytes'],
  ])('of a codec that throws or returns no bytes holds under .not too (%#)', async ([fault, cause]) => {
    const codec = { ...healthy, ...fault }
    expect(await failure(codec, blocks)).toContain(cause)
    await expect(expect(codec).not.toRoundTripLosslessly(blocks)).rejects.toThrow(cause)
  })
})

describe('the fairness contract', () => {
  const halving = {
    compress: (bytes) => bytes.slice(0, bytes.length / 2),
    decompress: (half) => Buffer.concat([half, half]),
  }
  const zeros = new Uint8Array(1000)

  test('minRatio is inclusive, and a miss gives the largest that passes', async () => {
    await expect(halving).toRoundTripLosslessly(zeros, { minRatio: 2 })
    expect(await failure(halving, zeros, { minRatio: 2.0001 })).toMatch(
      /^ratio 2 is under minRatio 2.0001\n[^]*that passes: 2$/,
    )
  })

  test('a profile is charged once, also when it is trained on the way', async () => {
    const withProfile = { ...halving, profile: new Uint16Array(100) }
    expect(await compareRoundTrip(withProfile, [zeros, zeros])).toMatchObject({ compressedBytes: 1200 })
    expect(await failure(withProfile, zeros, { minRatio: 1.5 })).toContain(
      'of which the profile is 200. Largest minRatio that passes: 1.4285',
    )
    const training = {
      ...halving,
      compress(bytes) {
        this.profile = bytes.slice()
        return halving.compress(bytes)
      },
    }
    expect(await compareRoundTrip(training, zeros)).toMatchObject({ compressedBytes: 1500 })
  })

  test('a codec that never compresses misses any real minRatio', async () => {
    expect(await failure(returnsItsInput, new Uint8Array(2 ** 20), { minRatio: 1.01 })).toContain('ratio 1 is under')
  })

  test("a codec that changes its input fails, and the caller's bytes stay whole", async () => {
    const input = Buffer.from(noise(100))
    expect(await failure(changesItsInput, input)).toContain(
      'compress changed its input: 4 bytes differ, the first at offset 5',
    )
    expect(input).toEqual(Buffer.from(noise(100)))
  })

  test('a codec that returns its input cannot damage the original through it', async () => {
    expect(await failure({ ...returnsItsInput, decompress: (frame) => frame.fill(0) }, blocks)).toContain(
      'bytes differ',
    )
  })

  test("the decoder cannot reach the input through the frame's buffer", async () => {
    const codec = { compress: (bytes) => bytes.subarray(0, 1), decompress: (frame) => new Uint8Array(frame.buffer) }
    expect(await failure(codec, blocks)).toContain('2,880 bytes in, 1 out')
  })

  test('state that was never charged fails in a fresh instance', async () => {
    await expect(remembering()).toRoundTripLosslessly(blocks)
    expect(await failure(remembering, blocks)).toContain('2,880 bytes in, 0 out')
    await expect(() => ({ ...healthy })).toRoundTripLosslessly(blocks)
  })

  test('one instance that remembers its last input fails on a list, and on frames of no bytes', async () => {
    let last
    const codec = (frame) => ({ compress: (bytes) => ((last = bytes), frame), decompress: () => last })
    expect(await failure(codec(Uint8Array.of(0)), [noise(9, 1), noise(9, 2)])).toContain('1 of 2 inputs')
    expect(await failure(codec(new Uint8Array(0)), blocks)).toContain('state that was never charged')
  })
})

test.for([
  [[healthy, new Uint8Array(0)], 'the bytes are empty'],
  [[healthy, [new ArrayBuffer(0)]], 'the bytes are empty'],
  [[healthy, []], 'not an empty array'],
  [[healthy, [1, 2]], 'the bytes must be a typed array'],
  [[{ compress() {} }, blocks], 'must be an object with compress and decompress'],
  [[async () => healthy, blocks], 'not a function that returns a Promise'],
  [[{ ...healthy, profile: 'table.bin' }, blocks], "the codec's profile must be a typed array"],
  [[healthy, blocks, { minratio: 1 }], 'Did you mean "minRatio"?'],
  [[healthy, blocks, { minRatio: NaN }], 'minRatio must be a number above 0'],
  [[healthy, blocks, { type: 'q4_k' }], 'Did you mean "Q4_K"?'],
])('misuse throws: %#', async ([[codec, bytes, options], message]) => {
  await expect(compareRoundTrip(codec, bytes, options)).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(message),
  })
})
