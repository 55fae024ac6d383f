import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { approved, defineBackend } from '../../../../src/core.ts'
import { scratch } from '../../../support/project.ts'
import { KNOWN, QUESTIONS, scriptedChat, toyAbilities, toyChat } from '../../../support/toy-chat.ts'
import { checkOf, EIGHT_BIT, gate, redIn, TIPPED } from './support.ts'

const casesWith = (members: object) =>
  QUESTIONS.map((content) => ({ messages: [{ role: 'user', content }], ...members }))

async function stored(cases: object[]) {
  const path = join(scratch({}), 'chat.jsonl')
  await gate(toyChat(), { reference: approved(path, { update: true }), cases })
  return approved(path)
}

describe.for([
  ['forced', false, toyChat],
  ['audit', true, toyChat],
  ['replies', true, () => toyChat({ textOnly: true })],
  ['forced, on approved answers', false, stored],
  ['audit, on approved answers', true, stored],
] as const)('%s', ([, textOnly, referenceFor]) => {
  async function run(options: object, members: object = {}) {
    const cases = casesWith(members)
    const reference = await (referenceFor === stored ? stored(cases) : (referenceFor as typeof toyChat)())
    return gate(toyChat({ textOnly, ...options }), { reference, cases, limits: { preset: '4-bit' } })
  }

  test.for([{}, { max_tokens: 5 }, { stop: '.' }, { stop: ['\n', ' opens at'] }, { stop: 'ine' }, { stop: 'shop' }])(
    'a sound candidate is green with %o',
    async (members) => {
      expect(redIn(await run({}, members))).toEqual([])
      expect(redIn(await run({ knows: TIPPED }, members))).not.toContain('ends')
    },
  )

  test.for([
    ['a full stop for its end token', { eos: '.' }, {}, /stops where the reference/],
    ['a limit of its own', { cap: 3 }, {}, /is cut after 3 tokens, and max_tokens is 64|stops where the reference/],
    ['no end token', { eos: false }, { max_tokens: 20 }, /and goes on|runs past/],
    ['stop words that it ignores', { ignoresStop: true }, { stop: '.' }, /writes past the stop word "."/],
    ['nothing to say', { decode: () => '' }, {}, /stops where the reference|writes nothing/],
  ] as const)('one with %s is red', async ([, options, members, message]) => {
    expect(checkOf(await run(options, members), 'ends')).toMatchObject({
      status: 'failed',
      message: expect.stringMatching(message),
    })
  })

  test('one that ignores max_tokens is red', async () => {
    expect(redIn(await run({ cap: 100 }, { max_tokens: 3 }))).toContain('ends')
  })
})

test('an end at a near-tie is no fault, and endMargin says how near', async () => {
  const knowing = (logit: number) => ({ ...KNOWN, 'Shop?': { ...KNOWN['Shop?'], 'The shop opens at nine.': logit } })
  const options = { reference: toyChat({ knows: knowing(11.5) }) }
  const early = toyChat({ knows: knowing(12.5), textOnly: true })
  expect(redIn(await gate(early, { ...options, ...EIGHT_BIT }))).not.toContain('ends')
  expect(redIn(await gate(early, { ...options, limits: { preset: '8-bit', endMargin: 0.4 } }))).toContain('ends')
})

test.for(['length', 'content_filter'])('the same text with the finish reason %s is red', async (finish_reason) => {
  const candidate = scriptedChat(async (request) => ({
    message: (await toyAbilities().chat!(request)).message,
    finish_reason,
  }))
  expect(checkOf(await gate(candidate), 'ends').message).toContain(
    `finishes by ${finish_reason}, and the reference by stop`,
  )
})

describe('approved answers', () => {
  const cases = casesWith({})
  const knows = { ...KNOWN, 'Time?': TIPPED['Time?'] }

  test('score a text-only candidate as far as it parts from them, and say so', async () => {
    const result = await gate(toyChat({ knows, textOnly: true }), {
      reference: await stored(cases),
      cases,
      ...EIGHT_BIT,
    })
    // 3 tokens up to a near-tie, and the 13 and 6 of the replies that are the same.
    expect(result).toMatchObject({
      pass: true,
      method: 'audit',
      measured: { maxMeanRegret: expect.closeTo(0.1 / 22, 5) },
    })
    expect(result.notes).toContainEqual(expect.stringContaining('What follows was not compared'))
  })

  test('find where the tokens part, also when the texts part later', async () => {
    const candidate = toyChat({ knows: TIPPED, textOnly: true })
    const { measured } = await gate(candidate, { reference: await stored(cases), cases })
    expect(measured.maxRegret).toBeCloseTo(0.1, 5)
  })

  test('are red on a token that they found unlikely', async () => {
    const candidate = toyChat({ bias: { ' nine': -20 }, textOnly: true })
    expect(redIn(await gate(candidate, { reference: await stored(cases), cases, ...EIGHT_BIT }))).toContain('replies')
  })

  test('hold what follows a near-tie to the candidate’s own logits', async () => {
    const candidate = toyChat({ knows, decode: (text) => text.replace('midday now', 'midday late') })
    const options = { reference: await stored(cases), cases, limits: { preset: '4-bit' } }
    expect(redIn(await gate(toyChat({ knows }), options))).toEqual([])
    expect(redIn(await gate(candidate, options))).toContain('replies')
  })
})

test('an end token that no reply meets is red where both sides state theirs, unless that is meant', async () => {
  const candidate = defineBackend({ name: 'a', open: () => ({ ...toyAbilities(), specialTokens: { ends: [0, 3] } }) })
  const result = await gate(candidate)
  expect(redIn(result)).toEqual(['ends'])
  expect(checkOf(result, 'ends').message).toMatch(/ends a reply at "is" \(#3\), where.*acceptChanges: \['eos'\]/s)
  expect(redIn(await gate(candidate, { sameTokens: false, acceptChanges: ['chatTemplate'] }))).toEqual(['ends'])
  const meant = await gate(candidate, { acceptChanges: ['eos'] })
  expect([meant.pass, meant.notes.join()]).toEqual([true, expect.stringContaining('acceptChanges accepted')])
})
