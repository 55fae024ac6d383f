import { beforeEach, expect, test, vi } from 'vitest'
import { defineBackend, GateInputError, runBackendContract } from '../../../../src/core.ts'
import { solidPng } from '../../../../src/formats/solid-png.ts'
import { FAULTS, raise, resetCalls } from './faults.ts'
import { samples, toy } from './toy-model.ts'

beforeEach(resetCalls)

const climb = (abilities: any, options = {}) =>
  runBackendContract({ backend: defineBackend({ name: 'toy', open: () => abilities }), samples, ...options })
const having = (status: string, { checks }: Awaited<ReturnType<typeof climb>>) =>
  checks.filter((check) => check.status === status)

test('a sound backend passes every rung, and is closed once', async () => {
  const close = vi.fn()
  const result = await climb({ ...toy, close })
  expect(having('passed', result)).toEqual(result.checks)
  expect(result.pass).toBe(true)
  expect(result.abilities).toHaveLength(27)
  expect(close).toHaveBeenCalledOnce()

  const neverRed = result.checks.filter(({ name }) => !FAULTS.some(([rung]) => name.startsWith(rung)))
  expect(neverRed.map(({ name }) => name)).toEqual(['it opens'])
})

test.for(FAULTS)('"%s" is the first to fail, with %s', async ([rung, message, fault]) => {
  const result = await climb({ ...toy, ...fault })
  const [first] = having('failed', result)
  expect(first?.name.slice(0, rung.length)).toBe(rung)
  expect(first.message).toMatch(message)
  expect(first.message).toMatch(/\n\nNext: \w/)
  expect(result.pass).toBe(false)
})

test.for([
  [raise('no weights'), 'it opens', 'no weights'],
  [() => undefined, 'it opens', 'open() returned undefined'],
  [
    () => ({ tokenize: toy.tokenize }),
    'it has an ability that gives outputs',
    'start with classify({ state, options })',
  ],
  [() => ({ classify: raise('to do') }), 'classify: results are finite and well formed', 'to do'],
] as const)('one rung fails, and those that rest on it are not run: %#', async ([open, name, message]) => {
  const result = await runBackendContract({ backend: { name: 'new', open: open as any } })
  expect(having('failed', result)).toEqual([{ name, status: 'failed', message: expect.stringContaining(message) }])
  expect(result.checks.find((check) => check.name.startsWith('classify: a repeat'))).toMatchObject({
    status: 'not-run',
    message: `it rests on "${name}"`,
  })
})

test('a missing ability is not run, unless it was promised', async () => {
  const result = await climb({ classify: toy.classify })
  expect(result.pass).toBe(true)
  expect(having('not-run', result).map(({ message }) => message)).toContain('the backend has no contextSize')

  const promised = await climb({ classify: toy.classify }, { abilities: ['classify', 'embed'] })
  expect(having('failed', promised)).toMatchObject([
    { name: 'it has embed', message: expect.stringContaining('embed(texts)') },
  ])
})

test('a graph with no sample feeds does not pass, since nothing ran', async () => {
  const result = await climb({ run: toy.run }, { samples: {} })
  expect(result.pass).toBe(false)
  expect(having('not-run', result).map(({ message }) => message)).toContain('give it inputs in samples.run')
})

test('a graph with inputPorts runs on made-up feeds, and one that refuses them is asked for samples', async () => {
  const { run, inputPorts } = toy
  expect((await climb({ run, inputPorts }, { samples: {} })).pass).toBe(true)
  const picky = await climb({ run: raise('too short'), inputPorts }, { samples: {} })
  expect([picky.pass, having('failed', picky)]).toEqual([false, []])
  expect(having('not-run', picky).map(({ message }) => message)).toContain(
    'give it inputs in samples.run. On made-up ones: sample 1: too short',
  )
})

test.for(['tag', 'detect', 'transcribe'])(
  'a %s that finds nothing in the built-in samples has proved nothing',
  async (name) => {
    const result = await climb({ [name]: () => [] }, { samples: {} })
    expect([result.pass, having('failed', result)]).toEqual([false, []])
    expect(having('not-run', result).some(({ message }) => message.includes(`samples.${name}`))).toBe(true)
  },
)

test("a box is held to the size of the user's own image", async () => {
  const images = (size: number) => ({ samples: { detect: [1, 2].map((red) => solidPng(size, 32, [red, 0, 0])) } })
  expect((await climb({ detect: toy.detect }, images(32))).pass).toBe(true)
  expect(having('failed', await climb({ detect: toy.detect }, images(8)))).toMatchObject([
    { message: expect.stringContaining('sample 1 is 8 by 32') },
  ])
})

test("members of a backend's own, named like a later ability, do not fail it unless that was promised", async () => {
  const own = { classify: toy.classify, rank: 0, tag: 'v2', labels: new Map(), label: ['a'], rand() {}, tags() {} }
  const result = await climb(own)
  expect([result.pass, result.abilities]).toEqual([true, ['classify']])
  expect(result.checks[1].message).toContain('its tag is taken as its own')
  expect(having('failed', await climb(own, { abilities: ['classify', 'tag'] }))).toMatchObject([
    { message: expect.stringContaining('tag must be a function, not "v2"') },
  ])
  expect(having('failed', await climb({ tags() {} }))[0].message).toContain('Did you mean "tag"?')
})

test.for<[string, object]>([
  ['chat', { chat: (text: string) => text.trim() }],
  ['chat', { chat: () => 'Hello.', chart() {}, chat_prompt() {} }],
  ['chatPrompt', { chatPrompt: (text: string) => `<user>${text}` }],
  ['specialTokens', { specialTokens: { eos: '</s>' } }],
])("a backend's own %s fails it only when that was promised: %#", async ([name, own]) => {
  const result = await climb({ classify: toy.classify, ...own })
  expect([result.pass, having('failed', result)]).toEqual([true, []])
  expect(result.checks.some(({ message }) => message.match(`its ${name} .*is taken as its own`))).toBe(true)
  expect((await climb({ classify: toy.classify, ...own }, { abilities: ['classify', name] })).pass).toBe(false)
})

test('a chat that is all that a backend has must be the ability, and a prompt alone proves nothing', async () => {
  expect(having('failed', await climb({ chat: () => 'Hello.' }))[0].message).toContain('"Hello.", with no message')
  expect((await climb({ chat: toy.chat })).pass).toBe(true)
  expect((await climb({ run: toy.run, chatPrompt: toy.chatPrompt }, { samples: {} })).pass).toBe(false)
})

test('a template that refuses a system prompt by name is not held to one', async () => {
  const chat = (request: any) =>
    request.messages[0].role === 'system' ? Promise.reject(new GateInputError('no system role')) : toy.chat(request)
  const result = await climb({ chat })
  expect(result.pass).toBe(true)
  expect(having('not-run', result).map(({ message }) => message)).toContain(
    'it refuses a system prompt: no system role',
  )
})

test('takes a class with private members, labels of its own and independent outputs', async () => {
  class Tagger {
    #bias = 0.9
    classify({ state }: any) {
      return { spam: this.#bias, long: state.length / 10 }
    }
  }
  const options = ['spam', 'long'].map((key) => ({ key, label: key }))
  const own = { samples: { classify: ['short', 'longer'].map((state) => ({ state, options })) } }
  expect((await climb(new Tagger(), { ...own, independent: true })).pass).toBe(true)
  expect((await climb(new Tagger(), own)).pass).toBe(false)
})

test('misuse throws', async () => {
  await expect(climb(toy, { sample: {} })).rejects.toThrow('Did you mean "samples"?')
  await expect(climb(toy, { samples: { embed: ['one'] } })).rejects.toThrow('embed must be two or more strings')
  await expect(climb(toy, { abilities: ['clasify'] })).rejects.toThrow(GateInputError)
  const open = () => Promise.reject(new GateInputError('no such file'))
  await expect(runBackendContract({ backend: { name: 'lost', open } })).rejects.toThrow('no such file')
})
