import { join, relative } from 'node:path'
import { expect, test } from 'vitest'
import type { Holds } from '../../../../src/formats/cases/case.ts'
import { readCases } from '../../../../src/formats/manifest.ts'
import { scratch } from '../../../support/project.ts'

const states = async (holds: Holds, source: unknown[] | string) =>
  (await readCases(source, { holds })).cases.map(({ state }) => state)

test('a text is a bare string, a state or a text', async () => {
  expect(await states('text', ['a', { state: 'b' }, { text: 'c' }])).toEqual(['a', 'b', 'c'])
})

test.for(['image', 'audio'] as const)(
  'the path of an %s is taken from its file, or the working folder',
  async (holds) => {
    const folder = scratch({ 'cases.jsonl': '"a.bin"', 'a.bin': 'x' })
    const path = join(folder, 'a.bin')
    expect(await states(holds, join(folder, 'cases.jsonl'))).toEqual([path])
    expect(await states(holds, [relative('.', path)])).toEqual([path])
    await expect(states(holds, ['absent.bin'])).rejects.toThrow(/cases\[0\]: there is no file .*absent.bin/)
  },
)

test('an image may be bytes', async () => {
  const bytes = Buffer.from('x')
  expect(await states('image', [bytes, { state: bytes }])).toEqual([bytes, bytes])
})

test('a ranking is the row, or its state', async () => {
  const ranking = { query: 'q', documents: ['a', 'b'] }
  expect(await states('ranking', [{ ...ranking, suite: 's' }, { state: ranking }])).toEqual([ranking, ranking])
  await expect(states('ranking', [{ query: 'q', documents: [] }])).rejects.toThrow('cases[0]: documents must be')
})

test('tensors are the row, its state or a file', async () => {
  const feeds = { ids: { dims: [1], data: BigInt64Array.of(2n ** 62n) } }
  const path = join(scratch({ 'feeds.json': '{"x":[1.5,2]}' }), 'feeds.json')
  expect(await states('tensors', [feeds, { state: feeds }, path])).toMatchObject([feeds, feeds, { x: { dims: [2] } }])
})

test('a graph may have inputs named state and index', async () => {
  const tensor = { dims: [1], data: Float32Array.of(1) }
  const feeds = { input: tensor, state: tensor, index: tensor }
  expect(await states('tensors', [{ ...feeds, suite: 'speech' }])).toEqual([feeds])
})

test('a long integer in a file of tensors stays exact', async () => {
  const path = join(scratch({ 'feeds.jsonl': '{"ids":[9007199254740993]}' }), 'feeds.jsonl')
  expect(await states('tensors', path)).toEqual([{ ids: [9007199254740993n] }])
})

test("a sheet's cell may spell a list", async () => {
  const folder = scratch({
    'rank.csv': `query,documents\nq,"['it\\'s', ""b'"", 'c""']"\nr,"[""x"",""y""]"`,
    'run.csv': 'x,y\n1.5,"[1,2]"',
  })
  expect(await states('ranking', join(folder, 'rank.csv'))).toEqual([
    { query: 'q', documents: ["it's", "b'", 'c"'] },
    { query: 'r', documents: ['x', 'y'] },
  ])
  expect(await states('tensors', join(folder, 'run.csv'))).toEqual([{ x: 1.5, y: [1, 2] }])
})

test('documents may be columns, of which the last may be empty', async () => {
  const path = join(scratch({ 'rank.csv': 'ask,d1,d2,d3\nq,a,b,' }), 'rank.csv')
  const { cases } = await readCases(path, {
    holds: 'ranking',
    columns: { query: 'ask', documents: ['d1', 'd2', 'd3'] },
  })
  expect(cases[0].state).toEqual({ query: 'q', documents: ['a', 'b'] })
})

test('images beside a state reach the model, and any other image is noted', async () => {
  const folder = scratch({ 'cases.jsonl': '{"state":"What?","images":["a.png"]}', 'a.png': 'x' })
  const { cases } = await readCases(join(folder, 'cases.jsonl'), {})
  expect(cases[0].state).toEqual({ text: 'What?', images: [join(folder, 'a.png')] })

  const loose = await readCases([{ state: { images: 'a.png' } }, { state: { text: 'x', image: 'a.png' } }], {})
  expect(loose.cases[0].state).toEqual({ text: '', images: ['a.png'] })
  expect(loose.notes).toEqual([expect.stringMatching(/^1 case with an image .* sent as JSON.*cases\[1\]/)])
})

test('a path is an image only to a reference that sees', async () => {
  const path = join(scratch({ 'a.png': 'x' }), 'a.png')
  const stateFor = async (vision: boolean) =>
    (await readCases([path], { reference: async () => ({ vision }) })).cases[0].state
  expect([await stateFor(true), await stateFor(false)]).toEqual([{ text: '', images: [path] }, path])
})
