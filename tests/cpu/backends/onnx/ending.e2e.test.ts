import { describe, expect } from 'vitest'
import { onnx, probeModel, runBackendAgreement, test } from '../../../../src/index.ts'
import { bagOfBytes, colourClassifier, endingIn, floats, onnxFile, type Step } from '../../../support/onnx-models.ts'

const { tokenizer } = await probeModel()
const input = { state: 'hi', options: ['a', 'b', 'c'].map((key) => ({ key, label: key })) }
const weights = {
  unit: floats([], 1),
  half: floats([], 0.5),
  step: floats([], 1 / 255),
  same: floats([3, 3], 1, 0, 0, 0, 1, 0, 0, 0, 1),
  shape: { data: BigInt64Array.of(-1n, 3n), dims: [2] },
}
const classifier = async (steps: Step[], options = {}, beside = {}, name = 'logits') => {
  const graph = endingIn(bagOfBytes({ classes: 3 }), steps, weights, name)
  return onnx({ model: await onnxFile(graph, beside), tokenizer, ...options })
}
const MULTI_LABEL = { 'config.json': '{ "problem_type": "multi_label_classification" }' }
const near = (row: unknown) => (row as number[]).map((value) => expect.closeTo(value, 2))
const BY_TANH: Step[] = [['Mul', ['$0', 'half']], ['Tanh'], ['Add', ['$2', 'unit']], ['Mul', ['$3', 'half']]]

describe('an activation in the graph is not applied again', () => {
  test.for<[string, Step[]]>([
    ['Softmax', [['Softmax']]],
    ['LogSoftmax', [['LogSoftmax']]],
    ['its log', [['Softmax'], ['Log']]],
    ['the exponential of LogSoftmax', [['LogSoftmax'], ['Exp']]],
    ['behind casts', [['Softmax'], ['Cast', undefined, { to: 10 }], ['Cast', undefined, { to: 1 }], ['Identity']]],
    ['behind a reshape', [['Softmax'], ['Flatten'], ['Reshape', ['$2', 'shape']]]],
    ['quantized', [['Softmax'], ['QuantizeLinear', ['$1', 'step']], ['DequantizeLinear', ['$2', 'step']]]],
    ['written out', [['Exp'], ['ReduceSum', ['$1', 'one']], ['Div', ['$1', '$2']]]],
    ['the mean of two', [['Softmax'], ['Softmax', ['$0']], ['Add', ['$1', '$2']], ['Mul', ['$3', 'half']]]],
    ['known only by its values', [['Softmax'], ['MatMul', ['$1', 'same']]]],
  ])('softmax: %s', async ([, steps], { model }) => {
    const bare = await model(await classifier([['Identity']]))
    const { classify } = await model(await classifier(steps, {}, {}, steps.length > 1 ? 'output0' : 'logits'))
    expect(await classify!(input)).toEqual(near(await bare.classify!(input)))
  })

  test.for<[string, Step[], object?]>([
    ['Sigmoid', [['Sigmoid']]],
    ['quantized', [['Sigmoid'], ['QuantizeLinear', ['$1', 'step']], ['DequantizeLinear', ['$2', 'step']]]],
    ['written out', [['Neg'], ['Exp'], ['Add', ['unit', '$2']], ['Reciprocal']]],
    ['as a quotient', [['Exp'], ['Add', ['unit', '$1']], ['Div', ['$1', '$2']]]],
    ['as the user says', BY_TANH, { endsIn: 'sigmoid' }],
  ])('sigmoid: %s', async ([, steps, options], { model }) => {
    const bare = await model(await classifier([['Identity']], {}, MULTI_LABEL))
    const { classify } = await model(await classifier(steps, options))
    expect(await classify!(input)).toEqual(near(await bare.classify!(input)))
  })
})

test('a sigmoid within the last layer is no activation, and endsIn overrules the graph', async ({ model }) => {
  const total = async (steps: Step[], options = {}) => {
    const { classify } = await model(await classifier(steps, options))
    return ((await classify!(input)) as number[]).reduce((sum, value) => sum + value)
  }
  expect(await total([['Sigmoid']])).not.toBeCloseTo(1, 1)
  expect(await total([['Sigmoid'], ['Mul', ['$0', '$1']]])).toBeCloseTo(1, 6)
  expect(await total([['Sigmoid']], { endsIn: 'logits' })).toBeCloseTo(1, 6)
})

test('outputs that may be probabilities are noted', async () => {
  const notes = async (backend: any) =>
    (await runBackendAgreement({ reference: backend, candidate: backend, cases: ['hi'] })).notes.join()
  expect(await notes(await classifier(BY_TANH))).toContain("endsIn: 'sigmoid'")
  expect(await notes(await classifier([['Identity']]))).not.toContain('endsIn')
})

test('a class that falls from 0.95 to 0.30 behind a Softmax is red, among 80 with repeated names', async ({
  image,
}) => {
  const labels = Array.from({ length: 80 }, (_, at) => `class ${at >> 1}`)
  const sure = async (top: number) => {
    const bias = floats([80], ...labels.map((_, at) => Math.log(at === 0 ? top : (1 - top) / 79)))
    const steps: Step[] = [['MatMul', ['$0', 'none']], ['Add', ['$1', 'bias']], ['Softmax']]
    const graph = endingIn(colourClassifier, steps, { none: { data: new Float32Array(240), dims: [3, 80] }, bias })
    const outputs = [{ name: 'logits', type: 'float32' as const, dims: ['batch', 80] }]
    const config = JSON.stringify({ id2label: Object.fromEntries(labels.entries()) })
    return onnx({ model: await onnxFile({ ...graph, outputs }, { 'config.json': config }) })
  }
  const cases = [{ state: { text: '', images: [(await image.solid('red')).dataUrl] } }]
  const result = await runBackendAgreement({ reference: await sure(0.95), candidate: await sure(0.3), cases })
  expect(result).toMatchObject({ pass: false, max_probability_error: expect.closeTo(0.65, 4) })
})

test('a multi-label model with every logit lower is red', async () => {
  const reference = await classifier([['Identity']], {}, MULTI_LABEL)
  const candidate = await classifier([['Sub', ['$0', 'unit']]], {}, MULTI_LABEL)
  expect((await runBackendAgreement({ reference, candidate, cases: ['hi'] })).pass).toBe(false)
  expect((await runBackendAgreement({ reference, candidate: reference, cases: ['hi'] })).pass).toBe(true)
})

test('an image classifier with one output gives its sigmoid, and not a softmax of 1', async ({ model, image }) => {
  const graph = endingIn(colourClassifier, [['ReduceMax', undefined, { axes: [1] }]])
  const file = await onnxFile({ ...graph, outputs: [{ name: 'logits', type: 'float32', dims: ['batch', 1] }] })
  const { classify } = await model(onnx({ model: file, image: { mean: [0, 0, 0], std: [1, 1, 1] } }))
  const images = [(await image.solid('white')).dataUrl]
  expect(await classify!({ state: '', images, options: input.options.slice(0, 1) })).toEqual(near([0.731]))
})
