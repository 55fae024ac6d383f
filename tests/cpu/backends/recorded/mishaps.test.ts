import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { defineBackend, recorded, runBackendAgreement } from '../../../../src/core.ts'
import { joinParts } from '../../../../src/gates/merge.ts'
import { collect, opened } from '../../../support/backends.ts'
import { scratch } from '../../../support/project.ts'

beforeEach(() => vi.spyOn(console, 'warn').mockImplementation(() => {}).mockRestore)

const healthy = ({ state }) => [1 / state.length, 1 - 1 / state.length]
const fake = (name: string, classify) => defineBackend({ name, open: () => ({ classify }) })

function setUp() {
  const folder = scratch()
  const path = join(folder, 'reference.jsonl')
  const model = { runtime: 'rt 1', classify: healthy as any, asked: [] as string[], more: {} }
  const backend = defineBackend({
    name: 'mine',
    identity: () => ({ runtime: model.runtime }),
    open: () => ({ classify: (input: any) => (model.asked.push(input.state), model.classify(input)), ...model.more }),
  })
  const gate = (mode, states = ['abc', 'défg', 'hijkl'], classify: any = healthy) =>
    runBackendAgreement({
      reference: recorded(backend, path, { mode }),
      candidate: fake('candidate', classify),
      cases: states.map((state) => ({ state, options: ['a', 'b'] })),
    })
  const lines = () => readFileSync(path, 'utf8').trimEnd().split('\n')
  return { folder, path, model, backend, gate, lines }
}

describe('a file that was cut or edited', () => {
  test('keeps its whole lines wherever the last one is cut, and is mended by the next answer', async () => {
    const { backend, path, model, lines } = setUp()
    model.more = { detokenize: ([id]) => `é${id}€` }
    const ask = async (mode, id: number) => (await opened(recorded(backend, path, { mode }))).detokenize([id])
    for (const id of [1, 2]) await ask('record', id)
    const whole = readFileSync(path)
    for (let cut = 2; cut <= Buffer.byteLength(lines()[2]!); cut++) {
      writeFileSync(path, whole.subarray(0, -cut))
      expect(await ask('replay', 1)).toBe('é1€')
      await expect(ask('replay', 2)).rejects.toThrow(
        /has no answer to detokenize\(\[2\]\), and its line 3 is cut short/,
      )
      expect(await ask('record', 2)).toBe('é2€')
      expect(readFileSync(path)).toEqual(whole)
    }
  })

  test.for([
    ['no final line feed', (text) => text.trimEnd()],
    ['two lines run together', (text) => text.replace(/\n(.*\n)$/, '$1')],
    ['an answer on the first line', (text) => text.replace('\n', '')],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['UTF-16, big-endian', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ] as const)('loses nothing with %s', async ([, edit]) => {
    const { gate, path, model, lines } = setUp()
    await gate('record')
    writeFileSync(path, edit(readFileSync(path, 'utf8')))
    model.asked = []
    const more = ['abc', 'défg', 'hijkl', 'mnopqr']
    expect([(await gate('record', more)).pass, model.asked]).toEqual([true, ['mnopqr']])
    expect(lines().map((line) => JSON.parse(line))).toHaveLength(5)
    expect((await gate('replay', more)).checked).toBe(4)
  })
})

describe('a broken answer', () => {
  test.for([
    ['NaN', [NaN, NaN]],
    ['nothing', undefined],
    ['too few values', [1]],
  ] as const)('of %s names the recording, and is asked for again once the backend is mended', async ([, broken]) => {
    const { gate, model, lines } = setUp()
    model.classify = (input) => (input.state === 'défg' ? broken : healthy(input))
    await expect(gate('record')).rejects.toThrow(/the reference's case cases\/1[^]*answers from .*reference.jsonl/)
    await expect(gate('replay')).rejects.toThrow(/answers from .*reference.jsonl/)
    Object.assign(model, { classify: healthy, asked: [] })
    expect([(await gate('record')).pass, model.asked]).toEqual([true, ['défg', 'hijkl']])
    expect([(await gate('replay')).pass, lines().length]).toEqual([true, 4])
  })

  test('among logits is asked for again, and a masked logit is not', async () => {
    const { backend, path, model } = setUp()
    const score = async (logit: number) => {
      model.more = { scoreTokens: () => [Float32Array.of(1, logit)] }
      return (await collect((await opened(recorded(backend, path, { mode: 'record' }))).scoreTokens([7])))[0]![1]
    }
    expect([await score(NaN), await score(-Infinity), await score(2)]).toEqual([NaN, -Infinity, -Infinity])
  })
})

describe('a stale recording', () => {
  const failing = (input) => (input.state === 'hijkl' ? Promise.reject(new Error('out of memory')) : healthy(input))

  test.for(['reference', 'candidate'])(
    'is kept when the %s fails, and its successor goes on from there',
    async (side) => {
      const { gate, path, model, folder, lines } = setUp()
      await gate('record')
      const before = readFileSync(path, 'utf8')
      Object.assign(model, { runtime: 'rt 2', classify: side === 'reference' ? failing : healthy })
      const states = ['abc', 'défg', 'hijkl', 'mnopqr']
      const outcome = await gate('record', states, side === 'candidate' ? failing : healthy).catch((error) => error)
      expect([outcome.pass, readFileSync(path, 'utf8')]).toEqual([side === 'candidate' ? false : undefined, before])
      expect((await gate('replay', ['abc'])).notes.join()).toContain('the recording is stale, and')

      Object.assign(model, { classify: healthy, asked: [] })
      expect((await gate('record', states)).blockers).toEqual([expect.objectContaining({ kind: 'freshRecording' })])
      expect(model.asked).not.toContain('abc')
      expect([readdirSync(folder), lines().length]).toEqual([['reference.jsonl'], 5])
      expect(lines()[0]).toContain('rt 2')
    },
  )

  test('keeps its large answers until then, and a worker that is still recording loses nothing', async () => {
    const { backend, path, model } = setUp()
    model.more = { scoreTokens: (tokens) => [Float32Array.of(tokens[0], 0)] }
    const open = (mode: any = 'record') => opened(recorded(backend, path, { mode }))
    const data = () => readdirSync(`${path}.data`)
    await collect((await open()).scoreTokens([1]))
    const [old] = data()
    model.runtime = 'rt 2'
    const [first, second] = [await open(), await open()]
    await collect(first.scoreTokens([1]))
    expect(data()).toContain(old)
    await first.close()
    expect(data()).not.toContain(old)
    await collect(second.scoreTokens([2]))
    const replay = await open('replay')
    for (const token of [1, 2]) expect((await collect(replay.scoreTokens([token])))[0]![0]).toBe(token)
    expect([existsSync(`${path}.next`), replay.unverified]).toEqual([false, []])
  })
})

test('what an interrupted write left is removed, and a write that is under way is not', async () => {
  const { gate, path } = setUp()
  await gate('record')
  mkdirSync(`${path}.data`)
  const key = 'a'.repeat(32)
  const kept = [`${key}.${process.pid}-0123abcd.incomplete`, 'notes.0123abcd.incomplete']
  // No system gives out a process id this large.
  for (const name of [...kept, `${key}.0123abcd.incomplete`, `${key}.${2 ** 31 - 1}-0123abcd.incomplete`])
    appendFileSync(join(`${path}.data`, name), 'half')
  await gate('replay')
  expect(readdirSync(`${path}.data`)).toHaveLength(4)
  await gate('record')
  expect(readdirSync(`${path}.data`)).toEqual(kept)
})

test('two backends of one name cannot share a recording in a gate', async () => {
  const folder = scratch()
  const side = (top: number, file: string) =>
    recorded(
      fake('mine', () => [top, 1 - top]),
      join(folder, file),
      { mode: 'record' },
    )
  const gate = (file: string) =>
    runBackendAgreement({
      reference: side(0.9, 'a.jsonl'),
      candidate: side(0.1, file),
      cases: [{ state: 'x', options: ['a', 'b'] }],
    })
  await expect(gate('a.jsonl')).rejects.toThrow(/both sides are recorded in .*a.jsonl/)
  expect([(await gate('b.jsonl')).pass, (await gate('b.jsonl')).pass]).toEqual([false, false])
})

test('a release never fills a recording from the model under test, so it does not pass when it is run again', async () => {
  const { backend, path, model, lines } = setUp()
  const gate = (candidate, ...states) =>
    runBackendAgreement({
      reference: recorded(backend, path, { mode: 'record' }),
      candidate,
      cases: states.map((state) => ({ state, options: ['a', 'b'] })),
    })
  expect((await gate(backend, 'abc')).notes[0]).toMatch(/was filled from the model under test.*use approved\(\)/)
  vi.stubEnv('MODEL_GATES_RELEASE', '1')
  onTestFinished(() => void vi.unstubAllEnvs())
  // It may have been filled a minute ago, from a broken model.
  expect(await gate(backend, 'abc')).toMatchObject({ pass: true, blockers: [{ kind: 'sameModel' }] })
  expect((await gate(fake('another', healthy), 'abc')).blockers).toBeUndefined()
  const replayed = { reference: recorded(backend, path, { mode: 'replay' }), candidate: backend }
  await expect(runBackendAgreement({ ...replayed, cases: ['new'], options: ['a', 'b'] })).rejects.toThrow(
    'use approved()',
  )
  const parts = []
  for (const index of [1, 2]) {
    vi.stubEnv('MODEL_GATES_SHARD', `${index}/2`)
    parts.push(await runBackendAgreement({ ...replayed, cases: ['abc', 'abc'], options: ['a', 'b'] }))
  }
  vi.stubEnv('MODEL_GATES_SHARD', undefined)
  expect(joinParts(parts).blockers).toMatchObject([{ kind: 'sameModel' }])

  model.classify = () => [0.9, 0.1]
  for (const candidate of [backend, { ...backend }])
    await expect(gate(candidate, 'reworded')).rejects.toThrow('a release does not fill')
  expect([lines().length, (await gate(backend, 'abc')).pass]).toEqual([2, false])
  expect([(await gate(fake('another', healthy), 'reworded')).pass, lines().length]).toEqual([false, 3])
})
