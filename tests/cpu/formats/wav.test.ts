import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readWav } from '../../../src/formats/wav.ts'
import { floatWav, wav } from '../../support/pipelines.ts'
import { scratch } from '../../support/project.ts'

const read = (bytes: Uint8Array) => readWav(join(scratch({ 'clip.wav': bytes }), 'clip.wav'))
const pcm = (width: number, hex: string) => wav(Buffer.from(hex, 'hex'), { encoding: 1, width })
const whole = floatWav([-1, 0.5])

function extensible(): Buffer {
  const file = Buffer.concat([whole.subarray(0, 36), Buffer.alloc(24), whole.subarray(36)])
  file.writeUInt32LE(40, 16)
  file.writeUInt16LE(0xfffe, 20)
  file.writeUInt16LE(3, 44)
  return file
}

test.for<[string, Uint8Array]>([
  ['8 bits', pcm(1, '00c0')],
  ['16 bits', pcm(2, '00800040')],
  ['24 bits', pcm(3, '000080000040')],
  ['32 bits', pcm(4, '0000008000000040')],
  ['floats', whole],
  ['doubles', wav(new Uint8Array(Float64Array.of(-1, 0.5).buffer), { width: 8 })],
  ['the extensible header', extensible()],
  [
    'another chunk of an odd size',
    Buffer.concat([whole.subarray(0, 36), Buffer.from('LIST\x01\0\0\0x\0'), whole.subarray(36)]),
  ],
  ['the size that a pipe claims', Buffer.from(whole).fill(0xff, 40, 44)],
])('it reads %s', async ([, bytes]) => {
  expect(await read(bytes)).toEqual({ rate: 16000, channels: [Float32Array.of(-1, 0.5)] })
})

test('channels come apart', async () => {
  expect((await read(floatWav([0, 1, 0.5, -1], { channels: 2 }))).channels).toEqual([
    Float32Array.of(0, 0.5),
    Float32Array.of(1, -1),
  ])
})

test.for<[string, Uint8Array]>([
  ['it is not a WAV file', Buffer.from('ID3')],
  ['it is cut short: 7 of', whole.subarray(0, -1)],
  ['it ends before its sound begins', whole.subarray(0, 38)],
  ['neither PCM nor floats', wav(Buffer.of(1), { encoding: 7, width: 1 })],
  ['neither PCM nor floats', wav(Buffer.of(1), { channels: 0 })],
  ['it holds no sound', floatWav([])],
  ['not finite', floatWav([NaN])],
])('it says: %s', async ([said, bytes]) => {
  await expect(read(bytes)).rejects.toThrow(said)
})
