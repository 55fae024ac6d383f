import type { BrokenVerdict } from '../../base/verdict.ts'
import type { ImageLimits, ImageVerdict } from '../../kinds/image/limits.ts'
import { compareAndDraw, type ImageFiles } from './judge-images.ts'
import { encodePng } from './png.ts'
import { type ImageSource, readPixels } from './read-pixels.ts'

export const nodeImages: ImageFiles = { readPixels, encodePng }

/** The comparison behind `toMatchImage`. Encoded images need the package sharp. */
export async function compareImages(
  candidate: ImageSource,
  reference: ImageSource,
  limits: ImageLimits = {},
): Promise<ImageVerdict | BrokenVerdict> {
  return (await compareAndDraw(nodeImages, candidate, reference, limits)).verdict
}
