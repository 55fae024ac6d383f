import { readFile } from 'node:fs/promises'
import { GateInputError } from '../base/errors.ts'
import { formatCount } from '../base/text.ts'
import { fileError, showPath } from './files.ts'

export interface Sound {
  rate: number
  /** Samples from -1 to 1. */
  channels: Float32Array[]
}

const EXTENSIBLE = 0xfffe
/** A program that writes to a pipe cannot know the size, and claims about the largest that it can. */
const STREAMED_SIZE = 0x7fff0000

const signed = (width: number) => (bytes: Buffer, at: number) => bytes.readIntLE(at, width) / 2 ** (8 * width - 1)

/** By the encoding's number and a sample's bytes. 1 is PCM, and 3 is floats. */
const READERS: Record<string, (bytes: Buffer, at: number) => number> = {
  '1/1': (bytes, at) => bytes[at]! / 128 - 1,
  '1/2': signed(2),
  '1/3': signed(3),
  '1/4': signed(4),
  '3/4': (bytes, at) => bytes.readFloatLE(at),
  '3/8': (bytes, at) => bytes.readDoubleLE(at),
}

export async function readWav(path: string): Promise<Sound> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw fileError('read', path, error)
  })
  const refuse = (reason: string): never => {
    throw new GateInputError(`cannot read ${showPath(path)}: ${reason}`)
  }
  if (bytes.toString('latin1', 0, 4) !== 'RIFF' || bytes.toString('latin1', 8, 12) !== 'WAVE')
    refuse('it is not a WAV file. Convert it to one')

  const chunks = new Map<string, Buffer>()
  for (let at = 12; !chunks.has('fmt ') || !chunks.has('data');) {
    if (at + 8 > bytes.length) refuse('it ends before its sound begins')
    const size = bytes.readUInt32LE(at + 4)
    const chunk = bytes.subarray(at + 8, at + 8 + size)
    if (chunk.length < size && size < STREAMED_SIZE)
      refuse(`it is cut short: ${formatCount(chunk.length)} of a chunk's ${formatCount(size)} bytes are there`)
    chunks.set(bytes.toString('latin1', at, at + 4), chunk)
    at += 8 + size + (size % 2)
  }

  const [header, data] = [Buffer.concat([chunks.get('fmt ')!], 26), chunks.get('data')!]
  const [tag, count, rate, frame] = [
    header.readUInt16LE(0),
    header.readUInt16LE(2),
    header.readUInt32LE(4),
    header.readUInt16LE(12),
  ]
  const width = frame / count
  const read =
    READERS[`${tag === EXTENSIBLE ? header.readUInt16LE(24) : tag}/${width}`] ??
    refuse('its samples are neither PCM nor floats')
  const length = Math.floor(data.length / frame)
  if (length === 0) refuse('it holds no sound')
  const channels = Array.from({ length: count }, (_, channel) =>
    Float32Array.from({ length }, (__, at) => read(data, at * frame + channel * width)),
  )
  if (!channels.every((samples) => samples.every(Number.isFinite))) refuse('it holds a sample that is not finite')
  return { rate, channels }
}
