import * as chai from 'chai'
import { test } from 'vitest'
import modelGates from '../../../src/chai.ts'
import * as core from '../../../src/core.ts'
import { expectGolden } from './golden.ts'

type Calls = Record<string, [candidate: unknown, reference: unknown, options?: unknown]>

const calling = (compare: any, calls: Calls) =>
  Object.fromEntries(Object.entries(calls).map(([title, args]) => [title, () => compare(...args)]))
const times = <T>(count: number, make: (at: number) => T) => Array.from({ length: count }, (_, at) => make(at))
const rows = (count: number, error: (at: number) => number) => times(count, (at) => [0.6 + error(at), 0.4 - error(at)])
const wide = (top: number) => ({
  data: Float32Array.from({ length: 600 }, (_, at) => (at % 300 === (at < 300 ? 7 : top) ? 6 : Math.sin(at))),
  dims: [2, 300],
})
const softmax = { activation: 'softmax' }
const sure = [0.9, 0.1]

// prettier-ignore
const DISTRIBUTIONS: Calls = {
  'the same': [sure, sure],
  'labels in another order': [{ ham: 0.11, spam: 0.89 }, { spam: 0.9, ham: 0.1 }],
  'a small error': [[0.85, 0.15], sure],
  'one of many': [rows(14, (at) => (at === 3 ? -0.2 : 0)), rows(14, () => 0)],
  'many of many': [rows(30, (at) => -at / 100), rows(30, () => 0)],
  'opposite': [[0, 1], [1, 0]],
  'every case flips': [[0.4, 0.6], [0.7, 0.3]],
  'logits': [[1, 2, 3], [3, 2, 1], softmax],
  'wide logits that agree': [wide(7), wide(7), softmax],
  'wide logits': [wide(9), wide(7), softmax],
  'wide logits beside a missing row': [{ a: wide(9) }, { a: wide(7), b: wide(7) }, softmax],
  'sigmoid': [[2, -1, 0.2], [2, 1, 0.1], { activation: 'sigmoid' }],
  'independent': [{ a: 0.88, b: 0.4 }, { a: 0.9, b: 0.6 }, { independent: true }],
  'top-k': [[{ label: 'a', score: 0.5 }, { label: 'b', score: 0.2 }], [{ label: 'b', score: 0.25 }, { label: 'a', score: 0.5 }]],
  'answers': [{ q: { noul: 0.4 } }, { q: { type: 'noul', value: 0.8 } }],
  'one column': [[0.5], [0.6]],
  'NaN': [[NaN, 1], sure],
  'NaN beside an error': [[[NaN, 1], [0.5, 0.5]], [sure, sure]],
  'many broken': [times(12, () => [null, 1]), times(12, () => sure)],
  'missing and extra cases': [{ a: sure, c: sure }, { a: sure, b: sure }],
  'an empty candidate': [[], sure],
  'no candidate': [undefined, sure],
  'a promise': [Promise.resolve(sure), sure],
  'other labels': [{ a: 0.5, c: 0.5 }, { a: 0.5, b: 0.5 }],
  'another width': [[0.5, 0.25, 0.25], sure],
  'a label twice': [[{ label: 'a', score: 0.5 }, { label: 'a', score: 0.5 }], { a: 0.5, b: 0.5 }],
  'a stray item': [[{ label: 'a', score: 0.5 }, 3], { a: 0.5, b: 0.5 }],
  'a noul that contradicts itself': [{ type: 'noul', noul: 0.9, probabilities: { yes: 0.2, no: 0.8 } }, { noul: 0.9 }],
  'a case twice': [{ 'a/0': sure, a: [sure] }, { 'a/0': sure }],
  'dims that are not filled': [{ data: [1, 0, 0], dims: [2, 2] }, [sure, sure]],
  'only masked logits': [[-Infinity, -Infinity], [1, 2], softmax],
  'a sum of 1.5': [[0.9, 0.6], sure],
  'logits as a reference': [sure, [3, -1]],
  'NaN in the reference': [sure, [NaN, 1]],
  'an empty reference': [sure, []],
  'a reference that sums to 1.5': [sure, [0.9, 0.6]],
  'bare logits': [Float32Array.of(1, 2), Float32Array.of(1, 2), softmax],
  'wrong dims': [[sure], [sure], { dims: [2, 1] }],
  'a contradictory reading': [sure, sure, { activation: 'softmax', independent: true }],
  'an unknown option': [sure, sure, { activaton: 'softmax' }],
  'options that are no object': [sure, sure, 'x'],
}

// prettier-ignore
test('choice', () => expectGolden('choice', calling(core.compareChoice, {
  ...DISTRIBUTIONS,
  'near-ties': [rows(9, (at) => (at < 3 ? -0.11 : -0.09)), rows(9, () => -0.09), { tieMargin: 0.05 }],
  'within a rate': [rows(200, (at) => (at < 4 ? -0.2 : 0)), rows(200, () => 0), { maxFlipRate: 0.02 }],
  'over a rate': [rows(200, (at) => (at < 4 ? -0.2 - at / 20 : 0)), rows(200, () => 0), { maxFlipRate: 0.01 }],
  'lifted': [sure, sure, { maxFlipRate: false }],
  'a rate of 1': [[0, 1], [1, 0], { maxFlipRate: 1 }],
  'a margin of 1': [[0, 1], [1, 0], { tieMargin: 1 }],
  'a rate of 2': [sure, sure, { maxFlipRate: 2 }],
  'a lifted margin': [sure, sure, { tieMargin: false }],
  "the other matcher's limit": [sure, sure, { maxError: 0.1 }],
})))

// prettier-ignore
test('probability', () => expectGolden('probability', calling(core.compareProbability, {
  ...DISTRIBUTIONS,
  'a bare limit': [[0.85, 0.15], sure, 0.05],
  'p99': [rows(12, (at) => at / 100), rows(12, () => 0), { maxError: false, maxP99Error: 0.01 }],
  'KL': [rows(12, (at) => at / 100), rows(12, () => 0), { maxError: false, maxMeanKl: 0.001 }],
  'all three': [rows(12, (at) => at / 100), rows(12, () => 0), { maxP99Error: 0.05, maxMeanKl: 0.001 }],
  'an infinite KL': [[1, 0], [0.99, 0.01], { maxMeanKl: 5 }],
  'lifted': [sure, sure, { maxError: false }],
  'an error of 1': [[0, 1], [1, 0], 1],
  'an error of 1 beside KL': [[0.5, 0.5], sure, { maxError: 1, maxMeanKl: 0.1 }],
  'NaN as a limit': [sure, sure, NaN],
  'a negative KL': [sure, sure, { maxMeanKl: -1 }],
  "the other matcher's limit": [sure, sure, { tieMargin: 0.1 }],
})))

const f32 = (...values: number[]) => Float32Array.from(values)
const layers = (drift: number) =>
  Object.fromEntries(times(9, (at) => [`layer${at}`, f32(1, 2 + (at ? drift * at : 0))]))

// prettier-ignore
test('tensors', () => expectGolden('tensors', calling(core.compareTensors, {
  'the same': [f32(1, 2), f32(1, 2)],
  'close, by name': [{ a: f32(1.000001), b: [1, 2] }, { a: f32(1), b: [1, 2] }],
  'one value': [[[1, 2.5], [3, 4]], [[1, 2], [3, 4.000000001]]],
  'many values': [f32(...times(20, (at) => at * 1.01)), f32(...times(20, (at) => at)), { atol: 0.01 }],
  'against zero': [f32(0.1, 1), f32(0, 1)],
  'integers': [BigInt64Array.of(2n ** 62n + 1n), [2n ** 62n]],
  'many outputs': [layers(0.1), layers(0)],
  'whole limits that hold': [f32(1, 2.001), f32(1, 2), { atol: false, maxNmse: 0.01, minCosine: 0.99 }],
  'whole limits that break': [f32(1, 2.5), f32(1, 2), { maxNmse: 0.01, minCosine: 0.9999 }],
  'only a cosine': [f32(1, 2.01), f32(1, 2), { rtol: false, minCosine: 0.9999999 }],
  'opposite vectors': [f32(-1, 0), f32(1, 0), { atol: false, minCosine: 0.9 }],
  'NMSE against zeros': [f32(1, 0), f32(0, 0), { atol: false, maxNmse: 0.1 }],
  'an infinity': [f32(Infinity, 1), f32(1, 1)],
  'an infinity with the tolerance lifted': [f32(Infinity, 1), f32(1, 1), { atol: false, maxNmse: 1 }],
  'NaN': [{ a: f32(1, NaN, 4) }, { a: f32(1, 2, 3) }],
  'NaN on both sides': [f32(NaN, 1), f32(NaN, 1), { equalNaN: true }],
  'NaN in the reference': [{ a: f32(1, 2) }, { a: f32(1, NaN) }],
  'other names': [{ a: [1], c: [1] }, { a: [1], b: [1] }],
  'one against named': [[1], { a: [1] }],
  'named against one': [{ a: [1] }, [1]],
  'another shape': [[1, 2], [[1], [2]]],
  'ragged': [{ a: [[1], [1, 2]] }, { a: [[1], [2]] }],
  'null': [[1, null], [1, 2]],
  'an empty candidate': [[], [1]],
  'no candidate': [undefined, [1]],
  'an empty reference': [[1], []],
  'a flawed reference': [{ a: [1] }, { a: 'x' }],
  'no reference': [[1], 'x'],
  'half lifted': [[1], [1], { atol: false, rtol: 0.1 }],
  'lifted': [[1], [1], { atol: false }],
  'a cosine of -1': [[1], [1], { minCosine: -1 }],
  'a negative atol': [[1], [1], { atol: -1 }],
  'an unknown option': [[1], [1], { maxError: 1 }],
})))

const scored = (tokens: string[], ...tops: Record<string, number>[]) => ({
  text: tokens.join(''),
  tokens,
  logprobs: tops.map((top) => Object.fromEntries(Object.entries(top).map(([token, p]) => [token, Math.log(p)]))),
})

// prettier-ignore
test('generations', () => expectGolden('generations', calling(core.compareGenerationOutputs, {
  'the same': ['a cat', 'a cat'],
  'other text': ['a cot sat', 'a cat sat'],
  'a trailing space': ['yes ', 'yes'],
  'other ids': [[1, 2, 4], [1, 2, 3]],
  'a batch': [times(9, (at) => `text ${at % 4}`), times(9, () => 'text 0')],
  'within a rate': [{ a: 'x', b: 'y', c: '' }, { a: 'x', b: 'z', c: '' }, { minMatchRate: 0.5 }],
  'one empty case': [['x', ''], ['x', 'y']],
  'a near-tie': [scored(['b'], { a: 0.49, b: 0.5 }), scored(['a'], { a: 0.5, b: 0.49 })],
  'no near-tie': [scored(['b'], { a: 0.3, b: 0.7 }), scored(['a'], { a: 0.7, b: 0.3 })],
  'not listed': [scored(['b'], { c: 0.3, b: 0.7 }), scored(['a'], { a: 0.7, d: 0.3 })],
  'drift': [[scored(['a'], { a: 0.8, b: 0.2 }), 'x'], [scored(['a'], { a: 0.7, b: 0.3 }), 'x']],
  'drift that is lifted': [scored(['a'], { a: 0.8, b: 0.2 }), scored(['a'], { a: 0.7, b: 0.3 }), { maxError: false }],
  'scores on one side': ['a', scored(['a'], { a: 0.7 })],
  'maxError without candidate scores': [['a'], [scored(['a'], { a: 0.7 })], { maxError: 0.1 }],
  'maxError without reference scores': ['a', 'a', { maxError: 0.1 }],
  'nothing in common': [['a'], [[1]]],
  'an empty candidate': ['', 'a'],
  'other cases': [{ a: 'x', c: 'x' }, { a: 'x', b: 'x' }],
  'one against a batch': ['a', ['a']],
  'a flawed candidate': [[{ text: 3 }], ['a']],
  'NaN': [{ tokens: [1], logprobs: [NaN] }, { tokens: [1], logprobs: [-1] }],
  'no candidate': [undefined, 'a'],
  'an empty reference': ['a', ''],
  'a flawed reference': [{ q: 'a' }, { q: { tokens: [1.5] } }],
  'a rate of 0': ['a', 'a', { minMatchRate: 0 }],
  'a lifted rate': ['a', 'a', { minMatchRate: false }],
})))

const grey = (...values: number[]) => ({ data: Uint8Array.from(values), width: values.length, height: 1 })

// prettier-ignore
test('images', () => expectGolden('images', calling(core.compareImages, {
  'the same': [grey(0, 200), grey(0, 201)],
  'one pixel': [grey(0, 200, 0), grey(0, 0, 0)],
  'within a ratio': [grey(0, 200, 0), grey(0, 0, 0), { maxDiffRatio: 0.5 }],
  'every pixel': [grey(200), grey(0)],
  'another size': [grey(0), grey(0, 0)],
  'an empty candidate': [new Uint8Array(), grey(0)],
  'too few bytes': [{ ...grey(0), width: 2 }, grey(0)],
  'a malformed data URL': ['data:', grey(0)],
  'a missing file': ['absent.png', grey(0)],
  'no candidate': [undefined, grey(0)],
  'a flawed reference': [grey(0), { ...grey(0), height: 0 }],
  'a ratio of 1': [grey(0), grey(0), { maxDiffRatio: 1 }],
  'a threshold of 1': [grey(0), grey(0), { threshold: 1 }],
})))

const codec = (decompress = (bytes: Uint8Array) => bytes.toReversed()) => ({
  compress: (bytes: Uint8Array) => bytes.toReversed(),
  decompress,
})
const bytes = Uint8Array.of(1, 2, 3)
const fails = () => Promise.reject(new Error('down'))

// prettier-ignore
test('round trips and speed', () => expectGolden('round-trips-and-speed', {
  ...calling(core.compareRoundTrip, {
    'lossless': [codec(), bytes],
    'under a ratio': [codec(), bytes, { minRatio: 2 }],
    'other bytes': [codec((frame) => frame.slice()), [bytes, bytes]],
    'a lost byte': [codec((frame) => frame.toReversed().subarray(1)), bytes],
    'a codec that throws': [codec(fails as any), bytes],
    'no bytes': [codec(), new Uint8Array()],
  }),
  ...calling(core.compareSpeed, {
    'a candidate that throws': [fails, () => 1],
    'a reference that throws': [() => 1, fails],
    'no function': [1, () => 1],
    'a ratio of 0': [() => 1, () => 1, { maxRatio: 0 }],
  }),
}))

test('Chai', () => {
  const { expect } = chai.use(modelGates)
  return expectGolden('chai', {
    agreeOnChoice: () => expect([0.4, 0.6], 'int8').to.agreeOnChoice(sure),
    'not.withinProbability': () => expect(sure).not.to.be.withinProbability(sure),
    closeToTensor: () => expect([1]).to.be.closeToTensor([2]),
    'not.agreeOnGeneration on a broken candidate': () => expect('').not.to.agreeOnGeneration('a'),
    matchImage: () => expect(grey(0)).to.matchImage(grey(0, 0)),
    roundTripLosslessly: () => expect(codec()).to.roundTripLosslessly(bytes, { minRatio: 2 }),
    noSlowerThan: () => expect(fails).to.be.noSlowerThan(() => 1),
  })
})
