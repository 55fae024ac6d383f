import fc from 'fast-check'
import { expect, test } from 'vitest'
import { compareRankings } from '../../../../src/core.ts'
import { measureRanking } from '../../../../src/kinds/ranking/measure.ts'

const scores = [8.1, -2.5, 3.3, 3.29, -9]
const ORDER_ONLY = { maxScoreError: false } as const

test('a shift of every score is red, though the order is the same', () => {
  const verdict = compareRankings(
    scores.map((score) => score - 6),
    scores,
  )
  expect(verdict).toMatchObject({
    pass: false,
    measured: { minOverlap: 1, minTau: 1, maxScoreError: expect.closeTo(6, 12) },
  })
  expect(verdict.measured.maxRelativeError).toBeCloseTo(6 / 17.1, 12)
  expect(verdict.message).toContain('Every score is about 6 lower')
})

test('a failure names the documents that left the top', () => {
  expect(compareRankings({ rain: scores.with(3, 3.4) }, { rain: scores }, { k: 2 }).message).toMatchInlineSnapshot(`
    "top-2 overlap 0.5 is below 1 (minOverlap); score error 0.11 exceeds 0.02 (maxScoreError): 1 case, 5 documents

      case  left the top  tau  document  reference  candidate  error
      rain  2             0.8  3         3.29       3.4        0.11

      Nearest limit that passes: minOverlap 0.5, with maxScoreError 0.11"
  `)
})

test('the overlap is a mean over queries, of the top k or of all documents', () => {
  const [swapped, short] = [scores.with(3, 3.4), [1, 2]]
  expect(compareRankings([swapped, [2, 1]], [scores, short], { k: 2 }).measured.minOverlap).toBe(0.75)
})

test('a tie margin excuses a swap only when both sides hold it close, and counts it', () => {
  const options = { ...ORDER_ONLY, k: 2, minTau: 1, tieMargin: 0.02 }
  expect(compareRankings(scores.with(3, 3.31), scores, options)).toMatchObject({
    pass: true,
    excused: 1,
    notes: [expect.stringContaining('1 pair of documents changed places')],
  })
  expect(compareRankings(scores.with(3, 5), scores, options)).toMatchObject({ pass: false, excused: 0 })
})

test('one close newcomer does not excuse two documents that left', () => {
  const [reference, candidate] = [
    [1.01, 1.01, 1, -5],
    [1, 1, 1.01, 9],
  ]
  expect(compareRankings(candidate, reference, { ...ORDER_ONLY, k: 2, tieMargin: 0.05 }).measured.minOverlap).toBe(0.5)
})

test('a candidate that scores all alike has a tau of 0', () => {
  expect(compareRankings([0, 0, 0], [3, 2, 1], { ...ORDER_ONLY, minTau: 0.5 })).toMatchObject({
    pass: false,
    measured: { minTau: 0 },
  })
})

test('a green says so when k left the order unchecked', () => {
  expect(compareRankings([0.5, 0.51], [0.51, 0.5])).toMatchObject({
    pass: true,
    notes: [expect.stringContaining('order was not checked')],
  })
  expect(compareRankings([0.5, 0.51], [0.51, 0.5], { k: 1 })).toMatchObject({ pass: false, notes: [] })
})

test.for([
  ['an overlap of all documents, alone', scores, ORDER_ONLY, 'minOverlap cannot fail'],
  ['a margin that covers every score', scores, { ...ORDER_ONLY, k: 2, tieMargin: 20 }, 'no order was checked'],
  [
    'a constant reference',
    [
      [2, 2],
      [2, 2],
    ],
    {},
    'gives every document the score 2',
  ],
] as const)('%s is misuse', ([, reference, options, words]) => {
  expect(() => compareRankings(reference, reference, options)).toThrow(words)
})

test("typed arrays and a cross-encoder's column of logits are scores, and a matrix is not", () => {
  const data = Float32Array.from([1, 2, 3, 4])
  expect(compareRankings({ data, dims: [4, 1] }, data.slice()).pass).toBe(true)
  expect(compareRankings({ data, dims: [2, 2] }, data).message).toContain('is a tensor of shape [2, 2]')
})

test('tau and the excused pairs are those of a count over every pair, with ties too', () => {
  const score = fc.integer({ min: -6, max: 6 })
  const documents = fc.array(fc.tuple(score, score), { minLength: 1, maxLength: 40, size: 'max' })
  fc.assert(
    fc.property(documents, fc.constantFrom(0, 1, 3), (both, tieMargin) => {
      let [agreement, ourPairs, theirPairs, excused] = [0, 0, 0, 0]
      for (const [at, one] of both.entries()) {
        for (const other of both.slice(0, at)) {
          const gaps = [one[0] - other[0], one[1] - other[1]]
          const [given, theirs] = gaps.map(Math.sign)
          const ours = gaps.every((gap) => Math.abs(gap) <= tieMargin) ? theirs : given
          excused += Number(ours !== given)
          agreement += ours * theirs
          ourPairs += ours * ours
          theirPairs += theirs * theirs
        }
      }
      const tau = theirPairs === 0 ? null : ourPairs && agreement / Math.sqrt(ourPairs * theirPairs)
      const [candidate, reference] = [0, 1].map((side) => both.map((one) => one[side]))
      expect(measureRanking(candidate, reference, { tieMargin })).toMatchObject({ tau, excused })
    }),
    { numRuns: 500, seed: 1 },
  )
})
