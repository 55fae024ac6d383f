import { join } from 'node:path'
import { seededRandom } from '../../src/base/random.ts'
import { encodeOnnx, type OnnxGraph, type OnnxNode } from '../../src/formats/onnx/write.ts'
import { scratch } from './project.ts'

export async function onnxFile(graph: OnnxGraph, beside: Record<string, string | Uint8Array> = {}) {
  return join(scratch({ 'model.onnx': await encodeOnnx(graph), ...beside }), 'model.onnx')
}

export const floats = (dims: number[], ...values: number[]) => ({ data: Float32Array.from(values), dims })
const axis = (at: number) => ({ data: BigInt64Array.of(BigInt(at)), dims: [1] })

/** For the probe's byte tokenizer: each token's vector is seeded noise. */
function table(width: number) {
  const random = seededRandom('table')
  return { data: Float32Array.from({ length: 259 * width }, () => 4 * random.next() - 2), dims: [259, width] }
}

const tokenInputs = (dims: (number | string)[]) =>
  ['input_ids', 'attention_mask'].map((name) => ({ name, type: 'int64' as const, dims }))

/** Its logits are the mean of its tokens' vectors. Without `masked`, padding counts too, which is the fault. */
export function bagOfBytes({
  masked = true,
  classes = 2,
  dims = ['batch', 'tokens'] as (number | string)[],
} = {}): OnnxGraph {
  return {
    inputs: tokenInputs(dims),
    outputs: [{ name: 'logits', type: 'float32', dims: [dims[0], classes] }],
    weights: { table: table(classes), one: axis(1), two: axis(2) },
    nodes: [
      { op: 'Gather', inputs: ['table', 'input_ids'], outputs: ['vectors'] },
      { op: 'Cast', inputs: ['attention_mask'], outputs: ['flat'], attributes: { to: 1 } },
      { op: 'Unsqueeze', inputs: ['flat', 'two'], outputs: ['mask'] },
      { op: 'Mul', inputs: ['vectors', 'mask'], outputs: ['kept'] },
      {
        op: 'ReduceSum',
        inputs: [masked ? 'kept' : 'vectors', 'one'],
        outputs: ['total'],
        attributes: { keepdims: 0 },
      },
      { op: 'ReduceSum', inputs: ['mask', 'one'], outputs: ['count'], attributes: { keepdims: 0 } },
      { op: 'Div', inputs: ['total', 'count'], outputs: ['logits'] },
    ],
  }
}

export const byteEmbedder: OnnxGraph = {
  inputs: tokenInputs(['batch', 'tokens']),
  outputs: [{ name: 'last_hidden_state', type: 'float32', dims: ['batch', 'tokens', 32] }],
  weights: { table: table(32) },
  nodes: [{ op: 'Gather', inputs: ['table', 'input_ids'], outputs: ['last_hidden_state'] }],
}

/** Its classes are the mean of red, green and blue. */
export const colourClassifier: OnnxGraph = {
  inputs: [{ name: 'pixel_values', type: 'float32', dims: ['batch', 3, 16, 16] }],
  outputs: [{ name: 'logits', type: 'float32', dims: ['batch', 3] }],
  nodes: [
    { op: 'ReduceMean', inputs: ['pixel_values'], outputs: ['logits'], attributes: { axes: [2, 3], keepdims: 0 } },
  ],
}

/** A graph from `x` to `y`, both rows of two floats. */
export const rowGraph = (nodes: OnnxGraph['nodes'], weights: OnnxGraph['weights'] = {}): OnnxGraph => ({
  inputs: [{ name: 'x', type: 'float32', dims: ['batch', 2] }],
  outputs: [{ name: 'y', type: 'float32', dims: ['batch', 2] }],
  weights,
  nodes,
})

export type Step = [op: string, inputs?: string[], attributes?: OnnxNode['attributes']]

/** More nodes after a graph's output, which is `$0`. Step n gives `$n`, and by default takes the step before's. */
export function endingIn(
  graph: OnnxGraph,
  steps: Step[],
  weights: OnnxGraph['weights'] = {},
  name?: string,
): OnnxGraph {
  const [output] = graph.outputs
  const last = name ?? output.name
  return {
    ...graph,
    outputs: [{ ...output, name: last }],
    weights: { ...graph.weights, ...weights },
    nodes: [
      ...graph.nodes.map((node) => ({
        ...node,
        outputs: node.outputs.map((one) => (one === output.name ? '$0' : one)),
      })),
      ...steps.map(([op, inputs, attributes], at) => ({
        op,
        inputs: inputs ?? [`$${at}`],
        outputs: [at === steps.length - 1 ? last : `$${at + 1}`],
        attributes,
      })),
    ],
  }
}

/** Each token's row is looked up in `rows`, by its id. */
export const lookUp = (name: string, rows: number[][], width: number | string = rows[0].length): OnnxGraph => ({
  inputs: tokenInputs(['batch', 'tokens']),
  outputs: [{ name, type: 'float32', dims: ['batch', 'tokens', width] }],
  weights: { table: floats([rows.length, rows[0].length], ...rows.flat()) },
  nodes: [{ op: 'Gather', inputs: ['table', 'input_ids'], outputs: [name] }],
})

/** An uncased BERT tokenizer.json. Its ids are [UNK], [CLS] and [SEP], and then these tokens. */
export const wordPieces = (...tokens: string[]) =>
  JSON.stringify({
    added_tokens: [],
    normalizer: { type: 'BertNormalizer', clean_text: true, handle_chinese_chars: true, lowercase: true },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: ['[CLS]', 1], sep: ['[SEP]', 2] },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      max_input_chars_per_word: 100,
      vocab: Object.fromEntries(['[UNK]', '[CLS]', '[SEP]', ...tokens].map((token, id) => [token, id])),
    },
  })

/**
 * A decoder in Optimum's layout. Its logits are the sum of the vectors so far, and of one for the position, so they
 * are right only if the cache, the mask and the positions are. It reads the cache times `recall`.
 */
export function cachingDecoder({
  recall = 1,
  merged = false,
  tokens = 'tokens' as number | string,
  cache = ['batch', 1, 'past_sequence_length', 259] as (number | string)[],
} = {}): OnnxGraph {
  const [past, present] = ['past_key_values.0.key', 'present.0.key']
  const node = (op: string, inputs: string[], output: string, attributes = {}) => ({
    op,
    inputs,
    outputs: [output],
    attributes,
  })
  return {
    inputs: [
      { name: 'input_ids', type: 'int64', dims: ['batch', tokens] },
      { name: 'attention_mask', type: 'int64', dims: ['batch', 'total'] },
      { name: 'position_ids', type: 'int64', dims: ['batch', tokens] },
      { name: past, type: 'float32', dims: cache },
      ...(merged ? [{ name: 'use_cache_branch', type: 'int32' as const, dims: [1] }] : []),
    ],
    outputs: [
      { name: 'logits', type: 'float32', dims: ['batch', tokens, 259] },
      { name: present, type: 'float32', dims: ['batch', 1, 'total', 259] },
    ],
    weights: {
      table: table(259),
      one: axis(1),
      two: axis(2),
      odd: { data: BigInt64Array.of(1n, 3n), dims: [2] },
      along: { data: Int32Array.of(1), dims: [] },
      recall: floats([1], recall),
    },
    nodes: [
      node('Gather', ['table', 'input_ids'], 'vectors'),
      node('Unsqueeze', ['vectors', 'one'], 'new'),
      node('Concat', [past, 'new'], 'all', { axis: 2 }),
      node('Cast', ['attention_mask'], 'flat', { to: 1 }),
      node('Unsqueeze', ['flat', 'odd'], 'mask'),
      node('Mul', ['all', 'mask'], present),
      node('ReduceSum', [past, 'two'], 'stored', { keepdims: 0 }),
      node('Cast', [merged ? 'use_cache_branch' : 'recall'], 'share', { to: 1 }),
      node('Mul', ['stored', 'share'], 'recalled'),
      node('CumSum', ['vectors', 'along'], 'own'),
      node('Gather', ['table', 'position_ids'], 'places'),
      node('Sum', ['own', 'recalled', 'places'], 'logits'),
    ],
  }
}
