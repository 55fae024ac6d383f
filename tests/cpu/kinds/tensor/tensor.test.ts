import { Tensor } from 'onnxruntime-node'
import { describe, expect, test } from 'vitest'
import { compareTensors } from '../../../../src/kinds/tensor/index.ts'

const f32 = (...values) => Float32Array.from(values)
const passes = (candidate, reference, limits = {}) => compareTensors(candidate, reference, limits).pass

describe('inputs', () => {
  test('ort.Tensor: float32, float16, int64 and bool', () => {
    expect(new Tensor('float32', f32(1, 2), [2, 1])).toBeCloseToTensor([f32(1), f32(2)])
    const halves = new Tensor('float16', Uint16Array.of(0x3c01, 0xc000), [2])
    expect(halves).toBeCloseToTensor([1, -2])
    expect(halves).not.toBeCloseToTensor([0.999, -2])
    expect(new Tensor('int64', BigInt64Array.of(7n), [1])).toBeCloseToTensor([7])
    expect(new Tensor('bool', [true, false], [2])).toBeCloseToTensor([true, false])
  })

  test('named outputs match by name, in objects and Maps', () => {
    expect({ b: [2], a: [1], cache: [] }).toBeCloseToTensor(
      new Map([
        ['a', [1]],
        ['b', [2]],
        ['cache', []],
      ]),
    )
  })

  test.for([
    ['another shape', { data: f32(1, 2), dims: [1, 2] }, [[1], [2]], /shape \[1, 2\], and the reference \[2, 1\]/],
    ['a flat array', f32(1, 2), [[1, 2]], /Give a flat array as \{ data, dims \}/],
    ['an empty candidate', [], [1], /shape \[0\]/],
    ['a missing output', { a: [1] }, { a: [1], b: [2] }, /lacks b/],
    ['an extra output', { a: [1], c: [1] }, { a: [1] }, /also has c/],
    ['one tensor for named outputs', [1], { a: [1] }, /one tensor, and the reference has named outputs \(a\)/],
    ['null', [[0, null]], [[0, 0]], /null at \[0, 1\]/],
    [
      'ragged rows',
      [[1, 2], [3]],
      [
        [1, 2],
        [3, 4],
      ],
      /ragged/,
    ],
    ['dims that the data does not fill', { data: f32(1), dims: [2] }, [1, 1], /do not fill/],
    ['coded values', { data: Uint8Array.of(1), dims: [1], type: 'uint4' }, [1], /"uint4"/],
    ['NaN', f32(1, NaN), f32(1, 2), /NaN at \[1\]/],
  ] as const)('%s fails, under .not too', ([, candidate, reference, message]) => {
    expect(() => expect(candidate).toBeCloseToTensor(reference)).toThrow(message)
    expect(() => expect(candidate).not.toBeCloseToTensor(reference)).toThrow(message)
  })

  test.for([
    [[], [], {}, /reference is empty/],
    [{}, {}, {}, /reference is empty/],
    [[1], [null], {}, /reference has null at \[0\]/],
    [[NaN], [NaN], {}, /reference has NaN at \[0\].*equalNaN/],
    [Promise.resolve([1]), [1], {}, /candidate must be a tensor.*a Promise/],
    [[1], [1], { atoll: 1 }, /Did you mean "atol"/],
    [[1], [1], { atol: NaN }, /atol must be/],
    [[1], [1], { atol: false }, /every limit is lifted/],
    [[1], [1], { atol: 1, rtol: false }, /set the other to 0/],
  ] as const)('misuse throws (%#)', ([candidate, reference, limits, message]) => {
    expect(() => compareTensors(candidate as any, reference as any, limits as any)).toThrow(
      expect.objectContaining({ name: 'GateInputError', message: expect.stringMatching(message) }),
    )
  })
})

describe('lists of tensors', () => {
  const layer = (...values) => new Tensor('float32', f32(...values), [1, values.length])
  const states = [layer(1, 2), layer(3, 4.5)]

  test('compare item by item, alone, by name and nested, and a failure names the item', () => {
    expect(states).toBeCloseToTensor([layer(1, 2), layer(3, 4.5)])
    expect(compareTensors([layer(1, 2), layer(3, 5)], states).diverged).toEqual(['1'])
    const outputs = (last) => ({ logits: [1], past: [[layer(1), layer(2, 3)], { key: layer(last) }] })
    expect(outputs(4)).toBeCloseToTensor(outputs(4))
    expect(compareTensors(outputs(5), outputs(4)).message).toMatch(/^"past.1.key" is the first to diverge/)
    expect([f32(1), f32(2, 3)]).not.toBeCloseToTensor([f32(1), f32(2, 4)])
  })

  test("match an exporter's numbered names, and the same tensors stacked, on either side", () => {
    expect({ 'hidden.0': layer(1, 2), 'hidden.1': layer(3, 4.5) }).toBeCloseToTensor({ hidden: states })
    expect({ hidden: states }).toBeCloseToTensor({ hidden: [[[1, 2]], [[3, 4.5]]] })
    expect({ data: f32(1, 2, 3, 4.5), dims: [2, 1, 2] }).toBeCloseToTensor(states)
    expect(compareTensors({ hidden: states }, { hidden: [[[1, 2]], [[3, 4.6]]] }).diverged).toEqual(['hidden.1'])
  })

  test.for([
    [states.slice(0, 1), /lacks 1/],
    [[...states, states[0]], /also has 2/],
    [[[[1, 2]]], /lacks 1/],
    [[states[0], null], /"1" is null, not a tensor/],
  ] as const)('an item too few, too many or broken fails (%#)', ([candidate, message]) => {
    expect(() => expect(candidate).not.toBeCloseToTensor(states)).toThrow(message)
  })

  test('two outputs of one name are refused, and so is a list that holds itself', () => {
    expect(() => compareTensors({ a: states }, { 'a.0': [9], a: states })).toThrow('"a.0" is there twice')
    const endless: any[] = [states[0]]
    endless.push(endless)
    expect(compareTensors(endless, states).pass).toBe(false)
  })
})

describe('whole numbers', () => {
  const half = (value) => ({ data: f32(value), dims: [1], type: 'float16' })

  test.for([
    [half(2048), BigInt64Array.of(2049n)],
    [half(2048), { data: [2049], dims: [1], type: 'int64' }],
    [half(2048), [2049]],
    [f32(1.000001), Int32Array.of(1)],
    [f32(0.999999), [true]],
    [[20_000_000.5], [20_000_000n]],
    [BigInt64Array.of(20_000_001n), Float64Array.of(20_000_000)],
    [Float64Array.of(20_000_001), Float64Array.of(20_000_000)],
  ] as const)('are exact, until a tolerance is given (%#)', ([candidate, reference]) => {
    expect(candidate).not.toBeCloseToTensor(reference)
    expect(candidate).not.toBeCloseToTensor(reference, { atol: 0 })
    expect(candidate).toBeCloseToTensor(reference, { atol: 1 })
    expect(candidate).toBeCloseToTensor(reference, { rtol: 0.001 })
  })

  test('pass when equal, and floats that happen to be whole keep their tolerance', () => {
    expect(half(2048)).toBeCloseToTensor(BigInt64Array.of(2048n))
    expect(f32(0.9999999, -1e9)).toBeCloseToTensor([1, -1e9])
    expect(f32(0.9999999)).toBeCloseToTensor(Float64Array.of(1))
    expect(Int32Array.of(2048)).toBeCloseToTensor(half(2050))
    expect(Float64Array.of(1e9 + 0.5)).toBeCloseToTensor(Float64Array.of(1e9))
  })
})

describe('empty outputs', () => {
  const boxes = (count) => ({ data: new Float32Array(4 * count), dims: [count, 4] })

  test('a box where the reference has none is a difference', () => {
    expect(compareTensors({ boxes: boxes(1) }, { boxes: boxes(0) })).toMatchObject({
      pass: false,
      message: expect.stringContaining('"boxes" has the shape [1, 4], and the reference [0, 4]'),
    })
    expect(compareTensors([1], []).pass).toBe(false)
  })

  test('both sides empty is misuse, and is noted beside an output that has values', () => {
    expect(() => compareTensors({ boxes: boxes(0) }, { boxes: boxes(0) })).toThrow('nothing to compare')
    const outputs = { boxes: boxes(0), count: [0] }
    expect(compareTensors(outputs, outputs)).toMatchObject({
      pass: true,
      notes: ['1 of 2 outputs empty on both sides'],
    })
  })
})

test('minCosine takes a batch whole, and then points to the matcher that goes by row', () => {
  const reference = Array.from({ length: 120 }, (_, row) => f32(Math.cos(row), Math.sin(row)))
  const limits = { atol: false, minCosine: 0.99 } as const
  expect(compareTensors(structuredClone(reference).with(7, f32(0, 0)), reference, limits)).toMatchObject({
    pass: true,
    notes: [expect.stringContaining('toAgreeOnEmbeddings')],
  })
  expect(compareTensors(reference[0].slice(), reference[0], limits).notes).toEqual([])
})

test('NaN agrees only with NaN under equalNaN, and an infinity only with itself', () => {
  expect(f32(NaN, -Infinity)).toBeCloseToTensor(f32(NaN, -Infinity), { equalNaN: true })
  expect(passes(f32(1, NaN), f32(NaN, 1), { equalNaN: true })).toBe(false)
  for (const value of [-Infinity, 3e38]) expect(passes(f32(value), f32(Infinity), { rtol: 10 })).toBe(false)
  expect(passes(f32(1, Infinity), f32(1, 2), { atol: false, minCosine: 0.1 })).toBe(false)
})

test('maxNmse and minCosine add to the tolerance, and only false lifts it', () => {
  const [candidate, reference] = [
    [3, 5],
    [3, 4],
  ]
  expect(passes(candidate, reference, { maxNmse: 1 })).toBe(false)
  expect(passes(candidate, reference, { atol: false, maxNmse: 1 / 25 })).toBe(true)
  expect(passes(candidate, reference, { atol: 1, maxNmse: 0.039 })).toBe(false)
  expect(passes(candidate, reference, { atol: false, minCosine: 29 / 5 / Math.sqrt(34) })).toBe(true)
  expect(passes(candidate, reference, { atol: false, minCosine: 0.995 })).toBe(false)
  expect(passes([0, 0], reference, { atol: false, minCosine: 0.01 })).toBe(false)
  expect(passes([1, 0], [0, 0], { atol: false, maxNmse: 1e9 })).toBe(false)
  expect(passes([1e200, 0], [0, 1e200], { atol: false, minCosine: 0.01 })).toBe(false)
  expect(passes([1e-200, 0], [0, 1e-200], { atol: false, minCosine: 0.01 })).toBe(false)
})

describe('the message', () => {
  test('has the count, the worst values by coordinates, and the smallest tolerance', () => {
    expect(
      compareTensors({ data: f32(1, 2.1, 3, 4.5), dims: [2, 2] }, [
        [1, 2],
        [3, 4],
      ]).message,
    ).toMatchInlineSnapshot(`
      "2 of 4 values exceed atol 1e-5 + rtol 1.3e-6 × |reference|

        at      reference  candidate  error  allowed
        [1, 1]  4          4.5        0.5    1.52e-5
        [0, 1]  2          2.1        0.1    1.26e-5

        Smallest limit that passes: atol 0.5 (or rtol 0.13)"
    `)
  })

  test('gives limits that pass, and that a tenth less does not', () => {
    const reference = Float32Array.from({ length: 9001 }, (_, at) => 2 + Math.sin(at))
    const candidate = reference.map((value, at) => value + 0.01 * Math.cos(at * at))
    const [, atol, rtol] = /passes: atol (\S+) \(or rtol (\S+)\)/.exec(compareTensors(candidate, reference).message)!
    for (const [name, limit] of Object.entries({ atol, rtol })) {
      expect(passes(candidate, reference, { [name]: Number(limit) })).toBe(true)
      expect(passes(candidate, reference, { [name]: Number(limit) * 0.9 })).toBe(false)
    }
  })

  test('leads with the first layer that diverges, also from a file that sorted its names', () => {
    const names = Array.from({ length: 40 }, (_, layer) => `layers.${layer}`)
    const layers = (order, from) =>
      Object.fromEntries(order.map((name) => [name, f32(...Array(9).fill(names.indexOf(name) >= from ? 2 : 1))]))
    for (const order of [names, names.toSorted()]) {
      const { message } = compareTensors(layers(names.toReversed(), 3), layers(order, Infinity))
      expect(message).toMatch(/^"layers.3" is the first to diverge \(37 of 40 outputs\)/)
      expect(message.split('\n').length).toBeLessThanOrEqual(25)
    }
    expect(compareTensors({ attention: 1, embedding: 1 }, { embedding: 0, attention: 0 }).message).toMatch(
      /^"embedding"/,
    )
  })
})

describe('measured', () => {
  const [reference, candidate] = [Float32Array.of(1, 10, 100), Float32Array.of(1.25, 10.5, 101)]

  test('each tolerance is what it would need beside the other, whether the tensor passes or fails', () => {
    expect(compareTensors(candidate, reference, { atol: 2, rtol: 0 }).measured).toMatchObject({ atol: 1, rtol: 0 })
    expect(compareTensors(candidate, reference, { atol: 0, rtol: 0.5 }).measured).toMatchObject({ atol: 0, rtol: 0.25 })
    const { pass, measured } = compareTensors(candidate, reference, { atol: 0.25, rtol: 0.01 })
    expect({ pass, ...measured }).toMatchObject({ pass: false, atol: 0.4, rtol: 0.025 })
    expect(compareTensors(candidate, reference, { atol: measured.atol, rtol: 0.01 }).pass).toBe(true)
    expect(compareTensors(candidate, reference, { atol: 0.25, rtol: measured.rtol }).pass).toBe(true)
    expect(compareTensors(candidate, reference, { atol: false, maxNmse: 1 }).measured).toMatchObject({
      atol: 1,
      rtol: 0.25,
    })
  })

  test.for([1, 1e-12, 1e12])(
    'NMSE and cosine are there when neither is set, for a candidate %d times the size',
    (scale) => {
      const { measured } = compareTensors(Float32Array.of(3 * scale, 4 * scale), Float32Array.of(4, 3))
      expect(measured.minCosine).toBeCloseTo(0.96, 6)
      expect(measured.maxNmse! / (((3 * scale - 4) ** 2 + (4 * scale - 3) ** 2) / 25)).toBeCloseTo(1, 6)
    },
  )

  test.for([{ maxNmse: 1 }, { minCosine: 0.5 }])('an infinity that differs fails under %o alone', (limit) => {
    expect(compareTensors([Infinity, 1], [1, 1], { atol: false, ...limit }).pass).toBe(false)
  })
})

test('the values that equalNaN excused are noted', () => {
  const values = new Float32Array(20_000).fill(NaN, 1)
  expect(compareTensors(values, values.slice(), { equalNaN: true }).notes).toEqual([
    '19,999 of 20,000 values NaN on both sides, and not compared',
  ])
})
