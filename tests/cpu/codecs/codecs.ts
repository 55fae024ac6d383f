// A healthy codec, and the faults that are planted in it.
import { deflateSync, inflateSync } from 'node:zlib'

export const healthy = {
  name: 'mine',
  compress: (bytes) => deflateSync(bytes),
  decompress: (frame) => inflateSync(frame),
}

export const damaging = (damage) => ({ ...healthy, decompress: (frame) => damage(new Uint8Array(inflateSync(frame))) })

export const flipping = (offset) =>
  damaging((bytes) => (offset < bytes.length ? bytes.with(offset, bytes[offset] ^ 1) : bytes))

export const returnsItsInput = { name: 'mine', compress: (bytes) => bytes, decompress: (frame) => frame }

/** Lossy, and it makes its input match what it will give back. */
export const changesItsInput = { ...healthy, compress: (bytes) => deflateSync(bytes.fill(0, 5, 9)) }

/** Its frames are indexes into a list that only this instance has. */
export function remembering() {
  const seen = []
  return {
    name: 'mine',
    compress: (bytes) => Uint8Array.of(seen.push(bytes) - 1),
    decompress: ([index]) => seen[index] ?? new Uint8Array(0),
  }
}
