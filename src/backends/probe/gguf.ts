import type { GgufEntry, GgufTensorSource } from '../../formats/gguf/write.ts'
import { OPTIONS_HEADING } from '../heads/prompts.ts'
import { SPECIAL_TOKENS, TOKENS } from './vocabulary.ts'
import { NORM_EPSILON, ROPE_BASE, type Weights, WIDTH } from './weights.ts'

const FEED_FORWARD = 32
const TOKEN_TYPES = { normal: 1, control: 3 }

// The prompt must end with the key, so the template adds nothing, and leaves out the options that follow a question.
const CHAT_TEMPLATE = `{% for message in messages %}{{ message['content'].split(${JSON.stringify(OPTIONS_HEADING)})[0] }}{% endfor %}`

export const GGUF_METADATA: Record<string, GgufEntry> = {
  'general.architecture': ['string', 'llama'],
  'general.name': ['string', 'vitest-model-gates probe'],
  'general.file_type': ['u32', 0],
  'llama.context_length': ['u32', 131_072],
  'llama.embedding_length': ['u32', WIDTH],
  'llama.block_count': ['u32', 4],
  'llama.feed_forward_length': ['u32', FEED_FORWARD],
  'llama.attention.head_count': ['u32', 1],
  'llama.attention.head_count_kv': ['u32', 1],
  'llama.attention.layer_norm_rms_epsilon': ['f32', NORM_EPSILON],
  'llama.rope.dimension_count': ['u32', WIDTH],
  'llama.rope.freq_base': ['f32', ROPE_BASE],
  'llama.vocab_size': ['u32', TOKENS.length],
  'tokenizer.ggml.model': ['string', 'gpt2'],
  // llama.cpp tidies the spaces around punctuation when it decodes with the `gpt-2` pre-tokenizer, but not with this.
  'tokenizer.ggml.pre': ['string', 'smollm'],
  'tokenizer.ggml.tokens': ['string', TOKENS],
  'tokenizer.ggml.token_type': [
    'i32',
    TOKENS.map((_, id) => (id < SPECIAL_TOKENS.length ? TOKEN_TYPES.control : TOKEN_TYPES.normal)),
  ],
  'tokenizer.ggml.merges': ['string', []],
  'tokenizer.ggml.unknown_token_id': ['u32', 0],
  'tokenizer.ggml.bos_token_id': ['u32', 1],
  'tokenizer.ggml.eos_token_id': ['u32', 2],
  'tokenizer.ggml.add_bos_token': ['bool', false],
  'tokenizer.chat_template': ['string', CHAT_TEMPLATE],
}

export function ggufTensors({ embedding, layers, norm, output }: Weights): GgufTensorSource[] {
  const tensor = (name: string, values: Float32Array, columns = WIDTH): GgufTensorSource => ({
    name: `${name}.weight`,
    type: 0,
    dims: values.length === columns ? [columns] : [columns, values.length / columns],
    bytes: new Uint8Array(values.buffer),
  })
  const zeros = new Float32Array(WIDTH * FEED_FORWARD)
  return [
    tensor('token_embd', embedding),
    ...layers.flatMap((layer, index) => [
      tensor(`blk.${index}.attn_norm`, layer.norm),
      tensor(`blk.${index}.attn_q`, layer.query),
      tensor(`blk.${index}.attn_k`, layer.key),
      tensor(`blk.${index}.attn_v`, layer.value),
      tensor(`blk.${index}.attn_output`, layer.output),
      tensor(`blk.${index}.ffn_norm`, layer.norm),
      tensor(`blk.${index}.ffn_gate`, zeros),
      tensor(`blk.${index}.ffn_up`, zeros),
      tensor(`blk.${index}.ffn_down`, zeros, FEED_FORWARD),
    ]),
    tensor('output_norm', norm),
    tensor('output', output),
  ]
}
