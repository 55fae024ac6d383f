import { describe, expect, test } from 'vitest'
import { compareChoice, compareProbability, GateInputError } from '../../../../src/core.ts'

describe.each([
  ['choice', compareChoice],
  ['probability', compareProbability],
] as const)('%s', (_, compare) => {
  const row = [0.9, 0.1]

  test.each([
    ['NaN', [NaN, NaN], row, 'case 0 has NaN at option 0'],
    ['null from JSON', JSON.parse(JSON.stringify([1, NaN])), [1, 0], 'has null at option 1'],
    ['a number as text', ['0.9', '0.1'], row, 'has "0.9" at option 0'],
    ['1 row against 3', [row], [row, row, row], 'case 1 is missing'],
    ['3 rows against 1', [row, row, row], [row], 'case 1 is not in the reference'],
    ['one of two outputs missing', { a: row }, { a: row, b: row }, 'case b is missing'],
    [
      'an output beside one named probabilities',
      { probabilities: row },
      { probabilities: row, other: row },
      'other is missing',
    ],
    ['an empty candidate', [], row, 'is empty'],
    ['no candidate', undefined, row, 'is undefined, not a distribution'],
    ['a promise', Promise.resolve(row), row, 'put await before it'],
    ['a hole', [row, undefined], [row, row], 'case 1 is undefined'],
    ['another length', [0.9, 0.1, 0], row, 'has 3 options, and the reference 2'],
    ['other labels', { a: 0.9, c: 0.1 }, { a: 0.9, b: 0.1 }, 'it lacks b and adds c'],
    ['labels against positions', { a: 0.9, b: 0.1 }, row, 'has other labels'],
    [
      'a label twice',
      [
        { label: 'a', score: 0.9 },
        { label: 'a', score: 0.1 },
      ],
      { a: 0.9, b: 0.1 },
      'has the label "a" twice',
    ],
    ['logits', [2.2, -1], row, 'outside 0..1'],
    [
      'another tensor shape',
      { data: [1, 0, 1, 0], dims: [2, 1, 2] },
      { data: [1, 0, 1, 0], dims: [1, 2, 2] },
      'case 0/1 is missing',
    ],
    ['data that does not fill its dims', { data: [1, 0, 1], dims: [2, 2] }, [row, row], 'do not fill dims [2, 2]'],
    [
      'an answer at odds with itself',
      { type: 'noul', noul: 0.9, probabilities: { yes: 0.1, no: 0.9 } },
      { noul: 0.9 },
      'contradicts itself',
    ],
  ])('%s is a broken candidate', (_, candidate, reference, cause) => {
    expect(compare(candidate, reference)).toMatchObject({
      pass: false,
      compared: false,
      message: expect.stringContaining(cause),
    })
    expect(compare(reference, reference).pass).toBe(true)
  })

  test('a NaN in one row does not hide an error in the next', () => {
    const { message } = compare(
      [
        [NaN, NaN],
        [0.6, 0.4],
      ],
      [row, row],
    )
    expect(message).toContain('case 0 has NaN')
    expect(message).toContain('the largest error is 0.3 (case 1)')
  })

  test.each([
    [[], 'is empty'],
    [{}, 'is empty'],
    [[[]], 'is empty'],
    [{ data: new Float32Array(0), dims: [0, 2] }, 'is empty'],
    [null, 'is null'],
    [[row, [NaN, 1]], "the reference's case 1 has NaN at option 0"],
    [[2.2, -1], "pass activation: 'softmax' or 'sigmoid'"],
  ])('the reference %j is misuse', (reference: any, cause) => {
    expect(() => compare(reference, reference)).toThrow(GateInputError)
    expect(() => compare(undefined, reference)).toThrow(cause)
  })

  test.each([Array, Float32Array])('a masked logit agrees with a masked logit', (Kind: any) => {
    const reading = { activation: 'softmax', dims: [1, 3] } as const
    const masked = Kind.from([2, -Infinity, 0])
    expect(compare(masked.slice(), masked, reading).pass).toBe(true)
    expect(compare(Kind.from([-Infinity, 2, 0]), masked, reading)).toMatchObject({ pass: false, compared: true })
    expect(compare(Kind.from([Infinity, 0, 0]), masked, reading).message).toContain('has Infinity at option 0')
    expect(compare(Kind.from([-Infinity, -Infinity, -Infinity]), masked, reading).message).toContain('only -Infinity')
  })
})

test('a small error with another choice passes probability and fails choice', () => {
  expect(compareProbability([0.49, 0.51], [0.51, 0.49]).pass).toBe(true)
  expect(compareChoice([0.49, 0.51], [0.51, 0.49])).toMatchObject({ pass: false, flipped: 1 })
})

test('the same choice with a large error passes choice and fails probability', () => {
  const reference = Array.from({ length: 14 }, () => [0.8, 0.2])
  const candidate = reference.with(4, [0.735, 0.265])
  expect(compareChoice(candidate, reference)).toMatchObject({
    pass: true,
    message: '0 of 14 flipped; true rate below 19% (95%)',
  })
  expect(compareProbability(candidate, reference).message).toContain('1 of 14 cases exceed 0.02')
})

test('a near-tie needs the margin on both sides', () => {
  const [reference, close, decided] = [
    [0.5001, 0.4999],
    [0.4999, 0.5001],
    [0.1, 0.9],
  ]
  expect(compareChoice(close, reference).pass).toBe(false)
  expect(compareChoice(close, reference, { tieMargin: 0.0002 })).toMatchObject({ pass: true, nearTies: 1, flipped: 0 })
  expect(compareChoice(decided, reference, { tieMargin: 0.01 }).pass).toBe(false)
  expect(compareChoice(reference, decided, { tieMargin: 0.01 }).pass).toBe(false)
})

test('a candidate of zeros does not choose the first option', () => {
  expect(compareChoice([0, 0], [0.9, 0.1]).message).toContain('sums to 0, not 1')
})
