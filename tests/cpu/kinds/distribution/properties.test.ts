import fc from 'fast-check'
import { expect, test } from 'vitest'
import { roundDown, roundUp } from '../../../../src/base/text.ts'
import { compareChoice, compareProbability } from '../../../../src/core.ts'

const SEEDED = { seed: 20_261, numRuns: 200 }

const logitPairs = fc
  .tuple(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 2, max: 9 }))
  .chain(([cases, options]) => {
    const row = fc.array(
      fc.integer({ min: -64, max: 64 }).map((eighths) => eighths / 8),
      { minLength: options, maxLength: options },
    )
    const batch = fc.array(row, { minLength: cases, maxLength: cases })
    return fc.tuple(batch, batch)
  })
const softmax = (row: number[]) =>
  row.map((logit) => Math.exp(logit) / row.reduce((sum, one) => sum + Math.exp(one), 0))
const pairs = logitPairs.map(([a, b]) => [a.map(softmax), b.map(softmax)])

test('the figures are those of the definitions', () => {
  fc.assert(
    fc.property(pairs, ([candidate, reference]) => {
      const errors = reference.flatMap((row, at) => row.map((p, option) => Math.abs(p - candidate[at][option])))
      const kls = reference.flatMap((row, at) => row.map((p, option) => p * Math.log(p / candidate[at][option])))
      const top = (row: number[]) => row.indexOf(Math.max(...row))
      expect(compareProbability(candidate, reference)).toMatchObject({
        maxError: Math.max(...errors),
        meanKl: expect.closeTo(kls.reduce((sum, kl) => sum + kl) / reference.length, 9),
      })
      expect(compareChoice(candidate, reference)).toMatchObject({
        same: reference.filter((row, at) => top(row) === top(candidate[at])).length,
      })
    }),
    SEEDED,
  )
})

test('logits, in any shape, give the verdict of their probabilities', () => {
  fc.assert(
    fc.property(logitPairs, ([candidate, reference]) => {
      const tensor = (rows: number[][]) => ({
        data: Float32Array.from(rows.flat()),
        dims: [rows.length, rows[0].length],
      })
      const expected: any = compareProbability(candidate.map(softmax), reference.map(softmax))
      for (const shape of [tensor, (rows: number[][]) => rows]) {
        expect(compareProbability(shape(candidate), shape(reference), { activation: 'softmax' })).toMatchObject({
          maxError: expect.closeTo(expected.maxError, 5),
          meanKl: expect.closeTo(expected.meanKl, 4),
        })
      }
    }),
    SEEDED,
  )
})

test('the order of labels and cases changes nothing', () => {
  const named = (rows: number[][], order: (entries: any[]) => any[]) =>
    Object.fromEntries(
      order(
        rows.map((row, at) => [`case ${at}`, Object.fromEntries(order(row.map((p, option) => [`o${option}`, p])))]),
      ),
    )
  fc.assert(
    fc.property(pairs, ([candidate, reference]) => {
      const [kept, reversed] = [(entries: any[]) => entries, (entries: any[]) => entries.toReversed()]
      const { flipped }: any = compareChoice(candidate, reference)
      expect(compareChoice(named(candidate, kept), named(reference, reversed))).toMatchObject({ flipped })
      expect(compareProbability(named(reference, reversed), named(reference, kept), 0).pass).toBe(true)
    }),
    SEEDED,
  )
})

test('the smallest limit that a failure names does pass', () => {
  fc.assert(
    fc.property(pairs, ([candidate, reference]) => {
      const error = /passes: ([\d.e-]+)$/.exec(compareProbability(candidate, reference, 0).message)?.[1]
      const { message, pass, worst }: any = compareChoice(candidate, reference)
      const [rate, margin] = [/passes: maxFlipRate ([\d.e-]+)/, /tieMargin (\S+)$/].map(
        (advice) => advice.exec(message)?.[1],
      )
      if (rate) expect(compareChoice(candidate, reference, { maxFlipRate: Number(rate) }).pass).toBe(true)
      if (margin) expect(compareChoice(candidate, reference, { tieMargin: Number(margin) }).pass).toBe(true)
      if (error) expect(compareProbability(candidate, reference, Number(error)).pass).toBe(true)
      // Advice is left out only when the limit would have to be 1, at which nothing can fail.
      const { maxError, maxFlipRate } = compareProbability(candidate, reference).measured
      expect(Boolean(error)).toBe(maxError! > 0 && maxError! <= 0.9999)
      expect(Boolean(rate)).toBe(!pass && maxFlipRate! < 1)
      expect(Boolean(margin)).toBe(!pass && worst[0].margin <= 0.9999)
    }),
    SEEDED,
  )
})

test('one bad value anywhere in the candidate never passes', () => {
  fc.assert(
    fc.property(
      pairs,
      fc.nat(),
      fc.nat(),
      fc.constantFrom<any>(NaN, null, undefined, Infinity, '0.5'),
      ([, reference], row, option, bad) => {
        const candidate = structuredClone(reference)
        candidate[row % candidate.length][option % candidate[0].length] = bad
        expect(compareProbability(candidate, reference, 0.999).compared).toBe(false)
        expect(compareChoice(candidate, reference, { maxFlipRate: 0.999 }).compared).toBe(false)
      },
    ),
    SEEDED,
  )
})

test('rounding goes away from the limit, by less than a step', () => {
  fc.assert(
    fc.property(fc.double({ min: 1e-9, max: 1e6, noNaN: true }), (value) => {
      expect(roundUp(value) / value).toSatisfy((ratio: number) => ratio > 1 - 1e-11 && ratio < 1.101)
      expect(roundDown(value) / value).toSatisfy((ratio: number) => ratio < 1 + 1e-11 && ratio > 0.9)
    }),
    SEEDED,
  )
})
