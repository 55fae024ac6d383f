import { isRecord, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { type Flaw, isFlaw } from '../../kinds/flaw.ts'
import { type Pixels, type RawPixels, toRgba } from '../../kinds/image/pixels.ts'
import { showPath } from '../files.ts'
import { loadPeer } from '../peer.ts'
import { imageBytes } from './bytes.ts'

/** A path, a data URL, the bytes of a file that sharp reads, or raw pixels. */
export type ImageSource = string | URL | Uint8Array | ArrayBuffer | RawPixels

export async function readPixels(source: unknown): Promise<Pixels | Flaw> {
  if (isRecord(source) && ArrayBuffer.isView(source.data)) return toRgba(source)
  const bytes = await imageBytes(source).catch((error: unknown): Flaw => ({ flaw: `: ${messageOf(error)}` }))
  if (isFlaw(bytes)) return bytes
  if (bytes.length === 0) return { flaw: 'is empty' }

  const { default: sharp } = await loadPeer('sharp', 'Reading an image', () => import('sharp'))
  try {
    const image = sharp(bytes, { autoOrient: true })
    const { pages = 1 } = await image.metadata()
    if (pages > 1) return { flaw: `has ${pages} frames. Compare them one at a time` }
    const raw = await image.toColourspace('srgb').raw().toBuffer({ resolveWithObject: true })
    return toRgba(raw)
  } catch (error) {
    const named = typeof source === 'string' && !source.startsWith('data:') ? `(${showPath(source)}) ` : ''
    const hint = typeof source === 'string' ? '' : '. Give raw pixels as { data, width, height }'
    return { flaw: `${named}cannot be decoded: ${printable(messageOf(error), 120)}${hint}` }
  }
}
