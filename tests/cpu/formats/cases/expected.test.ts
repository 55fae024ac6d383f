import { join } from 'node:path'
import { expect, test } from 'vitest'
import { type CaseReading, readCases, readChoices } from '../../../../src/formats/manifest.ts'
import { scratch } from '../../../support/project.ts'
import { readFile } from './read.ts'

async function answers(options: string[], given: unknown[], reading: CaseReading = {}) {
  const rows = given.map((expected) => ({ state: 'x', options, expected }))
  return (await readCases(rows, { ...reading, readCase: readChoices })).cases.map(({ expected }) => expected)
}
const stars = ['1', '2', '3', '4', '5']

test.for<[string[], unknown[], unknown[], CaseReading?]>([
  [
    ['NEGATIVE', 'POSITIVE'],
    [1, 0, '1', 'positive ', null],
    ['POSITIVE', 'NEGATIVE', 'POSITIVE', 'POSITIVE', undefined],
  ],
  [['false', 'true'], [true], ['true']],
  [
    ['0', '1'],
    [1, 0],
    ['1', '0'],
  ],
  [stars, [1, 5], ['1', '5']],
  [stars, [0, 4], ['1', '5']],
  [stars, ['1', '4'], ['1', '4']],
  [stars, [1, 4], ['1', '4'], { expectedAs: 'key' }],
  [stars, [1, 4], ['2', '5'], { expectedAs: 'position' }],
  [
    ['01', '02'],
    [1, 2],
    ['01', '02'],
  ],
  [['(A)red', '(B)light blue'], ['B'], ['(B)light blue']],
  [['B. blue', 'A. red'], ['A'], ['A. red']],
  [['(A)w', '(B)x', '(C)y', '(C)z'], ['D'], ['(C)z']],
  [
    ['(A)x', '(B)y', '(C)z'],
    ['A C', ['B'], ['A', '。']],
    ['(A)x + (C)z', '(B)y', '(A)x'],
  ],
  [['red', 'blue'], ['B'], ['blue'], { expectedAs: 'position' }],
])('among %j, %j is %j', async ([options, given, right, reading]) => {
  expect(await answers(options, given, reading)).toEqual(right)
})

test.for<[string[], unknown[], string, CaseReading?]>([
  [stars, [1, 4], 'expected 1 may be that key, or the position of "2". Say which with expectedAs'],
  [stars, [0, 1, 5], 'expected 1 may be that key'],
  [['red', 'blue'], [2], 'The options are red, blue. Positions run from 0 to 1.'],
  [['red', 'blue'], [1], 'unknown expected option "1"', { expectedAs: 'key' }],
  [['red', 'blue'], ['red'], '"red" is no position', { expectedAs: 'position' }],
  [['red', 'blue'], ['B'], "give expectedAs: 'position'"],
  [['red', 'blue'], [0.5], 'unknown expected option "0.5"'],
  [['happy', 'sad'], ['unhappy'], 'The options are happy, sad.'],
  [['class12', 'other'], ['class21'], 'The options are class12, other.'],
  [['Yes', 'YES'], ['yes'], 'unknown expected option'],
  [['red', 'blue'], [{ red: 1 }], 'expected must be a key'],
])('among %j, %j is refused, with no wrong hint', async ([options, given, cause, reading]) => {
  const { message } = await answers(options, given, reading).catch((error) => error)
  expect(message).toContain(cause)
  expect(message).not.toContain('Did you mean')
})

test("a sheet's numbers are keys where they all name one", async () => {
  const read = async (labels: string[]) =>
    (
      await readFile('a.csv', `text,label\n${labels.map((label) => `x,${label}`).join('\n')}`, { options: stars })
    ).cases.map(({ expected }) => expected)
  expect(await read(['1', '4.0'])).toEqual(['1', '4'])
  expect(await read(['0', '4.000e+00'])).toEqual(['1', '5'])
})

test('names may repeat, and then either is right', async () => {
  const { cases } = await readCases(
    [
      { text: 'x', label: 'crane' },
      { text: 'x', label: 2 },
    ],
    {
      readCase: readChoices,
      reference: async () => ({ labels: ['crane', 'heron', 'crane'] }),
    },
  )
  expect(cases[0].options.map(({ key, label }) => [key, label])).toEqual([
    ['crane', 'crane'],
    ['heron', 'heron'],
    ['crane (2)', 'crane'],
  ])
  expect(cases.map(({ expected, rightKeys }) => [expected, rightKeys])).toEqual([
    ['crane', ['crane', 'crane (2)']],
    ['crane (2)', undefined],
  ])
})

// The rows below are made up, in the shapes of the published files.
test("Banking77's shape loads, with its file of categories", async () => {
  const options = join(scratch({ 'categories.json': '["card_arrival", "top_up"]' }), 'categories.json')
  const csv = 'text,category\r\n"No card, yet",card_arrival\r\n"\nAdd money",top_up\r\n'
  expect((await readFile('test.csv', csv, { columns: { expected: 'category' }, options })).pairs).toEqual([
    ['No card, yet', 'card_arrival'],
    ['\nAdd money', 'top_up'],
  ])
})

test("NLU++'s shape loads", async () => {
  const rows = [{ text: 'a new pin', intents: ['pin', 'new'], slots: {} }, { text: 'at noon' }]
  const { pairs, notes } = await readFile('fold0.json', JSON.stringify(rows, null, 2), {
    columns: { expected: 'intents' },
    options: ['new', 'pin', 'deny'],
  })
  expect(pairs).toEqual([
    ['a new pin', 'new + pin'],
    ['at noon', undefined],
  ])
  expect(notes).toEqual(['fold0.json: 1 field not read: slots'])
})

test("AGIEval's shape loads", async () => {
  const row = { passage: null, question: 'Which?', options: ['(A)2', '(B)4'], label: 'B', answer: null, other: {} }
  const lines = [row, { ...row, passage: 'Two and two.' }].map((one) => JSON.stringify(one)).join('\n')
  const { pairs } = await readFile('sat.jsonl', lines, { columns: { state: ['passage', 'question'] } })
  expect(pairs).toEqual([
    ['Which?', '(B)4'],
    ['Two and two.\n\nWhich?', '(B)4'],
  ])
})

test.for<[string[], unknown[], unknown[], CaseReading?]>([
  [
    ['neg', 'pos'],
    [[0, 1], [1, 0], null],
    ['pos', 'neg', undefined],
  ],
  [
    ['a', 'b', 'c'],
    [
      [1, 0, 1],
      [false, true, false],
      [0, 0, 0],
    ],
    ['a + c', 'b', ''],
  ],
  [
    ['neg', 'pos'],
    [[0, 1], [1]],
    ['neg + pos', 'pos'],
  ],
  [['neg', 'pos'], [[0, 1]], ['neg + pos'], { expectedAs: 'position' }],
])(
  'among %j, a 0 or 1 for each option in every row marks the right ones: %j',
  async ([options, given, keys, reading]) => {
    expect(await answers(options, given, reading)).toEqual(keys)
  },
)

test('one-hot cells are read as numpy writes them, and that is noted', async () => {
  const { pairs, notes } = await readFile('a.csv', 'text,label\nx,"[0.0, 1.0]"\ny,"[1.0, 0.0]"')
  expect(pairs).toEqual([
    ['x', 'pos'],
    ['y', 'neg'],
  ])
  expect(notes.join()).toContain('2 cases whose expected answer is read as a 0 or 1 for each option')
})
