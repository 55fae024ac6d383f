// A few gross faults among many sound replies, which a mean would pass.
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { approved, compareReplies, defineBackend } from '../../../../src/core.ts'
import { scratch } from '../../../support/project.ts'
import { scriptedChat, toyAbilities, toyChat } from '../../../support/toy-chat.ts'
import { checkOf, EIGHT_BIT, gate, redIn } from './support.ts'

describe('one wrong word in 1,300 tokens', () => {
  const cases = ['Time?', ...Array.from({ length: 100 }, (_, at) => `Shop? ${at}`)]
  const candidate = toyChat({ textOnly: true, decode: (text) => text.replace('Come early.', 'Come Bye') })

  test.for([false, true])('is red by its own regret, on approved answers: %s', async (isStored) => {
    const path = join(scratch(), 'chat.jsonl')
    if (isStored) await gate(toyChat(), { reference: approved(path, { update: true }), cases })
    const options = { cases, ...(isStored && { reference: approved(path) }) }
    for (const limits of [{ preset: '4-bit' }, { maxMeanRegret: 0.05 }]) {
      const result = await gate(candidate, { ...options, limits })
      expect(result.measured.maxMeanRegret).toBeLessThan(0.015)
      expect(checkOf(result, 'replies').message).toMatch(/^largest regret [\d.]+ exceeds .*Come ▸Bye/s)
    }
  })
})

describe('with no model to score', () => {
  const cases = Array.from({ length: 20 }, (_, at) => String(at))
  const sound = (at: number) => `Order ${at} left on Monday, ${'and is on its way, '.repeat(8)}so wait.`
  const answering = (text: (at: number) => string) =>
    scriptedChat(({ messages }) => ({ content: text(Number(messages[0].content)) }))
  const run = (text: (at: number) => string, preset: string) =>
    gate(answering(text), { reference: answering(sound), cases, limits: { preset } })

  test('one error text for two cases is red under any preset', async () => {
    const result = await run((at) => (at < 2 ? 'Upstream error.' : sound(at)), '4-bit')
    expect(checkOf(result, 'replies').message).toMatch(/^split rate 1 exceeds.*"Upstream error\." answers several/s)
  })

  test("another case's reply is red, in the matcher too", async () => {
    const replies = ['Paris is the capital of France.', 'Shakespeare wrote it, in about 1600.', sound(2)]
    expect(compareReplies([replies[0], replies[0], replies[2]], replies, { maxSplitRate: 0.3 }).pass).toBe(false)
    expect(compareReplies(['Yes', 'Yes', sound(2)], ['Yes', 'No', sound(2)], { maxSplitRate: 0.3 }).pass).toBe(true)
  })

  test('replies that are wholly other are not swamped by long sound ones', async () => {
    const wrong = (count: number) => (at: number) => (at < count ? `Error ${at}` : sound(at))
    expect((await run(wrong(8), '8-bit')).measured.maxSplitRate).toBeCloseTo(0.4 / 3)
    expect(redIn(await run(wrong(8), '8-bit'))).toEqual(['replies'])
    expect(redIn(await run(wrong(1), '8-bit'))).toEqual([])
  })
})

describe('under a penalty', () => {
  const cases = [{ messages: [{ role: 'user', content: 'Shop?' }], frequency_penalty: 0.1 }]
  const knows = { 'Shop?': { 'The shop opens late.': 12 } }
  const options = { reference: toyChat({ knows }), cases, limits: { preset: '8-bit', maxSplitRate: false } }

  test('passing over a token that has occurred costs nothing', async () => {
    const repeats = { 'Shop?': { 'It is late is late.': 12, 'It is late now.': 10 } }
    const candidate = toyChat({ knows: { 'Shop?': { 'It is late now.': 12 } }, textOnly: true })
    const reference = toyChat({ knows: repeats })
    expect((await gate(candidate, { ...options, reference })).measured.maxRegret).toBe(0)
    expect((await gate(candidate, { ...options, reference, cases: ['Shop?'] })).measured.maxRegret).toBe(2)
  })

  test('garbage is still red', async () => {
    const candidate = toyChat({ knows, textOnly: true, decode: (text) => text.replace(/late\.$/, 'Sure Sure') })
    expect(checkOf(await gate(candidate, options), 'replies').message).toMatch(/^mean regret/)
  })
})

test('a model that scores otherwise than it writes has no regret for its own reply', async () => {
  const scoring = toyAbilities({ knows: { 'Time?': { 'It is noon.': 11, 'It is midday.': 12 } } })
  const { chat } = toyAbilities({ knows: { 'Time?': { 'It is noon.': 12 } } })
  const rounding = () => defineBackend({ name: 'rounding', open: () => ({ ...scoring, chat }) })
  const path = join(scratch(), 'chat.jsonl')
  for (const reference of [rounding(), approved(path, { update: true }), approved(path)]) {
    const result = await gate(rounding(), { reference, cases: ['Time?'] })
    expect([result.pass, result.measured.maxRegret]).toEqual([true, 0])
  }
})

test('a form that may break a client is noted, where the reference keeps to the usual one', async () => {
  const calling = (ids: (string | undefined)[], values: unknown, more = {}) => ({
    message: { tool_calls: ids.map((id) => ({ id, function: { name: 'track', arguments: values } })), ...more },
    finish_reason: 'tool_calls',
  })
  const usual = calling(['a', 'b'], '{}')
  const notesOn = (reply: object) => compareReplies(reply, usual).notes.map((note) => note.split(' has ')[1])
  expect(notesOn(calling(['c', 'd'], '{}'))).toEqual([])
  expect(notesOn(calling(['a', 'a'], ''))).toEqual([
    'two tool calls with one id',
    'arguments that JSON.parse cannot take as they came',
  ])
  expect(notesOn({ ...calling(['a', undefined], '{}', { role: 'user' }), finish_reason: null })).toEqual([
    'another role than assistant',
    'no finish_reason',
    'a tool call with no id',
  ])

  const cases = [{ messages: [{ role: 'user', content: 'Hi' }], tools: [{ function: { name: 'track' } }] }]
  const sides = [usual, calling(['a', 'b'], {})].map((reply) => scriptedChat(() => reply))
  const { notes } = await gate(sides[1], { reference: sides[0], cases, ...EIGHT_BIT })
  expect(notes).toContainEqual(expect.stringContaining('JSON.parse cannot take'))
})
