import { expect, test } from 'vitest'
import { seededRandom } from '../../../../src/base/random.ts'
import { measureLogitsPlainly, probabilitiesOf } from '../../../../src/kinds/distribution/measure-row.ts'
import { kind } from '../../../../src/kinds/top-tokens/index.ts'
import { readTopRow, topOf } from '../../../../src/kinds/top-tokens/row.ts'

const random = seededRandom('top tokens')
const pick = <T>(...values: T[]) => values[random.below(values.length)]

/** Flat or peaked, near or far, some with ties or masked tokens. */
function randomPair() {
  const [width, spread, noise, step] = [pick(2, 7, 60, 400), pick(1, 6, 40), pick(0.01, 1, 20), pick(1e-9, 1)]
  const round = (logit: number) => step * Math.round(logit / step)
  const reference = Array.from({ length: width }, () => round(spread * random.next()))
  const candidate = reference.map((logit) => round(logit + noise * random.next()))
  if (random.below(10) === 0) pick(reference, candidate)[random.below(width)] = -Infinity
  return { reference, candidate, count: pick(1, 2, 5, 32, 500) }
}

const measure = (candidate: number[], reference: number[], count: number, named: boolean): any => {
  const theirs = topOf(reference, count)
  return kind.measure(topOf(candidate, count, named ? theirs.tokens : []), theirs, {})
}

test.for([true, false])('the choice is exact, and the KL and error are lower bounds (tokens named: %s)', (named) => {
  for (let trial = 0; trial < 1000; trial++) {
    const { reference, candidate, count } = randomPair()
    const [exact, found] = [measureLogitsPlainly(reference, candidate)!, measure(candidate, reference, count, named)]
    const choices = [exact.referenceChoice, exact.candidateChoice].map(String)
    expect(found.splits.flatMap((one) => [one.referenceChoice, one.candidateChoice])).toEqual(
      choices[0] === choices[1] ? [] : choices,
    )
    expect(found.kl).toBeLessThanOrEqual(exact.kl + 1e-9)
    expect(found.error).toBeLessThanOrEqual(exact.error + 1e-12)
    if (count >= reference.length)
      expect([found.kl, found.error]).toEqual([exact.kl, exact.error].map((one) => expect.closeTo(one, 9)))
    for (const {
      reference: [own, other],
    } of found.splits)
      expect(own - other).toBeGreaterThanOrEqual(exact.referenceTop - exact.referenceOther - 1e-12)
  }
})

test("the KL is at least that of the reference's top and one bucket", () => {
  for (let trial = 0; trial < 1000; trial++) {
    const { reference, candidate, count } = randomPair()
    const top = Array.from(topOf(reference, count).tokens)
    const [p, q] = [reference, candidate].map(probabilitiesOf).map((row) => {
      const rest = row.reduce((total, one, token) => total + (top.includes(token) ? 0 : one), 0)
      return [...top.map((token) => row[token]), rest]
    })
    // A smaller bucket is taken for rounding.
    if (Math.min(p.at(-1)!, q.at(-1)!) < 1e-4) continue
    const bucketed = p.reduce((total, one, at) => total + (one > 0 ? one * Math.log(one / q[at]) : 0), 0)
    expect(measure(candidate, reference, count, true).kl).toBeGreaterThanOrEqual(0.99 * bucketed - 1e-9)
  }
})

test('equal rows measure 0, and a rest that rounding has emptied is next to nothing', () => {
  const { reference } = randomPair()
  expect(measure(reference, reference, 5, false)).toMatchObject({ kl: 0, error: 0, splits: [] })
  const row = (logSum: number) => ({ tokens: [4, 2], logits: [0, -20], logSum })
  expect((kind.measure(row(-2e-7), row(4e-7), {}) as any).kl).toBeLessThan(1e-6)
})

test.for([
  [null, 'is null, not { tokens, logits, logSum }'],
  [{ tokens: [], logits: [] }, 'has 0 logits for 0 tokens'],
  [{ logits: [-1] }, 'has 1 logit for 2 tokens'],
  [{ tokens: [1, 1] }, 'lists token 1 twice'],
  [{ tokens: [1, 'a'] }, 'as a token id'],
  [{ vocabulary: 2 }, 'has 2 as a token id'],
  [{ vocabulary: 'many' }, 'as the size of its vocabulary'],
  [{ logits: [-1, null] }, 'has null at token 2'],
  [{ logits: [NaN, -1] }, 'has NaN at token 1'],
  [{ logSum: undefined }, 'has no softmax'],
  [{ logits: [0, 0] }, 'a probability of 2 in all'],
  [{ logits: [-Infinity, -Infinity] }, 'a probability of 0 in all'],
] as const)('%j is a flaw', ([change, flaw]) => {
  expect(readTopRow(change && { tokens: [1, 2], logits: [-1, -2], logSum: 0, ...change })).toEqual({
    flaw: expect.stringContaining(flaw),
  })
})
