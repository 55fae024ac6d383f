import { copyFileSync, cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test, vi } from 'vitest'
import { defineBackend, DoesNotFitError, recorded, runBackendAgreement } from '../../../../src/core.ts'
import { solidPng } from '../../../../src/formats/solid-png.ts'
import { behindOf, withBehind } from '../../../../src/kinds/distribution/behind.ts'
import { failures, opened } from '../../../support/backends.ts'
import { backend } from '../../../support/classifiers.ts'
import { scratch } from '../../../support/project.ts'
import { toy } from '../../gates/contract/toy-model.ts'

beforeEach(() => vi.spyOn(console, 'warn').mockImplementation(() => {}).mockRestore)

/** The same recording, as it is made and as CI sees it, with no model behind it. */
function recording(abilities: object, folder = scratch()) {
  const path = join(folder, 'reference.jsonl')
  const open = typeof abilities === 'function' ? (abilities as any) : () => abilities
  return {
    path,
    record: recorded(defineBackend({ name: 'mine', open }), path, { mode: 'record', version: '1' }),
    replay: recorded(backend('mine', {}), path, { mode: 'replay', version: '1' }),
  }
}

const options = ['a', 'b'].map((key) => ({ key, label: key }))

test('every new ability and fact replays as it was given', async () => {
  const folder = scratch({ 'a.wav': 'RIFF one' })
  const calls: [string, ...unknown[]][] = [
    ['rank', { query: 'q', documents: ['a', 'b'] }],
    ['tag', 'Ada met Alan'],
    ['detect', solidPng(32, 32, [1, 2, 3])],
    ['transcribe', join(folder, 'a.wav')],
    ['inputTokens', 'a text'],
    ['inputTokens', { query: 'q', documents: ['a', 'b'] }],
  ]
  const model = { ...toy, abilityNotes: { tag: 'it tags capitals' } }
  const { record, replay } = recording(model)
  for (const side of [record, replay]) {
    const open = await opened(side)
    for (const [name, ...args] of calls) expect(await open[name](...args)).toEqual(await toy[name](...args))
    expect(open).toMatchObject({ labels: toy.labels, inputPorts: toy.inputPorts, abilityNotes: model.abilityNotes })
  }
})

test("a text's role is part of the key, and no role is the same as none given", async () => {
  const { record, replay } = recording({
    embed: (_, role) => ({ data: [role?.length ?? 0], dims: [1, 1] }),
    inputTokens: (_, role) => ({ sequences: [[role?.length ?? 0]], cut: false, vocabulary: 9 }),
  })
  const live = await opened(record)
  for (const role of [[], ['query']] as const)
    await Promise.all([live.embed(['a'], ...role), live.inputTokens('a', ...role)])
  const { embed, inputTokens } = await opened(replay)
  expect([(await embed(['a'], undefined)).data, (await embed(['a'], 'query')).data]).toEqual([[0], [5]])
  expect((await inputTokens('a', 'query')).sequences).toEqual([[5]])
  await expect(inputTokens('a', 'document')).rejects.toThrow('has no answer to inputTokens("a","document")')
})

test.for([
  ['detect', solidPng(32, 32, [1, 2, 3]), solidPng(32, 32, [3, 2, 1])],
  ['transcribe', 'RIFF one', 'RIFF two'],
] as const)("%s goes by a file's content", async ([name, content, other]) => {
  const folder = scratch({ first: content })
  const [first, moved] = [join(folder, 'first'), join(folder, 'moved')]
  const { record, replay } = recording(toy)
  const answer = await (await opened(record))[name](first)
  const ask = (await opened(replay))[name]
  copyFileSync(first, moved)
  expect(await ask(moved)).toEqual(answer)
  writeFileSync(first, other)
  await expect(ask(first)).rejects.toThrow(`has no answer to ${name}(`)
  await expect(ask(join(folder, 'absent'))).rejects.toThrow(/absent/)
})

test.for([2, 2000])('what lies behind a row of %d classes survives, alone and in a batch', async (count) => {
  const classes = Object.fromEntries(Array.from({ length: count }, (_, at) => [`class ${at}`, 1 / (3 + at)]))
  const behind = { logits: [1, -Infinity], classes }
  const classify = ({ state }) => withBehind([0.9, 0.1], state === 'bare' ? undefined : behind)
  const { record, replay, path } = recording({ classify, classifyBatch: (inputs) => inputs.map(classify) })
  const inputs = ['bare', 'x'].map((state) => ({ state, options }))
  for (const side of [record, replay]) {
    const open = await opened(side)
    expect(behindOf(await open.classify(inputs[1]))).toEqual(behind)
    expect((await open.classifyBatch(inputs)).map(behindOf)).toEqual([undefined, behind])
  }
  if (count === 2) return
  for (const name of readdirSync(`${path}.data`)) rmSync(join(`${path}.data`, name))
  await expect((await opened(replay)).classify(inputs[1])).rejects.toThrow('has no answer')
})

test('a gate against a replay sees a shift that only the scores behind the row show', async () => {
  const scoring = (score: number) => ({ classify: () => withBehind([0.5, 0.5], { scores: { a: score, b: score } }) })
  const { record, replay } = recording(scoring(0.9))
  const passes = async (reference, score) =>
    (
      await runBackendAgreement({
        reference,
        candidate: backend('new', scoring(score)),
        cases: [{ state: 'x', options: ['a', 'b'] }],
      })
    ).pass
  expect([await passes(record, 0.9), await passes(replay, 0.9), await passes(replay, 0.1)]).toEqual([true, true, false])
})

test('truncate reaches the backend, and an answer made with it is never replayed without it, or the reverse', async () => {
  const { record, replay } = recording(({ truncate }) => ({
    tag(text) {
      if (!truncate) throw new DoesNotFitError('too long')
      return toy.tag(text)
    },
  }))
  const context = { device: { kind: 'cpu' }, signal: new AbortController().signal } as const
  const tag = async (side, text, more = {}) => (await side.open({ ...context, ...more })).tag(text)
  const cut = { truncate: true }
  expect(await tag(record, 'Ada', cut)).toHaveLength(1)
  await expect(tag(record, 'Alan')).rejects.toThrow('too long')

  expect(await tag(replay, 'Ada', cut)).toHaveLength(1)
  await expect(tag(replay, 'Alan')).rejects.toThrow('too long')
  await expect(tag(replay, 'Ada')).rejects.toThrow('has no answer to tag("Ada") without truncate')
  await expect(tag(replay, 'Alan', cut)).rejects.toThrow('has no answer to tag("Alan") with truncate')
})

test("members of a backend's own are not recorded as abilities of that name", async () => {
  const labels: any = { size: 2n }
  const open = await opened(recording({ classify: toy.classify, rank: 0, labels }).record)
  expect([open.rank, open.labels]).toEqual([undefined, undefined])
})

test("a gate replays the first release's recording beside a candidate that shows more, and notes it", async () => {
  const folder = scratch({ 'model.bin': '0.9' })
  cpSync(join(import.meta.dirname, 'data', 'recording-v1'), folder, { recursive: true })
  const identity = () => ({ runtime: 'rt 1', files: [join(folder, 'model.bin')], settings: { threads: 1 } })
  const old = defineBackend({ name: 'mine', identity, open: () => ({}) })
  const gate = (top: number) =>
    runBackendAgreement({
      reference: recorded(old, join(folder, 'reference.jsonl'), { mode: 'replay' }),
      candidate: backend('new', {
        labels: ['a', 'b', 'c'],
        inputTokens: toy.inputTokens,
        classify: () => withBehind([top, 1 - top], { logits: [2, 0], classes: { a: 0.8, b: 0.1, c: 0.1 } }),
      }),
      cases: [{ state: 'x', options: { a: 'A', b: 'B' } }],
    })
  const result = await gate(0.9)
  expect(failures(result)).toEqual([])
  expect(result.notes.join('\n')).toContain('an earlier release made its recording')
  expect((await gate(0.7)).pass).toBe(false)
})
