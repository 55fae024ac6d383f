import { crc32, deflateSync } from 'node:zlib'
import type { Pixels } from '../../kinds/image/pixels.ts'

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex')
const AVERAGE_FILTER = 3

/** A PNG, made with no native package. Each note becomes a text chunk, and must be ASCII. */
export function encodePng({ data, width, height }: Pixels, notes: Record<string, string> = {}): Buffer {
  // 8 bits a channel, RGBA, and the only compression, filter and interlace methods there are.
  const header = Buffer.concat([u32(width), u32(height), Buffer.of(8, 6, 0, 0, 0)])
  const stride = 4 * width
  const rows = Buffer.alloc((stride + 1) * height, AVERAGE_FILTER)
  for (let y = 0; y < height; y++) {
    for (let x = 0, at = y * stride; x < stride; x++, at++) {
      rows[at + y + 1] = data[at]! - (((x < 4 ? 0 : data[at - 4]!) + (y === 0 ? 0 : data[at - stride]!)) >> 1)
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

export function readPngNote(png: Buffer, keyword: string): string | undefined {
  const start = `tEXt${keyword}\0`
  for (let at = SIGNATURE.length; at + 12 <= png.length; at += 12 + png.readUInt32BE(at)) {
    if (png.toString('latin1', at + 4, at + 4 + start.length) !== start) continue
    return png.toString('latin1', at + 4 + start.length, at + 8 + png.readUInt32BE(at))
  }
  return undefined
}

export function pngDataUrl(png: Buffer): string {
  return `data:image/png;base64,${png.toString('base64')}`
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
