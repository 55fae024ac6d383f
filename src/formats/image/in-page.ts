// What a browser has in place of sharp and zlib.
import { GateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { arrayKind } from '../../base/tensor.ts'
import { describeValue, printable } from '../../base/text.ts'
import type { Flaw } from '../../kinds/flaw.ts'
import { type Pixels, toRgba } from '../../kinds/image/pixels.ts'
import type { compareImages as compareInNode } from './compare-images.ts'
import { compareAndDraw, type ImageFiles } from './judge-images.ts'

export const pageImages: ImageFiles = { readPixels, encodePng }

export const compareImages: typeof compareInNode = async (candidate, reference, limits = {}) =>
  (await compareAndDraw(pageImages, candidate, reference, limits)).verdict

async function readPixels(source: unknown): Promise<Pixels | Flaw> {
  if (isRecord(source) && ArrayBuffer.isView(source.data)) return toRgba(source)
  const bytes = await encodedBytes(source)
  if ('flaw' in bytes) return bytes
  if (bytes.length === 0) return { flaw: 'is empty' }
  if (!isStill(bytes)) {
    return { flaw: 'is no still PNG, JPEG or WebP, which is all that a browser test decodes. Give its ImageData' }
  }
  try {
    const bitmap = await createImageBitmap(new Blob([bytes]), { premultiplyAlpha: 'none' })
    const { width, height } = bitmap
    const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })!
    context.drawImage(bitmap, 0, 0)
    bitmap.close()
    return toRgba(context.getImageData(0, 0, width, height))
  } catch (error) {
    return { flaw: `cannot be decoded: ${printable(messageOf(error), 120)}` }
  }
}

// A browser would take the first frame of an animation without a word.
function isStill(bytes: Uint8Array): boolean {
  const text = (from: number, to: number): string => String.fromCharCode(...bytes.subarray(from, to))
  if (text(0, 3) === '\xff\xd8\xff') return true
  // An extended WebP has a flag for it.
  if (text(8, 12) === 'WEBP') return text(12, 16) !== 'VP8X' || (bytes[20]! & 2) === 0
  if (text(1, 4) !== 'PNG') return false
  const view = new DataView(bytes.buffer, bytes.byteOffset)
  for (let at = 8; at + 8 <= bytes.length; at += 12 + view.getUint32(at))
    if (text(at + 4, at + 8) === 'acTL') return false
  return true
}

async function encodedBytes(source: unknown): Promise<Uint8Array<ArrayBuffer> | Flaw> {
  if (['ArrayBuffer', 'Uint8Array'].includes(arrayKind(source as object))) return new Uint8Array(source as ArrayBuffer)
  const name = typeof source === 'string' || source instanceof URL ? String(source) : ''
  if (!name) {
    const found = isRecord(source) && 'getContext' in source ? 'a canvas: call getImageData' : describeValue(source)
    return { flaw: `must be ImageData, a data URL or encoded bytes, not ${found}`, wrongType: true }
  }
  if (!name.startsWith('data:')) {
    throw new GateInputError(
      `a browser test cannot read the image ${printable(name, 300)} by its path or address. Give its bytes: await (await fetch(url)).arrayBuffer()`,
    )
  }
  return fetch(name).then(
    async (response) => new Uint8Array(await response.arrayBuffer()),
    () => ({ flaw: 'is a malformed data URL' }),
  )
}

async function encodePng({ data, width, height }: Pixels): Promise<Uint8Array> {
  const canvas = new OffscreenCanvas(width, height)
  canvas.getContext('2d')!.putImageData(new ImageData(new Uint8ClampedArray(data), width, height), 0, 0)
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())
}
