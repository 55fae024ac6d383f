import { readdirSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { topTokensOf } from '../../../src/backends/top-tokens.ts'
import { type Abilities, calibrate, DoesNotFitError, recorded, runBackendAgreement } from '../../../src/core.ts'
import { check, failedChecks } from '../../support/backends.ts'
import { backend } from '../../support/classifiers.ts'
import { scratch } from '../../support/project.ts'

const WIDTH = 500

// Zipf's law, from the token after this one on. The top 16 hold 72% of the probability.
const logitsAfter = (token: number) =>
  Float32Array.from({ length: WIDTH }, (_, next) => -1.25 * Math.log(1 + ((next + WIDTH - token - 1) % WIDTH)))
const changed = (change: (row: Float32Array, token: number) => unknown = () => {}): Abilities => ({
  tokenize: (text) => Array.from(text, (letter) => letter.charCodeAt(0)),
  detokenize: (tokens) => String.fromCharCode(...tokens),
  scoreTokens: (tokens) =>
    tokens.map((token) => {
      const row = logitsAfter(token)
      change(row, token)
      return row
    }),
})
/** As a server is: it has no whole rows, names no tokens, and lists only so many. */
const served = ({ scoreTokens, ...rest }: Abilities, most = Infinity): Abilities => ({
  ...rest,
  topTokens: ({ tokens, from, count }) => topTokensOf({ scoreTokens }, { tokens, from, count: Math.min(count, most) }),
})
const inputs = { texts: { start: 'abcdef', end: 'xyz' }, topTokens: 16 }
const run = (candidate: Abilities, more = {}, reference = changed()) =>
  runBackendAgreement({
    reference: backend('reference', reference),
    candidate: backend('candidate', candidate),
    limits: { preset: '4-bit' },
    ...inputs,
    ...more,
  })
const noisy = changed((row, token) => row.forEach((_, at) => (row[at] += 0.1 * Math.sin(at * at + token))))
const LOWER_BOUNDS = 'only the top 16 tokens of each position were compared, so the KL and the errors are lower bounds'
const UNSTATED = expect.stringMatching(/^not compared: .*the chat template, since neither side states this$/)

test('the KL is a lower bound, and the result says so', async () => {
  const [exact, top] = [await run(noisy, { topTokens: undefined }), await run(noisy)]
  expect(top).toMatchObject({ pass: true, checked: 9, top_tokens: 16, notes: [UNSTATED, LOWER_BOUNDS] })
  expect(top.mean_kl! / exact.mean_kl!).toSatisfy((share: number) => share > 0.5 && share < 1)
  expect(top.max_probability_error).toBeCloseTo(exact.max_probability_error!, 9)
  expect(exact.notes).toEqual([UNSTATED])
  expect(exact).not.toHaveProperty('top_tokens')
  expect((await run(noisy, { topTokens: 1000 })).mean_kl).toBeCloseTo(exact.mean_kl!, 9)
  expect(await run(noisy, { fromPosition: 3 })).toMatchObject({ checked: 3, skipped: [{ index: 'end' }] })
})

const FAULTS: [string, Abilities, string][] = [
  ['a new choice from outside the top', changed((row) => (row[48] = 1)), 'top token'],
  ['a second choice from outside the top', changed((row) => (row[48] = -0.01)), 'probability'],
  [
    'the whole rest on one token',
    changed((row) => {
      const rest = row.toSorted().subarray(0, WIDTH - 16)
      row.forEach((logit, at) => (row[at] = logit <= rest.at(-1)! ? -30 : logit))
      row[48] = Math.min(-0.01, Math.log(rest.reduce((total, logit) => total + Math.exp(logit), 0)))
    }),
    'probability',
  ],
  ['a likely token that is ruled out', changed((row, token) => (row[token + 2] = -Infinity)), 'probability'],
  ['a NaN outside the top', changed((row) => (row[48] = NaN)), 'top token'],
]

test.for(FAULTS)('%s is red, also from a server', async ([, candidate, name]) => {
  expect(check(await run(candidate), name).status).toBe('failed')
  expect(check(await run(served(candidate)), name).status).toBe('failed')
})

test('a failure names the position and both tokens', async () => {
  const result = await run(served(FAULTS[0][1]), { fromPosition: 5, maxSkipRate: 1 })
  expect(check(result, 'top token').message).toMatch(/start@5 after "f" +"g" .* "0"/)
})

test('a side that gives fewer is noted', async () => {
  const fewer = (side: string) =>
    `the ${side} gave only 5 of the 16 top tokens that were asked for, and those were used`
  expect(await run(served(noisy, 5))).toMatchObject({ pass: true, notes: [UNSTATED, LOWER_BOUNDS, fewer('candidate')] })
  expect(await run(noisy, {}, served(changed(), 5))).toMatchObject({
    pass: true,
    notes: [UNSTATED, LOWER_BOUNDS, fewer('reference')],
  })
  expect((await run(noisy, { topTokens: 1000 })).notes).toEqual([UNSTATED, expect.stringContaining('lower bounds')])
})

test("another vocabulary size is red, an unknown one is noted, and so is a backend's word on scoreTokens", async () => {
  const wider = { ...noisy, scoreTokens: (tokens) => tokens.map((token) => Float32Array.of(...logitsAfter(token), -9)) }
  expect(check(await run(wider), 'same tokens').message).toContain(
    'has 501 tokens in its vocabulary, and the reference 500',
  )
  const bare = {
    ...noisy,
    topTokens: ({ tokens }) => tokens.map((token) => ({ tokens: [token + 1], logits: [-1], logSum: 0 })),
  }
  expect((await run(bare)).notes.at(-1)).toContain('vocabularies were not compared')
  expect((await run({ ...noisy, abilityNotes: { scoreTokens: 'one pass' } })).notes).toContain(
    'the candidate: one pass',
  )
})

test.for([
  [(tokens) => tokens.slice(1), '5 rows of top tokens for 6 positions'],
  [(tokens) => [...tokens, 0], 'more rows of top tokens for 6 positions'],
] as const)('a wrong number of rows is red, and misuse in the reference', async ([edit, cause]) => {
  const wrong = { ...noisy, scoreTokens: (tokens) => edit(tokens).map(logitsAfter) }
  expect(check(await run(wrong), 'top token').message).toContain(cause)
  await expect(run(noisy, {}, wrong)).rejects.toThrow(`the reference gave ${cause}`)
})

test('a text that does not fit is skipped', async () => {
  const scoreTokens = (tokens: number[]) => {
    if (tokens.length > 4) throw new DoesNotFitError('too long')
    return tokens.map(logitsAfter)
  }
  expect(await run({ ...noisy, scoreTokens }, { maxSkipRate: 0.7 })).toMatchObject({
    pass: true,
    checked: 3,
    skipped: [{ index: 'start' }],
  })
})

test('misuse is refused by name', async () => {
  await expect(run(noisy, { topTokens: 0 })).rejects.toThrow('topTokens must be')
  await expect(run(noisy, { texts: undefined, cases: ['a'] })).rejects.toThrow('topTokens does not apply to cases')
  await expect(run({ tokenize: noisy.tokenize })).rejects.toThrow('lacks what this gate needs: topTokens')
  await expect(run(served(noisy), { topTokens: undefined })).rejects.toThrow(/lacks .* scoreTokens.* topTokens: 256/)
  await expect(run(noisy, {}, FAULTS[4][1])).rejects.toThrow(/the reference.*has no softmax/)
})

test('calibrated limits pass the harmless candidate, and catch every planted fault', async () => {
  const harmless = changed((row, token) => row.forEach((_, at) => (row[at] += 0.002 * Math.sin(at + token))))
  const limits = await calibrate({
    reference: backend('reference', changed()),
    candidates: [backend('port', harmless)],
    ...inputs,
  })
  expect(limits).toMatchObject({ pass: true, checked: 9, notes: expect.arrayContaining([LOWER_BOUNDS]) })
  vi.stubEnv('MODEL_GATES_FAULTS', '1')
  onTestFinished(() => void vi.unstubAllEnvs())
  const result = await run(harmless, { limits })
  expect(failedChecks(result)).toEqual([])
  expect(result.strength!.faults.map(({ status }) => status)).toEqual(Array(6).fill('caught'))
  expect((await run(noisy, { limits })).pass).toBe(false)
})

test('a recording of whole rows keeps only their tops, replays for any candidate, and shows damage', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {})
  onTestFinished(() => warn.mockRestore())
  const path = join(scratch(), 'reference.jsonl')
  const more = { texts: ['the quick brown fox jumps over the lazy dog'] }
  const taped = (abilities: Abilities, mode: 'record' | 'replay') => ({
    ...more,
    reference: recorded(backend('reference', abilities), path, { mode, version: '1' }),
  })
  const { measured, checked } = await run(noisy, taped(changed(), 'record'))
  expect(measured).toEqual((await run(noisy, more)).measured)
  const [data, ...others] = readdirSync(`${path}.data`).map((name) => join(`${path}.data`, name))
  expect(others).toEqual([])
  expect(statSync(data).size / checked).toBe(16 + 8 * inputs.topTokens)

  expect((await run(noisy, taped({}, 'replay'))).measured).toEqual(measured)
  expect(check(await run(FAULTS[0][1], taped({}, 'replay')), 'top token').message).toMatch(/ "0" /)
  await expect(run(noisy, { ...taped({}, 'replay'), topTokens: 3 })).rejects.toThrow('with topTokens: 3')
  truncateSync(data, 3000)
  await expect(run(noisy, taped({}, 'replay'))).rejects.toThrow('is damaged: it has 3000 of')
})

test('a recording of whole rows replays their tops, and a backend with only tops is recorded too', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {})
  onTestFinished(() => warn.mockRestore())
  const folder = scratch()
  const taped = (file: string, abilities: Abilities, mode: 'record' | 'replay') => ({
    reference: recorded(backend('reference', abilities), join(folder, file), { mode, version: '1' }),
  })
  const { measured } = await run(noisy)
  await run(noisy, { ...taped('whole.jsonl', changed(), 'record'), topTokens: undefined })
  expect((await run(noisy, taped('whole.jsonl', {}, 'replay'))).measured).toEqual(measured)
  await run(noisy, taped('tops.jsonl', served(changed()), 'record'))
  expect((await run(noisy, taped('tops.jsonl', {}, 'replay'))).measured).toEqual(measured)
})
