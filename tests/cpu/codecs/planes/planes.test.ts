import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { checksum } from '../../../../src/codecs/planes/checksum.ts'
import { entropyBytes } from '../../../../src/codecs/planes/frame.ts'
import { planes } from '../../../../src/core.ts'
import { blockOf } from '../../../../src/formats/model/blocks.ts'
import { seededQ4K } from '../../../../src/gates/compression/self-test.ts'
import { committedInput, generated, LAYOUT_TYPES, noise, same } from '../data.ts'
import { referenceDecode } from './reference-decoder.ts'

const codec = planes()
const committed = (type) => readFileSync(join(import.meta.dirname, 'frames', `${type}.planes`))
const chunkBlocks = (type) => Math.floor(2 ** 19 / blockOf(type).bytes)

function expectRoundTrip(bytes, type) {
  const frame = codec.compress(bytes, { type })
  expect(same(codec.decompress(frame), bytes)).toBe(true)
  expect(frame.length).toBeLessThanOrEqual(bytes.length + 20 + 4 * Math.ceil(bytes.length / 524_000))
  return frame
}

/** With a right frame checksum, damage reaches the parser and the kernel. */
function resealed(frame) {
  const copy = Buffer.from(frame)
  copy.writeUInt32LE(crc32(copy.subarray(0, -4)), copy.length - 4)
  return copy
}

describe.each(LAYOUT_TYPES)('%s', (type) => {
  test('the committed version-1 frame decodes, here and by the documented format', () => {
    const input = committedInput(type)
    expect(committed(type).length).toBeLessThan(input.length)
    expect(same(codec.decompress(committed(type)), input)).toBe(true)
    const { bytes, codePlanes } = referenceDecode(committed(type))
    expect(same(bytes, input)).toBe(true)
    if (type.startsWith('Q')) expect(codePlanes).toBeGreaterThan(1)
  })

  test('round-trips around the end of a chunk, and shrinks', () => {
    const bytes = generated(type, chunkBlocks(type) + 2)
    const { bytes: blockBytes } = blockOf(type)
    for (const cut of [0, 1, blockBytes, 2 * blockBytes, 3 * blockBytes]) {
      expect(expectRoundTrip(bytes.subarray(0, bytes.length - cut), type).length).toBeLessThan(bytes.length * 0.8)
    }
  })

  test('round-trips noise, zeros and all-ones, whose fp16 fields are NaN', () => {
    expectRoundTrip(noise(600_000), type)
    for (const fill of [0, 0xff])
      expect(expectRoundTrip(new Uint8Array(2 ** 20).fill(fill), type).length).toBeLessThan(400)
  })

  test('round-trips one rare byte in a whole chunk', () => {
    const bytes = new Uint8Array(2 ** 19)
    bytes[300_001] = 0xa5
    expect(expectRoundTrip(bytes, type).length).toBeLessThan(800)
  })
})

test('any bytes of any type round-trip, at any alignment, and the documented format describes the frame', () => {
  const kinds = new Set()
  const input = fc.record({
    made: fc.constantFrom(...LAYOUT_TYPES),
    claimed: fc.option(fc.constantFrom(...LAYOUT_TYPES, 'Q2_K', 'TYPE_99'), { freq: 2 }),
    length: fc.oneof(fc.nat(300), fc.integer({ min: 300, max: 30_000 })),
    start: fc.constantFrom(0, 0, 0, 1, 3),
    noise: fc.constantFrom(0, 0.001, 0.1, 0.5, 1),
    seed: fc.nat(),
  })
  const property = fc.property(input, ({ made, claimed, length, start, ...options }) => {
    const bytes = generated(made, Math.ceil(length / blockOf(made).bytes), options).subarray(start, length)
    const decoded = referenceDecode(expectRoundTrip(bytes, claimed ?? made))
    expect(same(decoded.bytes, bytes)).toBe(true)
    for (const kind of decoded.kinds) kinds.add(kind)
  })
  fc.assert(property, { seed: 1, numRuns: 400 })
  expect(kinds).toEqual(new Set([0, 1, 2, 3, 4]))
})

test('a frame does not depend on what was coded before it', () => {
  const frames = () =>
    LAYOUT_TYPES.map((type) => Buffer.from(codec.compress(generated(type, 333), { type })).toString('hex'))
  const before = frames()
  for (const type of LAYOUT_TYPES) codec.compress(noise(100_000), { type })
  expect(frames()).toEqual(before)
})

test("a block's header helps to code it, to within 1% of the entropy bound", () => {
  const bytes = seededQ4K(3000, 0)
  const { length } = codec.compress(bytes, { type: 'Q4_K' })
  expect(length).toBeLessThan(codec.compress(bytes).length * 0.96)
  expect(length / entropyBytes(bytes, 'Q4_K')).toSatisfy((excess) => excess > 1 && excess < 1.01)
})

test('the entropy of four equally frequent bytes is two bits each', () => {
  expect(
    entropyBytes(
      Uint8Array.from({ length: 4000 }, (_, at) => at % 4),
      undefined,
    ),
  ).toBeCloseTo(1000, 6)
})

test("the checksum is zlib's CRC-32, at any length and alignment, and after any other", () => {
  const bytes = noise(600_000)
  // Around the shortest message that the kernel takes, and around the end of a piece.
  const length = fc.oneof(
    fc.integer({ min: 9500, max: 9800 }),
    fc.integer({ min: 21_100, max: 21_300 }),
    fc.nat(599_000),
  )
  const property = fc.property(fc.nat(100), length, fc.nat(2 ** 32 - 1), (start, length, before) => {
    const message = bytes.subarray(start, start + length)
    expect(checksum(message, before)).toBe(crc32(message, before))
  })
  fc.assert(property, { seed: 3, numRuns: 2000 })
  expect(checksum(new Uint8Array(0), 7)).toBe(7)
})

describe('a damaged frame', () => {
  const small = codec.compress(generated('Q4_K', 5), { type: 'Q4_K' })

  test('throws for every flipped bit, every cut and a trailing byte', () => {
    for (let bit = 0; bit < small.length * 8; bit++) {
      expect(() => codec.decompress(small.with(bit >> 3, small[bit >> 3] ^ (1 << (bit & 7))))).toThrow(/^planes: /)
    }
    for (let length = 0; length < small.length; length++) {
      expect(() => codec.decompress(small.subarray(0, length))).toThrow('cut short or damaged')
    }
    expect(() => codec.decompress(Buffer.concat([small, Buffer.of(0)]))).toThrow('cut short or damaged')
  })

  test('never gives wrong bytes, even when its checksum was made to match', () => {
    const cases = LAYOUT_TYPES.map((type) => ({ frame: committed(type), input: committedInput(type) }))
    const causes = new Set()
    const edit = fc.tuple(fc.oneof(fc.nat(200), fc.nat()), fc.integer({ min: 1, max: 255 }))
    const property = fc.property(
      fc.nat(cases.length - 1),
      fc.array(edit, { minLength: 1, maxLength: 3 }),
      (index, edits) => {
        const frame = Buffer.from(cases[index].frame)
        for (const [at, bits] of edits) frame[at % (frame.length - 4)] ^= bits
        let bytes
        try {
          bytes = codec.decompress(resealed(frame))
        } catch (error) {
          expect(error.message).toMatch(/^planes: /)
          causes.add(error.message.split(': ').at(-1))
          return
        }
        expect(same(bytes, cases[index].input)).toBe(true)
      },
    )
    fc.assert(property, { seed: 2, numRuns: 4000 })
    expect([...causes]).toEqual(
      expect.arrayContaining(['chunk 0 does not decode', "the decoded bytes' checksum is wrong"]),
    )
    for (const { frame, input } of cases) expect(same(codec.decompress(frame), input)).toBe(true)
  })

  test('that claims a huge length allocates nothing', () => {
    const frame = Buffer.from(small)
    frame.writeUIntLE(2 ** 47, 6, 6)
    expect(() => codec.decompress(resealed(frame))).toThrow('chunk 1 has an impossible size')
  })

  test('is told from a newer version, and from something else', () => {
    expect(() => codec.decompress(small.with(4, 2))).toThrow('has version 2, and this reads 1. Update')
    expect(() => codec.decompress(noise(100))).toThrow('not a planes frame')
    expect(() => codec.decompress('text')).toThrow('the frame must be a typed array or an ArrayBuffer')
  })
})
