import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkOptions, is, rule } from '../../base/options.ts'
import type { Tensor } from '../../base/tensor.ts'
import { type DeviceName, isDeviceName } from '../device.ts'

export interface ImageOptions {
  /** The side of the square input. Default: the graph's, else 224. */
  size?: number
  /** The share of the shorter side that the centre crop keeps. Default 0.875. */
  crop?: number
  /** For each of red, green and blue, on a scale of 0 to 1. Default: ImageNet's. */
  mean?: readonly number[]
  std?: readonly number[]
}

export interface OnnxOptions {
  /** A path, or `hf:owner/repo/path/to/file`. */
  model: string
  /** A tokenizer.json, or its folder or `hf:` repository. Default: the one beside the model. */
  tokenizer?: string
  name?: string
  /** The output to read, where the graph has several and none with a usual name. */
  output?: string
  /** Default: `classifier` or `language-model` for an output named `logits`, and `embedding` for the usual names of one. */
  task?: 'classifier' | 'embedding' | 'language-model'
  /** A classifier's labels, in the order of its logits. Default: `id2label` of the config.json beside the model. */
  labels?: readonly string[]
  /** The most tokens that fit. Default: the graph's fixed length, else the limit in the model's config files, else 512. */
  contextSize?: number
  /** Pads every input to this many tokens, which are then also the most that fit. */
  padTo?: number
  /** How an embedding model's token vectors become one. Default `mean`. */
  pooling?: 'mean' | 'cls'
  /** An embedding model chooses by a softmax of this times the cosine. Default 20. */
  scale?: number
  image?: ImageOptions
  threads?: number
  device?: DeviceName
  /** Any execution provider, by name or with its options. It takes the place of `device`. */
  executionProvider?: string | { name: string; [option: string]: unknown }
  /** Heavy operators, such as `MatMulInteger`, that a GPU run may leave to the CPU. */
  allowOnCpu?: readonly string[]
  /** Inputs for the run that proves the device, where made-up ones do not suit the graph. */
  exampleFeeds?: Record<string, Tensor>
  /** Passed on to `InferenceSession.create`. */
  sessionOptions?: Record<string, unknown>
}

const isTriple = rule(
  'three numbers',
  (value) => Array.isArray(value) && value.length === 3 && value.every(Number.isFinite),
)
const isProvider = rule('an object with a name', (value) => isRecord(value) && typeof value.name === 'string')

export function checkOnnxOptions(options: OnnxOptions): void {
  checkOptions(
    'onnx',
    options,
    {
      model: is.text,
      tokenizer: is.text,
      name: is.text,
      output: is.text,
      task: is.oneOf('classifier', 'embedding', 'language-model'),
      labels: is.listOf(is.text),
      contextSize: is.positiveCount,
      padTo: is.positiveCount,
      pooling: is.oneOf('mean', 'cls'),
      scale: is.positive,
      image: is.object,
      threads: is.positiveCount,
      device: isDeviceName,
      executionProvider: is.either(is.text, isProvider),
      allowOnCpu: is.listOf(is.text),
      exampleFeeds: is.object,
      sessionOptions: is.object,
    },
    ['model'],
  )
  const crop = rule('a number above 0 and at most 1', (value) => typeof value === 'number' && value > 0 && value <= 1)
  checkOptions('onnx: image', options.image ?? {}, { size: is.positiveCount, crop, mean: isTriple, std: isTriple })
  if (options.device && options.executionProvider)
    throw new GateInputError('onnx: give device or executionProvider, not both')
  if (options.sessionOptions?.executionProviders) {
    throw new GateInputError(
      'onnx: give executionProvider, not sessionOptions.executionProviders, so that the device is proven',
    )
  }
}
