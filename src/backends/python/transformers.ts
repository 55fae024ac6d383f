import { existsSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, is } from '../../base/options.ts'
import { showPath } from '../../formats/files.ts'
import type { Backend } from '../backend.ts'
import { PYTHON_RULES, type PythonBackendOptions } from './script.ts'

const DTYPES = ['float32', 'float16', 'bfloat16', 'auto'] as const
const DEVICES = ['cpu', 'gpu', 'cuda', 'metal'] as const
const TASKS = ['classifier', 'embedding', 'language-model', 'vision-language-model'] as const

export interface TransformersOptions extends PythonBackendOptions {
  /** A folder, or a repository: `hf:owner/repo`, `hf:owner/repo@revision` or `owner/repo`. */
  model: string
  /** Default `float32`, or `bfloat16` with `quantization`. `auto` is the type that the weights were saved in. */
  dtype?: (typeof DTYPES)[number] | undefined
  device?: (typeof DEVICES)[number] | undefined
  /** Default: it follows from the architecture in config.json. */
  task?: (typeof TASKS)[number] | undefined
  /** On CUDA, loads the weights in four bits through bitsandbytes. */
  quantization?: 'nf4' | undefined
  /** On CUDA, a cap on what PyTorch may allocate, in GiB. 0 is none. */
  gpuMemoryGb?: number | undefined
  /** The most tokens that fit. Default: the model's own limit. */
  contextSize?: number | undefined
  /** A classifier's labels, in the order of its logits. Default: `id2label` of its config.json. */
  labels?: readonly string[] | undefined
  /** How an embedding model's token vectors become one. Default `mean`. */
  pooling?: 'mean' | 'cls' | undefined
  /** An embedding model chooses by a softmax of this times the cosine. Default 20. */
  scale?: number | undefined
  /** How many questions are evaluated together, each on its own copy of the document's cache. Default 4. */
  branchBatchSize?: number | undefined
  threads?: number | undefined
  /** Passed to the model's `from_pretrained`, such as `{ attn_implementation: 'eager' }`. */
  modelOptions?: Record<string, unknown> | undefined
  /** Passed to a vision model's `AutoProcessor.from_pretrained`, such as `{ do_image_splitting: false }`. */
  processorOptions?: Record<string, unknown> | undefined
}

/** A Hugging Face model in PyTorch: a classifier, an embedding model, or a language model with or without vision. */
export function transformers(options: TransformersOptions): Backend {
  checkOptions(
    'python.transformers',
    options,
    {
      ...PYTHON_RULES,
      model: is.text,
      dtype: is.oneOf(...DTYPES),
      device: is.oneOf(...DEVICES),
      task: is.oneOf(...TASKS),
      quantization: is.oneOf('nf4'),
      gpuMemoryGb: is.nonNegative,
      contextSize: is.positiveCount,
      labels: is.listOf(is.text),
      pooling: is.oneOf('mean', 'cls'),
      scale: is.positive,
      branchBatchSize: is.positiveCount,
      threads: is.positiveCount,
      modelOptions: is.object,
      processorOptions: is.object,
    },
    ['model'],
  )
  const { model, name: givenName, device, python, env, timeout, ...given } = options
  const settings = { ...given, dtype: given.dtype ?? (given.quantization ? 'bfloat16' : 'float32') }
  const name = givenName ?? `${basename(model)} (PyTorch ${settings.quantization ?? settings.dtype})`
  const varied = (changes: Partial<TransformersOptions>): Backend => transformers({ ...options, ...changes })

  return {
    name,
    device,
    async open(context) {
      const { openTransformers } = await import('./transformers-abilities.ts')
      const { source, revision } = locate(model)
      const modelOptions = { revision, ...settings.modelOptions }
      const forWorker = { ...settings, model: source, modelOptions, processorOptions: settings.processorOptions ?? {} }
      return openTransformers(name, { python, env, timeout, options: forWorker }, context)
    },
    identity: () => ({
      runtime: 'transformers',
      // Not by whether the folder exists: a recording is replayed where it does not.
      ...(model.startsWith('hf:')
        ? { files: model.includes('/') ? [`${model}/model.safetensors`] : [], settings: { model, ...settings } }
        : { files: [model], settings }),
    }),
    variations: () => ({
      [options.threads === 1 ? 'two threads' : 'one thread']: varied({ threads: options.threads === 1 ? 2 : 1 }),
      'eager attention': varied({ modelOptions: { ...options.modelOptions, attn_implementation: 'eager' } }),
    }),
  }
}

function locate(model: string): { source: string; revision?: string | undefined } {
  if (existsSync(join(model, 'config.json'))) return { source: resolve(model) }
  const [, repository, revision] = /^(?:hf:)?((?:\w[\w.-]*\/)?\w[\w.-]*)(?:@([\w.-]+))?$/.exec(model) ?? []
  if (repository && !existsSync(model)) return { source: repository, revision }
  throw new GateInputError(
    `python.transformers: ${showPath(model)} is neither a folder with a config.json nor a repository (hf:owner/repo)`,
  )
}
