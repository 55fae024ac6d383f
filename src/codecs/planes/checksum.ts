import { crc32 } from '../../formats/raw-bytes.ts'
import { kernel } from './kernel.ts'

/**
 * zlib's `crc32`, a few times as fast. Node's looks bytes up in a table, so the kernel first shortens a long message
 * to one with the same CRC.
 */
export function checksum(bytes: Uint8Array, crc: number): number {
  const { exports, piece, remainder } = kernel()
  // zlib starts again from 0 when an empty array has no address.
  if (bytes.length < 2 * remainder.length) return bytes.length > 0 ? crc32(bytes, crc) : crc

  const head = (bytes.length - remainder.length) % 64
  const end = bytes.length - remainder.length
  exports.startDividing(~checksum(bytes.subarray(0, head), crc))
  if (bytes.buffer === piece.buffer) exports.divide(bytes.byteOffset + head, end - head)
  else {
    for (let at = head; at < end; at += piece.length) {
      const next = bytes.subarray(at, Math.min(end, at + piece.length))
      piece.set(next)
      exports.divide(piece.byteOffset, next.length)
    }
  }
  remainder.set(bytes.subarray(end))
  exports.finishDividing()
  // zlib inverts the CRC that it is given, so this one starts from nothing.
  return crc32(remainder, 0xffffffff)
}
