import { encodePng } from './image/png.ts'

/** A PNG of one colour. */
export function solidPng(width: number, height: number, rgb: readonly [number, number, number]): Buffer {
  return encodePng({ data: Buffer.alloc(width * height * 4, Buffer.of(...rgb, 255)), width, height })
}
