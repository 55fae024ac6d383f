import { crc32, deflateSync, inflateSync } from 'node:zlib'
import type { Pixels } from '../../kinds/image/pixels.ts'

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex')
// 8 bits a channel, RGBA, and the only compression, filter and interlace methods there are.
const FORMAT = Buffer.of(8, 6, 0, 0, 0)
const AVERAGE_FILTER = 3

/** A PNG, made with no native package. Each note becomes a text chunk, and must be ASCII. */
export function encodePng({ data, width, height }: Pixels, notes: Record<string, string> = {}): Buffer {
  const header = Buffer.concat([u32(width), u32(height), FORMAT])
  const stride = 4 * width
  const rows = Buffer.alloc((stride + 1) * height, AVERAGE_FILTER)
  for (let y = 0; y < height; y++) {
    for (let x = 0, at = y * stride; x < stride; x++, at++) {
      rows[at + y + 1] = data[at]! - average(data, stride, x, at)
    }
  }
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', header),
    ...Object.entries(notes).map(([keyword, text]) => chunk('tEXt', Buffer.from(`${keyword}\0${text}`))),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND', Buffer.alloc(0)),
  ])
}

/** The pixels of a file as `encodePng` writes it, or `undefined` for any other, which needs a real decoder. */
export function decodeOwnPng(png: Buffer): Pixels | undefined {
  try {
    const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)]
    let start = SIGNATURE.length
    while (png.toString('latin1', start + 4, start + 8) !== 'IDAT') start += 12 + png.readUInt32BE(start)
    const rows = inflateSync(png.subarray(start + 8, start + 8 + png.readUInt32BE(start)))
    const stride = 4 * width
    if (!png.subarray(24, 29).equals(FORMAT) || rows.length !== (stride + 1) * height) return undefined
    const data = new Uint8Array(stride * height)
    for (let y = 0; y < height; y++) {
      if (rows[y * (stride + 1)] !== AVERAGE_FILTER) return undefined
      for (let x = 0, at = y * stride; x < stride; x++, at++)
        data[at] = rows[at + y + 1]! + average(data, stride, x, at)
    }
    return { data, width, height }
  } catch {
    return undefined
  }
}

/** Of the bytes to the left and above. */
function average(data: Uint8Array, stride: number, x: number, at: number): number {
  return ((x < 4 ? 0 : data[at - 4]!) + (at < stride ? 0 : data[at - stride]!)) >> 1
}

export function readPngNote(png: Buffer, keyword: string): string | undefined {
  const start = `tEXt${keyword}\0`
  for (let at = SIGNATURE.length; at + 12 <= png.length; at += 12 + png.readUInt32BE(at)) {
    if (png.toString('latin1', at + 4, at + 4 + start.length) !== start) continue
    return png.toString('latin1', at + 4 + start.length, at + 8 + png.readUInt32BE(at))
  }
  return undefined
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data])
  return Buffer.concat([u32(data.length), body, u32(crc32(body))])
}

function u32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}
