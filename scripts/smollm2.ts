// SmolLM2-Instruct as a GGUF, for tests, demos and benchmarks. It is converted once, and kept in the user's cache.
import { execFile, spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { availableParallelism, homedir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { resolveModelFile } from '../src/backends/model-file.ts'
import { elementCount } from '../src/base/tensor.ts'
import { createAtomically } from '../src/formats/files.ts'
import { ggmlType } from '../src/formats/gguf/types.ts'
import { type GgufEntry, type GgufTensorSource, writeGguf } from '../src/formats/gguf/write.ts'
import { readTensorBytes } from '../src/formats/model/bytes.ts'
import type { ModelTensor } from '../src/formats/model/model.ts'
import { readSafetensors } from '../src/formats/safetensors/read.ts'
import { readJson } from '../src/formats/text-file.ts'
import { ENCODERS, fromBf16 } from './encode-weights.ts'

type DirectType = keyof typeof ENCODERS
type Size = '135M' | '360M'

/** Raise it when the conversion changes, so that no cached file is stale. */
const CONVERSION = 1

export const NO_LLAMA_QUANTIZE = 'Q4_K_M needs llama-quantize on the PATH. Run .ci/install, then: source .ci/env'

export function hasLlamaQuantize(): boolean {
  return spawnSync('llama-quantize', ['--help']).error === undefined
}

/** The path of the converted model. The first call downloads and converts it. */
export async function smolLm2Gguf(type: DirectType | 'Q4_K_M', size: Size = '135M'): Promise<string> {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'vitest-model-gates', 'models')
  const path = join(cache, `v${CONVERSION}`, `SmolLM2-${size}-Instruct-${type}.gguf`)
  if (!existsSync(path)) await (type === 'Q4_K_M' ? quantize(path, size) : convert(path, type, size))
  return path
}

async function quantize(path: string, size: Size): Promise<void> {
  if (!hasLlamaQuantize()) throw new Error(NO_LLAMA_QUANTIZE)
  const source = await smolLm2Gguf('BF16', size)
  await createAtomically(path, async (temporary) => {
    await promisify(execFile)('llama-quantize', [source, temporary, 'Q4_K_M', String(availableParallelism())])
  })
}

type Config = Record<
  | 'hidden_size'
  | 'intermediate_size'
  | 'max_position_embeddings'
  | 'num_attention_heads'
  | 'num_hidden_layers'
  | 'num_key_value_heads'
  | 'rms_norm_eps'
  | 'rope_theta'
  | 'vocab_size'
  | 'bos_token_id'
  | 'eos_token_id'
  | 'pad_token_id',
  number
>

interface TokenizerFile {
  added_tokens: { id: number }[]
  model: { vocab: Record<string, number>; merges: (string | string[])[] }
}

const FILE_TYPES = { F32: 0, F16: 1, Q8_0: 7, BF16: 32 }
const TOKEN_TYPES = { normal: 1, control: 3 }

async function convert(path: string, type: DirectType, size: Size): Promise<void> {
  const file = (name: string): Promise<string> => resolveModelFile(`hf:HuggingFaceTB/SmolLM2-${size}-Instruct/${name}`)
  const config = (await readJson(await file('config.json'))) as Config
  const tokenizer = (await readJson(await file('tokenizer.json'))) as TokenizerFile
  const template = (await readJson(await file('tokenizer_config.json'))) as { chat_template: string }
  const { tensors } = await readSafetensors(await file('model.safetensors'))

  const headSize = config.hidden_size / config.num_attention_heads
  const tokens: string[] = []
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token
  const control = new Set(tokenizer.added_tokens.map(({ id }) => id))

  const metadata: Record<string, GgufEntry> = {
    'general.architecture': ['string', 'llama'],
    'general.name': ['string', `SmolLM2 ${size} Instruct`],
    'general.file_type': ['u32', FILE_TYPES[type]],
    'general.quantization_version': ['u32', 2],
    'llama.vocab_size': ['u32', config.vocab_size],
    'llama.context_length': ['u32', config.max_position_embeddings],
    'llama.embedding_length': ['u32', config.hidden_size],
    'llama.feed_forward_length': ['u32', config.intermediate_size],
    'llama.block_count': ['u32', config.num_hidden_layers],
    'llama.attention.head_count': ['u32', config.num_attention_heads],
    'llama.attention.head_count_kv': ['u32', config.num_key_value_heads],
    'llama.attention.layer_norm_rms_epsilon': ['f32', config.rms_norm_eps],
    'llama.rope.dimension_count': ['u32', headSize],
    'llama.rope.freq_base': ['f32', config.rope_theta],
    'tokenizer.ggml.model': ['string', 'gpt2'],
    'tokenizer.ggml.pre': ['string', 'smollm'],
    'tokenizer.ggml.tokens': ['string', tokens],
    'tokenizer.ggml.token_type': ['i32', tokens.map((_, id) => TOKEN_TYPES[control.has(id) ? 'control' : 'normal'])],
    'tokenizer.ggml.merges': ['string', tokenizer.model.merges.map((merge) => [merge].flat().join(' '))],
    'tokenizer.ggml.bos_token_id': ['u32', config.bos_token_id],
    'tokenizer.ggml.eos_token_id': ['u32', config.eos_token_id],
    'tokenizer.ggml.padding_token_id': ['u32', config.pad_token_id],
    'tokenizer.ggml.add_bos_token': ['bool', false],
    'tokenizer.chat_template': ['string', template.chat_template],
  }
  await writeGguf(
    path,
    metadata,
    tensors.map((tensor) => convertTensor(tensor, type, headSize)),
  )
}

const NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.o_proj': 'attn_output',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
}

function convertTensor(tensor: ModelTensor, matrixType: DirectType, headSize: number): GgufTensorSource {
  const [, layer, part = ''] = /^model\.(?:layers\.(\d+)\.)?(.+)\.weight$/.exec(tensor.name) ?? []
  const name = NAMES[part]
  if (!name || tensor.type !== 'BF16') throw new Error(`SmolLM2 has changed: ${tensor.name} (${tensor.type}) is new`)

  const type = tensor.dims.length === 1 ? 'F32' : matrixType
  const { id, blockElements, blockBytes } = ggmlType(type)!
  const read = async (): Promise<Uint8Array> => {
    const values = fromBf16(await readTensorBytes(tensor))
    const rotated = name === 'attn_q' || name === 'attn_k'
    return ENCODERS[type](rotated ? interleaveHalves(values, tensor.dims[1]!, headSize) : values)
  }
  return {
    name: `${layer === undefined ? '' : `blk.${layer}.`}${name}.weight`,
    type: id,
    dims: tensor.dims.toReversed(),
    bytes: { length: (elementCount(tensor.dims) / blockElements) * blockBytes, read },
  }
}

// Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows.
function interleaveHalves(values: Float32Array, rowLength: number, headSize: number): Float32Array {
  const result = new Float32Array(values.length)
  for (let row = 0; row < values.length / rowLength; row++) {
    const inHead = row % headSize
    const source = row - inHead + (inHead >> 1) + ((inHead & 1) * headSize) / 2
    result.set(values.subarray(source * rowLength, (source + 1) * rowLength), row * rowLength)
  }
  return result
}
