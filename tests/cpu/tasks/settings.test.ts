// How forced text holds the two sides' BOS, end tokens and chat template to each other.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import {
  type Abilities,
  approved,
  type Backend,
  DoesNotFitError,
  GateInputError,
  recorded,
  runBackendAgreement,
} from '../../../src/core.ts'
import { check, failedChecks } from '../../support/backends.ts'
import { backend } from '../../support/classifiers.ts'
import { scratch } from '../../support/project.ts'

const tokenize = (text: string) => [...Buffer.from(text)]
const bare: Abilities = {
  tokenize,
  detokenize: (tokens) => Buffer.from(tokens).toString(),
  scoreTokens: (tokens) => tokens.map((token) => Float32Array.from({ length: 128 }, (_, id) => +(id === token) * 5)),
}
const [BOS, EOS, TURN_END, OTHER] = tokenize('^$;~')
const specialTokens = { bos: BOS, addsBos: false, eos: EOS, ends: [EOS] }
const usual = ({ messages, tools = [] }: any): string =>
  tools.map((tool: any) => tool.function.name).join() +
  messages.map((one: any) => `${one.role}: ${one.content}${one.tool_calls?.[0].function.arguments ?? ''};`).join('')
const rendering = (render: (request: any) => string, split = tokenize): Abilities => ({
  chatPrompt: (request) => ({ text: render(request), tokens: split(render(request)) }),
})
const stating = (changes: object): Abilities => ({ specialTokens: { ...specialTokens, ...changes } })
const refusing = (role: string) =>
  rendering((request) => {
    if (request.messages[0].role === role) throw new GateInputError(`no ${role} role`)
    return usual(request)
  })
const model = (changes: object = {}) => backend('model', { ...bare, specialTokens, ...rendering(usual), ...changes })
const gate = (reference: Backend, candidate: Backend, more = {}) =>
  runBackendAgreement({ reference, candidate, texts: ['abc', 'de'], limits: { preset: 'port' }, ...more })
const run = (candidate: object, reference = {}, more = {}) => gate(model(reference), model(candidate), more)
const notesOf = ({ notes }: { notes: string[] }) => notes.join('\n')

// prettier-ignore
test.for<[string, Abilities, string | RegExp]>([
  ['bos', stating({ addsBos: true }), /puts the BOS "\^" \(#94\) before a text, and the reference no BOS\n.*add_bos_token/],
  ['bos', stating({ bos: OTHER }), /has "~" \(#126\) as its BOS, and the reference "\^" \(#94\)\n.*bos_token_id/],
  ['eos', stating({ eos: OTHER }), /has "~" \(#126\) as its EOS, and the reference "\$"/],
  ['eos', stating({ ends: [EOS, OTHER] }), 'ends a reply at "~" (#126), where the reference goes on'],
  ['eos', stating({ ends: [] }), 'goes on after "$" (#36), where the reference ends a reply'],
  ['chatTemplate', rendering((request) => `${usual(request)}\n`), /candidate +".*A17\?;▸\\n"/],
  ['chatTemplate', rendering((request) => usual(request).replace(/^system.*?;/, '')), /conversation with a system prompt; many turns\n/],
  ['chatTemplate', rendering((request) => usual(request).replace('It is in Lyon.', '')), /conversation with several turns\n/],
  ['chatTemplate', rendering(({ messages }) => usual({ messages })), 'conversation with tools'],
  ['chatTemplate', rendering((request) => usual(request).replace('{', '')), 'conversation with a tool call and its result'],
  ['chatTemplate', rendering(usual, (text) => tokenize(text.replace(';', ' ;'))), 'is split into other tokens'],
  ['chatTemplate', rendering((request) => usual(request).replaceAll('\n\n', ' ')), 'with a long message of several lines'],
  ['chatTemplate', rendering((request) => usual(request).slice(-2000)), 'with a long message of several lines'],
  ['chatTemplate', rendering((request) => usual({ ...request, messages: request.messages.slice(-20) })), 'with many turns'],
  ['chatTemplate', refusing('system'), /reference +renders it\n +candidate +throws: no system role/],
  ['chatTemplate', refusing('user'), 'throws: no user role'],
])('another %s is red, unless it is accepted: %#', async ([setting, changes, cause]) => {
  const result = await run(changes)
  expect(failedChecks(result)).toEqual(['reads the same tokens'])
  const { message } = check(result, 'reads the same tokens')
  expect(message).toMatch(cause)
  expect(message).toContain(`acceptChanges: ['${setting}']`)
  expect((await run({}, changes)).pass).toBe(false)

  const others = ['bos', 'eos', 'chatTemplate'].filter((name) => name !== setting)
  expect((await run(changes, {}, { acceptChanges: others })).pass).toBe(false)
  const accepted = await run(changes, {}, { acceptChanges: [setting] })
  expect(accepted.pass).toBe(true)
  expect(notesOf(accepted)).toContain('acceptChanges accepted that the candidate')
})

test('everything at once fits in one message, which no skipped text loses', async () => {
  const all = {
    specialTokens: { bos: 1, addsBos: true, eos: 2, ends: [2] },
    ...rendering(() => '\u001b[31m\n'.repeat(99)),
    tokenize: () => [0],
  }
  const { message } = check(await run(all, {}, { texts: Array(12).fill('abc') }), 'reads the same tokens')
  expect(message.split('\n').length).toBeLessThanOrEqual(25)
  expect(message).toMatch(/gets other tokens[^]*\['bos', 'eos', 'chatTemplate'\]/)
  expect(message).not.toContain('\u001b')

  const scoreTokens = (tokens: number[]) => {
    if (tokens.length > 2) throw new DoesNotFitError('too long')
    return bare.scoreTokens!(tokens)
  }
  const skipping = await run({ ...stating({ bos: 1 }), scoreTokens }, {}, { maxSkipRate: 0.9, topTokens: 4 })
  expect(failedChecks(skipping)).toEqual(['reads the same tokens'])
})

describe('between runtimes', () => {
  const adding = (...addedEnds: number[]) => stating({ ends: [EOS, ...addedEnds], addedEnds })
  const withBos = { ...stating({ addsBos: true }), ...rendering(usual, (text) => [BOS, ...tokenize(text)]) }
  const dated = (date: string) => rendering((request) => `Today: ${date}. ${usual(request)}`)

  test.for<[string, Abilities, Abilities]>([
    ['runtime also ends a reply at "~"', adding(OTHER), {}],
    ['runtime also ends a reply at "~"', adding(OTHER), adding()],
    ['runtime puts a BOS before what the chat template renders', withBos, stating({ addsBos: true })],
    ['write other dates', dated('09 Jan 2027'), dated('31 Dec 2026')],
    ['neither side renders a conversation with a system prompt', refusing('system'), refusing('system')],
    ['not compared: the chat template, since the', { chatPrompt: undefined }, {}],
    ['not compared: the end tokens, since the', stating({ ends: undefined }), {}],
  ])('green notes "%s"', async ([note, one, other]) => {
    for (const result of [await run(one, other), await run(other, one)]) {
      expect(result.pass).toBe(true)
      expect(notesOf(result)).toContain(note)
    }
  })

  test('a BOS may be in the text on one side, and added on the other, but not lost', async () => {
    const spelled = { ...stating({ addsBos: true }), ...rendering((request) => `^${usual(request)}`) }
    expect((await run(withBos, spelled)).pass).toBe(true)
    expect((await run(stating({ addsBos: true }), spelled)).pass).toBe(false)
    expect((await run(withBos, {}, { acceptChanges: ['bos'] })).pass).toBe(true)
  })

  test("a runtime's own end counts when it closes a turn", async () => {
    expect((await run({}, adding(TURN_END))).pass).toBe(false)
  })
})

test.for<object>([
  { chatPrompt: (text: string) => text.trim(), specialTokens: { eos: '</s>' } },
  { chatPrompt: (text: string) => `<user>${text}`, specialTokens: ['</s>'] },
  { chatPrompt: 'You are kind.', specialTokens: { pad: 0 } },
])("members of a backend's own by these names state nothing: %#", async (own) => {
  const result = await run(own)
  expect(result.pass).toBe(true)
  expect(result.notes).toContain(
    'not compared: whether a BOS is added, the BOS, the EOS, the end tokens, the chat template, since the candidate does not state this',
  )
})

test('acceptChanges is checked, and says when it was not needed', async () => {
  await expect(run({}, {}, { acceptChanges: ['template'] })).rejects.toThrow('"bos" or "eos" or "chatTemplate"')
  const onCases = { acceptChanges: ['bos'], texts: undefined, cases: ['a'] }
  await expect(run({}, {}, onCases)).rejects.toThrow('acceptChanges does not apply to cases')
  expect(notesOf(await run({}, {}, { acceptChanges: ['eos'] }))).toContain('has eos, and no change was found')
})

describe.for<[string, (path: string, made: Backend) => Promise<Backend>]>([
  [
    'a recording',
    async (path, made) => {
      vi.spyOn(console, 'warn').mockImplementation(() => {})
      await gate(recorded(made, path, { mode: 'record' }), backend('bare', bare))
      return recorded(made, path, { mode: 'replay' })
    },
  ],
  [
    'approved answers',
    async (path, made) => {
      await gate(approved(path, { update: true }), made)
      return approved(path, { update: false })
    },
  ],
])('%s', ([, store]) => {
  test('holds the settings, and what the template refuses', async () => {
    const reference = await store(join(scratch(), 'stored.jsonl'), model(refusing('system')))
    expect((await gate(reference, model(refusing('system')))).pass).toBe(true)
    expect(check(await gate(reference, model(stating({ eos: OTHER }))), 'reads the same tokens').message).toMatch(
      /"~" \(#126\) as its EOS[^]*reference +throws: no system role/,
    )
  })

  test('that lack them still serve, with a note', async () => {
    const path = join(scratch(), 'stored.jsonl')
    const older = await gate(await store(path, backend('model', bare)), model())
    expect(older.pass).toBe(true)
    expect(notesOf(older)).toMatch(/not compared: .*the chat template.*record or approve them again/)

    const other = join(scratch(), 'stored.jsonl')
    const reference = await store(other, model())
    writeFileSync(other, readFileSync(other, 'utf8').replace(/^.*"call":"chatPrompt".*\n/gm, ''))
    const partial = await gate(reference, model())
    expect(partial.pass).toBe(true)
    expect(notesOf(partial)).toContain('not compared: the chat template, since the reference')
  })
})
