import { Tensor } from 'onnxruntime-node'
import { chai, describe, expect, test } from 'vitest'
import modelGates from '../../../../src/chai.ts'
import { compareEmbeddings, GateInputError } from '../../../../src/core.ts'
import { asTensor, blurred, rotated, vectorsOf } from '../../../support/embedders.ts'

const rows = vectorsOf(100)
const scaled = (by: number) => (vector: number[]) => vector.map((value) => by * value)
const messageOf = (candidate, reference = rows, limits = {}) => compareEmbeddings(candidate, reference, limits).message

describe('what it takes', () => {
  const three = rows.slice(0, 3)
  /** As Transformers.js has it: members behind getters, in a proxy. */
  const wrapped = (tensor: Tensor) =>
    new Proxy(
      Object.create({
        get data() {
          return tensor.data
        },
        get dims() {
          return tensor.dims
        },
        type: 'float32',
      }),
      {},
    )
  const ort = (some: number[][]) => new Tensor('float32', asTensor(some).data, asTensor(some).dims)

  test.for<[string, (some: number[][]) => any]>([
    ['what embed returns', asTensor],
    ["ONNX Runtime's tensor", ort],
    ['a tensor behind getters', (some) => wrapped(ort(some))],
    ['typed arrays', (some) => some.map((row) => Float32Array.from(row))],
    ['a tensor for each text', (some) => some.map((row) => asTensor([row]))],
    ['batches', (some) => [asTensor(some.slice(0, 2)), asTensor(some.slice(2))]],
    ['an object by id', (some) => Object.fromEntries([...some.entries()].reverse())],
    ['a Map by id', (some) => new Map(some.entries())],
  ])('%s, on either side', ([, form]) => {
    expect(compareEmbeddings(form(three), three)).toMatchObject({ pass: true, vectors: 3, width: 32 })
    const wrong = three.with(2, blurred(three[2], 0.2))
    expect(compareEmbeddings(wrong, form(three))).toMatchObject({ pass: false, worst: [{ id: '2' }] })
  })

  test('a lone vector, of float16 bit patterns too', () => {
    const half = { data: Uint16Array.of(0x3c00, 0xc000), dims: [2], type: 'float16' }
    expect(half).toAgreeOnEmbeddings([1, -2], { minCosine: 1, maxNormError: 0 })
    expect(compareEmbeddings([3, 4], [4, 3]).measured).toEqual({ minCosine: 0.96, maxNormError: 0 })
  })

  test('Chai has it', () => {
    chai.use(modelGates)
    chai.expect(rows).to.agreeOnEmbeddings(rows)
    expect(() => chai.expect(rows.map(rotated)).to.agreeOnEmbeddings(rows)).toThrow(
      'agreeOnEmbeddings: the cosine is below',
    )
  })
})

describe('limits', () => {
  test('one wrong row among a thousand fails, and comes first', () => {
    const many = vectorsOf(1000)
    const candidate = many.map((row, at) => blurred(row, at === 700 ? 3 : at === 5 ? 0.3 : 0.01))
    const verdict: any = compareEmbeddings(candidate, many, { minCosine: 0.99 })
    expect(verdict.meanCosine).toBeGreaterThan(0.99)
    expect(verdict.pass).toBe(false)
    expect(verdict.worst.map(({ id }) => id)).toEqual(['700', '5'])
    expect(verdict.message).toMatch(/^the cosine is below 0.99 \(minCosine\) in 2 of 1,000 vectors\n/)
  })

  test("the norm error is a share of the reference's length, and inclusive", () => {
    const long = rows.map(scaled(500))
    expect(asTensor(long.map(scaled(1.01)))).toAgreeOnEmbeddings(asTensor(long))
    expect(long.map(scaled(1.011))).not.toAgreeOnEmbeddings(long)
    expect(rows.map(scaled(0.002))).not.toAgreeOnEmbeddings(rows.map(scaled(0.001)))
    expect(long).toAgreeOnEmbeddings(rows, { maxNormError: false })
  })

  test.for([{ minOverlap: 0.9 }, { minOldIndexOverlap: 0.9 }, { tieMargin: 0.01 }, { k: 5 }])(
    '%o needs queries',
    (options) => {
      expect(() => compareEmbeddings(rows, rows, options)).toThrow('must be left out when there are no queries')
    },
  )

  test("a limit that would pass another text's vector is noted", () => {
    const near = rows.map((row) => row.map((value) => value + 1))
    expect(compareEmbeddings(near, near, { minCosine: 0.9 }).notes).toEqual([
      expect.stringContaining("would pass another text's vector"),
    ])
    expect(compareEmbeddings(near, near).notes).toEqual([])
  })
})

describe('what is never green', () => {
  const lenient = { minCosine: -0.99, maxNormError: false } as const

  test.for<[string, unknown]>([
    ['case 7 is all zeros', rows.with(7, Array(32).fill(0))],
    ['case 7 has NaN at dimension 3', rows.with(7, rows[7].with(3, NaN))],
    ['case 7 has -Infinity at dimension 0', rows.with(7, rows[7].with(0, -Infinity))],
    ['case 7 has a length that is too far from 1', rows.with(7, scaled(1e200)(rows[7]))],
    ["case 7 has a width of 31, and the reference's is 32", rows.with(7, rows[7].slice(1))],
    ['case 99 is missing', rows.slice(0, -1)],
    ['case 100 is not in the reference', [...rows, rows[0]]],
    ['If these are token states, pool them first', { ...asTensor(rows), dims: [10, 10, 32] }],
  ])('%s', ([said, candidate]) => {
    expect(compareEmbeddings(candidate, rows, lenient)).toMatchObject({
      pass: false,
      compared: false,
      message: expect.stringContaining(said),
    })
  })

  test.for<[string, number[][]]>([
    ['case 7 is all zeros', rows.with(7, Array(32).fill(0))],
    ['differ in width: 32 in case 0, and 31 in case 99', rows.with(99, rows[99].slice(1))],
    ['all point the same way', rows.map((_, at) => scaled(1 + at)(blurred(rows[0], 1e-6 * at)))],
  ])('a reference: %s', ([said, reference]) => {
    expect(() => compareEmbeddings(reference, reference)).toThrow(GateInputError)
    expect(() => compareEmbeddings(reference, reference)).toThrow(said)
  })

  test('but a reference may start with many equal vectors', () => {
    const late = rows.map((row, at) => (at < 99 ? rows[0] : row))
    expect(late).toAgreeOnEmbeddings(late)
  })
})

describe('what a failure suggests', () => {
  const HINTS = /Only the lengths|rotated|another order|the same vector/g

  test.for<[string, number[][], RegExp]>([
    ['lost normalisation', rows.map(scaled(6.46)), /Only the lengths differ, and only the reference normalises/],
    ['a rotation', rows.map(rotated), /The space is rotated/],
    ['a rotation with noise', rows.map((row) => blurred(rotated(row), 0.1)), /The space is rotated/],
    [
      'two swapped rows',
      rows.with(50, rows[90]).with(90, rows[50]),
      /another order: case 50 has the vector that the reference gives case 90/,
    ],
    ['rows moved by one', rows.map((_, at) => blurred(rows.at(at - 1)!, 0.1)), /another order/],
    ['one vector for every text', rows.map(() => rows[0]), /gives the first 32 texts the same vector/],
  ])('%s', ([, candidate, hint]) => {
    expect(messageOf(candidate)).toMatch(hint)
    expect(messageOf(candidate).match(HINTS)).toHaveLength(1)
  })

  test.for<[string, number[][]]>([
    ['light noise', rows.map((row) => blurred(row, 0.1))],
    ['heavy noise', rows.map((row) => blurred(row, 1))],
    ['another model', vectorsOf(100, 'other')],
    ['noise at another length', rows.map((row) => scaled(2)(blurred(row, 0.2)))],
  ])('nothing, for %s', ([, candidate]) => {
    expect(messageOf(candidate)).toMatch(/^the cosine is below/)
    expect(messageOf(candidate)).not.toMatch(HINTS)
  })
})
