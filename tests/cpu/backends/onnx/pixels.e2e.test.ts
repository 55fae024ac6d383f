import { join } from 'node:path'
import sharp from 'sharp'
import { expect } from 'vitest'
import { imageSteps } from '../../../../src/backends/onnx/image-steps.ts'
import { pixelValues } from '../../../../src/backends/onnx/pixels.ts'
import { seededRandom } from '../../../../src/base/random.ts'
import { onnx, readTensors, runBackendAgreement, test } from '../../../../src/index.ts'
import { colourClassifier, onnxFile } from '../../../support/onnx-models.ts'
import { run, scratch } from '../../../support/project.ts'
import { PYTHON, scriptWith, without } from '../../../support/python.ts'

const noise = (width: number, height: number, channels: 1 | 3 | 4) => {
  const random = seededRandom(width)
  const data = Uint8Array.from({ length: width * height * channels }, () => 256 * random.next())
  return sharp(data, { raw: { width, height, channels } }).png().toBuffer()
}

const VIT = { image_processor_type: 'ViTImageProcessor' }
const PROCESSORS = [
  ...[0, 1, 2, 3, 4, 5].map((resample) => ({ ...VIT, resample, size: { height: 32, width: 48 } })),
  { ...VIT, size: 24, do_normalize: false, rescale_factor: 0.5 },
  { ...VIT, do_resize: false, do_rescale: false, image_mean: [1, 2, 3], image_std: 7 },
  { ...VIT, size: { shortest_edge: 20 }, do_center_crop: true, crop_size: { height: 25, width: 25 } },
  { feature_extractor_type: 'ConvNextFeatureExtractor', size: 32, crop_pct: 0.9 },
  { image_processor_type: 'ConvNextImageProcessorFast' },
  { image_processor_type: 'CLIPImageProcessor', size: 40, crop_size: 33 },
  ...['Bit', 'Beit', 'DeiT', 'Siglip', 'MobileNetV1', 'MobileNetV2'].map((name) => ({
    image_processor_type: `${name}ImageProcessor`,
  })),
]
const TIMM = [
  { input_size: [3, 32, 32], crop_pct: 0.9, interpolation: 'bicubic' },
  { input_size: [3, 32, 32], crop_pct: 0.95, interpolation: 'bilinear', crop_mode: 'squash', mean: [0, 0.5, 1] },
]

test("an image is prepared as Transformers' processors and timm prepare it", { timeout: 120_000 }, async ({ skip }) => {
  skip(...without('transformers', 'PIL', 'timm'))
  const images = [await noise(97, 61, 3), await noise(30, 43, 4), await noise(50, 50, 1)]
  const folder = scratch({
    ...Object.fromEntries(images.map((image, at) => [`${at}.png`, image])),
    ...Object.fromEntries(PROCESSORS.map((one, at) => [`${at}/preprocessor_config.json`, JSON.stringify(one)])),
  })
  const script = scriptWith(`
import numpy, timm, transformers
from transformers.image_utils import load_image
steps = [transformers.AutoImageProcessor.from_pretrained(str(at), backend="pil") for at in range(${PROCESSORS.length})]
steps = [lambda image, one=one: one(image)["pixel_values"][0] for one in steps]
steps += [timm.data.create_transform(**one) for one in ${JSON.stringify(TIMM)}]
numpy.savez("pixels", **{f"{at} {image}": step(load_image(f"{image}.png")) for at, step in enumerate(steps) for image in range(3)})
`)
  const { code, output } = await run(PYTHON, [script], { cwd: folder })
  expect(code, output).toBe(0)
  const theirs = await readTensors(join(folder, 'pixels.npz'))
  const files = [
    ...PROCESSORS.map((preprocessor) => ({ preprocessor, config: {} })),
    ...TIMM.map((pretrained_cfg) => ({ preprocessor: {}, config: { pretrained_cfg } })),
  ]
  for (const [at, own] of files.entries()) {
    for (const [image, bytes] of images.entries()) {
      const { values, height, width } = await pixelValues(bytes, imageSteps({}, own, undefined), false)
      expect
        .soft({ data: values, dims: [3, height, width] }, `${JSON.stringify(own)} ${image}`)
        .toBeCloseToTensor(theirs[`${at} ${image}`], { atol: 1e-5 })
    }
  }
})

const classifier = async (preprocessor: object, options = {}) =>
  onnx({
    model: await onnxFile(colourClassifier, { 'preprocessor_config.json': JSON.stringify(preprocessor) }),
    ...options,
  })
const cases = [{ state: { text: '', images: [await noise(40, 30, 3)] } }]

test("another mean in preprocessor_config.json is red, and the user's comes first", async () => {
  const gate = async (options = {}) =>
    runBackendAgreement({
      reference: await classifier({ size: 16 }),
      candidate: await classifier({ size: 16, image_mean: [0.2, 0.5, 0.5] }, options),
      cases,
    })
  expect((await gate()).pass).toBe(false)
  expect(await gate({ image: { mean: [0.5, 0.5, 0.5] } })).toMatchObject({ pass: true, max_probability_error: 0 })
})

test.for<[object, string]>([
  [{ image_processor_type: 'LevitImageProcessor' }, 'the processor of "LevitImageProcessor" is not supported'],
  [{ size: 16, do_flip_channel_order: true }, 'its step "do_flip_channel_order" is not supported'],
  [{ size: { shortest_edge: 16, longest_edge: 20 } }, 'its size has neither'],
  [{ size: 16, image_std: [1, 2] }, 'image_std of preprocessor_config.json must be three numbers'],
  [{ size: 32 }, 'an image is 32 by 32, and the graph takes 16 by 16'],
])(
  'a preprocessor that cannot be followed is refused, until the user gives the steps (%#)',
  async ([file, cause], { model }) => {
    const input = { ...cases[0].state, state: '', options: ['r', 'g', 'b'].map((key) => ({ key, label: key })) }
    const refusal = (await model(await classifier(file))).classify!(input)
    await expect(refusal).rejects.toThrow(cause)
    await expect(refusal).rejects.toThrow('preprocessor_config.json')
    const image = { size: 16, crop: 1, mean: [0, 0, 0], std: [1, 1, 1] }
    expect(await (await model(await classifier(file, { image }))).classify!(input)).toHaveLength(3)
  },
)
