// Three small networks with seeded weights. Every node and weight has a name of its own.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { seededRandom } from '../../src/base/random.ts'
import { type AgreementOptions, onnx, type OnnxOptions, probeModel } from '../../src/core.ts'
import { type OnnxModel, readOnnx } from '../../src/formats/onnx/read.ts'
import { encodeOnnx, type OnnxGraph, type OnnxNode, type OnnxWeight } from '../../src/formats/onnx/write.ts'
import { writeOnnx } from '../../src/formats/onnx/write-model.ts'
import { scratch } from './project.ts'

const [VOCABULARY, WIDTH] = [259, 32]

function builder(seed: string) {
  const random = seededRandom(seed)
  const [weights, nodes]: [Record<string, OnnxWeight>, OnnxNode[]] = [{}, []]
  const constant = (name: string, data: OnnxWeight['data'], dims = [data.length]) => (
    (weights[name] = { data, dims }),
    name
  )
  const weight = (name: string, dims: number[], size = (3 / dims[0]) ** 0.5, mean = 0) => {
    const length = dims.reduce((a, b) => a * b)
    return constant(
      name,
      Float32Array.from({ length }, () => mean + size * (2 * random.next() - 1)),
      dims,
    )
  }
  const op = (type: string, name: string, inputs: string[], attributes?: OnnxNode['attributes']) => {
    nodes.push({ op: type, inputs, outputs: [name], attributes })
    return name
  }
  const ints = (name: string, ...values: number[]) => constant(name, BigInt64Array.from(values, BigInt))
  const linear = (name: string, x: string, from: number, to: number) =>
    op('MatMul', name, [x, weight(`${name}.weight`, [from, to])])
  return { weights, nodes, constant, weight, op, ints, linear }
}

const ids = { name: 'input_ids', type: 'int64', dims: ['batch', 'tokens'] } as const

/** A transformer encoder: with `classes` a classifier or a tagger, and otherwise an embedding model. */
export function encoder({ classes = 3, pooled = true, layers = 2 } = {}): OnnxGraph {
  const { weights, nodes, weight, op, linear, constant } = builder('encoder')
  const norm = (name: string, x: string) =>
    op('LayerNormalization', name, [x, weight(`${name}.gain`, [WIDTH], 0.5, 1), weight(`${name}.bias`, [WIDTH], 0.3)], {
      epsilon: { float: 1e-5 },
    })
  let x = op('Gather', 'words', [weight('words.weight', [VOCABULARY, WIDTH], 1.7), 'input_ids'])
  for (let layer = 0; layer < layers; layer++) {
    const at = (name: string) => `layer${layer}/${name}`
    const [q, k, v] = ['query', 'key', 'value'].map((name) => linear(at(name), x, WIDTH, WIDTH))
    const products = op('MatMul', at('products'), [q, op('Transpose', at('keys'), [k], { perm: [0, 2, 1] })])
    const scores = op('Mul', at('scores'), [products, constant(at('scale'), Float32Array.of(0.3), [])])
    const mixed = op('MatMul', at('mixed'), [op('Softmax', at('attention'), [scores], { axis: -1 }), v])
    x = norm(at('first'), op('Add', at('attended'), [x, linear(at('out'), mixed, WIDTH, WIDTH)]))
    const up = op('Add', at('biased'), [linear(at('up'), x, WIDTH, 4 * WIDTH), weight(at('up.bias'), [4 * WIDTH], 0.5)])
    x = norm(
      at('second'),
      op('Add', at('fed'), [x, linear(at('down'), op('Relu', at('bent'), [up]), 4 * WIDTH, WIDTH)]),
    )
  }
  const tokens = pooled && classes ? [] : ['tokens']
  if (tokens.length === 0) x = op('ReduceMean', 'pooled', [x], { axes: [1], keepdims: 0 })
  const name = classes ? linear('logits', x, WIDTH, classes) : op('Identity', 'last_hidden_state', [x])
  return {
    inputs: [ids],
    outputs: [{ name, type: 'float32', dims: ['batch', ...tokens, classes || WIDTH] }],
    weights,
    nodes,
  }
}

/** A residual network over images of 12 by 12. */
export function convNet(): OnnxGraph {
  const { weights, nodes, weight, op } = builder('conv')
  const conv = (name: string, x: string, from: number) =>
    op(
      'Conv',
      name,
      [x, weight(`${name}.weight`, [8, from, 3, 3], (0.6 / from) ** 0.5), weight(`${name}.bias`, [8], 0.3)],
      { pads: [1, 1, 1, 1] },
    )
  let x = op('LeakyRelu', 'stem/bent', [conv('stem', 'pixels', 3)], { alpha: { float: 0.1 } })
  for (const block of ['block0', 'block1']) {
    const inner = op('Relu', `${block}/bent`, [conv(`${block}/first`, x, 8)])
    const joined = op('Relu', `${block}/out`, [op('Add', `${block}/joined`, [x, conv(`${block}/second`, inner, 8)])])
    x = op('MaxPool', `${block}/pooled`, [joined], { kernel_shape: [2, 2], strides: [2, 2] })
  }
  const head = [weight('head.weight', [72, 10], 0.1), weight('head.bias', [10])]
  op('Gemm', 'logits', [op('Flatten', 'flat', [x]), ...head], { alpha: { float: 1 } })
  return {
    inputs: [{ name: 'pixels', type: 'float32', dims: [1, 3, 12, 12] }],
    outputs: [{ name: 'logits', type: 'float32', dims: [1, 10] }],
    weights,
    nodes,
  }
}

/** A language model that carries a running sum through gated layers. */
export function gatedDecoder(): OnnxGraph {
  const { weights, nodes, weight, op, linear, constant } = builder('decoder')
  const along = constant('along', Int32Array.of(1), [])
  let x = op('Gather', 'words', [weight('words.weight', [VOCABULARY, WIDTH], 1.7), 'input_ids'])
  for (const layer of ['layer0', 'layer1']) {
    const at = (name: string) => `${layer}/${name}`
    const state = op('CumSum', at('state'), [linear(at('in'), x, WIDTH, WIDTH), along], { exclusive: 0, reverse: 0 })
    const normal = op('LpNormalization', at('normal'), [state], { axis: -1, p: 2 })
    const read = op('Tanh', at('read'), [op('Mul', at('gained'), [normal, weight(at('gain'), [WIDTH], 3, 6)])])
    const gate = op('Sigmoid', at('open'), [linear(at('gate'), x, WIDTH, WIDTH)])
    x = op('Add', at('joined'), [x, linear(at('out'), op('Mul', at('gated'), [gate, read]), WIDTH, WIDTH)])
  }
  linear('logits', x, WIDTH, VOCABULARY)
  return {
    inputs: [ids],
    outputs: [{ name: 'logits', type: 'float32', dims: ['batch', 'tokens', VOCABULARY] }],
    weights,
    nodes,
  }
}

export function sentences(count: number): string[] {
  const random = seededRandom('sentences')
  const words = 'the parcel came late my card was charged twice why zebra quick joy box is broken 42 OK'.split(' ')
  return Array.from(
    { length: count },
    (_, at) =>
      `${random
        .shuffled(words)
        .slice(0, 2 + (at % 3))
        .join(' ')} ${at}`,
  )
}

export const NETWORKS = {
  encoder: { graph: encoder, gate: { cases: sentences(12), options: ['a', 'b', 'c'], limits: { maxError: 0.002 } } },
  convNet: { graph: convNet, gate: { task: 'run', count: 6, limits: { atol: false, maxNmse: 1e-6 } } },
  gatedDecoder: {
    graph: gatedDecoder,
    gate: { texts: sentences(4), limits: { maxMeanKl: 1e-6, maxError: false, maxFlipRate: false } },
  },
} satisfies Record<string, { graph: () => OnnxGraph; gate: Partial<AgreementOptions> }>

/** The path of `model.onnx` in a new folder, with a tokenizer of bytes beside it. */
export async function networkFile(graph: OnnxGraph, beside: Record<string, string> = {}): Promise<string> {
  tokenizer ??= readFileSync((await probeModel()).tokenizer, 'utf8')
  return join(scratch({ 'model.onnx': await encodeOnnx(graph), 'tokenizer.json': tokenizer, ...beside }), 'model.onnx')
}
let tokenizer: string | undefined

export const onFile = (model: string, options: Partial<OnnxOptions> = {}) => onnx({ model, threads: 1, ...options })

/** The graph with one weight's values changed. */
export function withWeight(graph: OnnxGraph, name: string, change: (value: number, at: number) => number): OnnxGraph {
  const { data, dims } = graph.weights![name]
  return { ...graph, weights: { ...graph.weights, [name]: { data: (data as Float32Array).map(change), dims } } }
}

/** Changes a file's model in place. */
export async function editModel(path: string, edit: (model: OnnxModel) => void, { external = false } = {}) {
  const { model } = await readOnnx(path)
  edit(model)
  await writeOnnx(path, model, { external })
  return path
}
