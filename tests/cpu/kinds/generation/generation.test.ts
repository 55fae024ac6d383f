import { describe, expect, test } from 'vitest'
import { compareGenerationOutputs as compare } from '../../../../src/kinds/generation/index.ts'

/** Tokens, with each position's top probabilities. */
function scored(tokens, ...tops) {
  const logs = (top) => Object.fromEntries(Object.entries<number>(top).map(([token, p]) => [token, Math.log(p)]))
  return { tokens, logprobs: tops.map(logs) }
}
const SURE = { 1: 0.9, 2: 0.05 }

test('takes text, token ids, objects and batches', () => {
  expect('Paris').toAgreeOnGeneration({ text: 'Paris', tokens: [5] })
  expect(BigInt64Array.of(1n, 2n)).toAgreeOnGeneration([1, 2])
  expect({ text: 'a', tokens: [1], tokenTimesMs: [3] }).toAgreeOnGeneration({ text: 'a', tokens: ['a'] })
  expect([[1], [2, 3]]).toAgreeOnGeneration([Int32Array.of(1), { tokens: [2, 3] }])
  expect({ b: 'y', a: 'x' }).toAgreeOnGeneration(
    new Map([
      ['a', 'x'],
      ['b', 'y'],
    ]),
  )
})

test('both the text and the tokens must agree, to the last space', () => {
  expect({ text: 'ab', tokens: [1, 2] }).not.toAgreeOnGeneration({ text: 'ab', tokens: [3] })
  expect({ text: 'ab', tokens: [1] }).not.toAgreeOnGeneration({ text: 'ac', tokens: [1] })
  expect('Paris ').not.toAgreeOnGeneration('Paris')
})

test('shows where the two first part, with the text around it', () => {
  const around = (word) => `${'Before. '.repeat(9)}\n\u001b[31m${word}${' After.'.repeat(9)}`
  expect(compare(around('😀'), around('😁')).message).toMatchInlineSnapshot(`
    "the generations differ: they part at character 79 (minMatchRate 1)

        reference  "…efore. Before. Before. \\n\\u001b[31m▸😁 After. After. After. After. …"
        candidate  "…efore. Before. Before. \\n\\u001b[31m▸😀 After. After. After. After. …""
  `)
})

test('a shorter, longer or empty generation is no prefix, even with log-probabilities', () => {
  expect(compare('Par', 'Paris').message).toMatch(/the candidate ends at character 3/)
  expect(compare([1, 2, 3], [1, 2]).message).toMatch(/the reference ends at token 2/)
  expect(compare(['a', ''], ['a', 'b']).message).toMatch(/case 1: the candidate is empty/)
  expect(scored([1], SURE)).not.toAgreeOnGeneration(scored([1, 1], SURE, SURE), { tieMargin: 1 })
  const stopped = { text: '', ...scored([2], { 1: 0.49, 2: 0.5 }) }
  expect(['a', stopped]).not.toAgreeOnGeneration(['a', { text: 'b', ...scored([1], { 1: 0.5, 2: 0.49 }) }])
})

test('minMatchRate is inclusive, and the message gives the rate that passes', () => {
  const [candidate, reference] = [
    ['a', 'b', 'x'],
    ['a', 'b', 'c'],
  ]
  expect(compare(candidate, reference).message).toMatch(/1 of 3 generations differs[^]*passes: minMatchRate 0.666$/)
  expect(candidate).toAgreeOnGeneration(reference, { minMatchRate: 2 / 3 })
  expect(candidate).not.toAgreeOnGeneration(reference, { minMatchRate: 0.667 })
})

describe('with top log-probabilities', () => {
  const reference = scored([1, 2, 7], SURE, { 2: 0.451, 3: 0.449 }, { 7: 0.9, 8: 0.1 })
  const tied = scored([1, 3, 9], SURE, { 2: 0.449, 3: 0.451 }, { 9: 0.9, 8: 0.1 })

  test('a split at a near-tie agrees, and says so', () => {
    expect(compare(tied, reference)).toMatchObject({
      pass: true,
      nearTies: 1,
      message: expect.stringMatching(/near-tie/),
    })
    expect(tied).toAgreeOnGeneration(reference, { tieMargin: 0.002 })
    expect(compare(tied, reference, { tieMargin: 0 }).message).toMatch(
      /token 1, which is no near-tie[^]*tieMargin 0.002$/,
    )
  })

  test('the margin is judged on both sides, and from the top', () => {
    const decided = scored([1, 3], SURE, { 2: 0.1, 3: 0.8 })
    expect(decided).not.toAgreeOnGeneration(reference, { maxError: false })
    expect(reference).not.toAgreeOnGeneration(decided, { maxError: false })
    const top = { 1: 0.9, 2: 0.05, 3: 0.05 }
    expect(scored([2], top)).not.toAgreeOnGeneration(scored([3], top))
    expect(compare(scored([1, 4], SURE, { 4: 0.45, 2: 0.45 }), reference).message).toMatch(/leave out the other's/)
  })

  test('without them on both sides, no split is a near-tie', () => {
    expect(compare(tied.tokens, reference)).toMatchObject({
      pass: false,
      message: expect.stringMatching(/one side only/),
    })
    expect({ tokens: [1], logprobs: [-0.7] }).not.toAgreeOnGeneration({ tokens: [2], logprobs: [-0.7] })
  })

  test('the values before the split are compared, whatever the match rate', () => {
    const drifted = { ...tied, logprobs: tied.logprobs.with(0, scored([1], { 1: 0.8, 2: 0.05 }).logprobs[0]!) }
    expect(compare(drifted, reference, { minMatchRate: 0.01 }).message).toMatchInlineSnapshot(`
      "a token's probability moves by more than 0.02 (maxError)

        position  token  reference  candidate  error
        0         "1"    0.9000     0.8000     0.1

        1 parted at a near-tie, after which nothing was compared. Nearest limit that passes: maxError 0.1"
    `)
    expect(drifted).toAgreeOnGeneration(reference, { maxError: 0.1 })
  })

  test('a likely token that the other top list leaves out counts as a change', () => {
    const top = { 1: 0.5, 2: 0.01 }
    expect(scored([1], { 1: 0.5, 3: 0.4 })).not.toAgreeOnGeneration(scored([1], top))
    expect(scored([1], { 1: 0.5, 3: 0.01 })).toAgreeOnGeneration(scored([1], top))
  })

  test("OpenAI's logprobs.content is read as it is", () => {
    const reply = (token, other) => ({
      text: token,
      logprobs: [
        {
          token,
          logprob: -0.7,
          top_logprobs: [
            { token, logprob: -0.7 },
            { token: other, logprob: -0.71 },
          ],
        },
      ],
    })
    expect(compare(reply('big', 'large'), reply('large', 'big'))).toMatchObject({ pass: true, nearTies: 1 })
  })
})

test.for([
  ['', 'a', /the candidate is empty/],
  [[], [1], /the candidate is empty/],
  [['a'], ['a', 'b'], /lacks 1 case \(1\)/],
  [{ a: 'x', b: 'y' }, { a: 'x' }, /also has 1 case \(b\)/],
  ['a', ['a'], /one generation, and the reference a batch of 1/],
  [['a', null], ['a', 'b'], /case 1 is null/],
  [[1, NaN], [1, 2], /NaN as token 1/],
  [{ tokens: [1], logprobs: [NaN] }, { tokens: [1], logprobs: [-1] }, /NaN at token 0/],
  [{ tokens: [1], logprobs: [0.9] }, { tokens: [1], logprobs: [-1] }, /a log-probability \(0 or less\)/],
  [{ tokens: [1, 2], logprobs: [-1] }, [1, 2], /2 tokens and logprobs for 1/],
] as const)('a broken candidate fails, under .not too (%#)', ([candidate, reference, message]) => {
  expect(() => expect(candidate).toAgreeOnGeneration(reference)).toThrow(message)
  expect(() => expect(candidate).not.toAgreeOnGeneration(reference)).toThrow(message)
})

test.for([
  ['', '', {}, /reference is empty/],
  [[], [], {}, /reference is empty/],
  ['a', undefined, {}, /reference must be text/],
  ['a', [1], {}, /nothing in common/],
  ['a', 'a', { minMatchRate: 0 }, /above 0/],
  ['a', 'a', { matchRate: 1 }, /Did you mean "minMatchRate"/],
  ['a', 'a', { maxError: 0.1 }, /has no logprobs/],
] as const)('misuse throws (%#)', ([candidate, reference, limits, message]) => {
  expect(() => compare(candidate, reference as any, limits as any)).toThrow(
    expect.objectContaining({ name: 'GateInputError', message: expect.stringMatching(message) }),
  )
})

test('the message stays within 25 lines', () => {
  const batch = (token, p) => Array.from({ length: 500 }, () => scored([token], { [token]: p, 9: 0.01 }))
  expect(compare(batch(1, 0.5), batch(2, 0.9)).message.split('\n').length).toBeLessThanOrEqual(25)
})
