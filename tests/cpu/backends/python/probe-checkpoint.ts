import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { GGUF_METADATA } from '../../../../src/backends/probe/gguf.ts'
import { TOKENS, tokenizerJson } from '../../../../src/backends/probe/vocabulary.ts'
import { NORM_EPSILON, probeWeights, ROPE_BASE, WIDTH } from '../../../../src/backends/probe/weights.ts'

// llama.cpp rotates neighbouring rows together, and Transformers a row with the one half a head on.
const inHalves = (matrix: Float32Array) =>
  matrix.map((_, at) => {
    const row = Math.floor(at / WIDTH)
    return matrix[(((2 * row) % WIDTH) + Number(row >= WIDTH / 2)) * WIDTH + (at % WIDTH)]
  })

function safetensors(tensors: [name: string, values: Float32Array, shape: number[]][]) {
  let end = 0
  const entries = tensors.map(([name, { byteLength }, shape]) => [
    `${name}.weight`,
    { dtype: 'F32', shape, data_offsets: [end, (end += byteLength)] },
  ])
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)))
  const size = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer)
  return Buffer.concat([size, header, ...tensors.map(([, values]) => Buffer.from(values.buffer))])
}

/** Writes the probe model as a Transformers checkpoint, so that PyTorch has known right answers with no download. */
export function writeProbeCheckpoint(folder: string) {
  const { embedding, layers, norm, output } = probeWeights(2.5)
  const [square, zeros] = [[WIDTH, WIDTH], new Float32Array(WIDTH)]
  const files = {
    'model.safetensors': safetensors([
      ['model.embed_tokens', embedding, [TOKENS.length, WIDTH]],
      ...layers.flatMap((layer, at): [string, Float32Array, number[]][] => [
        [`model.layers.${at}.input_layernorm`, layer.norm, [WIDTH]],
        [`model.layers.${at}.self_attn.q_proj`, inHalves(layer.query), square],
        [`model.layers.${at}.self_attn.k_proj`, inHalves(layer.key), square],
        [`model.layers.${at}.self_attn.v_proj`, layer.value, square],
        [`model.layers.${at}.self_attn.o_proj`, layer.output, square],
        [`model.layers.${at}.post_attention_layernorm`, layer.norm, [WIDTH]],
        [`model.layers.${at}.mlp.gate_proj`, zeros, [1, WIDTH]],
        [`model.layers.${at}.mlp.up_proj`, zeros, [1, WIDTH]],
        [`model.layers.${at}.mlp.down_proj`, zeros, [WIDTH, 1]],
      ]),
      ['model.norm', norm, [WIDTH]],
      ['lm_head', output, [TOKENS.length, WIDTH]],
    ]),
    'config.json': JSON.stringify({
      architectures: ['LlamaForCausalLM'],
      model_type: 'llama',
      vocab_size: TOKENS.length,
      hidden_size: WIDTH,
      intermediate_size: 1,
      num_hidden_layers: layers.length,
      num_attention_heads: 1,
      max_position_embeddings: 4096,
      rms_norm_eps: NORM_EPSILON,
      rope_theta: ROPE_BASE,
      bos_token_id: 1,
      eos_token_id: 2,
    }),
    'tokenizer.json': tokenizerJson(),
    'tokenizer_config.json': JSON.stringify({
      tokenizer_class: 'PreTrainedTokenizerFast',
      chat_template: GGUF_METADATA['tokenizer.chat_template'][1],
    }),
  }
  mkdirSync(folder, { recursive: true })
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(folder, name), contents)
}
