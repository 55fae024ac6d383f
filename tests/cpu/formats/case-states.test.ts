import { join, relative } from 'node:path'
import { expect, test } from 'vitest'
import type { Holds } from '../../../src/formats/cases/state.ts'
import { readCases } from '../../../src/formats/manifest.ts'
import { scratch } from '../../support/project.ts'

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
