// tests/python/test_frames.py holds the Python side to the same vectors.
import { expect, test } from 'vitest'
import { encodeFrame, FrameReader, GREETING, PROTOCOL_VERSION } from '../../../../src/backends/python/frames.ts'
import vectors from './data/frames-v1.json' with { type: 'json' }

const messages = {
  hello: { protocol: 1 },
  text: ['naïve 東京 🙂', '\0\n"\\', '\ud83d'],
  numbers: [0, -7, 0.1, 2 ** 53 - 1, true, null, NaN, Infinity, -Infinity],
  'dollar keys': { $tensor: 1, $$: { $float: 'NaN' }, a$: 2 },
  'unaligned tensors': [
    Uint8Array.of(1, 2, 3),
    { type: 'float32', dims: [1, 2], data: Float32Array.of(1, -2.5) },
    { type: 'int64', dims: [1], data: BigInt64Array.of(-2n) },
  ],
  'half, bool and empty': [
    { type: 'float16', dims: [2], data: Uint16Array.of(0x3c00, 0xc100) },
    { type: 'bool', dims: [2], data: Uint8Array.of(1, 0) },
    { type: 'float64', dims: [0, 3], data: new Float64Array() },
  ],
}
const names = Object.keys(vectors.frames) as (keyof typeof messages)[]

function frame({ header, binary }: { header: string; binary: string }) {
  const parts = [Buffer.from(header), Buffer.from(binary.replaceAll(' ', ''), 'hex')]
  return Buffer.concat([Buffer.from(Uint32Array.from(parts, ({ length }) => length).buffer), ...parts])
}

test('the greeting is that of version 1', () => {
  expect([PROTOCOL_VERSION, GREETING.toString('hex')]).toEqual([vectors.protocol, vectors.greeting])
})

test.for(names)('writes the vector "%s" byte for byte', (name) => {
  expect(encodeFrame(messages[name])).toEqual(frame(vectors.frames[name]))
})

test.for([1, 7, 64, 10_000])('reads every vector from chunks of %i bytes', (size) => {
  const stream = Buffer.concat(names.map((name) => frame(vectors.frames[name])))
  const reader = new FrameReader()
  const read = []
  for (let at = 0; at < stream.length; at += size) read.push(...reader.push(stream.subarray(at, at + size)))
  expect(read).toEqual(Object.values(messages))
})

test.for([
  ['{"$bytes":[1,4]}', 'past its own end'],
  ['{"$tensor":{"type":"float32","dims":[2],"bytes":[0,4]}}', 'a float32 tensor of [2] came with 4 bytes'],
  ['{"$tensor":{"type":"complex64","dims":[1],"bytes":[0,4]}}', 'type complex64 cannot pass'],
])('refuses %s', ([header, message]) => {
  expect(() => new FrameReader().push(frame({ header, binary: '00000000' }))).toThrow(message)
})
