import { readFile } from 'node:fs/promises'
import { GateInputError } from '../base/errors.ts'
import { describeValue } from '../base/text.ts'
import { fileError, showPath } from '../formats/files.ts'
import type { Image } from './answers.ts'

/** The encoded bytes of an image given as a data URL, a path or bytes. Its type is read from them, not from its name. */
export async function readImage(image: Image): Promise<{ bytes: Buffer; mediaType: 'image/png' | 'image/jpeg' }> {
  const { bytes, place } = await locate(image)
  if (bytes.toString('latin1', 0, 4) === '\x89PNG') return { bytes, mediaType: 'image/png' }
  if (bytes.toString('hex', 0, 3) === 'ffd8ff') return { bytes, mediaType: 'image/jpeg' }
  throw new GateInputError(`${place} is neither a PNG nor a JPEG`)
}

async function locate(image: Image): Promise<{ bytes: Buffer; place: string }> {
  if (ArrayBuffer.isView(image)) {
    return { bytes: Buffer.from(image.buffer, image.byteOffset, image.byteLength), place: 'an image buffer' }
  }
  if (typeof image !== 'string' || /^https?:/.test(image)) {
    throw new GateInputError(`an image must be a data URL, a path or bytes, not ${describeValue(image)}`)
  }
  if (image.startsWith('data:')) {
    return { bytes: Buffer.from(image.slice(image.indexOf(',') + 1), 'base64'), place: "an image's data URL" }
  }
  const bytes = await readFile(image).catch((error: unknown) => {
    throw fileError('read', image, error)
  })
  return { bytes, place: showPath(image) }
}
