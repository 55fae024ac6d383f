import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readCases } from '../../../../src/formats/manifest.ts'
import { scratch } from '../../../support/project.ts'
import { readPath } from './read.ts'

const folderOf = (...names: string[]) => scratch(Object.fromEntries(names.map((name) => [name, 'x'])))

test("a subfolder's name is the answer, and every other file is noted", async () => {
  const folder = folderOf('pos/b.JPG', 'pos/more/c.png', 'neg/a.png', 'neg/._a.png', 'loose.png', 'labels.txt')
  const { cases, notes } = await readPath(folder)
  expect(cases.map(({ files, expected }) => [files, expected])).toEqual([
    [['loose.png'], undefined],
    [['neg/a.png'], 'neg'],
    [['pos/b.JPG'], 'pos'],
    [['pos/more/c.png'], 'pos'],
  ])
  expect(cases[1].state).toEqual({ text: '', images: [join(folder, 'neg/a.png')] })
  expect(notes).toEqual([
    expect.stringContaining('2 files left out, as hidden or not an image: labels.txt, neg/._a.png'),
  ])
})

test('a subfolder that is no option is refused, unless the names are left unread', async () => {
  const folder = folderOf('n01440764/a.png')
  await expect(readPath(folder)).rejects.toThrow(/a.png: unknown expected option "n01440764"/)
  expect((await readPath(folder, { columns: { expected: false } })).cases[0].expected).toBeUndefined()
})

test('a task takes its own kind of file', async () => {
  const folder = folderOf('a.png', 'b.wav')
  expect((await readCases(folder, { holds: 'audio' })).cases).toMatchObject([{ state: join(folder, 'b.wav') }])
  expect((await readCases(folder, { holds: 'image' })).notes[0]).toContain('b.wav')
  await expect(readPath(folder)).rejects.toThrow('holds both images and audio')
  await expect(readCases(folder, { holds: 'text' })).rejects.toThrow('needs a file of cases')
  await expect(readPath(folderOf('a.txt'))).rejects.toThrow('holds no image or audio file, only a.txt')
})

test("a text model is not given clips' paths to classify", async () => {
  const folder = folderOf('pos/a.wav')
  expect((await readPath(folder)).pairs).toEqual([[join(folder, 'pos/a.wav'), 'pos']])
  await expect(readPath(folder, { reference: async () => ({ readsText: true }) })).rejects.toThrow(
    'the reference reads text',
  )
})

test.skipIf(process.platform === 'win32')('a link is followed, and a broken or circular one is refused', async () => {
  const [folder, other] = [folderOf(), folderOf('a.png')]
  symlinkSync(other, join(folder, 'pos'))
  expect((await readPath(folder)).cases[0].expected).toBe('pos')
  symlinkSync(join(other, 'gone'), join(other, 'b.png'))
  await expect(readPath(folder)).rejects.toThrow(/there is no file .*b.png/)
  symlinkSync(folder, join(other, 'up'))
  await expect(readPath(folder)).rejects.toThrow('links to a folder that holds it')
})
