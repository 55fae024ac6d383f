// docs/reference/planes.md describes this format.
import { GateInputError } from '../../base/errors.ts'
import { formatCount, plural } from '../../base/text.ts'
import { allocate, MAX_ARRAY_BYTES } from '../../formats/raw-bytes.ts'
import { checksum } from './checksum.ts'
import { chunkEntropyBits, packChunk, unpackChunk } from './kernel.ts'
import { chunksOf, LAYOUTS, layoutOf } from './layouts.ts'

const MAGIC = new TextEncoder().encode('PLNS')
const VERSION = 1
const HEADER_BYTES = 12
const TRAILER_BYTES = 8

export function encodeFrame(bytes: Uint8Array, type: string | undefined): Uint8Array {
  const layout = layoutOf(type)
  const chunks = [...chunksOf(layout, bytes.length)]
  const frame = allocate(HEADER_BYTES + 4 * chunks.length + bytes.length + TRAILER_BYTES)
  frame.set(MAGIC)
  frame[4] = VERSION
  frame[5] = layout.id
  let at = writeNumber(frame, bytes.length, 6, 6)
  let contentCrc = 0
  let frameCrc = checksum(frame.subarray(0, at), 0)

  // Both checksums take each chunk while it is still in the cache.
  const append = (content: Uint8Array, stored: Uint8Array, from: number): void => {
    frame.set(stored, at)
    at += stored.length
    contentCrc = checksum(content, contentCrc)
    frameCrc = checksum(frame.subarray(from, at), frameCrc)
  }
  for (const [start, end] of chunks) {
    const chunk = bytes.subarray(start, end)
    const packed = packChunk(layout, chunk)
    const stored = packed.length < chunk.length ? packed : chunk
    at = writeNumber(frame, stored.length, at)
    append(chunk, stored, at - 4)
  }
  const partialBlock = bytes.subarray(chunks.at(-1)?.[1] ?? 0)
  append(partialBlock, partialBlock, at)

  at = writeNumber(frame, contentCrc, at)
  at = writeNumber(frame, checksum(frame.subarray(at - 4, at), frameCrc), at)
  return new Uint8Array(frame.buffer, 0, at)
}

export function decodeFrame(frame: Uint8Array): Uint8Array {
  if (frame.subarray(0, 4).some((byte, at) => byte !== MAGIC[at]))
    throw new GateInputError('planes: this is not a planes frame')
  if (frame.length < HEADER_BYTES + TRAILER_BYTES) throw damaged(`it has only ${plural(frame.length, 'byte')}`)
  if (frame[4]! > VERSION) {
    throw new GateInputError(
      `planes: the frame has version ${frame[4]}, and this reads ${VERSION}. Update vitest-model-gates.`,
    )
  }
  if (checksum(frame.subarray(0, -4), 0) !== readNumber(frame, frame.length - 4)) throw damaged('its checksum is wrong')

  const layout = LAYOUTS[frame[5]!]
  const length = readNumber(frame, 6, 6)
  const bodyEnd = frame.length - TRAILER_BYTES
  if (frame[4] !== VERSION || !layout) throw damaged('its header is not valid')

  // The chunks are walked first, so that a false length allocates nothing.
  const chunks: { start: number; end: number; stored: Uint8Array }[] = []
  let at = HEADER_BYTES
  for (const [start, end] of chunksOf(layout, length)) {
    const size = readNumber(frame, at)
    at += 4 + size
    if (size === 0 || size > end - start || at > bodyEnd) throw damaged(`chunk ${chunks.length} has an impossible size`)
    chunks.push({ start, end, stored: frame.subarray(at - size, at) })
  }
  const partial = length % layout.blockBytes
  if (at + partial !== bodyEnd) throw damaged('its length does not match its chunks')
  chunks.push({ start: length - partial, end: length, stored: frame.subarray(at, bodyEnd) })
  if (length > MAX_ARRAY_BYTES) {
    throw new GateInputError(`planes: the frame holds ${formatCount(length)} bytes, more than one array can here`)
  }

  const bytes = allocate(length)
  let contentCrc = 0
  for (const [index, { start, end, stored }] of chunks.entries()) {
    const chunk = stored.length === end - start ? stored : unpackChunk(layout, stored, end - start)
    if (!chunk) throw damaged(`chunk ${index} does not decode`)
    contentCrc = checksum(chunk, contentCrc)
    bytes.set(chunk, start)
  }
  if (contentCrc !== readNumber(frame, bodyEnd)) throw damaged("the decoded bytes' checksum is wrong")
  return bytes
}

/** The bytes that an ideal coder would need for the same planes under the same contexts, with its tables for free. */
export function entropyBytes(bytes: Uint8Array, type: string | undefined): number {
  const layout = layoutOf(type)
  let bits = 8 * (bytes.length % layout.blockBytes)
  for (const [start, end] of chunksOf(layout, bytes.length))
    bits += chunkEntropyBits(layout, bytes.subarray(start, end))
  return bits / 8
}

/** Little-endian. It returns the place after the number. */
function writeNumber(frame: Uint8Array, value: number, at: number, size = 4): number {
  for (let byte = 0; byte < size; byte++) frame[at + byte] = Math.floor(value / 256 ** byte)
  return at + size
}

function readNumber(frame: Uint8Array, at: number, size = 4): number {
  return frame.subarray(at, at + size).reduceRight((value, byte) => 256 * value + byte, 0)
}

function damaged(cause: string): GateInputError {
  return new GateInputError(`planes: the frame is cut short or damaged: ${cause}`)
}
