import { join } from 'node:path'
import { GGUF_METADATA } from '../../../../src/backends/probe/gguf.ts'
import { TOKENS } from '../../../../src/backends/probe/vocabulary.ts'
import { type GgufEntry, writeGguf } from '../../../../src/formats/gguf/write.ts'
import { scratch } from '../../../support/project.ts'

const WIDTH = 64
const ROW = [WIDTH]
const SQUARE = [WIDTH, WIDTH]
const ATTENTION = { attn_norm: ROW, attn_q: SQUARE, attn_k: SQUARE, attn_v: SQUARE, attn_output: SQUARE, ffn_norm: ROW }
const LLAMA = { ...ATTENTION, ffn_gate: SQUARE, ffn_up: SQUARE, ffn_down: SQUARE }
const EXPERTS = [WIDTH, WIDTH, 2]

const LAYERS = {
  llama: LLAMA,
  gemma2: { ...LLAMA, post_attention_norm: ROW, post_ffw_norm: ROW },
  grok: {
    ...ATTENTION,
    attn_output_norm: ROW,
    layer_output_norm: ROW,
    ffn_gate_inp: [WIDTH, 2],
    ffn_gate_exps: EXPERTS,
    ffn_up_exps: EXPERTS,
    ffn_down_exps: EXPERTS,
  },
  mamba: {
    attn_norm: ROW,
    ssm_in: [WIDTH, 256],
    ssm_conv1d: [4, 128],
    'ssm_conv1d.bias': [128],
    ssm_x: [128, 36],
    ssm_dt: [4, 128],
    'ssm_dt.bias': [128],
    ssm_a: [16, 128],
    ssm_d: [128],
    ssm_out: [128, WIDTH],
  },
}
const SIZES = {
  grok: { expert_count: 2, expert_used_count: 1 },
  mamba: {
    'ssm.conv_kernel': 4,
    'ssm.inner_size': 128,
    'ssm.state_size': 16,
    'ssm.time_step_rank': 4,
    'attention.head_count': 0,
  },
}

/** A GGUF of this architecture with two layers of meaningless weights, and the probe's tokenizer. */
export async function randomModel(architecture: keyof typeof LAYERS): Promise<string> {
  const sizes = {
    context_length: 1024,
    embedding_length: WIDTH,
    block_count: 2,
    feed_forward_length: WIDTH,
    'attention.head_count': 1,
    ...SIZES[architecture],
  }
  const metadata: Record<string, GgufEntry> = {
    ...Object.fromEntries(Object.entries(GGUF_METADATA).filter(([key]) => key.startsWith('tokenizer.'))),
    ...Object.fromEntries(Object.entries(sizes).map(([key, size]) => [`${architecture}.${key}`, ['u32', size]])),
    'general.architecture': ['string', architecture],
    [`${architecture}.attention.layer_norm_rms_epsilon`]: ['f32', 1e-6],
  }
  const layers = [0, 1].flatMap((at) =>
    Object.entries(LAYERS[architecture]).map(([name, dims]) => [`blk.${at}.${name}`, dims] as const),
  )
  const tensors = [['token_embd', [WIDTH, TOKENS.length]] as const, ['output_norm', ROW] as const, ...layers].map(
    ([name, dims], seed) => {
      const length = [...dims].reduce((count, size) => count * size)
      const values = Float32Array.from({ length }, (_, at) =>
        name.endsWith('norm') ? 1 : 0.2 * Math.sin((at + seed) ** 2),
      )
      return {
        name: /(bias|ssm_[ad])$/.test(name) ? name : `${name}.weight`,
        type: 0,
        dims: [...dims],
        bytes: new Uint8Array(values.buffer),
      }
    },
  )
  const path = join(scratch(), `${architecture}.gguf`)
  await writeGguf(path, metadata, tensors)
  return path
}
