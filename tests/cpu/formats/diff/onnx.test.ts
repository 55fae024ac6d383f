import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { diffModels } from '../../../../src/core.ts'
import type { OnnxGraph, OnnxNode } from '../../../../src/formats/onnx/write.ts'
import { bagOfBytes, endingIn, onnxFile } from '../../../support/onnx-models.ts'
import { scratch } from '../../../support/project.ts'

const sound = bagOfBytes()
const diffWith = async (graph: OnnxGraph) =>
  diffModels({ reference: await onnxFile(sound), candidate: await onnxFile(graph) })
const changing = (output: string, change: Partial<OnnxNode>): OnnxGraph => ({
  ...sound,
  nodes: sound.nodes.map((node) => (node.outputs[0] === output ? { ...node, ...change } : node)),
})
const [ids, mask] = sound.inputs

test.for<[string, OnnxGraph, string[]]>([
  ['nothing', sound, []],
  ['swapped factors', changing('kept', { inputs: ['mask', 'vectors'] }), []],
  ['an attribute', changing('total', { attributes: {} }), ['ReduceSum:total: keepdims: 0 → 1']],
  ['an operator', changing('total', { op: 'ReduceMax' }), ['ReduceSum:total: operator: ReduceSum → ReduceMax']],
  [
    'a swapped quotient',
    changing('logits', { inputs: ['count', 'total'] }),
    [
      'Div:logits: input 0: ReduceSum:total → ReduceSum:count',
      'Div:logits: input 1: ReduceSum:count → ReduceSum:total',
    ],
  ],
  ['an axis', changing('total', { inputs: ['kept', 'two'] }), ['one of ReduceSum:total: 1 → 2']],
  ['a mask that is not used', bagOfBytes({ masked: false }), ['Mul:kept: Mul → absent']],
  ['an added softmax', endingIn(sound, [['Softmax']]), ['Softmax:logits: absent → Softmax']],
  [
    'the type of an input',
    { ...sound, inputs: [{ ...ids, type: 'int32' }, mask] },
    ['input input_ids: int64 [batch, tokens] → int32 [batch, tokens]'],
  ],
  [
    'a fixed length',
    { ...sound, inputs: [ids, { ...mask, dims: ['batch', 128] }] },
    ['input attention_mask: int64 [batch, tokens] → int64 [batch, 128]'],
  ],
  [
    'the order of the inputs',
    { ...sound, inputs: [mask, ids] },
    ['the order of the inputs: input_ids, attention_mask → attention_mask, input_ids'],
  ],
  [
    'a renamed output',
    { ...changing('logits', { outputs: ['scores'] }), outputs: [{ ...sound.outputs[0], name: 'scores' }] },
    expect.arrayContaining([
      'output logits: float32 [batch, 2] → absent',
      'output scores: absent → float32 [batch, 2]',
    ]),
  ],
])('%s', async ([, graph, expected]) => {
  const { differences } = await diffWith(graph)
  expect(differences.map(({ where, reference, candidate }) => `${where}: ${reference} → ${candidate}`)).toEqual(
    expected,
  )
})

test('a graph with other names is followed from its outputs', async () => {
  const kept = ['input_ids', 'attention_mask', 'logits']
  const other = (name: string) => (kept.includes(name) ? name : `x_${name}`)
  const renamed = (weights: OnnxGraph['weights']): OnnxGraph => ({
    ...sound,
    weights: Object.fromEntries(Object.entries(weights!).map(([name, weight]) => [other(name), weight])),
    nodes: sound.nodes.map((node) => ({ ...node, inputs: node.inputs.map(other), outputs: node.outputs.map(other) })),
  })
  expect((await diffWith(renamed(sound.weights))).differences).toEqual([])
  const table = { ...sound.weights!.table, data: new Float32Array(259 * 2) }
  expect((await diffWith(renamed({ ...sound.weights, table }))).differences).toMatchObject([
    { where: 'table of Gather:vectors', candidate: 'float32, zeroed' },
  ])
})

test('a damaged graph is refused by cause', async () => {
  const reference = await onnxFile(sound)
  const cut = join(scratch({ 'cut.onnx': readFileSync(reference).subarray(0, 1000) }), 'cut.onnx')
  await expect(diffModels({ reference, candidate: cut })).rejects.toThrow(/cut\.onnx: .*cut short/)
  await expect(diffWith(changing('kept', { inputs: ['vectors', 'total'] }))).rejects.toThrow('its graph has a cycle')
  const table = { data: new Float32Array(8), dims: [259, 2] }
  await expect(diffWith({ ...sound, weights: { ...sound.weights, table } })).rejects.toThrow(
    'fewer values than its shape',
  )
})

test('too few scales are refused, and not made up from the bytes that follow', async () => {
  const codes = { data: new Int32Array(259 * 2), dims: [259, 2] }
  const { table: _, ...weights } = sound.weights!
  const graph: OnnxGraph = {
    ...sound,
    weights: { ...weights, codes, scales: { data: new Float32Array(200), dims: [200] } },
    nodes: [
      { op: 'DequantizeLinear', inputs: ['codes', 'scales'], outputs: ['table'], attributes: { axis: 0 } },
      ...sound.nodes,
    ],
  }
  await expect(diffWith(graph)).rejects.toThrow('tensor "scales" does not have the shape that its node needs')
})
