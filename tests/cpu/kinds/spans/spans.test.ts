import { expect, test } from 'vitest'
import { compareSpans } from '../../../../src/core.ts'

const anna = { label: 'PER', start: 0, end: 4, score: 0.99 }
const oslo = { label: 'LOC', start: 14, end: 18, score: 0.97 }
const unsure = { label: 'ORG', start: 20, end: 24, score: 0.52 }

test('a tagger that finds nothing is red, under any margin short of all', () => {
  for (const tieMargin of [0, 0.05, 0.4])
    expect(compareSpans([[], []], [[anna, oslo], []], { tieMargin })).toMatchObject({
      pass: false,
      lost: 2,
      measured: { minF1: 0 },
    })
})

test('a failure shows what was lost and added', () => {
  const reference = { first: [{ ...anna, text: 'Anna' }, oslo], second: [anna] }
  expect(compareSpans({ first: [{ ...anna, label: 'ORG' }, oslo], second: [anna] }, reference).message)
    .toMatchInlineSnapshot(`
      "F1 0.666 is below 1 (minF1): 1 of 3 spans lost and 1 added, in 1 of 2 cases

        case   lost                    added
        first  PER "Anna" at 0 (0.99)  ORG 0–4 (0.99)

        By label: PER 1 lost and 0 added, ORG 0 lost and 1 added.
        Nearest limit that passes: minF1 0.66"
    `)
})

test.for([
  ['another label', [{ ...anna, label: 'per' }, oslo], 0.5],
  ['another end', [{ ...anna, end: 5 }, oslo], 0.5],
  ['a span twice', [anna, anna, oslo], 0.8],
  ['another order', [oslo, anna], 1],
] as const)('%s', ([, candidate, minF1]) => {
  expect(compareSpans(candidate, [anna, oslo])).toMatchObject({ pass: minF1 === 1, measured: { minF1 } })
})

test('a reference without a span has checked nothing, unless the candidate has one', () => {
  expect(() => compareSpans([[], []], [[], []])).toThrow('finds no span in any case')
  expect(compareSpans([anna], [])).toMatchObject({ pass: false, compared: true, added: 1 })
})

test('a tie margin excuses an unsure span on either side, and counts it', () => {
  for (const [candidate, reference] of [
    [[anna], [anna, unsure]],
    [[anna, unsure], [anna]],
  ]) {
    expect(compareSpans(candidate, reference).pass).toBe(false)
    expect(compareSpans(candidate, reference, { tieMargin: 0.01 }).pass).toBe(false)
    expect(compareSpans(candidate, reference, { tieMargin: 0.02 })).toMatchObject({
      pass: true,
      excused: 1,
      notes: [expect.stringContaining('1 span')],
    })
  }
  expect(compareSpans([anna], [anna, { ...unsure, score: undefined }], { tieMargin: 0.4 }).pass).toBe(false)
  expect(() => compareSpans([], [anna, oslo], { tieMargin: 0.5 })).toThrow('excuses every span')
})

test('scores that fall are noted, and red under maxScoreError', () => {
  const weaker = [{ ...anna, score: 0.6 }]
  expect(compareSpans(weaker, [anna])).toMatchObject({
    pass: true,
    notes: [expect.stringContaining('differ by up to 0.39')],
  })
  expect(compareSpans(weaker, [anna], { maxScoreError: 0.1 }).pass).toBe(false)
  expect(compareSpans([{ ...anna, score: undefined }], [anna], { maxScoreError: 0.1 }).message).toContain(
    'give no score error',
  )
})

test("a pipeline's entities are spans, and without bounds they need words on both sides", () => {
  const entity = { entity_group: 'PER', score: 0.99, word: 'Anna', start: 0, end: 4 }
  expect(compareSpans([entity], [anna]).pass).toBe(true)
  expect(compareSpans([{ ...entity, start: null, end: null }], [anna]).message).toContain('some spans have no bounds')
})

test('a label that vanishes among many others breaks maxLabelLoss, and a rare one is noted', () => {
  const limits = { minF1: 0.9, maxLabelLoss: 0.5 }
  const without = (count: number) =>
    compareSpans(
      Array(100).fill([anna]),
      Array.from({ length: 100 }, (_, at) => (at < count ? [anna, oslo] : [anna])),
      limits,
    )
  expect(without(12)).toMatchObject({ pass: false, measured: { maxLabelLoss: 1 } })
  expect(without(12).message).toContain('LOC 12 lost')
  expect(without(2)).toMatchObject({
    pass: true,
    measured: { maxLabelLoss: 0.2 },
    notes: ['the candidate lost every span of LOC (2)'],
  })
})

test.for<[string, string, boolean]>([
  ['São  Paulo', 'sao paulo', true],
  ['lace', '##lace', true],
  ['ΟΔΟΣ', 'οδοσ', true],
  ['東京', '東 \uFFFD', true],
  ['C# Corp', 'c # corp', true],
  ['Lovelace', 'Love ##lace', false],
  ['George Gray', 'ĠGeorge ĠGray', false],
  ['Ada', '▁Ada', false],
])('against a side that spells no word, %s may be spelled %s: %s', ([text, spelled, pass]) => {
  const span = { label: 'X', start: 0, end: text.length }
  expect(compareSpans([{ ...span, text, spelled }], [span]).pass).toBe(pass)
})
