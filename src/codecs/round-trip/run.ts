import { messageOf } from '../../base/errors.ts'
import { describeValue, formatCount, plural, printable } from '../../base/text.ts'
import { describePlace } from '../../formats/model/blocks.ts'
import { asBytes, type Codec } from '../codec.ts'
import { type ByteDifference, findDifference } from './difference.ts'

/** What goes into one frame. */
export interface Sample {
  name: string
  bytes: Uint8Array
  tensor?: { type: string; dims?: number[] } | undefined
  /** Where these bytes begin in their tensor. */
  start?: number | undefined
}

export interface Damage {
  /** The place, then what went wrong there. */
  lines: [string, string]
  /** Absent when the codec threw. */
  difference?: ByteDifference
}

/** One frame's round trip. It is plain data, so that a worker thread can send it. */
export interface Trip {
  inputBytes: number
  frameBytes: number
  profileBytes: number
  compressMs: number
  decompressMs: number
  damage?: Damage
}

/**
 * Compresses every sample, and only then decodes, so that a codec that merely remembers its last input fails. The codec
 * sees only copies: it cannot change the original, or reach it through a frame's buffer.
 */
export async function roundTrips(samples: readonly Sample[], encoder: Codec, newDecoder: () => Codec): Promise<Trip[]> {
  const compressed = []
  for (const sample of samples) compressed.push({ sample, ...(await compress(sample, encoder)) })
  for (const { sample, trip, frame } of compressed) if (frame) await decompress(sample, trip, frame, newDecoder)
  return compressed.map(({ trip }) => trip)
}

async function compress(sample: Sample, encoder: Codec): Promise<{ trip: Trip; frame?: Uint8Array }> {
  const trip: Trip = { inputBytes: sample.bytes.length, frameBytes: 0, profileBytes: 0, compressMs: 0, decompressMs: 0 }
  const copy = new Uint8Array(sample.bytes)
  const tensor = structuredClone(sample.tensor)
  let frame: Uint8Array
  try {
    chargeProfile(trip, encoder)
    const start = performance.now()
    const output = await encoder.compress(copy, tensor)
    trip.compressMs = performance.now() - start
    frame = new Uint8Array(needBytes(output))
    // A codec may train its profile as it goes.
    chargeProfile(trip, encoder)
  } catch (error) {
    return { trip: { ...trip, damage: threw(sample, 'compress', error) } }
  }
  trip.frameBytes = frame.length
  const changed = differs(sample, copy, 'compress changed its input: ')
  return changed ? { trip: { ...trip, damage: changed } } : { trip, frame }
}

async function decompress(sample: Sample, trip: Trip, frame: Uint8Array, newDecoder: () => Codec): Promise<void> {
  try {
    const decoder = newDecoder()
    const start = performance.now()
    const output = await decoder.decompress(frame)
    trip.decompressMs = performance.now() - start
    chargeProfile(trip, decoder)
    trip.damage = differs(sample, needBytes(output))
  } catch (error) {
    trip.damage = threw(sample, 'decompress', error)
  }
}

function chargeProfile(trip: Trip, { profile }: Codec): void {
  if (profile !== undefined)
    trip.profileBytes = Math.max(trip.profileBytes, needBytes(profile, 'its profile is').length)
}

function needBytes(value: unknown, what = 'it returned'): Uint8Array {
  const bytes = asBytes(value)
  if (!bytes) throw new Error(`${what} ${describeValue(value)}, not bytes`)
  return bytes
}

function threw({ name }: Sample, step: string, error: unknown): Damage {
  return { lines: [printable(name, 100), `${step} failed: ${printable(messageOf(error), 300)}`] }
}

function differs({ name, bytes, tensor, start = 0 }: Sample, output: Uint8Array, prefix = ''): Damage | undefined {
  const difference = findDifference(bytes, output)
  if (!difference) return undefined
  const { firstOffset, differingBytes, inputLength, outputLength } = difference
  const show = (byte: number | undefined): string =>
    byte === undefined ? 'nothing' : `0x${byte.toString(16).padStart(2, '0')}`
  const place = firstOffset < inputLength ? describePlace(tensor?.type, start + firstOffset) : undefined
  const facts = [
    `${plural(differingBytes, 'byte')} ${differingBytes === 1 ? 'differs' : 'differ'}, the first at offset ${formatCount(start + firstOffset)}`,
    `(${show(bytes[firstOffset])} became ${show(output[firstOffset])});`,
    `${plural(inputLength, 'byte')} in, ${formatCount(outputLength)} out`,
  ]
  return { lines: [printable(name, 100) + (place ? `, ${place}` : ''), prefix + facts.join(' ')], difference }
}
