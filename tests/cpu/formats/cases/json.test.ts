import { expect, test } from 'vitest'
import { stateText } from '../../../../src/backends/state.ts'
import { readFile } from './read.ts'

const row = { text: 'a', label: 'pos' }

test.for([
  ['a lone row on several lines', JSON.stringify(row, null, 2)],
  ['an object around the rows', JSON.stringify({ data: [row] })],
  ['capitals', '{"Text":"a","Label":"POS"}'],
  ['empty names', '{"text":"a","label":"pos","suite":null,"index":NaN}'],
])('%s reads', async ([, contents]) => {
  expect(await readFile('a.json', contents)).toMatchObject({
    pairs: [['a', 'pos']],
    cases: [{ id: 'cases/0' }],
    notes: [],
  })
})

test('keys that look like integers keep their order', async () => {
  const state = '{"b":{"10":1,"9":"\\"3\\": x"},"2":[0.5]}'
  const { cases } = await readFile('a.jsonl', `{"state":${state},"options":{"2":"good","1":"fair","0":"bad"}}`)
  expect(cases[0].options.map(({ key }) => key)).toEqual(['2', '1', '0'])
  expect(stateText(cases[0].state)).toBe(state)
})

test('a long integer keeps its digits', async () => {
  const long = '1234567890123456789'
  const { cases, notes } = await readFile(
    'a.jsonl',
    `{"index":${long},"state":[${long},"${long}",0.${long}],"options":[${long},1],"expected":${long}}`,
  )
  expect(cases).toMatchObject([{ id: `cases/${long}`, state: [long, long, Number(`0.${long}`)], expected: long }])
  expect(notes[0]).toContain('given as a string of its digits')
})

test('an index keeps its leading zeros', async () => {
  expect((await readFile('a.jsonl', '{"text":"a","index":"007"}')).cases[0].id).toBe('cases/007')
})

test("Python's NaN is taken where it is not read, and refused in a state", async () => {
  expect((await readFile('a.jsonl', '{"state":"NaN","score":NaN}')).notes).toEqual(['a.jsonl: 1 field not read: score'])
  await expect(readFile('a.jsonl', '{"state":{"x":NaN}}')).rejects.toThrow('line 1 has NaN in its state')
})

test('beside state, label is only a comment', async () => {
  expect(await readFile('a.jsonl', '{"state":"a","label":"first try","text":"b"}')).toMatchObject({
    pairs: [['a', undefined]],
    notes: ['a.jsonl: 2 fields not read: label, text'],
  })
})

test.for([
  ['a.json', '{"text":{"0":"a","1":"b"}}', 'text must be a string, not an object'],
  ['a.jsonl', '{"question":"Why?","label":"pos"}', 'has no state. Its fields are question, label'],
  ['a.txt', 'text,label', "A table's name must end in .csv"],
  ['a.xlsx', 'PK', 'Save its sheet as CSV'],
  ['a.parquet', 'PAR1....PAR1', 'cannot be read as Parquet'],
])('%s of %s is refused', async ([name, contents, cause]) => {
  await expect(readFile(name, contents)).rejects.toThrow(cause)
})
