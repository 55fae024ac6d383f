import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { DoesNotFitError } from '../../../../src/base/errors.ts'
import { question, recorded, runSharedDocument } from '../../../../src/core.ts'
import { CACHE_PRESETS } from '../../../../src/gates/shared-document/presets.ts'
import { sharedDocumentView } from '../../../../src/gates/shared-document/view.ts'
import { terminalSummary, terminalView } from '../../../../src/report/terminal.ts'
import type { Preset } from '../../../../src/tasks/presets.ts'
import { check, failures } from '../../../support/backends.ts'
import { scratch } from '../../../support/project.ts'
import { reportOf, suite } from '../../report/support.ts'
import { cachedChat, chatBackend, garbageAfter, render } from './scripted-chat.ts'
import { drifting, scenario, scripted } from './scripted.ts'

const { state } = scenario
const free = {
  name: 'free',
  state,
  questions: { sum: 'Sum it up.', who: { type: 'text', instructions: 'Who wrote?' } },
}
const talk = {
  name: 'talk',
  state,
  conversation: ['Sum it up.', 'Who wrote it, and on which day of the week?', 'Why?'],
}
const PRESETS = [undefined, 'port', '8-bit', '4-bit']
const WAYS = ['regret', 'text'] as const
const DECODE = 'writes what a cold one does'

const run = (backend, options = {}) => runSharedDocument({ backend, scenarios: [free], ...options } as any)
const decoded = async (backend, options = {}) => check(await run(backend, { checks: ['decode'], ...options }), DECODE)
const red = (words: string | RegExp) => ({ status: 'failed', message: expect.stringMatching(words) })
const whenWarm = (edit) => ({ change: (reply, cache) => cache === 'warm' && edit(reply) })
const blocks = (result) => reportOf([suite('cache', result)]).gates[0]!.findings.map(({ kind }) => kind)

describe.for(WAYS)('judged by %s', (by) => {
  test('a sound cache is green, with only chat, and every hit is counted', async () => {
    const result = await run(chatBackend(by), { scenarios: [free, talk] })
    expect(result.checks.map(({ name, status }) => [name, status])).toEqual([
      ['free: a second document gets its own replies', 'passed'],
      ['free: a warm cache writes what a cold one does', 'passed'],
      ['talk: a second document gets its own replies', 'passed'],
      ['talk: a growing conversation keeps its replies', 'passed'],
    ])
    expect([result.pass, blocks(result)]).toEqual([true, []])
    for (const { cached_tokens } of result.replies) expect(cached_tokens).toBeGreaterThan(state.length)
    expect(result.notes.some((note) => note.includes('compared as text'))).toBe(by === 'text')
  })

  test.for(PRESETS)('garbage after the first token is red under the preset %s', async (preset) => {
    const backend = chatBackend(by, { choose: garbageAfter(1) })
    const result = await run(backend, { scenarios: [free, talk], limits: { preset } })
    expect(failures(result)).toHaveLength(4)
    expect(check(result, DECODE)).toMatchObject(red(/changes 2 of 2 replies[^]*warm +".▸!!![^]*No preset allows/))
  })

  test('one broken reply does not hide among many long ones', async () => {
    const questions = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`q${at}`, `Question ${at}?`]))
    const choose = (ranked, at, request) => (render(request).includes(' 7?') ? garbageAfter(1)(ranked, at) : undefined)
    const options = { scenarios: [{ ...free, questions }], limits: { preset: '4-bit' }, maxTokens: 40 }
    expect(await decoded(chatBackend(by, { choose }), options)).toMatchObject(red(/1 of 30 replies[^]*q7/))
  })

  test('a near-tie is red under port, and green under 8-bit, to which a default that is too tight points', async () => {
    const choose = (ranked, at, request) =>
      at === 1 && render(request).includes('Question: Sum') ? ranked[1] : undefined
    const backend = chatBackend(by, { gap: 0.2, choose })
    const few = { maxTokens: 6 }
    expect(await decoded(backend, { ...few, limits: { preset: 'port' } })).toMatchObject({ status: 'failed' })
    expect(await decoded(backend, few)).toMatchObject(by === 'regret' ? { status: 'passed' } : red("preset: '8-bit'"))
    expect(await decoded(backend, { ...few, limits: { preset: '8-bit' } })).toMatchObject({
      status: 'passed',
      message: expect.stringContaining('1 of 2 replies changed within the limit'),
    })
    const tighter = by === 'regret' ? { maxRegret: 0.15 } : { maxSplitRate: 0.01 }
    expect(await decoded(backend, { ...few, limits: { preset: '8-bit', ...tighter } })).toMatchObject(
      red('Smallest limit that passes'),
    )
  })

  test.for<[string, object, RegExp]>([
    ['ends early', { choose: (_, at) => (at === 3 ? 0 : undefined) }, /regret 12|stops where the cold one goes on/],
    ['is empty', { choose: () => 0 }, /regret 12|writes nothing/],
    ['has other text than its tokens', whenWarm(({ message }) => (message.content = 'a !!!')), /a !!!|▸|stops/],
    [
      'is cut, and says that it is full',
      whenWarm((reply) => {
        Object.assign(reply, {
          tokens: reply.tokens.slice(0, 2),
          message: { content: reply.message.content.slice(0, 2) },
        })
        reply.usage.completion_tokens = 2
      }),
      /is cut after 2 tokens/,
    ],
    ['read less of the prompt', whenWarm(({ usage }) => usage.prompt_tokens--), /tokens warm, and \d+ cold/],
    ['has no message', whenWarm((reply) => delete reply.message), /the warm reply must be { message/],
  ])('a warm reply that %s is red', async ([, fault, words]) => {
    expect(await decoded(chatBackend(by, fault), { limits: { preset: '4-bit' } })).toMatchObject(red(words))
  })
})

describe('cache hits', () => {
  test('a cache that never hits is red, though the replies agree', async () => {
    expect(await decoded(chatBackend('regret', { reuse: () => 0 }))).toMatchObject(red('the cache never hits: 2 of 2'))
  })

  test('a hit on the template alone is none', async () => {
    expect(await decoded(chatBackend('text', { reuse: () => 6 }))).toMatchObject(red('the cache misses'))
  })

  test('a cache that works in blocks is green', async () => {
    const backend = chatBackend('text', { reuse: (shared) => shared - (shared % 16) })
    expect(failures(await run(backend, { scenarios: [free, talk] }))).toEqual([])
  })

  test('hits that are not reported are no evidence, and garbage is still red', async () => {
    const change = ({ usage }) => delete usage.prompt_tokens_details
    const result = await run(chatBackend('text', { change }))
    expect(result).toMatchObject({ pass: false, notes: [expect.stringContaining('reports no cached tokens')] })
    expect(check(result, DECODE)).toMatchObject({ status: 'not-run', requested: true })
    expect(await decoded(chatBackend('text', { change, choose: garbageAfter(1) }))).toMatchObject(red('split rate'))
  })

  test('a cold request that hits the cache is no reference', async () => {
    const { chat } = cachedChat({ choose: garbageAfter(1) })
    const backend = { name: 'always warm', open: () => ({ chat: (request) => chat(request) }) }
    expect(await decoded(backend)).toMatchObject(red('from the cache, so it is no reference'))
  })
})

describe('a conversation', () => {
  const talked = (backend) => run(backend, { scenarios: [talk], checks: ['conversation'] })

  test('grows by the warm replies, with no cold request between its turns', async () => {
    const backend = chatBackend('regret')
    const { replies } = await talked(backend)
    expect(backend.requests.map(({ cache }) => cache).join()).toBe('warm,warm,warm,warm,cold,cold,cold')
    expect(backend.requests[3].messages.map(({ content }) => content)).toEqual([
      `${state}\n\nQuestion: Sum it up.`,
      replies[0].warm,
      talk.conversation[1],
      replies[1].warm,
      'Why?',
    ])
    expect(replies[2].cached_tokens).toBe(replies[1].prompt_tokens + 16)
  })

  test('is red when only the document is reused', async () => {
    const result = await talked(chatBackend('regret', { reuse: (shared) => Math.min(shared, state.length + 17) }))
    expect(result.checks[0]).toMatchObject(red(/the cache misses[^]*turn 3/))
  })

  test('is red when only a later turn goes wrong', async () => {
    const choose = (ranked, at, { messages }) => (messages.length === 5 && at === 9 ? ranked[2] : undefined)
    expect((await talked(chatBackend('regret', { choose }))).checks[0]).toMatchObject(red(/1 of 3[^]*turn 3: regret 8/))
  })
})

test('by text, a fault that a cold request heals is not thinned out by the other wordings', async () => {
  // Only what the last reply wrote is stored wrongly.
  let written = Infinity
  let isSpoilt = false
  const backend = chatBackend('text', {
    reuse: (shared) => ((isSpoilt = shared > written), shared),
    choose: (ranked, at) => (isSpoilt ? garbageAfter(1)(ranked, at) : undefined),
    change: ({ usage }, cache) => (written = cache === 'warm' ? usage.prompt_tokens : Infinity),
  })
  const result = await run(backend, { scenarios: [talk], checks: ['conversation'], limits: { preset: '4-bit' } })
  expect(result.checks[0]).toMatchObject(red('changes 2 of 3 replies'))
})

test('a backend that scores from its broken cache cannot vouch for the warm reply', async () => {
  const { chat, scoring } = cachedChat({ choose: garbageAfter(1) })
  // As llama-server does, it reads the prompt afresh for the first row only.
  function* topTokens(request) {
    const [first, ...later] = scoring.topTokens(request)
    yield first
    for (const row of later) yield { ...row, tokens: ['!'.codePointAt(0), ...row.tokens.slice(0, -1)] }
  }
  const backend = { name: 'scores warm', open: () => ({ chat, ...scoring, topTokens }) }
  expect(await decoded(backend, { limits: { preset: '4-bit' } })).toMatchObject(red('changes 2 of 2 replies'))
})

test('by text, a split still counts when the other wordings do not fit', async () => {
  const change = (_, __, request) => {
    if (!/Question:( Sum| Who|<)/.test(render(request))) throw new DoesNotFitError('too long')
  }
  expect(await decoded(chatBackend('text', { choose: garbageAfter(1), change }))).toMatchObject(red('split rate'))
})

test('a recording passes on each warm request that is repeated, and replays the same verdict', async () => {
  vi.spyOn(console, 'warn').mockImplementation(() => {})
  const file = join(scratch(), 'cache.jsonl')
  const failing = async (backend, mode) =>
    failures(await run(recorded(backend, file, { mode }), { scenarios: [free, talk] })).length
  expect([await failing(chatBackend('regret'), 'record'), await failing(chatBackend('regret'), 'replay')]).toEqual([
    0, 0,
  ])
  rmSync(file)
  const broken = chatBackend('regret', { choose: garbageAfter(1) })
  expect([await failing(broken, 'record'), await failing(chatBackend('regret'), 'replay')]).toEqual([4, 4])
})

test('a stale document is red in a scenario with only free-form questions', async () => {
  const { chat } = cachedChat()
  const stale = (request, options) => {
    const content = state + request.messages[0].content.slice(state.length)
    return chat(options.cache === 'warm' ? { ...request, messages: [{ role: 'user', content }] } : request, options)
  }
  const result = await run({ name: 'stale', open: () => ({ chat: stale }) }, { limits: { preset: '4-bit' } })
  expect(failures(result).map(({ name }) => name)).toEqual(['free: a second document gets its own replies'])
})

test('a model that ignores its input blocks a release', async () => {
  const change = (reply) => Object.assign(reply, { message: { content: 'All is well.' }, tokens: undefined })
  const result = await run(chatBackend('text', { change }))
  expect(check(result, 'second document').message).toContain('a stale cache would not show')
  expect(blocks(result)).toEqual(['constantOutputs'])
})

test('replies that are empty on both sides prove nothing', async () => {
  const result = await run(chatBackend('text', { change: ({ message }) => (message.content = '') }))
  expect([result.pass, check(result, DECODE).message]).toEqual([
    false,
    'every reply is empty, so no token was compared',
  ])
})

describe('reasoning', () => {
  const thinking = (when, form = (text) => ({ content: null, reasoning_content: text })) => ({
    change: (reply, cache, request) => when(cache, request) && (reply.message = form(reply.message.content)),
  })
  const byDefault = (options) =>
    decoded(scripted({ chat: cachedChat(options).chat }), { scenarios: [scenario], checks: undefined })

  test.for([undefined, (text) => ({ content: `<think>${text}` })])('alone fails by that name: %#', async (form) => {
    const backend = chatBackend(
      'regret',
      thinking(() => true, form as any),
    )
    expect(await decoded(backend)).toMatchObject(red('sum: the cold reply holds only reasoning.*Raise maxTokens'))
  })

  test("is turned off for the gate's own questions, unless the cache is its cause", async () => {
    const unlessOff = (_, request) => request.chat_template_kwargs?.enable_thinking !== false
    expect((await byDefault(thinking(unlessOff))).status).toBe('passed')
    expect(await byDefault(thinking(() => true))).toMatchObject(red('only reasoning'))
    const onHits = thinking((cache, request) => cache === 'warm' && unlessOff(cache, request))
    expect(await byDefault(onHits)).toMatchObject(red('the warm reply holds only reasoning'))
  })
})

describe('beside questions with options', () => {
  const both = (options = {}, more = {}) => scripted({ chat: cachedChat(options).chat, ...more })

  test('the gate decodes by default', async () => {
    const result = await runSharedDocument({ backend: both({ choose: garbageAfter(1) }) })
    expect(
      failures(result)
        .map(({ name }) => name.split(': '))
        .map(([, name]) => name),
    ).toEqual(Array(2).fill('a warm cache writes what a cold one does'))
    expect(terminalSummary(reportOf([suite('cache', result)])).join('\n')).toContain('a warm cache writes')
  })

  test.for<[object, Preset]>([
    [{}, 'port'],
    [{ maxError: 0.01 }, 'port'],
    [{ maxError: 0.05 }, '8-bit'],
    [{ score: { characterisation: 0.05 } }, '8-bit'],
    [{ kind: 'calibration', format_version: 1, limits: { maxError: 0.05, maxMeanKl: 0.01 } }, '8-bit'],
    [{ maxError: 0.9 }, '4-bit'],
    [{ preset: 'port', maxError: 0.05 }, 'port'],
  ])('the limits %j hold the text of replies as %s does, and regret only by name', async ([limits, preset]) => {
    const choose = (ranked, at) => (at === 1 ? ranked[1] : undefined)
    const result = await run(both({}, { ...cachedChat({ gap: 0.3 }).scoring, chat: cachedChat({ choose }).chat }), {
      scenarios: [scenario],
      checks: ['agreement', 'decode'],
      limits,
    })
    const isNamed = 'preset' in limits
    expect(result.reply_limits).toEqual({ ...CACHE_PRESETS[preset].replies, ...(!isNamed && { maxRegret: 0.8 }) })
    expect(result.pass).toBe(!isNamed)
  })

  test('a free-form question never reaches answer', async () => {
    const asked = new Set()
    const change = (_, { questions }) => Object.values<any>(questions).forEach(({ type }) => asked.add(type))
    const questions = { refund: question.noul('Refund?'), why: 'Why?' }
    const result = await run(both({}, { change }), { scenarios: [{ ...scenario, questions }] })
    expect([result.pass, [...asked], result.replies.map(({ name }) => name)]).toEqual([true, ['noul'], ['why']])
  })

  test('a backend without chat gets a note, and blocks a release only for what the user asked', async () => {
    const backend = scripted({ first: (_, { type }) => 0.5 + type.length / 20 })
    const plain = await run(backend, { scenarios: [scenario] })
    expect(plain).toMatchObject({ pass: true, notes: [expect.stringContaining('the backend has no chat')] })
    expect([check(plain, DECODE).status, blocks(plain)]).toEqual(['not-run', []])
    for (const options of [{ scenarios: [scenario, talk] }, { scenarios: [scenario], maxTokens: 8 }])
      expect(blocks(await run(backend, options))).toEqual(['skipped'])
  })

  test('an image is not dropped on the way to chat', async () => {
    const { chat, requests } = cachedChat()
    const result = await run(scripted({ chat, vision: true }), { scenarios: ['image'] })
    expect([check(result, DECODE).status, requests]).toEqual(['not-run', []])
    expect(result.notes.join()).toContain('sends no image to chat')
  })
})

test('a request that does not fit is not run, unless only the warm cache refuses it', async () => {
  const refusing = (caches) =>
    chatBackend('text', {
      change(_, cache) {
        if (caches.includes(cache)) throw new DoesNotFitError('too long')
      },
    })
  expect(await decoded(refusing(['warm', 'cold']))).toMatchObject({ status: 'not-run', requested: true })
  expect(await decoded(refusing(['warm']))).toMatchObject(red('only the warm cache refuses the request: too long'))
})

describe('presets, for questions with options', () => {
  const agreement = async (drift, limits?) =>
    check(await run(drifting({ noul: drift }, 0.48), { scenarios: [scenario], limits }), 'answers agree')

  test('allow rounding and the near-tie that it reverses, and a limit overrides theirs', async () => {
    expect(await agreement(0.05)).toMatchObject(red("preset: '8-bit'"))
    expect((await agreement(0.05, { preset: 'port' })).status).toBe('failed')
    expect((await agreement(0.05, { preset: '8-bit' })).status).toBe('passed')
    expect((await agreement(0.05, { preset: '8-bit', noul: { maxError: 0.04 } })).status).toBe('failed')
  })

  test('are not advised where none would pass', async () => {
    expect((await agreement(0.3)).message).not.toContain('preset')
    expect((await agreement(0.3, { preset: '4-bit' })).status).toBe('failed')
  })

  test('do not excuse a stale cache', async () => {
    const backend = scripted({
      first: (request) => (request.mode === 'shared' || request.state === state ? 0.8 : 0.75),
    })
    const result = await run(backend, { scenarios: [scenario], limits: { preset: '4-bit' } })
    expect(check(result, 'second document')).toMatchObject(red('the cache is stale'))
  })
})

describe('planted faults', () => {
  const withFaults = async (backend, options = {}) => {
    vi.stubEnv('MODEL_GATES_FAULTS', '1')
    onTestFinished(() => void vi.unstubAllEnvs())
    const { faults } = (await run(backend, { limits: { preset: '4-bit' }, ...options })).strength!
    return (status) => faults.filter((one) => one.status === status).map(({ name }) => name)
  }
  const IN_REPLIES = [
    'garbage after the first word',
    'a reply that ends after its first word',
    'a cache that never hits',
  ]

  test.for(WAYS)('in warm replies are caught by %s under the widest preset', async (by) => {
    const named = await withFaults(chatBackend(by))
    expect([named('caught'), named('missed')]).toEqual([['a stale cache', ...IN_REPLIES], []])
  })

  test('get through a gate that does not decode', async () => {
    const named = await withFaults(scripted({ chat: cachedChat().chat }), {
      scenarios: [scenario],
      checks: ['agreement'],
    })
    expect(named('missed')).toEqual(expect.arrayContaining(IN_REPLIES))
  })
})

test('the view shows where a reply parts, and opens a result that has no replies', async () => {
  const result = await run(chatBackend('regret', { choose: garbageAfter(3) }), { checks: ['decode'] })
  expect(terminalView(sharedDocumentView(result))).toMatch(/free: sum .*▸!!!.* \d+ of \d+ +regret 12 of 0.8/)
  const older = { ...result, replies: undefined, reply_limits: undefined }
  expect(sharedDocumentView(older).filter(Boolean)).toEqual([])
})

const having = (fields) => ({ scenarios: [{ ...free, ...fields }] })

test.for<[object, string, ('regret' | 'text')?]>([
  [having({ questions: { q: ' ' } }), 'question "q" must be a string that is not blank'],
  [having({ questions: { q: { type: 'text', instructions: 'a', criteria: [] } } }), 'unknown option "criteria"'],
  [having({ questions: undefined }), 'questions is required'],
  [having({ conversation: [{ role: 'user' }] }), 'conversation must be an array in which each item is a string'],
  [having({ expected: { sum: 'a' } }), 'expected.sum is for a free-form question'],
  [having({ images: ['photo.png'] }), 'take no images'],
  [{ checks: ['second-document'] }, 'has a free-form question, so checks must include "decode"'],
  [{ scenarios: [talk], checks: ['decode'] }, 'has a conversation, so checks must include "conversation"'],
  [{ checks: ['decode', 'conversation'] }, '"conversation", which suits none'],
  [{ checks: ['decode', 'reorder'] }, '"reorder", which suits none'],
  [{ scenarios: [scenario], checks: ['agreement'], maxTokens: 8 }, 'maxTokens has no effect'],
  [{ branchBatchSize: 2 }, 'branchBatchSize has no effect'],
  [{ limits: { maxError: 0.1 } }, 'maxError has no effect'],
  [{ maxTokens: 1 }, 'maxTokens must be a whole number of 2 or more'],
  [{ limits: { preset: 'int8' } }, 'preset must be "port" or "8-bit" or "4-bit"'],
  [{ limits: { maxSplitRate: 0.5 } }, 'maxSplitRate must be a number from 0 to below 0.5'],
  [{ limits: { maxSplitRate: 0.1 } }, 'maxSplitRate has no effect', 'regret'],
  [{ limits: { maxRegret: 1 } }, 'maxRegret needs a backend that can score'],
])('misuse throws: %#', async ([options, message, by = 'text']) => {
  await expect(run(chatBackend(by), options)).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(message),
  })
})
