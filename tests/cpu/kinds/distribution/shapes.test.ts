import { Tensor } from 'onnxruntime-node'
import { expect, test } from 'vitest'
import { compareChoice, compareProbability } from '../../../../src/core.ts'

const SHAPES: Record<string, (p: number) => any> = {
  array: (p) => [p, 1 - p],
  'typed array': (p) => Float32Array.of(p, 1 - p),
  object: (p) => ({ spam: p, ham: 1 - p }),
  Map: (p) =>
    new Map([
      ['spam', p],
      ['ham', 1 - p],
    ]),
  'label and score': (p) =>
    [
      { label: 'spam', score: p },
      { label: 'ham', score: 1 - p },
    ].sort((a, b) => b.score - a.score),
  'choice answer': (p) => ({ type: 'choice', choice: 'x', confidence: p, probabilities: { x: p, y: 1 - p } }),
  'score answer': (p) => ({ score: 1 - p, probabilities: [p, 1 - p], legend: { 0: 'low', 1: 'high' } }),
  noul: (p) => ({ noul: p }),
  'noul by value': (p) => ({ type: 'noul', value: p }),
  'array of rows': (p) => [
    [1, 0],
    [p, 1 - p],
  ],
  'object of rows': (p) => ({ first: { noul: 1 }, second: { noul: p } }),
  'ort.Tensor': (p) => new Tensor('float32', [1, 0, p, 1 - p], [1, 2, 2]),
  'named tensors': (p) => ({ head: { data: [p, 1 - p], dims: [1, 2] } }),
}

test.each(Object.entries(SHAPES))('%s', (_, shape) => {
  expect(compareChoice(shape(0.7), shape(0.9)).pass).toBe(true)
  expect(compareChoice(shape(0.3), shape(0.9))).toMatchObject({ pass: false, flipped: 1 })
  expect(compareProbability(shape(0.89), shape(0.9)).pass).toBe(true)
  expect(compareProbability(shape(0.87), shape(0.9))).toMatchObject({ pass: false, maxError: expect.closeTo(0.03, 6) })
})

test('labels and case ids match by name, across shapes', () => {
  const reference = { one: { a: 0.9, b: 0.1 }, two: { yes: 0.2, no: 0.8 } }
  const candidate = {
    two: { noul: 0.2 },
    one: [
      { label: 'b', score: 0.1 },
      { label: 'a', score: 0.9 },
    ],
  }
  expect(compareProbability(candidate, reference, 0).pass).toBe(true)
  expect(compareChoice({ b: 0.9, a: 0.1 }, { a: 0.9, b: 0.1 }).pass).toBe(false)
  expect(compareChoice({ b: 0.5, a: 0.5 }, { a: 0.5, b: 0.5 })).toMatchObject({ same: 1 })
})

test('float16 bit patterns are read as floats', () => {
  const half = { data: Uint16Array.of(0x3a00, 0x3400), dims: [2], type: 'float16' }
  expect(compareProbability(half, [0.75, 0.25], 0).pass).toBe(true)
})

test('softmax compares probabilities, so a shift of every logit changes nothing', () => {
  const reading = { activation: 'softmax' } as const
  expect(compareProbability([1002, 1000], [2, 0], { ...reading, maxError: 1e-12 }).pass).toBe(true)
  expect(compareProbability([0, 0], [Math.log(3), 0], reading)).toMatchObject({ maxError: expect.closeTo(0.25, 12) })
})

test('dims splits a flat batch, where one long row would hide a flip', () => {
  const [reference, candidate] = [Float32Array.of(30, 0, 1, 0), Float32Array.of(30, 0, 0, 1)]
  expect(() => compareChoice(candidate, reference, { activation: 'softmax' })).toThrow('needs dims')
  expect(compareChoice(candidate, reference, { activation: 'softmax', dims: [2, 2] })).toMatchObject({
    flipped: 1,
    decisions: 2,
  })
  expect(() => compareChoice(candidate, reference, { activation: 'softmax', dims: [3, 2] })).toThrow('do not fill dims')
  expect(() => compareChoice([[1, 0]], [[1, 0]], { dims: [2, 1] })).toThrow('another shape of its own')
})

test('independent values are each a yes or no', () => {
  const verdict = compareChoice([0.9, 0.45, 0.8], [0.9, 0.55, 0.8], { independent: true })
  expect(verdict).toMatchObject({ pass: false, decisions: 3, flipped: 1, worst: [{ referenceChoice: '1: yes' }] })
  expect(compareChoice([0.45], [0.55], { independent: true, tieMargin: 0.1 })).toMatchObject({
    pass: true,
    nearTies: 1,
  })
  expect(compareChoice([5, -0.1], [5, 0.1], { activation: 'sigmoid' })).toMatchObject({ flipped: 1 })
  expect(compareProbability([60], [40], { activation: 'sigmoid', maxMeanKl: 1e-9 }).pass).toBe(true)
})

test('a reading that would have to be guessed throws, and names the three options', () => {
  const options = /activation.*dims.*independent/
  expect(() => compareChoice([0.9, 0.8], [0.9, 0.8])).toThrow(options)
  expect(() => compareChoice([0.2, 0.3], [0.2, 0.3])).toThrow(options)
  expect(() => compareChoice({ a: 0, b: 0 }, { a: 0, b: 0 })).toThrow(options)
  expect(() => compareChoice([[1], [1]], [[1], [1]])).toThrow(options)
  expect(() => compareProbability([[3], [1]], [[3], [1]], { activation: 'softmax' })).toThrow(options)
  expect(() => compareProbability([0.9, 0.8], [0.9, 0.8], { maxMeanKl: 1 })).toThrow(options)
  expect(() => compareChoice([1, 0], [1, 0], { activation: 'softmax', independent: true })).toThrow('contradicts')
})

test('an error needs no whole distribution, and labelled top-k rows may choose', () => {
  expect(compareProbability([0.9, 0.81], [0.9, 0.8])).toMatchObject({ pass: true, meanKl: null })
  expect(compareChoice({ a: 0.4, b: 0.1 }, { a: 0.5, b: 0.2 }).pass).toBe(true)
  expect(compareProbability({ a: 0.3, b: 0.1 }, { a: 0.6, b: 0.2 }, { maxError: false, maxMeanKl: 0.01 }).pass).toBe(
    false,
  )
})
