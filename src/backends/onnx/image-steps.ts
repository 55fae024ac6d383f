import { isRecord } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import { describeValue } from '../../base/text.ts'
import { type ImageOptions, isTriple } from './options.ts'
import type { ResampleFilter } from './resample.ts'
import { cannotFollow } from './sentence-files.ts'

export interface ImageSides {
  width: number
  height: number
}

/** How an image becomes a model's input. */
export interface ImageSteps {
  /** A number is the length of the shorter side. */
  resize: ImageSides | number | undefined
  /** `sharp` is its own cubic filter, onto a square, for a model with no files to follow. */
  filter: ResampleFilter | 'sharp'
  crop: ImageSides | undefined
  /** Where the margins of the crop cannot be equal, timm starts at the even pixel, and Transformers at the lower. */
  cropsAtEven?: boolean
  scale: number
  mean: readonly number[]
  std: readonly number[]
}

export const PREPROCESSOR = 'preprocessor_config.json'

const IMAGENET = { scale: 1 / 255, mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] }
const FILTERS: ResampleFilter[] = ['nearest', 'lanczos', 'bilinear', 'bicubic', 'box', 'hamming']

const VIT = { size: 224, default_to_square: true, resample: 2, image_mean: 0.5, image_std: 0.5, crop_size: 224 }
const MOBILENET = { ...VIT, size: 256, default_to_square: false, do_center_crop: true }
const CLIP = {
  ...MOBILENET,
  size: 224,
  resample: 3,
  image_mean: [0.48145466, 0.4578275, 0.40821073],
  image_std: [0.26862954, 0.26130258, 0.27577711],
}

/** Transformers' processors that take only the common steps, each with what it does where the file is silent. */
const PROCESSORS = new Map<string, Record<string, unknown>>([
  ['vit', VIT],
  ['beit', { ...VIT, resample: 3 }],
  ['siglip', { ...VIT, resample: 3 }],
  ['deit', { ...VIT, resample: 3, size: 256, do_center_crop: true }],
  ['convnext', { ...VIT, resample: 3, size: 384, default_to_square: false, crop_pct: 0.875 }],
  ['mobilenetv1', MOBILENET],
  ['mobilenetv2', MOBILENET],
  ['bit', CLIP],
  ['clip', CLIP],
])

/** For a file that names no processor, by the `model_type` of config.json. */
const SHARED: Record<string, string> = {
  swin: 'vit',
  swinv2: 'vit',
  resnet: 'convnext',
  regnet: 'convnext',
  cvt: 'convnext',
  convnextv2: 'convnext',
  dinov2: 'bit',
}

const square = (side: number): ImageSides => ({ width: side, height: side })

/** The user's options, then the model's preprocessor_config.json or timm's config.json, then ImageNet's usual steps. */
export function imageSteps(
  { size, crop, mean, std }: ImageOptions,
  { preprocessor, config }: Record<'preprocessor' | 'config', Record<string, unknown>>,
  fixed: number | undefined,
): ImageSteps {
  const cropping = (side: number, share: number): Pick<ImageSteps, 'resize' | 'crop'> => ({
    resize: Math.floor(side / share),
    crop: square(side),
  })
  const saysAll = size && crop && mean && std
  const own = saysAll
    ? undefined
    : Object.keys(preprocessor).length > 0
      ? ofTransformers(preprocessor, config)
      : ofTimm(config)
  const steps = own ?? { ...IMAGENET, filter: 'sharp', ...cropping(fixed ?? 224, 0.875) }
  const colours = mean || std ? { scale: 1 / 255, mean: mean ?? steps.mean, std: std ?? steps.std } : {}
  if (size === undefined && crop === undefined) return { ...steps, ...colours }

  const resized = typeof steps.resize === 'number' ? steps.resize : steps.resize?.height
  const side = steps.crop?.height ?? resized ?? fixed ?? 224
  const outer = cropping(size ?? side, crop ?? (own ? side / (resized ?? side) : 0.875))
  const squashes = crop === undefined && typeof steps.resize === 'object'
  return { ...steps, ...colours, ...outer, ...(squashes && { resize: square(outer.resize as number) }) }
}

function ofTransformers(file: Record<string, unknown>, config: Record<string, unknown>): ImageSteps {
  const refuse = (cause: string): Error =>
    cannotFollow(PREPROCESSOR, `${cause}. Give image: { size, crop, mean, std }.`)
  const named = [file.image_processor_type, file.feature_extractor_type, config.model_type].find(
    (name) => typeof name === 'string',
  )
  const type =
    named?.replace(/(ImageProcessor|FeatureExtractor)\w*$|_/g, '').toLowerCase() ??
    ('crop_pct' in file ? 'convnext' : 'vit')
  const defaults = PROCESSORS.get(type) ?? PROCESSORS.get(SHARED[type]!)
  if (!defaults) throw refuse(`the processor of ${describeValue(named)} is not supported`)
  const all = { ...defaults, ...Object.fromEntries(Object.entries(file).filter(([, value]) => value !== null)) }
  const other = Object.keys(all).find(
    (name) => all[name] && /^do_(?!resize|center_crop|rescale|normalize|convert_rgb|reduce_labels)/.test(name),
  )
  if (other) throw refuse(`its step ${describeValue(other)} is not supported`)

  const checked = <T>(name: string, rule: Parameters<typeof checkValue>[2], value = all[name]): T => {
    checkValue(`onnx: ${name} of ${PREPROCESSOR}`, value, rule)
    return value as T
  }
  const triple = (name: string): number[] =>
    checked(name, isTriple, typeof all[name] === 'number' ? [all[name], all[name], all[name]] : all[name])
  const sizeOf = (name: string, isSquare: unknown): ImageSides | number => {
    const value = all[name]
    const side = (length: unknown): number => checked(name, is.positiveCount, length ?? null)
    if (Array.isArray(value)) return { height: side(value[0]), width: side(value[1]) }
    if (!isRecord(value)) return isSquare ? square(side(value)) : side(value)
    if (value.height) return { height: side(value.height), width: side(value.width) }
    if (value.shortest_edge && !value.longest_edge && name === 'size') return side(value.shortest_edge)
    throw refuse(`its ${name} has neither a height and a width, nor a shortest_edge alone`)
  }

  const steps: ImageSteps = {
    resize: all.do_resize === false ? undefined : sizeOf('size', all.default_to_square),
    filter: FILTERS[checked<number>('resample', is.oneOf(...FILTERS.keys()))]!,
    crop: all.do_center_crop ? (sizeOf('crop_size', true) as ImageSides) : undefined,
    scale: all.do_rescale === false ? 1 : checked('rescale_factor', is.positive, all.rescale_factor ?? 1 / 255),
    mean: all.do_normalize === false ? [0, 0, 0] : triple('image_mean'),
    std: all.do_normalize === false ? [1, 1, 1] : triple('image_std'),
  }
  const { resize: side } = steps
  if (!('crop_pct' in defaults) || typeof side !== 'number') return steps
  // ConvNeXt's processor crops only small inputs, and squashes large ones.
  const resize = side < 384 ? Math.floor(side / checked<number>('crop_pct', is.positive)) : square(side)
  return { ...steps, resize, crop: square(side) }
}

function ofTimm({ pretrained_cfg: config }: Record<string, unknown>): ImageSteps | undefined {
  if (!isRecord(config)) return undefined
  const { input_size: shape, interpolation = 'bicubic', crop_pct: share = 0.875, crop_mode: mode = 'center' } = config
  const { mean = IMAGENET.mean, std = IMAGENET.std } = config
  const [, side, width] = Array.isArray(shape) ? (shape as number[]) : []
  const filter = FILTERS.find((name) => name === interpolation)
  const fits = !is.positiveCount(side) && side === width && !is.positive(share) && !isTriple(mean) && !isTriple(std)
  if (!fits || !filter || (mode !== 'center' && mode !== 'squash')) {
    const cause = 'its pretrained_cfg is not a resize and a centre crop onto a square'
    throw cannotFollow('config.json', `${cause}. Give image: { size, crop, mean, std }.`)
  }
  const outer = Math.floor(side! / (share as number))
  const colours = { scale: 1 / 255, mean: mean as number[], std: std as number[] }
  return {
    resize: mode === 'squash' ? square(outer) : outer,
    filter,
    crop: square(side!),
    cropsAtEven: true,
    ...colours,
  }
}
