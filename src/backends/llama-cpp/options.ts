import { GateInputError } from '../../base/errors.ts'
import { checkOptions, is, rule } from '../../base/options.ts'

const KV_TYPES = ['f32', 'f16', 'bf16', 'q8_0', 'q5_1', 'q5_0', 'q4_1', 'q4_0', 'iq4_nl'] as const
const REUSE_METHODS = ['copy', 'erase', 'state-file', 'decision-context'] as const
export const LLAMA_APIS = ['cuda', 'vulkan', 'metal'] as const

export type KvType = (typeof KV_TYPES)[number] | Uppercase<(typeof KV_TYPES)[number]>

export interface LlamaCppOptions {
  /** A GGUF file: a path, or `hf:owner/repo/path/to/file`. */
  model: string
  /** What reports call this backend. Default: the file's name, with the KV types and the reuse method when given. */
  name?: string
  /** A device of its own. Without one, a reference runs on the CPU, and a candidate where its suite says. */
  device?: 'cpu' | 'gpu' | (typeof LLAMA_APIS)[number]
  /** How many layers go to the GPU. Default: all, when it is opened on one. Giving more than 0 implies `device: 'gpu'`. */
  gpuLayers?: number | 'max'
  /** The most tokens that fit. Default: the model's trained length, with memory taken only as inputs need it. */
  contextSize?: number
  /** The type of the KV cache, for both keys and values or for each. Default `f16`. */
  kvType?: KvType | { key?: KvType; value?: KvType }
  /** The most tokens evaluated at once. Default 512. */
  batchSize?: number
  /** Default: the cores that this process may use. */
  threads?: number
  /** Default: llama.cpp decides. */
  flashAttention?: boolean
  /** A Jinja template in place of the model's own, or `false` to send prompts as they are. */
  chatTemplate?: string | false
  /**
   * How `answer` shares a document: `copy` its cache to each branch (the default), `erase` each question after it is
   * answered, load a `state-file` for each branch, or leave it all to node-llama-cpp's `decision-context`.
   */
  reuse?: (typeof REUSE_METHODS)[number]
  /** How many questions are evaluated together. Default 4. */
  branchBatchSize?: number
}

export interface LlamaSettings extends LlamaCppOptions {
  /** For `variations`: this share of each input is evaluated apart from the rest. */
  splitAt?: number
}

export const DEFAULT_BATCH_SIZE = 512
export const DEFAULT_BRANCHES = 4

const isKvType = rule(`one of ${KV_TYPES.join(', ')}`, (value) =>
  KV_TYPES.some((type) => value === type || value === type.toUpperCase()),
)

export function checkLlamaOptions(options: LlamaCppOptions): void {
  checkOptions(
    'llamaCpp',
    options,
    {
      model: is.text,
      name: is.text,
      device: is.oneOf('cpu', 'gpu', ...LLAMA_APIS),
      gpuLayers: is.either(is.count, is.oneOf('max')),
      contextSize: is.positiveCount,
      kvType: is.either(isKvType, is.object),
      batchSize: is.positiveCount,
      threads: is.positiveCount,
      flashAttention: is.boolean,
      chatTemplate: is.either(is.text, is.oneOf(false)),
      reuse: is.oneOf(...REUSE_METHODS),
      branchBatchSize: is.positiveCount,
    },
    ['model'],
  )
  const { kvType, gpuLayers, device, reuse } = options
  if (typeof kvType === 'object') checkOptions('llamaCpp: kvType', kvType, { key: isKvType, value: isKvType })
  const refuse = (problem: string): never => {
    throw new GateInputError(`llamaCpp: ${problem}`)
  }
  if (gpuLayers && device === 'cpu') refuse("gpuLayers cannot be above 0 with device: 'cpu'")
  if (options.flashAttention === false && kvTypes(options).value.includes('q')) {
    refuse('llama.cpp can quantize the values of its KV cache only with flash attention. Use kvType: { key }.')
  }
  if (reuse === 'erase' && options.branchBatchSize !== undefined) {
    refuse("branchBatchSize does not apply to reuse: 'erase', which answers one question at a time")
  }
  if (reuse === 'copy' && options.branchBatchSize === 1) {
    refuse("reuse: 'copy' has no branch to copy to with branchBatchSize: 1. That is reuse: 'erase'")
  }
  if (reuse === 'decision-context' && options.chatTemplate !== undefined) {
    refuse("chatTemplate does not apply to reuse: 'decision-context', which writes its own prompts")
  }
}

export function kvTypes({ kvType }: LlamaCppOptions): { key: string; value: string } {
  const { key = 'f16', value = 'f16' } = typeof kvType === 'object' ? kvType : { key: kvType, value: kvType }
  return { key: key.toLowerCase(), value: value.toLowerCase() }
}
