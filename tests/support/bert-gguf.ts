import { readFile } from 'node:fs/promises'
import { resolveModelFile } from '../../src/backends/model-file.ts'
import { type GgufTensorSource, writeGguf } from '../../src/formats/gguf/write.ts'
import { readTensorBytes } from '../../src/formats/model/bytes.ts'
import { readSafetensors } from '../../src/formats/safetensors/read.ts'

const NAMES: Record<string, string> = {
  'embeddings.word_embeddings': 'token_embd',
  'embeddings.token_type_embeddings': 'token_types',
  'embeddings.position_embeddings': 'position_embd',
  'embeddings.LayerNorm': 'token_embd_norm',
  'attention.self.query': 'attn_q',
  'attention.self.key': 'attn_k',
  'attention.self.value': 'attn_v',
  'attention.output.dense': 'attn_output',
  'attention.output.LayerNorm': 'attn_output_norm',
  'intermediate.dense': 'ffn_up',
  'output.dense': 'ffn_down',
  'output.LayerNorm': 'layer_output_norm',
}
const RERANKER_NAMES = { ...NAMES, 'pooler.dense': 'cls', classifier: 'cls.output' }
const POOLING = { mean: 1, rank: 4 }

const isControl = (token: string) => /^\[.+\]$/.test(token)
/** llama.cpp marks the start of a word, where WordPiece marks its rest. */
const spelled = (token: string) => (isControl(token) ? token : token.startsWith('##') ? token.slice(2) : `▁${token}`)

/** Writes a BERT embedding model or cross-encoder of the hub as a float32 GGUF. */
export async function writeBertGguf(path: string, repository: string, pooling: keyof typeof POOLING): Promise<string> {
  const file = (name: string) => resolveModelFile(`hf:${repository}/${name}`)
  const config = JSON.parse(await readFile(await file('config.json'), 'utf8'))
  const tokens = (await readFile(await file('vocab.txt'), 'utf8')).trimEnd().split('\n')
  const id = (token: string) => ['u32', tokens.indexOf(token)] as const

  const tensors: GgufTensorSource[] = []
  for (const tensor of (await readSafetensors(await file('model.safetensors'))).tensors) {
    const [, layer, part, kind] = /^(?:bert\.)?(?:encoder\.layer\.(\d+)\.)?(.+)\.(\w+)$/.exec(tensor.name)!
    const name = (pooling === 'rank' ? RERANKER_NAMES : NAMES)[part]
    if (!name) continue
    const bytes = await readTensorBytes(tensor)
    tensors.push({
      name: `${layer ? `blk.${layer}.` : ''}${name}.${kind}`,
      type: 0,
      dims: tensor.dims.toReversed(),
      bytes,
    })
  }
  await writeGguf(
    path,
    {
      'general.architecture': ['string', 'bert'],
      'bert.block_count': ['u32', config.num_hidden_layers],
      'bert.context_length': ['u32', config.max_position_embeddings],
      'bert.embedding_length': ['u32', config.hidden_size],
      'bert.feed_forward_length': ['u32', config.intermediate_size],
      'bert.attention.head_count': ['u32', config.num_attention_heads],
      'bert.attention.layer_norm_epsilon': ['f32', config.layer_norm_eps],
      'bert.attention.causal': ['bool', false],
      'bert.pooling_type': ['u32', POOLING[pooling]],
      'tokenizer.ggml.model': ['string', 'bert'],
      'tokenizer.ggml.tokens': ['string', tokens.map(spelled)],
      'tokenizer.ggml.token_type': ['i32', tokens.map((token) => (isControl(token) ? 3 : 1))],
      'tokenizer.ggml.token_type_count': ['u32', config.type_vocab_size],
      'tokenizer.ggml.bos_token_id': id('[CLS]'),
      'tokenizer.ggml.eos_token_id': id('[SEP]'),
      'tokenizer.ggml.seperator_token_id': id('[SEP]'),
      'tokenizer.ggml.unknown_token_id': id('[UNK]'),
      'tokenizer.ggml.padding_token_id': id('[PAD]'),
      'tokenizer.ggml.add_bos_token': ['bool', true],
      'tokenizer.ggml.add_eos_token': ['bool', true],
      'tokenizer.ggml.add_sep_token': ['bool', false],
    },
    tensors,
  )
  return path
}
