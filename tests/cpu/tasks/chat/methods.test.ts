import { describe, expect, test, vi } from 'vitest'
import { calibrate, defineBackend } from '../../../../src/core.ts'
import { KNOWN, QUESTIONS, scriptedChat, toyAbilities, toyChat } from '../../../support/toy-chat.ts'
import { checkOf, EIGHT_BIT, gate, redIn, TIPPED } from './support.ts'

const textOnly = (options = {}) => toyChat({ ...options, textOnly: true })
const withAbilities = (change: object) =>
  defineBackend({ name: 'changed', open: () => ({ ...toyAbilities(), ...change }) })

describe('the method', () => {
  test.for([
    ['forced', toyChat(), toyChat(), ['maxMeanKl', 'maxFlipRate', 'maxMeanRegret', 'maxRegret']],
    ['audit', toyChat(), textOnly(), ['maxMeanRegret', 'maxRegret']],
    ['replies', textOnly(), toyChat(), ['maxSplitRate']],
  ] as const)(
    'is %s where that is the first that both sides can do',
    async ([method, reference, candidate, figures]) => {
      const result = await gate(candidate, { reference, ...EIGHT_BIT })
      expect(result).toMatchObject({ pass: true, task: 'chat', method, checked: 3 })
      expect(Object.keys(result.measured)).toEqual(['maxWrongEndRate', ...figures])
      expect(result.limits.maxMeanKl).toBe(method === 'forced' ? 0.008 : false)
    },
  )

  test('can be chosen, and one that a side cannot do is refused', async () => {
    expect(await gate(toyChat(), { method: 'audit' })).toMatchObject({ pass: true, method: 'audit' })
    await expect(gate(textOnly(), { method: 'forced' })).rejects.toThrow(
      "method is 'forced', and the candidate cannot score given tokens",
    )
  })

  test.for([
    [{ maxMeanKl: 0.01 }, toyChat(), 'audit cannot measure maxMeanKl: the candidate cannot'],
    [{ preset: '8-bit', maxFlipRate: 0.1 }, toyChat(), 'audit cannot measure maxFlipRate'],
    [{ maxMeanRegret: 0.01 }, textOnly(), 'replies cannot measure maxMeanRegret: the reference cannot'],
  ] as const)('refuses the limit %o that it cannot measure', async ([limits, reference, message]) => {
    await expect(gate(textOnly(), { reference, limits })).rejects.toMatchObject({
      name: 'GateInputError',
      message: expect.stringContaining(message),
    })
  })
})

describe('forced', () => {
  test('gives the KL and the flips of the whole rows along the reference’s reply', async () => {
    const knows = { 'Time?': { It: 3, The: 2 } }
    const other = { 'Time?': { It: 1, The: 2 } }
    const { measured } = await gate(toyChat({ knows: other }), { reference: toyChat({ knows }), cases: ['Time?'] })
    const rows = [knows, other].map((one) => {
      const model = toyAbilities({ knows: one })
      const tokens = model.tokenize!('user: Time?\n>It') as number[]
      return (model.scoreTokens!(tokens) as Float32Array[]).slice(-2).map((row) => {
        const total = row.reduce((sum, logit) => sum + Math.exp(logit), 0)
        return Array.from(row, (logit) => Math.exp(logit) / total)
      })
    })
    const kl = rows[0].flatMap((p, at) => p.map((one, token) => one * Math.log(one / rows[1][at][token])))
    expect(measured.maxMeanKl).toBeCloseTo(kl.reduce((a, b) => a + b) / 2, 5)
    expect(measured.maxFlipRate).toBe(0.5)
  })

  test('is red on other logits behind the very same text', async () => {
    const result = await gate(toyChat({ scale: 0.5 }), EIGHT_BIT)
    expect(redIn(result)).toEqual(['replies'])
    expect(checkOf(result, 'replies').message).toMatch(/^mean KL [\d.]+ exceeds 0.008 .* 3 with the same text/)
  })

  test.for([EIGHT_BIT, { limits: { maxMeanKl: 0.005 } }])(
    'is red on a sampler that overrules sound logits, under %o',
    async (limits) => {
      const result = await gate(toyChat({ bias: { ' nine': -20 } }), limits)
      expect(result.measured.maxMeanKl).toBeLessThan(1e-6)
      expect(checkOf(result, 'replies')).toMatchObject({
        status: 'failed',
        message: expect.stringContaining("candidate's sampler"),
      })
    },
  )

  test('is red on sound tokens that reach the user as other text', async () => {
    expect(redIn(await gate(toyChat({ decode: (text) => text.replaceAll(' ', '_') }), EIGHT_BIT))).toContain('replies')
  })

  test.for([
    ['NaN', (rows: Float32Array[]) => rows.map((row) => row.fill(NaN)), /broken in 3 of 3/],
    ['a lost row', (rows: Float32Array[]) => rows.slice(0, -1), /rows of top tokens for/],
    ['another vocabulary', (rows: Float32Array[]) => rows.map((row) => row.slice(1)), /give method: 'audit'/],
  ] as const)('is red on %s', async ([, change, message]) => {
    const scoreTokens = (tokens: number[]) => change(toyAbilities().scoreTokens!(tokens) as Float32Array[])
    expect(checkOf(await gate(withAbilities({ scoreTokens }), EIGHT_BIT), 'replies')).toMatchObject({
      status: 'failed',
      message: expect.stringMatching(message),
    })
  })
})

describe('audit', () => {
  test('regret is the best logit less the written token’s, over the tokens and the end', async () => {
    const { measured, pass } = await gate(textOnly({ knows: TIPPED }), { cases: ['Time?'], ...EIGHT_BIT })
    expect(measured.maxMeanRegret).toBeCloseTo(0.1 / 8, 6)
    expect(pass).toBe(true)
  })

  test('a word that was written in other tokens than the tokenizer’s is read as it was written', async () => {
    const { measured } = await gate(textOnly({ knows: TIPPED }), { cases: ['Where?'] })
    expect(measured.maxMeanRegret).toBeCloseTo(0.1 / 6, 6)
  })

  test('is red on garbage after an honest near-tie', async () => {
    const knows = { ...KNOWN, 'Time?': { 'It is midday late late late.': 12 } }
    const result = await gate(textOnly({ knows }), { limits: { preset: '4-bit' } })
    expect(checkOf(result, 'replies').message).toMatch(/^mean regret .*"It is ▸noon now.*"It is ▸midday late/s)
  })

  test('the interval resamples conversations, and not their tokens', async () => {
    const knows = { ...KNOWN, 'Shop?': { 'Bye Bye Bye Bye Bye Bye Bye Bye Bye Bye Bye Bye': 12 } }
    const { verdict, measured } = await gate(textOnly({ knows }))
    const [low, high] = (verdict as any).intervals.maxMeanRegret
    expect([low, high > 2 * measured.maxMeanRegret!]).toEqual([0, true])
  })

  test('a reply that a bias steers is compared as text', async () => {
    const cases = [{ messages: [{ role: 'user', content: 'Shop?' }], logit_bias: { 5: 1 } }]
    const result = await gate(textOnly({ decode: (text: string) => text.toLowerCase() }), { cases })
    expect([result.pass, Object.keys(result.measured)]).toEqual([false, ['maxWrongEndRate', 'maxSplitRate']])
  })
})

describe('replies', () => {
  const cases = Array.from({ length: 30 }, (_, at) => `Question ${at}`)
  /** It says something else at the twentieth word of every third reply. */
  const noisy = (phase: number, change = (text: string) => text) => {
    let calls = phase
    return scriptedChat(({ messages }) => ({
      content: change(`${messages[0].content as string}: ${'word '.repeat(17)}${calls++ % 4 === 0 ? 'this' : 'that'}.`),
    }))
  }

  test('any other text is red beside a reference that repeats itself', async () => {
    const result = await gate(textOnly({ knows: TIPPED }), { reference: textOnly() })
    expect(redIn(result)).toEqual(['replies'])
    expect(checkOf(result, 'replies').message).toContain('These are the default limits')
  })

  test('the reference’s own noise is excused, and more than that is not', async () => {
    const same = await gate(noisy(1), { reference: noisy(0), cases })
    expect(same.pass).toBe(true)
    expect(same.notes).toContainEqual(expect.stringContaining('the reference does not repeat itself'))
    const worse = await gate(
      noisy(1, (text) => text.replace('word', 'ward')),
      { reference: noisy(0), cases },
    )
    expect(redIn(worse)).toEqual(['replies'])
  })

  test('a reference that never repeats itself is refused', async () => {
    const random = () => scriptedChat(() => ({ content: String(Math.random()) }))
    await expect(gate(random(), { reference: random(), cases })).rejects.toThrow('no candidate could be told from it')
  })
})

describe('the prompt', () => {
  const cases = [
    {
      messages: [
        { role: 'system', content: 'Be kind.' },
        { role: 'user', content: 'Time?' },
      ],
    },
  ]
  const template = ({ messages }: any) => `user: ${messages.at(-1).content}\n>`

  test('a failure shows where the two part, and sameTokens: false accepts that', async () => {
    const result = await gate(toyChat({ template }), { cases })
    expect(redIn(result)).toEqual(['prompt'])
    expect(checkOf(result, 'prompt').message).toContain(
      'renders "▸user: Time?\\n>", and the reference "▸system: Be kind.',
    )
    const meant = await gate(toyChat({ template }), { cases, sameTokens: false })
    expect([meant.pass, meant.notes.join()]).toEqual([true, expect.stringContaining('sameTokens: false accepts')])
    expect(redIn(await gate(toyChat({ template }), { cases, acceptChanges: ['chatTemplate'] }))).toEqual([])
    expect(redIn(await gate(toyChat({ template }), { cases, acceptChanges: ['eos'] }))).toEqual(['prompt'])
  })

  test('a server that shows only its count of tokens is held to that', async () => {
    const counting = (prompt_tokens: number) =>
      scriptedChat(async (request) => ({ ...(await toyAbilities().chat!(request)), usage: { prompt_tokens } }))
    const { length } = (await toyAbilities().chatPrompt!(cases[0])).tokens
    expect(checkOf(await gate(counting(length), { cases }), 'prompt').status).toBe('passed')
    expect(checkOf(await gate(counting(9), { cases }), 'prompt').message).toContain('counts 9 prompt tokens')
  })

  test('is not run where a side shows nothing, and a template that drops a message on both sides is noted', async () => {
    const result = await gate(textOnly(), { cases, reference: toyChat({ template }) })
    expect(checkOf(result, 'prompt').status).toBe('not-run')
    expect(result.notes).toContain('the candidate cannot show its prompt, so the prompts were not compared')
    expect(result.notes).toContain("the reference's chat template leaves out a system message")
  })
})

test.for([
  { message: { content: null, reasoning_content: 'Let me see' }, finish_reason: 'length' },
  { message: { content: '<think>Let me see' } },
])('a reply that holds only reasoning fails by that name: %#', async (reply) => {
  const thinking = scriptedChat(() => reply)
  expect(checkOf(await gate(thinking), 'replies').message).toContain('holds only reasoning')
  await expect(gate(thinking, { reference: thinking })).rejects.toThrow(
    "the reference's reply to cases/0 holds only reasoning",
  )
})

test('empty replies on both sides are no pass, and one reply to every question blocks a release', async () => {
  const saying = (content: string) => scriptedChat(() => ({ content }))
  await expect(gate(saying(''), { reference: saying('') })).rejects.toThrow('every reply is empty')
  const { blockers } = await gate(saying('Hello'), { reference: saying('Hello') })
  expect(blockers!.map(({ kind }) => kind)).toContain('constantOutputs')
})

test('planted faults are caught, and calibration proposes limits that hold', async () => {
  vi.stubEnv('MODEL_GATES_FAULTS', '1')
  const { strength } = await gate(toyChat(), { limits: { preset: 'port' } }).finally(() => vi.unstubAllEnvs())
  expect(strength!.faults.filter(({ status }) => status === 'caught').length).toBeGreaterThanOrEqual(3)

  const calibration = await calibrate({ task: 'chat', reference: toyChat(), cases: QUESTIONS })
  expect(calibration.pass).toBe(true)
  expect(await gate(toyChat(), { limits: calibration })).toMatchObject({ pass: true, limits: { minMatchRate: 1 } })
  expect(await gate(toyChat({ scale: 0.5 }), { limits: calibration })).toMatchObject({ pass: false })
})
