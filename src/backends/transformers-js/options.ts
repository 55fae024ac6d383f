import { GateInputError } from '../../base/errors.ts'
import { checkOptions, given, is, rule } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { type BrowserOptions, isBrowserSetting } from '../browser/options.ts'
import { type DeviceName, isDeviceName } from '../device.ts'
import { isPrompts, type Prompts } from '../role-prompts.ts'
import { checkCallOptions } from './call-options.ts'
import { ALIASES, ENCODERS, type PipelineTask, READS_TEXT, taskOf, TASKS } from './tasks.ts'

export const NAME = 'transformersJs'
export const LIBRARY = '@huggingface/transformers'

/** What each adds to the name of a graph's file. The library takes any other word for its default, and says nothing. */
export const SUFFIXES = {
  fp32: '',
  fp16: '_fp16',
  q8: '_quantized',
  int8: '_int8',
  uint8: '_uint8',
  q4: '_q4',
  q4f16: '_q4f16',
  bnb4: '_bnb4',
  q2: '_q2',
  q2f16: '_q2f16',
  q1: '_q1',
  q1f16: '_q1f16',
}
export type Dtype = keyof typeof SUFFIXES

export interface TransformersJsOptions {
  /** A folder, or a repository: `owner/repo`, `hf:owner/repo` or `hf:owner/repo@revision`. */
  model: string
  /** The pipeline's own name for it. A reranker is `text-classification`. */
  task: PipelineTask | keyof typeof ALIASES
  /** One for all graphs, or one for each, as in `{ encoder_model: 'fp32', decoder_model_merged: 'q4' }`. Default: the pipeline's. */
  dtype?: Dtype | 'auto' | Readonly<Record<string, Dtype>>
  /** What the app passes to each call of the pipeline, such as `{ pooling: 'mean', normalize: true }`. */
  callOptions?: Record<string, unknown>
  /** What else the app passes to `pipeline()`. */
  pipelineOptions?: {
    subfolder?: string
    model_file_name?: string
    use_external_data_format?: boolean | number | Record<string, boolean | number>
    session_options?: Record<string, unknown>
  }
  name?: string
  /** Lets the pipeline cut a text that is too long. Default: it is refused, unless the gate has `truncate`. */
  truncate?: boolean
  /** The most tokens that fit, where that is fewer than the model's files say. */
  contextSize?: number
  /** What the app puts before a query, and before any other text that it embeds. */
  prompts?: Prompts
  /** An embedding model chooses by a softmax of this times the cosine. Default 20. */
  scale?: number
  /**
   * Runs the pipeline in headless Chromium: on WASM, or on WebGPU where a GPU is asked for. It takes the library's own
   * copy of onnxruntime-web, or with `entry` that import of the project's, as a bundler's alias would.
   */
  browser?: boolean | BrowserOptions
  threads?: number
  device?: DeviceName
  /** Heavy operators, such as `MatMulInteger`, that a GPU run may leave to the CPU. */
  allowOnCpu?: readonly string[]
}

export const refusal = (reason: string): GateInputError => new GateInputError(`${NAME}: ${reason}`)

const isDtype = is.oneOf(...Object.keys(SUFFIXES))
const isDtypeByGraph = rule(
  'an object with one of those for each graph',
  (value) => !is.object(value) && Object.values(value as object).every((one) => !isDtype(one)),
)
const isName = rule('a name within the model', (value) => typeof value === 'string' && !/(^|[\\/])\.\.|^\//.test(value))

const APPLIES_TO: { [Name in keyof TransformersJsOptions]?: PipelineTask[] } = {
  truncate: ENCODERS,
  contextSize: READS_TEXT,
  prompts: ['feature-extraction'],
  scale: ['feature-extraction'],
}

export function checkTransformersJsOptions(options: TransformersJsOptions): void {
  checkOptions(
    NAME,
    options,
    {
      browser: isBrowserSetting,
      model: is.text,
      task: (value) => (Object.hasOwn(ALIASES, value as string) ? undefined : is.oneOf(...TASKS)(value)),
      dtype: is.either(is.oneOf(...Object.keys(SUFFIXES), 'auto'), isDtypeByGraph),
      callOptions: is.object,
      pipelineOptions: is.object,
      name: is.text,
      truncate: is.boolean,
      contextSize: is.positiveCount,
      prompts: isPrompts,
      scale: is.positive,
      threads: is.positiveCount,
      device: isDeviceName,
      allowOnCpu: is.listOf(is.text),
    },
    ['model', 'task'],
  )
  const task = taskOf(options)
  for (const [name, tasks] of Object.entries(APPLIES_TO)) {
    if (options[name as keyof TransformersJsOptions] !== undefined && !tasks.includes(task))
      throw refusal(`${name} does not apply to ${task}`)
  }
  checkPipelineOptions(options)
  checkCallOptions(`${NAME}: callOptions`, task, options.callOptions)
}

const GIVEN_ELSEWHERE: Record<string, string> = {
  dtype: 'Give it beside model',
  device: 'Give it beside model, so that it is proven',
  revision: 'Write the model as hf:owner/repo@revision',
  cache_dir: 'Files from the hub are kept in HF_HOME',
  local_files_only: 'Set HF_HUB_OFFLINE=1',
}

function checkPipelineOptions({ pipelineOptions = {} }: TransformersJsOptions): void {
  const misplaced = Object.keys(given(pipelineOptions)).find((name) => Object.hasOwn(GIVEN_ELSEWHERE, name))
  if (misplaced) throw refusal(`pipelineOptions cannot have ${printable(misplaced)}. ${GIVEN_ELSEWHERE[misplaced]}.`)
  checkOptions(`${NAME}: pipelineOptions`, pipelineOptions, {
    subfolder: isName,
    model_file_name: isName,
    use_external_data_format: is.either(is.boolean, is.count, is.object),
    session_options: is.object,
  })
  if (pipelineOptions.session_options?.executionProviders)
    throw refusal('give device, not session_options.executionProviders, so that the device is proven')
}
