import { GateInputError } from '../../base/errors.ts'
import { seededRandom } from '../../base/random.ts'
import type { Abilities, ClassifyInput } from '../backend.ts'
import { chooseByLabel, type Classes, classifying, configLabels, labelsOf } from '../heads/classifier.ts'
import { readImage } from '../image-bytes.ts'
import { appliedTo, endingOf, notesOn, type Trial } from './ending.ts'
import { fixedSize, type Graph, type Port } from './graph.ts'
import { type ImageSteps, imageSteps } from './image-steps.ts'
import { type OnnxOptions, refuseUnfitOptions } from './options.ts'
import { type PixelValues, pixelValues } from './pixels.ts'
import { batchRows } from './token-feeds.ts'

export interface ImageModel {
  path: string
  graph: Graph
  pixels: Port
  output: Port
  /** The config.json and preprocessor_config.json beside the model, or empty objects. */
  config: Record<string, unknown>
  preprocessor: Record<string, unknown>
}

/** A float input of shape [batch, 3, height, width], or [batch, height, width, 3]. */
export function takesImages({ type, shape }: Port): boolean {
  const hasColours = shape[1] === 3 || shape[3] === 3 || typeof shape[1] === 'string'
  return (type === 'float32' || type === 'float16') && shape.length === 4 && hasColours
}

export async function imageAbilities(model: ImageModel, options: OnnxOptions): Promise<Abilities> {
  refuseUnfitOptions('image', options)
  const { path, graph, pixels, output, config } = model
  const channelsLast = pixels.shape[1] !== 3 && pixels.shape[3] === 3
  const [fixedHeight, fixedWidth] = (channelsLast ? [1, 2] : [2, 3]).map((axis) => fixedSize(pixels, axis))
  const prepared = new WeakMap<ClassifyInput, PixelValues>()

  async function outputsOf(images: PixelValues[]): Promise<number[][]> {
    const alike = images.every(({ width, height }) => width === images[0]!.width && height === images[0]!.height)
    const batch = fixedSize(pixels, 0) ?? (alike ? images.length : 1)
    const step = alike ? batch : 1
    const rows: number[][] = []
    for (let start = 0; start < images.length; start += step) {
      const some = images.slice(start, start + step)
      const { width, height } = some[0]!
      const data = new Float32Array(batch * 3 * width * height)
      for (const [row, { values }] of some.entries()) data.set(values, row * values.length)
      const dims = channelsLast ? [batch, height, width, 3] : [batch, 3, height, width]
      const result = (await graph.run({ [pixels.name]: { data, dims } }, [output.name]))[output.name]!
      for (const { values } of batchRows(result, batch).slice(0, some.length)) rows.push(Array.from(values))
    }
    return rows
  }

  const trial =
    (seed: number): Trial =>
    async () => {
      const [width, height, random] = [fixedWidth ?? 224, fixedHeight ?? 224, seededRandom(seed)]
      const values = Float32Array.from({ length: 3 * width * height }, () => random.next() + seed - 1.5)
      return (await outputsOf([{ values, width, height }]).catch(() => []))[0]
    }
  // An output with more axes is a map or a list of boxes, which is not worth a run.
  const oneRow = output.shape.length <= 2 || output.shape.slice(1).filter((size) => size !== 1).length <= 1
  const ending = await endingOf(
    { path, graph, output: output.name },
    options.endsIn,
    oneRow ? [0, 1, 2].map(trial) : [],
  )
  const declared = output.shape.length === 2 ? fixedSize(output, 1) : undefined
  const count = oneRow ? (declared ?? (await trial(1)())?.length) : undefined
  const classes: Classes = {
    labels: options.labels ?? configLabels(config),
    count,
    // A softmax over one output is always 1.
    problemType: config.problem_type ?? (count === 1 ? 'multi_label_classification' : undefined),
    applied: appliedTo(count, ending),
  }

  // Read at the first image, so that a file which cannot be followed does not stand in the way of `run`.
  let steps: ImageSteps | undefined
  async function decode({ images = [] }: ClassifyInput): Promise<PixelValues> {
    if (images.length !== 1) {
      throw new GateInputError(
        `onnx: an image classifier needs a state of { text, images } with one image, not ${images.length}`,
      )
    }
    steps ??= imageSteps(options.image ?? {}, model, fixedHeight)
    const image = await pixelValues((await readImage(images[0]!)).bytes, steps, channelsLast)
    if ((fixedWidth ?? image.width) === image.width && (fixedHeight ?? image.height) === image.height) return image
    const sizes = `${image.width} by ${image.height}, and the graph takes ${fixedWidth ?? 'any'} by ${fixedHeight ?? 'any'}`
    const source = options.image?.size ? 'image.size' : "the model's preprocessor_config.json or config.json"
    throw new GateInputError(`onnx: by ${source} an image is ${sizes}. Give the graph's side as image.size.`)
  }

  return {
    vision: true,
    prepare: async (input) => void prepared.set(input, await decode(input)),
    ...classifying(async (inputs) => {
      const images: PixelValues[] = []
      for (const input of inputs) images.push(prepared.get(input) ?? (await decode(input)))
      return (await outputsOf(images)).map((row, at) => chooseByLabel(row, classes, inputs[at]!.options))
    }),
    ...labelsOf(classes),
    ...notesOn('classify', ending),
  }
}
