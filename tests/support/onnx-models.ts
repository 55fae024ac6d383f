import { join } from 'node:path'
import { seededRandom } from '../../src/base/random.ts'
import { encodeOnnx, type OnnxGraph } from '../../src/formats/onnx/write.ts'
import { scratch } from './project.ts'

export async function onnxFile(graph: OnnxGraph, beside: Record<string, string> = {}) {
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
