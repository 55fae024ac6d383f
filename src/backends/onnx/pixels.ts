import { GateInputError, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { loadPeer } from '../../formats/peer.ts'
import type { ImageSides, ImageSteps } from './image-steps.ts'
import { resample, type RgbImage } from './resample.ts'

export interface PixelValues extends ImageSides {
  values: Float32Array
}

/** An encoded image, as a model is fed it. */
export async function pixelValues(bytes: Uint8Array, steps: ImageSteps, channelsLast: boolean): Promise<PixelValues> {
  const { resize, filter, scale, mean, std } = steps
  let image = await decode(bytes, filter === 'sharp' ? (resize as number) : undefined)
  if (resize !== undefined && filter !== 'sharp') {
    const shorter = Math.min(image.width, image.height)
    const sideOf = (side: keyof ImageSides): number =>
      typeof resize === 'number' ? Math.floor((resize * image[side]) / shorter) : resize[side]
    image = resample(image, sideOf('width'), sideOf('height'), filter)
  }

  const { width, height } = steps.crop ?? image
  // An image that is smaller than the crop is padded with black.
  const offset = (spare: number): number => (steps.cropsAtEven && spare % 4 === 3 ? spare + 1 : spare) >> 1
  const [left, top] = [offset(image.width - width), offset(image.height - height)]
  const values = new Float32Array(3 * width * height)
  for (let at = 0; at < width * height; at++) {
    const [x, y] = [left + (at % width), top + Math.floor(at / width)]
    const inside = x >= 0 && x < image.width && y >= 0 && y < image.height
    for (let channel = 0; channel < 3; channel++) {
      const byte = inside ? image.data[3 * (y * image.width + x) + channel]! : 0
      values[channelsLast ? 3 * at + channel : channel * width * height + at] =
        (byte * scale - mean[channel]!) / std[channel]!
    }
  }
  return { values, width, height }
}

/** With a `side`, sharp also resizes. Without one it only decodes, and passes over a colour profile as Pillow does. */
async function decode(bytes: Uint8Array, side: number | undefined): Promise<RgbImage> {
  const { default: sharp } = await loadPeer('sharp', 'an image classifier', () => import('sharp'))
  try {
    const upright = sharp(bytes, { ignoreIcc: side === undefined })
      .autoOrient()
      .removeAlpha()
    const { data, info } = await (side ? upright.resize(side, side, { fit: 'cover', kernel: 'cubic' }) : upright)
      .toColourspace('srgb')
      .raw({ depth: 'uchar' })
      .toBuffer({ resolveWithObject: true })
    return { data, width: info.width, height: info.height }
  } catch (error) {
    throw new GateInputError(`the image cannot be decoded: ${printable(messageOf(error), 200)}`)
  }
}
