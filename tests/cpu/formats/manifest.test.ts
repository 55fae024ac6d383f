import { join } from 'node:path'
import { expect, test } from 'vitest'
import * as manifest from '../../../src/formats/manifest.ts'
import { scratch } from '../../support/project.ts'

const rows = [
  {
    suite: 'mail',
    index: 0,
    state: 'Grüße 👋',
    options: [
      ['spam', ' unwanted '],
      [' ham ', null],
    ],
    expected: 'spam',
  },
  {
    suite: 'mail',
    index: 1,
    state: { from: 'x' },
    options: [
      ['spam', null],
      ['ham', ''],
    ],
  },
]
const clean = rows.map((row) => `${JSON.stringify(row)}\n`).join('')
const readManifest = (path: string) => manifest.readManifest(path, manifest.readChoices)
const casesFromRows = (rows: unknown[]) => manifest.casesFromRows(rows, manifest.readChoices)
const read = (contents: string | Uint8Array) => readManifest(join(scratch({ 'cases.jsonl': contents }), 'cases.jsonl'))

test('the model sees the description, or else the key, trimmed', async () => {
  const [first, second] = await read(clean)
  expect(first).toMatchObject({
    id: 'mail/0',
    state: 'Grüße 👋',
    options: [
      { key: 'spam', label: 'unwanted' },
      { key: ' ham ', label: 'ham' },
    ],
  })
  expect(second.options.map(({ label }) => label)).toEqual(['spam', 'ham'])
})

test('options may be a list of strings or an object', () => {
  const [listed, keyed] = casesFromRows([
    { state: 'x', options: ['a', 'b'] },
    { state: 'x', options: { a: 'A', b: null } },
  ])
  expect(listed.options).toEqual([
    { key: 'a', label: 'a' },
    { key: 'b', label: 'b' },
  ])
  expect(keyed.options).toEqual([
    { key: 'a', label: 'A' },
    { key: 'b', label: 'b' },
  ])
})

test.each([
  ['a byte-order mark', `\ufeff${clean}`],
  ['CRLF', clean.replaceAll('\n', '\r\n')],
  ['CR', clean.replaceAll('\n', '\r')],
  ['blank lines', `\n \n${clean.replaceAll('\n', '\n\n')}`],
  ['no last line end', clean.trimEnd()],
  ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
  ['UTF-16, big-endian', Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
  ['UTF-16 with no mark', Buffer.from(clean, 'utf16le')],
  ['an index as text', clean.replace('"index":1', '"index":"1"')],
  ['one JSON array', JSON.stringify(rows, null, 2)],
])('%s reads like the clean file', async (_, contents) => {
  expect(await read(contents)).toEqual(await read(clean))
})

test.each([
  ['{"state": ', 'line 4 is not valid JSON'],
  ['3', 'line 4 must be an object'],
  ['{"options": ["a", "b"]}', 'line 4 has no state'],
  ['{"state": "x"}', 'line 4: options must be two or more'],
  ['{"state": "x", "options": ["a"]}', 'line 4: options must be two or more'],
  ['{"state": "x", "options": ["a", "a"]}', 'line 4 has the option a twice'],
  ['{"state": "x", "options": [["a", 1], "b"]}', 'line 4: the option a must have one description'],
  [
    '{"state": "x", "options": ["spam", "ham"], "expected": "spma"}',
    'line 4: unknown expected option "spma". Did you mean "spam"?',
  ],
  [JSON.stringify(rows[0]), /line 4 repeats the case mail\/0 of .*line 1/],
])('the row %s is refused by file and line', async (row, cause) => {
  await expect(read(`${clean}\r\n${row}`)).rejects.toThrow(cause)
  await expect(read(`${clean}\r\n${row}`)).rejects.toThrow('cases.jsonl line 4')
})

test('an empty, missing or Latin-1 file is refused', async () => {
  await expect(read('\n')).rejects.toThrow('holds no case')
  await expect(readManifest('absent.jsonl')).rejects.toThrow('cannot read absent.jsonl: no such file')
  await expect(read(Buffer.from(clean, 'latin1'))).rejects.toThrow('is not UTF-8 text')
})

test("an image's path is taken from the manifest's folder", async () => {
  const folder = scratch({
    'cases.jsonl': JSON.stringify({ state: { text: '', images: ['cat.png'] }, options: ['a', 'b'] }),
  })
  expect((await readManifest(join(folder, 'cases.jsonl')))[0].state).toEqual({
    text: '',
    images: [join(folder, 'cat.png')],
  })
})
