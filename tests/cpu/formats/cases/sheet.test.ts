import { expect, test } from 'vitest'
import { readFile } from './read.ts'

const pairs = [
  ['Good, really; good', 'pos'],
  [' Grüße "so"\nbad ', 'neg'],
  ['007', 'neg'],
  ['1234567890123456789', 'pos'],
]
const quote = (cell: string) => (/[,;"\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)
const sheet = (rows: string[][], delimiter = ',', end = '\n') =>
  rows.map((row) => row.map(quote).join(delimiter) + end).join('')
const table = [['text', 'label'], ...pairs]
const clean = sheet(table)

test.for<[string, string | Uint8Array, string[]?]>([
  ['commas', clean],
  ['semicolons', sheet(table, ';')],
  ['tabs', sheet(table, '\t')],
  ['CRLF', sheet(table, ',', '\r\n')],
  ['a byte-order mark', `\ufeff${clean}`],
  ['UTF-16 and tabs', Buffer.from(`\ufeff${sheet(table, '\t', '\r\n')}`, 'utf16le')],
  ['capitals', clean.replace('text,label', ' Text ,LABEL')],
  ['an empty last column', sheet(table.map((row) => [...row, '']))],
  ['a Markdown fence', `\`\`\`csv\n${clean}\`\`\`\n`],
  ['a title', `Reviews, March\n\n${sheet(table, ';')}`, ['1 row above the header left out (row 1)']],
  ['a title that is a field', `Text\n${clean}`, ['1 row above the header left out (row 1)']],
  ["Excel's sep line", `sep=;\n${sheet(table, ';')}`, ['1 row above the header left out (row 1)']],
  ['empty rows', `${clean.replace('007', '\n,\n007')} , \n`, ['3 rows left out as empty (row 4, 5, 8)']],
  ['a second header', clean.replace('007', 'text,label\n007'), ['1 row left out as the header again (row 4)']],
  ['an index column', sheet(table.map((row, at) => [at ? `${at}` : '', ...row])), ['1 field not read: column 1']],
])('a sheet with %s reads as a clean one does', async ([, contents, notes = []]) => {
  expect(await readFile('a.csv', contents)).toMatchObject({ pairs, notes: notes.map((note) => `a.csv: ${note}`) })
})

test.for([
  ['a.csv', 'text\nGood, really; good\n"a, b"\n', ['Good, really; good', 'a, b']],
  ['a.csv', 'text,label\na 5" disk,pos\n"So" good,pos', ['a 5" disk', '"So" good']],
  ['a.csv', 'text, label\n"a, b", "pos"', ['a, b']],
  ['a.tsv', 'text\tlabel\n"Open\tpos\n"Closed" up\tneg', ['"Open', '"Closed" up']],
] as const)('%s of %j keeps its texts', async ([name, contents, texts]) => {
  expect((await readFile(name, contents)).cases.map(({ state }) => state)).toEqual(texts)
})

test.for([
  ['review;stars\nok;1', 'a.csv row 2 has no state. Its fields are review, stars. Name one with columns'],
  ['My reviews\nreview,stars\nok,1', 'Its fields are review, stars'],
  ['text,label\nok, fine,pos', 'row 2 has 3 cells for the fields text, label'],
  ['text,label\n"open,pos\nb,neg\n"c, d",pos', 'row 2 has a stray quote'],
  ['text\tlabel\n"open\tpos\nshut"\tneg', 'may be several rows with stray quotes'],
  ['text,text,label\na,b,pos', 'has the field text twice. Its fields are text, text, label'],
  ['Text,TEXT\na,b', 'both Text, TEXT could be meant'],
  ['a,pos\nb,text\nc,neg', 'has no state. Its fields are a, pos'],
  ['text,label\n,pos', 'every text of'],
  ['text,label\n', 'holds no case'],
  ['', 'holds no case'],
])('%j is refused', async ([contents, cause]) => {
  await expect(readFile('a.csv', contents)).rejects.toThrow(cause)
})

test('columns name the fields, and one that is not there is refused', async () => {
  const contents = 'Review,Stars,text\nok,1,x'
  expect(await readFile('a.csv', contents, { columns: { state: 'review', expected: 'Stars' } })).toMatchObject({
    pairs: [['ok', 'pos']],
    notes: ['a.csv: 1 field not read: text'],
  })
  await expect(readFile('a.csv', contents, { columns: { expected: 'star' } })).rejects.toThrow(
    /columns names star, and the fields of .* are Review, Stars, text/,
  )
  await expect(readFile('a.csv', contents, { columns: { label: 'Stars' } as any })).rejects.toThrow('have no "label"')
})

test('options may be columns', async () => {
  const columns = { state: 'question', options: ['A', 'B', 'C'], expected: 'answer' }
  const { cases } = await readFile('a.csv', 'question,A,B,C,answer\n2+2?,3,4,,B', { columns })
  expect(cases).toMatchObject([
    {
      expected: 'B',
      options: [
        { key: 'A', label: '3' },
        { key: 'B', label: '4' },
      ],
    },
  ])
})

test('a row without its answer is a case, and is noted', async () => {
  const { pairs, notes } = await readFile('a.csv', 'text,label\na,\nb\nc,NaN')
  expect(pairs).toEqual(['a', 'b', 'c'].map((text) => [text, undefined]))
  expect(notes.join('\n')).toMatch(/1 row with fewer cells.*\n3 cases with an empty expected answer/)
})

test('a sheet with both text and state is refused until columns says which is read', async () => {
  const sheet = 'id,text,State,label\n1,It broke,open,neg'
  await expect(readFile('a.csv', sheet)).rejects.toThrow('both text, State could be what the models read')
  expect((await readFile('a.csv', sheet, { columns: { state: 'text' } })).pairs).toEqual([['It broke', 'neg']])
})

test('quotes that are escaped with backslashes are refused, and never reach a model', async () => {
  await expect(readFile('a.csv', 'text,label\n"good \\"one\\" here",pos')).rejects.toThrow('row 2 has a stray quote')
})
