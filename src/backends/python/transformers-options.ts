import { GateInputError } from '../../base/errors.ts'
import { checkOptions, is } from '../../base/options.ts'
import { isPrompts, type Prompts } from '../role-prompts.ts'
import { PYTHON_RULES, type PythonBackendOptions } from './script.ts'

const DTYPES = ['float32', 'float16', 'bfloat16', 'auto'] as const
const DEVICES = ['cpu', 'gpu', 'cuda', 'metal'] as const
const TASKS = [
  'classifier',
  'embedding',
  'tagger',
  'image-classifier',
  'detector',
  'transcriber',
  'language-model',
  'vision-language-model',
] as const

export interface TransformersOptions extends PythonBackendOptions {
  /** A folder, or a repository: `hf:owner/repo`, `hf:owner/repo@revision` or `owner/repo`. */
  model: string
  /** Default `float32`, or `bfloat16` with `nf4`. `auto` is the type that the weights were saved in. */
  dtype?: (typeof DTYPES)[number] | undefined
  device?: (typeof DEVICES)[number] | undefined
  /** Default: it follows from the architecture in config.json. */
  task?: (typeof TASKS)[number] | undefined
  /** `int8` quantizes the Linear layers dynamically, on the CPU. `nf4` loads four bits through bitsandbytes, on CUDA. */
  quantization?: 'int8' | 'nf4' | undefined
  /** On CUDA, a cap on what PyTorch may allocate, in GiB. 0 is none. */
  gpuMemoryGb?: number | undefined
  /** The most tokens that fit. Default: the model's own limit. */
  contextSize?: number | undefined
  /** Cuts a text that is too long, in place of skipping it. Default: true only for a Sentence Transformers folder. */
  truncate?: boolean | undefined
  /** A classifier's labels, in the order of its logits. Default: `id2label` of its config.json. */
  labels?: readonly string[] | undefined
  /** How an embedding model's token vectors become one. Default: as its files say, else `mean`. */
  pooling?: 'mean' | 'cls' | undefined
  /** What stands before a text that is embedded. Default: the prompts in config_sentence_transformers.json. */
  prompts?: Prompts | undefined
  /** A detector drops a box unless its score is above this. Default 0.5. */
  threshold?: number | undefined
  /** An embedding model chooses by a softmax of this times the cosine. Default 20. */
  scale?: number | undefined
  /** How many questions are evaluated together, each on its own copy of the document's cache. Default 4. */
  branchBatchSize?: number | undefined
  threads?: number | undefined
  /** Passed to the model's `from_pretrained`, such as `{ attn_implementation: 'eager' }`. */
  modelOptions?: Record<string, unknown> | undefined
  /** Passed to the `from_pretrained` of a model's image or audio processor, such as `{ do_image_splitting: false }`. */
  processorOptions?: Record<string, unknown> | undefined
  /** Passed to Whisper's `generate`, over its generation_config.json, such as `{ language: 'de', num_beams: 5 }`. */
  generateOptions?: Record<string, unknown> | undefined
}

export function checkTransformersOptions(options: TransformersOptions): void {
  checkOptions(
    'python.transformers',
    options,
    {
      ...PYTHON_RULES,
      model: is.text,
      dtype: is.oneOf(...DTYPES),
      device: is.oneOf(...DEVICES),
      task: is.oneOf(...TASKS),
      quantization: is.oneOf('int8', 'nf4'),
      gpuMemoryGb: is.nonNegative,
      contextSize: is.positiveCount,
      labels: is.listOf(is.text),
      pooling: is.oneOf('mean', 'cls'),
      scale: is.positive,
      branchBatchSize: is.positiveCount,
      threads: is.positiveCount,
      modelOptions: is.object,
      processorOptions: is.object,
      generateOptions: is.object,
      truncate: is.boolean,
      prompts: isPrompts,
      threshold: is.fraction,
    },
    ['model'],
  )
  if (options.quantization === 'int8' && (options.dtype ?? 'float32') !== 'float32') {
    throw new GateInputError(
      `python.transformers: quantization int8 starts from float32, and dtype is ${options.dtype}`,
    )
  }
}

export type TransformersTask = (typeof TASKS)[number]
export type Settings = Partial<TransformersOptions>

const TEXT_TASKS: TransformersTask[] = ['classifier', 'tagger', 'embedding']
const LANGUAGE_TASKS: TransformersTask[] = ['language-model', 'vision-language-model']

/** The tasks that each option has an effect on. On any other it is refused, or else noted. */
const REACH: Partial<Record<keyof Settings, { tasks: TransformersTask[]; refused?: true }>> = {
  truncate: { tasks: TEXT_TASKS, refused: true },
  prompts: { tasks: ['embedding'], refused: true },
  threshold: { tasks: ['detector'], refused: true },
  generateOptions: { tasks: ['transcriber'], refused: true },
  contextSize: { tasks: [...TEXT_TASKS, ...LANGUAGE_TASKS] },
  labels: { tasks: ['classifier', 'tagger', 'image-classifier', 'detector'] },
  pooling: { tasks: ['embedding'] },
  scale: { tasks: ['embedding'] },
  branchBatchSize: { tasks: LANGUAGE_TASKS },
  processorOptions: { tasks: ['image-classifier', 'detector', 'transcriber', 'vision-language-model'] },
}

/** A note for each option that has no effect on the model that was loaded. */
export function unusedOptions(
  settings: Settings,
  { task, generates }: { task: TransformersTask; generates: boolean },
): string[] {
  if (settings.generateOptions && task === 'transcriber' && !generates)
    throw new GateInputError('python.transformers: generateOptions has no effect on a CTC model')
  return Object.entries(REACH).flatMap(([name, { tasks, refused }]) => {
    if ((settings[name as keyof Settings] ?? false) === false || tasks.includes(task)) return []
    const fault = `${name} has no effect on a model whose task is ${task}`
    if (refused) throw new GateInputError(`python.transformers: ${fault}`)
    return [fault]
  })
}
