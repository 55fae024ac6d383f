import { GateInputError } from '../base/errors.ts'
import { describeValue, plural } from '../base/text.ts'
import { showPath } from '../formats/files.ts'
import { imageBytes } from '../formats/image/bytes.ts'
import { isFlaw, sayFlaw } from '../kinds/flaw.ts'
import type { Image } from './answers.ts'

export function onlyImage(images: Image[] = []): Image {
  if (images.length === 1) return images[0]!
  throw new GateInputError(
    `an image classifier takes one image a case, and this case has ${plural(images.length, 'image')}`,
  )
}

/** The encoded bytes of an image given as a data URL, a path or bytes. Its type is read from them, not from its name. */
export async function readImage(image: Image): Promise<{ bytes: Buffer; mediaType: 'image/png' | 'image/jpeg' }> {
  const bytes = await imageBytes(image)
  const place =
    typeof image !== 'string' ? 'an image buffer' : image.startsWith('data:') ? "an image's data URL" : showPath(image)
  if (isFlaw(bytes)) {
    const wrongType = `an image must be a data URL, a path or bytes, not ${describeValue(image)}`
    throw new GateInputError(bytes.wrongType ? wrongType : sayFlaw('an image', bytes))
  }
  if (bytes.toString('latin1', 0, 4) === '\x89PNG') return { bytes, mediaType: 'image/png' }
  if (bytes.toString('hex', 0, 3) === 'ffd8ff') return { bytes, mediaType: 'image/jpeg' }
  throw new GateInputError(`${place} is neither a PNG nor a JPEG`)
}
