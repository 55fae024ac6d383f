import { expect, test } from 'vitest'
import * as core from '../../../src/core.ts'

const REFUSAL = 'hold the same buffer'
const row = (data: any) => ({ data, dims: [1, 2] })

test.for<[string, (candidate: any, reference: any) => any, (values: Float32Array) => unknown]>([
  ['a tensor', core.compareTensors, (values) => values],
  ['two views', core.compareTensors, (values) => values.subarray()],
  ['named tensors', core.compareTensors, (values) => new Map([['a', [row(Float32Array.of(1, 2)), row(values)]]])],
  ['a choice', core.compareChoice, (values) => values],
  ['probabilities by case', core.compareProbability, (values) => ({ a: [1, 0], b: values })],
  ['an answer', core.compareProbability, (probabilities) => ({ probabilities })],
  ['embeddings', core.compareEmbeddings, row],
  ['a ranking', core.compareRankings, (values) => values],
  [
    'token ids',
    core.compareGenerationOutputs,
    (values) => ({ tokens: new Int32Array(values.buffer, values.byteOffset, 2) }),
  ],
  [
    'raw pixels',
    core.compareImages,
    (values) => ({ data: new Uint8Array(values.buffer, values.byteOffset, 8), width: 2, height: 1 }),
  ],
])('%s: one buffer on both sides is misuse, and another part of it is not', async ([, compare, output]) => {
  const buffer = Float32Array.of(0.75, 0.25, 0.75, 0.25)
  const [first, second] = [buffer.subarray(0, 2), buffer.subarray(2)]
  await expect((async () => compare(output(first), output(first)))()).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(REFUSAL),
  })
  expect((await compare(output(second), output(first))).pass).toBe(true)
  expect((await compare(output(first.slice()), output(first))).pass).toBe(true)
})

test('a matcher refuses it, in a tensor that gives its data by a getter too', () => {
  const data = Float32Array.of(1, 2)
  const tensor = () => Object.create({ dims: [2], type: 'float32', data })
  expect(() => expect(tensor()).toBeCloseToTensor(tensor())).toThrow(REFUSAL)
  expect(tensor()).toBeCloseToTensor(data.slice())
})

test('what is not compared may be shared, and sides that differ elsewhere still fail', () => {
  const [shared, none] = [Float32Array.of(1, 2), new Float32Array(0)]
  expect({ text: 'a', tokenTimesMs: shared } as any).toAgreeOnGeneration({ text: 'a', tokenTimesMs: shared } as any)
  expect({ none, a: [1] }).toBeCloseToTensor({ none, a: [1] })
  expect({ shared, a: [1] }).not.toBeCloseToTensor({ shared, a: [2] })
})

test('a tensor that is all NaN shows nothing, even with equalNaN', () => {
  expect(() => core.compareTensors([NaN, NaN], [NaN, NaN], { equalNaN: true })).toThrow('every value is NaN')
  expect([NaN, 1]).toBeCloseToTensor([NaN, 1], { equalNaN: true })
})
