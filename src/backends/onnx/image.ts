import { GateInputError, messageOf } from '../../base/errors.ts'
import { type Tensor, tensorNumbers } from '../../base/tensor.ts'
import { printable } from '../../base/text.ts'
import { loadPeer } from '../../formats/peer.ts'
import type { Abilities, ClassifyInput } from '../backend.ts'
import { chooseByLabel, classifying } from '../heads/classifier.ts'
import { readImage } from '../image-bytes.ts'
import { fixedSize, type Graph, type Port } from './graph.ts'
import type { ImageOptions } from './options.ts'

export interface ImageModel {
  graph: Graph
  pixels: Port
  output: Port
  labels: readonly string[] | undefined
}

/** A float32 input of shape [batch, 3, height, width], or [batch, height, width, 3]. */
export function takesImages({ type, shape }: Port): boolean {
  return type === 'float32' && shape.length === 4 && (shape[1] === 3 || shape[3] === 3 || typeof shape[1] === 'string')
}

export function imageAbilities({ graph, pixels, output, labels }: ImageModel, options: ImageOptions = {}): Abilities {
  const channelsLast = pixels.shape[1] !== 3 && pixels.shape[3] === 3
  const size = options.size ?? fixedSize(pixels, 2) ?? 224
  const prepared = new WeakMap<ClassifyInput, Float32Array>()

  async function classifyBatch(inputs: ClassifyInput[]): Promise<number[][]> {
    const batch = fixedSize(pixels, 0) ?? inputs.length
    const results: number[][] = []
    for (let start = 0; start < inputs.length; start += batch) {
      const some = inputs.slice(start, start + batch)
      const data = new Float32Array(batch * 3 * size * size)
      for (const [row, input] of some.entries())
        data.set(prepared.get(input) ?? (await decode(input)), row * 3 * size * size)
      const feed: Tensor = { data, dims: channelsLast ? [batch, size, size, 3] : [batch, 3, size, size] }
      const logits = Array.from(tensorNumbers((await graph.run({ [pixels.name]: feed }, [output.name]))[output.name]!))
      const width = logits.length / batch
      results.push(
        ...some.map((input, row) =>
          chooseByLabel(logits.slice(row * width, (row + 1) * width), { labels }, input.options),
        ),
      )
    }
    return results
  }

  async function decode({ images = [] }: ClassifyInput): Promise<Float32Array> {
    if (images.length !== 1) {
      throw new GateInputError(
        `onnx: an image classifier needs a state of { text, images } with one image, not ${images.length}`,
      )
    }
    const { crop = 0.875, mean = [0.485, 0.456, 0.406], std = [0.229, 0.224, 0.225] } = options
    const rgb = await centreCrop((await readImage(images[0]!)).bytes, size, crop)
    const values = new Float32Array(rgb.length)
    for (let at = 0; at < rgb.length; at++) {
      const channel = at % 3
      values[channelsLast ? at : channel * size * size + (at - channel) / 3] =
        (rgb[at]! / 255 - mean[channel]!) / std[channel]!
    }
    return values
  }

  return {
    vision: true,
    prepare: async (input) => void prepared.set(input, await decode(input)),
    ...classifying(classifyBatch),
  }
}

async function centreCrop(bytes: Uint8Array, size: number, crop: number): Promise<Uint8Array> {
  const { default: sharp } = await loadPeer('sharp', 'an image classifier', () => import('sharp'))
  const outer = Math.floor(size / crop)
  const margin = (outer - size) >> 1
  try {
    return await sharp(bytes)
      .autoOrient()
      .removeAlpha()
      .resize(outer, outer, { fit: 'cover', kernel: 'cubic' })
      .extract({ left: margin, top: margin, width: size, height: size })
      .toColourspace('srgb')
      .raw({ depth: 'uchar' })
      .toBuffer()
  } catch (error) {
    throw new GateInputError(`the image cannot be decoded: ${printable(messageOf(error), 200)}`)
  }
}
