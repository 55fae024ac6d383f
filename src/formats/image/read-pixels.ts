import { readFile } from 'node:fs/promises'
import { GateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { arrayKind } from '../../base/tensor.ts'
import { describeValue, printable } from '../../base/text.ts'
import { type Pixels, type RawPixels, toRgba } from '../../kinds/image/pixels.ts'
import { fileError, showPath } from '../files.ts'
import { loadPeer } from '../peer.ts'

/** A path, a data URL, the bytes of a file that sharp reads, or raw pixels. */
export type ImageSource = string | URL | Uint8Array | ArrayBuffer | RawPixels

/** A value that is no image at all throws. A string in place of the pixels says why an image cannot be read. */
export async function readPixels(side: string, source: unknown): Promise<Pixels | string> {
  if (isRecord(source) && ArrayBuffer.isView(source.data)) {
    const pixels = toRgba(source)
    return typeof pixels === 'string' ? `${side} ${pixels}` : pixels
  }
  const bytes = await encodedBytes(side, source)
  if (typeof bytes === 'string') return bytes
  if (bytes.length === 0) return `${side} is empty`

  const { default: sharp } = await loadPeer('sharp', 'Reading an image', () => import('sharp'))
  try {
    const image = sharp(bytes, { autoOrient: true })
    const { pages = 1 } = await image.metadata()
    if (pages > 1) return `${side} has ${pages} frames. Compare them one at a time`
    const raw = await image.toColourspace('srgb').raw().toBuffer({ resolveWithObject: true })
    return toRgba(raw)
  } catch (error) {
    const named = typeof source === 'string' && !source.startsWith('data:') ? ` (${showPath(source)})` : ''
    const hint = typeof source === 'string' ? '' : '. Give raw pixels as { data, width, height }'
    return `${side}${named} cannot be decoded: ${printable(messageOf(error), 120)}${hint}`
  }
}

async function encodedBytes(side: string, source: unknown): Promise<Uint8Array | string> {
  const kind = arrayKind(source as object)
  if (kind === 'Uint8Array') return source as Uint8Array
  if (kind === 'ArrayBuffer') return new Uint8Array(source as ArrayBuffer)
  const name = typeof source === 'string' || source instanceof URL ? String(source) : ''
  if (!name || /^https?:/i.test(name)) {
    const expected = 'a path, a data URL, encoded bytes or { data, width, height }'
    throw new GateInputError(`${side} must be ${expected}, not ${describeValue(source)}`)
  }
  // For a data URL, `fetch` only decodes.
  if (name.startsWith('data:')) {
    return fetch(name).then(
      async (response) => new Uint8Array(await response.arrayBuffer()),
      () => `${side} is a malformed data URL`,
    )
  }
  return readFile(source as string | URL).catch(
    (error: unknown) => `${side}: ${fileError('read', name, error).message}`,
  )
}
