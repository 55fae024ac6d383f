import { expect, test } from 'vitest'
import { type Abilities, DoesNotFitError, runBackendAgreement } from '../../../src/core.ts'
import { check, failedChecks } from '../../support/backends.ts'
import { backend } from '../../support/classifiers.ts'

// It predicts the next letter of the alphabet.
const logitsAfter = (token: number) =>
  Float32Array.from({ length: 26 }, (_, next) => (next === (token + 1) % 26 ? 5 : 0))
const alphabet: Abilities = {
  tokenize: (text) => Array.from(text, (letter) => letter.charCodeAt(0) - 97),
  detokenize: (tokens) => String.fromCharCode(...tokens.map((token) => token + 97)),
  scoreTokens: (tokens) => tokens.map(logitsAfter),
}
const limits = { maxError: false, maxMeanKl: 0.001 } as const
const run = (changes: Abilities, more = {}) =>
  runBackendAgreement({
    reference: backend('reference', alphabet),
    candidate: backend('candidate', { ...alphabet, ...changes }),
    texts: { start: 'abcdef', end: 'xyz' },
    limits,
    ...more,
  })

test('every position is compared', async () => {
  expect(await run({})).toMatchObject({ pass: true, checked: 9, choice_agreement: 9, mean_kl: 0, unit: 'position' })
  expect(await run({}, { texts: [[0, 1, 2, 3]], fromPosition: 1 })).toMatchObject({ pass: true, checked: 3 })
})

test('the worst position is named by its tokens', async () => {
  const result = await run({ scoreTokens: (tokens) => tokens.map((token) => logitsAfter(token === 3 ? 16 : token)) })
  expect(failedChecks(result)).toEqual(['agrees on the top token', 'is within probability'])
  expect(check(result, 'top token').message).toMatch(/start@3 after "d" +"e" .* "r"/)
  expect(check(result, 'top token').message).toContain('agrees at 88.9% of the positions')
})

test('the two sides advance together, so the logits are never all held', async () => {
  let ahead = 0
  let most = 0
  const counting = (step: number): Abilities => ({
    *scoreTokens(tokens) {
      for (const token of tokens) {
        most = Math.max(most, Math.abs((ahead += step)))
        yield logitsAfter(token)
      }
    },
  })
  await run(counting(-1), { reference: backend('reference', { ...alphabet, ...counting(1) }) })
  expect(most).toBe(1)
})

test.each<[string, Abilities, string]>([
  [
    'another vocabulary',
    { detokenize: (tokens) => alphabet.detokenize!(tokens.map((token) => token + 1)) },
    'tokens for "abcdef" spell "bcdefg"',
  ],
  ['another split', { tokenize: () => [0, 0] }, 'gets other tokens from position 1'],
  [
    'another vocabulary size',
    { scoreTokens: (tokens) => tokens.map(() => new Float32Array(27)) },
    '27 tokens in its vocabulary',
  ],
])('%s is red', async (_, changes, cause) => {
  expect(check(await run(changes), 'reads the same tokens')).toMatchObject({
    status: 'failed',
    message: expect.stringContaining(cause),
  })
})

test.each<[string, Abilities['scoreTokens'], string]>([
  ['too few rows', (tokens) => tokens.slice(1).map(logitsAfter), 'has 5 rows of logits for 6 tokens'],
  ['too many rows', (tokens) => [...tokens, 0].map(logitsAfter), 'has more rows of logits'],
  ['NaN', (tokens) => tokens.map((token) => logitsAfter(token).fill(NaN, 7, 8)), 'has NaN at option 7'],
])('%s is red', async (_, scoreTokens, cause) => {
  expect(check(await run({ scoreTokens }), 'top token').message).toContain(cause)
})

test('a text that does not fit is skipped', async () => {
  const result = await run(
    {
      *scoreTokens(tokens) {
        if (tokens.length > 4) throw new DoesNotFitError('too long')
        yield* tokens.map(logitsAfter)
      },
    },
    { maxSkipRate: 0.7 },
  )
  expect(result).toMatchObject({ pass: true, checked: 3, skipped: [{ index: 'start' }] })
})

test('without limits, the error gives typical ones', async () => {
  await expect(run({}, { limits: undefined })).rejects.toThrow(
    /texts needs explicit limits[^]*8-bit +limits: \{ preset: '8-bit'/,
  )
  await expect(run({}, { texts: [''] })).rejects.toThrow('none of them empty')
})
