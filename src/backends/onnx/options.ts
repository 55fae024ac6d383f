import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkOptions, is, rule } from '../../base/options.ts'
import type { Tensor } from '../../base/tensor.ts'
import { type BrowserOptions, isBrowserSetting, readBrowser, RUNTIME } from '../browser/options.ts'
import { type DeviceName, isDeviceName } from '../device.ts'
import { refuseUnreadOptions } from './providers.ts'
import { checkWebProvider, refuseUnreadInPage } from './web-options.ts'

export interface ImageOptions {
  /** The side of the square input. Default: as the model's files say, else the graph's, else 224. */
  size?: number
  /** The share of the shorter side that the centre crop keeps. Default: as the model's files say, else 0.875. */
  crop?: number
  /** For each of red, green and blue, on a scale of 0 to 1. Default: as the model's files say, else ImageNet's. */
  mean?: readonly number[]
  std?: readonly number[]
}

export type OnnxTask = 'classifier' | 'tagger' | 'embedding' | 'language-model'

export interface OnnxOptions {
  /** A path, or `hf:owner/repo/path/to/file`. */
  model: string
  /** A tokenizer.json, or its folder or `hf:` repository. Default: the one beside the model. */
  tokenizer?: string
  name?: string
  /** The output to read, where the graph has several and none with a usual name. */
  output?: string
  /** What a graph that reads token ids is. Default: as its output's name and shape, and its config.json, show. */
  task?: OnnxTask
  /** The activation that the graph has applied to its output, or `logits` for none. Default: found from the graph. */
  endsIn?: 'softmax' | 'log-softmax' | 'sigmoid' | 'logits'
  /** A classifier's labels, in the order of its logits. Default: `id2label` of the config.json beside the model. */
  labels?: readonly string[]
  /** The most tokens that fit. Default: the graph's fixed length, else the limit in the model's config files, else 512. */
  contextSize?: number
  /** Pads every input to this many tokens, which are then also the most that fit. */
  padTo?: number
  /** Cuts a text that is too long, or with `false` refuses it. Default: cuts if the gate or the model's files ask. */
  truncate?: boolean
  /** How an embedding model's token vectors become one. Default: as its modules.json says, else `mean`. */
  pooling?: 'mean' | 'cls' | 'max' | 'lasttoken'
  /** Whether vectors are scaled to unit length. Default: as modules.json says, else only those that are pooled here. */
  normalize?: boolean
  /** What an embedding model reads before a query, a document or any other text (else `document`). Default: as its files say. */
  prompts?: { query?: string; document?: string; default?: string }
  /** How a decoder with `past_key_values` runs. Default `token-by-token`, through its cache, as it does for users. */
  decoding?: 'token-by-token' | 'one-pass'
  /** For `generate`: a Jinja template in place of the tokenizer's own, or `false` to send prompts as they are. */
  chatTemplate?: string | false
  /** An embedding model chooses by a softmax of this times the cosine. Default 20. */
  scale?: number
  image?: ImageOptions
  /** Runs the graph on onnxruntime-web in headless Chromium: on WASM, or on WebGPU where a GPU is asked for. */
  browser?: boolean | BrowserOptions
  threads?: number
  device?: DeviceName
  /** An execution provider, by name or with its options. It takes the place of `device`. */
  executionProvider?: string | { name: string; [option: string]: unknown }
  /** Heavy operators, such as `MatMulInteger`, that a GPU run may leave to the CPU. */
  allowOnCpu?: readonly string[]
  /** Inputs for the run that proves the device, where made-up ones do not suit the graph. */
  exampleFeeds?: Record<string, Tensor>
  /** Passed on to `InferenceSession.create`. */
  sessionOptions?: Record<string, unknown>
}

export const isTriple = rule(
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
      task: is.oneOf('classifier', 'tagger', 'embedding', 'language-model'),
      endsIn: is.oneOf('softmax', 'log-softmax', 'sigmoid', 'logits'),
      labels: is.listOf(is.text),
      contextSize: is.positiveCount,
      padTo: is.positiveCount,
      truncate: is.boolean,
      pooling: is.oneOf('mean', 'cls', 'max', 'lasttoken'),
      normalize: is.boolean,
      prompts: is.object,
      decoding: is.oneOf('token-by-token', 'one-pass'),
      chatTemplate: is.either(is.text, is.oneOf(false)),
      scale: is.positive,
      image: is.object,
      browser: isBrowserSetting,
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
  const prompt = rule('a string', (value) => typeof value === 'string')
  checkOptions('onnx: prompts', options.prompts ?? {}, { query: prompt, document: prompt, default: prompt })
  if (options.device && options.executionProvider)
    throw new GateInputError('onnx: give device or executionProvider, not both')
  if (options.sessionOptions?.executionProviders) {
    throw new GateInputError(
      'onnx: give executionProvider, not sessionOptions.executionProviders, so that the device is proven',
    )
  }
  const browser = readBrowser('onnx', options.browser)
  if (!browser) return refuseUnreadOptions(options.executionProvider, options.sessionOptions)
  if (options.exampleFeeds)
    throw new GateInputError('onnx: exampleFeeds does not apply in a browser, where every run proves the device')
  refuseUnreadInPage('onnx: sessionOptions', options.sessionOptions)
  checkWebProvider(browser.entry ?? RUNTIME, options.executionProvider)
}

const MODELS = {
  classifier: 'a text classifier',
  tagger: 'a token classifier',
  embedding: 'an embedding model',
  'language-model': 'a language model',
  image: 'an image classifier',
  tensors: 'a graph that only runs tensors',
}

const APPLIES_TO: { [Name in keyof OnnxOptions]?: (keyof typeof MODELS)[] } = {
  endsIn: ['classifier', 'tagger', 'language-model', 'image'],
  truncate: ['classifier', 'tagger', 'embedding'],
  normalize: ['embedding'],
  prompts: ['embedding'],
  decoding: ['language-model'],
  chatTemplate: ['language-model'],
}

/** What a graph is, and so which options can take effect, is known only once it has loaded. */
export function refuseUnfitOptions(model: keyof typeof MODELS, options: OnnxOptions): void {
  for (const [name, models] of Object.entries(APPLIES_TO)) {
    if (options[name as keyof OnnxOptions] !== undefined && !models.includes(model))
      throw new GateInputError(`onnx: ${name} does not apply to ${MODELS[model]}`)
  }
}
