import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { compareGenerations } from '../../../../src/gates/generations/compare-generations.ts'
import { scratch } from '../../../support/project.ts'

const SAMPLE = join(import.meta.dirname, 'data', 'generations.jsonl')
const CLEAN = readFileSync(SAMPLE, 'utf8')

const row = (backend, example_index, fields = {}) => ({
  backend,
  phase: 'timed',
  run_idx: 0,
  batch_id: 0,
  example_index,
  generated_text: 'same',
  ...fields,
})
const pair = (example, a = {}, b = a) => [row('fp16', example, a), row('int8', example, b)]

function compare(contents, options = {}) {
  const file = Array.isArray(contents) ? contents.map((one) => JSON.stringify(one)).join('\n') : contents
  const generations = join(scratch({ 'rows.jsonl': file }), 'rows.jsonl')
  return compareGenerations({ generations, backendA: 'fp16', backendB: 'int8', ...options })
}

test('rows on one side only fail at any match rate, and are listed', async () => {
  expect(await compare([...pair(0), row('fp16', 1), row('int8', 2)], { minMatchRate: 0 })).toMatchObject({
    pass: false,
    text_match_rate: 1,
    only_in_a: [['timed', 0, 0, 1]],
    only_in_b: [['timed', 0, 0, 2]],
    message: expect.stringMatching(/Only in int8:\n +phase timed, run 0, batch 0, example 2/),
  })
  expect(await compare([row('fp16', 1), row('int8', 2)])).toMatchObject({ pass: false, text_match_rate: 0 })
})

test('backends may be named like numbers, and accents pair however they are encoded', async () => {
  const rows = [row('1.0', 'é'), row('1', 'é'.normalize('NFD'))]
  expect(await compare(rows, { backendA: '1.0', backendB: '1' })).toMatchObject({ pass: true, overlapping_examples: 1 })
})

test('a field that both sides lack is no match, and a file with no text passes nothing', async () => {
  const result = await compare([...pair(0), ...pair(1, { generated_text: undefined })])
  expect(result).toMatchObject({
    pass: false,
    text_match_count: 1,
    visible_token_id_match_count: 0,
    all_token_id_match_count: 0,
  })
  expect(await compare(pair(0, { generated_text: ' ' }))).toMatchObject({ pass: false, num_empty_text_examples: 1 })
})

test('the samples are the first 20 in key order, with numbers as numbers', async () => {
  const examples = Array.from({ length: 30 }, (_, index) => (index * 7) % 30)
  const result = await compare(examples.flatMap((index) => pair(index, {}, { generated_text: `other ${index}` })))
  expect(result.sample_differences.map(({ example_index, text_b }) => [example_index, text_b])).toEqual(
    Array.from({ length: 20 }, (_, index) => [index, `other ${index}`]),
  )
  expect(result.num_differing_text_examples).toBe(30)
})

test('phase and run select rows, under either of their names', async () => {
  const rows = [
    ...pair(0),
    ...pair(0, { run_idx: undefined, run_index: 1 }),
    ...pair(0, { phase: undefined, run_kind: 'warmup' }),
  ]
  const pairs = async (options) => (await compare(rows, options)).overlapping_examples
  expect([
    await pairs({}),
    await pairs({ phase: 'timed' }),
    await pairs({ runIdx: 0 }),
    await pairs({ phase: 'timed', runIdx: 1 }),
  ]).toEqual([3, 2, 2, 1])
})

test.for([
  ['a byte-order mark', `\ufeff${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
  ['blank lines', CLEAN.replaceAll('\n', '\n\n \n')],
  ['"3" for 3', CLEAN.replace('"example_index": 3', '"example_index": "3"').replace('[11]', '["11"]')],
  ['3.0 for 3', CLEAN.replace('"example_index": 3', '"example_index": 3.0')],
  ['"False" for false', CLEAN.replace('false', '"False"')],
  ["Python's NaN in another field", CLEAN.replaceAll('{', '{"note": "NaN \\" NaN", "ms": NaN, "tok_s": -Infinity, ')],
] as const)("a file with %s gives the clean file's result", async ([, contents]) => {
  expect(contents).not.toBe(CLEAN)
  expect(await compare(contents)).toEqual(await compare(CLEAN))
})

test.for([
  [[...pair(0), row('int8', '0')], {}, /line 3 repeats line 2: int8, phase timed, run 0, batch 0, example 0/],
  [CLEAN.replace('"Zug"', 'NaN'), {}, /line 10: generated_text must be text, not NaN/],
  [CLEAN.replace('"example_index": 3', '"example_index": NaN'), {}, /line 9: example_index must be/],
  [CLEAN.replace('[11]', '[null]'), {}, /line 1: generated_token_ids_visible\[0\] must be a token id/],
  [CLEAN.slice(0, -20), {}, /line 11 is not valid JSON/],
  [JSON.stringify(pair(0), null, 2), {}, /line 1 .*one JSON object on each line/],
  [pair(0, { example_index: undefined }), {}, /line 1 has no example_index/],
  [pair(0, { run_index: 1 }), {}, /line 1: run_idx and run_index/],
  [pair(0, { phase: undefined }), { phase: 'timed' }, /line 1 has no phase/],
  [pair(0), { runIdx: 4 }, /no row of these backends with run 4/],
  [pair(0), { backendB: 'fp16' }, /both backends are "fp16"/],
  ['\n', {}, /has no rows/],
] as const)('bad input is an error that names the place (%#)', async ([contents, options, message]) => {
  await expect(compare(contents, options)).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringMatching(message),
  })
})

test('empty pairs do not outweigh a difference', async () => {
  const empty = Array.from({ length: 98 }, (_, at) => pair(at + 2, { generated_text: '' })).flat()
  const rows = [...pair(0), ...pair(1, {}, { generated_text: 'other' }), ...empty]
  expect(await compare(rows, { minMatchRate: 0.95 })).toMatchObject({
    pass: false,
    text_match_rate: 0.99,
    measured: { minMatchRate: 0.5 },
    message: expect.stringContaining('a rate of 0.5 among those with text'),
  })
  expect((await compare(rows, { minMatchRate: 0.5 })).pass).toBe(true)
})

test('a rate of 0 still needs one match', async () => {
  const rows = [...pair(0, {}, { generated_text: 'other' }), ...pair(1, { generated_text: '' })]
  expect((await compare(rows, { minMatchRate: 0 })).pass).toBe(false)
  const { pass, notes } = await compare([...rows, ...pair(2)], { minMatchRate: 0 })
  expect([pass, notes.at(-1)]).toEqual([true, expect.stringContaining('passes any texts')])
})

test("a row's tool calls count with its text", async () => {
  const calling = (parcel: string, id: string) => ({
    generated_text: '',
    tool_calls: [{ id, function: { name: 'track', arguments: { parcel } } }],
  })
  expect(await compare([...pair(0), ...pair(1, calling('A17', 'a'), calling('B99', 'b'))])).toMatchObject({
    pass: false,
    sample_differences: [{ text_b: '[calls track({"parcel":"B99"})]' }],
  })
  expect((await compare(pair(0, calling('A17', 'a'), calling('A17', 'b')))).pass).toBe(true)
})
