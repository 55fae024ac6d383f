import { expect, test } from 'vitest'
import * as matchers from '../../../../src/matchers/index.ts'
import { comparisonHeadline } from '../../../../src/report/compare/view.ts'
import type { GateMeta, MatcherRecord } from '../../../../src/report/record.ts'
import type { GateFacts } from '../../../../src/report/report.ts'
import { reportOf, schemaErrors, suite } from '../support.ts'
import { changes } from './support.ts'

type Call = [matcher: string, candidate: unknown, reference: unknown, options?: object]

const model = (sha256: string, name = 'm.onnx') => ({
  name,
  made_by: { runtime: 'toy', files: [{ name, sha256 }], settings: {} },
})

/** A test that makes these calls, as the reporter would collect it. */
function testOf(calls: Call[], more: Partial<GateFacts> = {}): GateFacts {
  const meta: GateMeta = {}
  for (const [name, ...args] of calls)
    Reflect.get(matchers, name.replace('not.', '')).call({ task: { meta }, isNot: name.startsWith('not.') }, ...args)
  return suite('test', undefined, {
    kind: 'matcher',
    result: null,
    matchers: (meta.modelGates as MatcherRecord[]).map((one) => ({ omitted: 0, ...one })),
    matcher_terms: meta.modelGatesTerms!.uses,
    processors: ['one'],
    models: [model('1')],
    ...more,
  })
}
const row = (top: number) => [top, 1 - top]
const within = (options?: object, top = 0.7): Call => ['toBeWithinProbability', row(top + 0.001), row(top), options]
const close = (options?: object, values = [1, 2]): Call => ['toBeCloseToTensor', [...values], values, options]
const many = (count: number, call: (at: number) => Call) => Array.from({ length: count }, (_, at) => call(at))
const after = (base: Call[], now: Call[]) => changes(testOf(base), testOf(now))

test('the same calls have no change, in any order, and with a default written out', async () => {
  expect(await after([within(), close()], [close(), within({ maxError: 0.02 })])).toEqual([])
  expect(schemaErrors(reportOf([testOf([within(), close()])]))).toEqual([])
})

test.each<[Call[], Call[], string]>([
  [[within()], [within({ maxError: 0.1 })], 'toBeWithinProbability: maxError was loosened from 0.02 to 0.1'],
  [
    [close({ atol: 0.1, rtol: 0 })],
    [close({ atol: 0.1, rtol: 1 })],
    'toBeCloseToTensor: rtol was loosened from 0 to 1',
  ],
  [[close()], [close({ equalNaN: true })], 'toBeCloseToTensor: equalNaN was unset, and is now true'],
  [[close({ minCosine: 0.99 })], [close()], 'toBeCloseToTensor: minCosine was 0.99, and is now turned off'],
  [[within(), close()], [within()], 'toBeCloseToTensor: it is no longer called'],
  [[within(), within()], [within()], 'toBeWithinProbability: it was called 2 times, and now 1'],
  [[close()], [close({}, [1])], 'toBeCloseToTensor: its references shrank from 2 values to 1'],
  [[close()], [close({}, [1, 3])], 'toBeCloseToTensor: its reference has other values'],
  [[close()], [['not.toBeCloseToTensor', [1, 3], [1, 2]]], 'toBeCloseToTensor: it is no longer called'],
])('%j to %j', async (base, now, said) => {
  expect((await after(base, now)).filter((one) => one.startsWith('weakening'))).toEqual([`weakening: ${said}`])
})

test('a limit shows as loosened for one call of a loop, beyond those that a report lists', async () => {
  const loop = (loose: number) => many(60, (at) => within(at === loose ? { maxError: 0.5 } : {}, 0.3 + at / 100))
  expect(await after(loop(-1), loop(55))).toEqual([
    'weakening: toBeWithinProbability: maxError was loosened from 0.02 to 0.5',
  ])
})

test('a call shows when it takes the looser limit that another already had', async () => {
  const loose = within({ maxError: 0.3 }, 0.6)
  expect(await after([within(), loose], [within({ maxError: 0.3 }), loose])).toContain(
    'weakening: toBeWithinProbability: maxError was loosened from 0.02 to 0.3',
  )
})

test('a limit for each of many calls takes little room, and a change in the last still shows', async () => {
  const loop = (last: number) => many(200, (at) => within({ maxError: at === 199 ? last : 0.01 + at / 1e4 }))
  expect(testOf(loop(0.1)).matcher_terms).toHaveLength(50)
  expect(await after(loop(0.1), loop(0.2))).toEqual(['weakening: toBeWithinProbability: options was changed'])
})

test('other values on another processor cannot be told from an edit', async () => {
  const elsewhere = testOf([close({}, [1, 3])], { processors: ['two'] })
  expect(await changes(testOf([close()]), elsewhere)).toEqual([
    expect.stringMatching(/^unknown: the base is from another machine \(one, and now two\)/),
    expect.stringMatching(/^unknown: .*may come from the other processor/),
  ])
  expect((await changes(testOf([close()]), testOf([close({}, [5, 6, 7])], { processors: ['two'] })))[1]).toMatch(
    /^unknown: .*grew/,
  )
})

test("a generation's timings are no part of its reference", async () => {
  const said = (text: string, ms: number): Call => ['toAgreeOnGeneration', { text }, { text, tokenTimesMs: [ms] }]
  expect(await after([said('yes', 1)], [said('yes', 2)])).toEqual([])
  expect(await after([said('yes', 1)], [said('no', 1)])).toHaveLength(1)
})

test('a test that a failure ended has not lost its later calls, and a broken candidate has lifted no limit', async () => {
  const failures = [{ check: null, message: 'NaN' }]
  const now = testOf([['toBeWithinProbability', [NaN, NaN], row(0.7)]], { failures })
  expect(await changes(testOf([within(), close()]), now)).toEqual([
    'regression: it passed, and now fails: NaN',
    expect.stringMatching(/^unknown: a failure ends a test/),
  ])
})

test('reference files that are rewritten, added, no longer read or not found', async () => {
  const reading = (reference_files: GateFacts['reference_files']) => testOf([close()], { reference_files })
  expect(
    await changes(reading({ a: '1', b: '2', c: '3', d: '4' }), reading({ a: '1', b: '9', d: null, e: '5' })),
  ).toEqual([
    'weakening: 1 reference file rewritten: b',
    'weakening: 1 reference file no longer read: c',
    'weakening: 1 reference file added: e',
    'unknown: 1 reference file not found in one of the runs: d',
  ])
})

/** A model that is this far from the one reference, under this limit. */
const off = (by: number, maxError: number, top = 0.7): Call => [
  'toBeWithinProbability',
  row(top + by),
  row(top),
  { maxError },
]
const [GOOD, FAIR, BAD] = [0.001, 0.005, 0.15]
const weakenings = async (base: Call[], now: Call[]) =>
  (await after(base, now)).filter((one) => one.startsWith('weakening'))

test.each<[string, Call[], Call[]]>([
  ['a strict call is added after', [off(GOOD, 0.01)], [off(BAD, 0.2), off(FAIR, 0.01)]],
  ['a strict call is added before', [off(GOOD, 0.01)], [off(FAIR, 0.01), off(BAD, 0.2)]],
  ['the old call stays', [off(GOOD, 0.01)], [off(BAD, 0.2), off(GOOD, 0.01)]],
  ['two calls swap limits', [off(GOOD, 0.01), off(FAIR, 0.2)], [off(BAD, 0.2), off(FAIR, 0.01)]],
  ['they swap, and both outputs move', [off(GOOD, 0.01), off(FAIR, 0.2)], [off(BAD, 0.2), off(0.006, 0.01)]],
  ['they swap places too', [off(GOOD, 0.01), off(FAIR, 0.2)], [off(FAIR, 0.01), off(BAD, 0.2)]],
  [
    'it is one of 300',
    many(300, () => off(GOOD, 0.01)),
    many(300, (at) => (at === 250 ? off(BAD, 0.2) : off(GOOD, 0.01))),
  ],
])('a loosened limit shows when %s', async (_, base, now) => {
  expect(await weakenings(base, now)).toEqual([expect.stringContaining('maxError was loosened from 0.01 to 0.2')])
})

test('one of three limits that is loosened is not also said to be tightened', async () => {
  const three = (middle: Call) => [off(GOOD, 0.01), middle, off(0.1, 0.2)]
  expect(await after(three(off(FAIR, 0.01)), three(off(BAD, 0.2)))).toEqual([
    'weakening: toBeWithinProbability: maxError was loosened from 0.01 to 0.2',
    'other: toBeWithinProbability: the outputs have other values, in 1 call',
  ])
})

test('outputs that all move under their own limits, or a call that is only added, weaken nothing', async () => {
  expect(await after([off(GOOD, 0.01), off(BAD, 0.2)], [off(FAIR, 0.01), off(0.1, 0.2)])).toEqual([
    'other: toBeWithinProbability: the outputs have other values, in 2 calls',
  ])
  expect(await after([off(GOOD, 0.01)], [off(GOOD, 0.01, 0.6), off(GOOD, 0.01)])).toEqual([
    'other: toBeWithinProbability: it was called 1 time, and now 2',
  ])
})

test.each<[string, Call[], Call[]]>([
  ['grew', [close()], [close({}, [5, 6, 7])]],
  ['has a call beside it', [off(GOOD, 0.01)], [off(GOOD, 0.01, 0.5), off(GOOD, 0.01, 0.6)]],
  ['is still read by another call', [off(GOOD, 0.01)], [off(GOOD, 0.01, 0.5), off(FAIR, 0.01)]],
])('a replaced reference that %s is a weakening', async (_, base, now) => {
  expect(await weakenings(base, now)).toEqual([expect.stringContaining('an earlier reference may have been replaced')])
})

test('outputs that are now a copy of the reference', async () => {
  expect(await after([off(GOOD, 0.01)], [off(0, 0.01)])).toEqual([
    'weakening: toBeWithinProbability: the outputs are now the very same as the reference, in 1 call',
  ])
})

test("a test's models are compared in any order, and one that names none says so", async () => {
  const using = (...models: GateFacts['models'] & {}) => testOf([close()], { models })
  const [a, b] = [model('a', 'fp32'), model('b', 'int8')]
  expect(await changes(using(a, b), using(b, a))).toEqual([])
  expect(await changes(using(a, b), using(model('c', 'int8'), a))).toEqual([
    "other: in the test's model, the file was int8 (sha256 b), and is now int8 (sha256 c)",
  ])
  expect(await changes(using(a, b), using(a))).toEqual(['other: it no longer uses int8'])
  expect(await changes(using(), using())).toEqual([expect.stringMatching(/^unknown: it names no model/)])
  expect(await changes(using({ name: 'own' }), using({ name: 'own' }))).toEqual([
    expect.stringMatching(/^unknown: a swap of own/),
  ])
})

test('a figure that moved by less than is shown is still a change', () => {
  const side = (value: number) => ({ value, limit: 0.02, broke: false })
  const headline = (now: number) =>
    comparisonHeadline({
      base_created_at: '',
      compared: 1,
      changes: [],
      figures: [{ gate: 'a', name: 'maxError', base: side(0.011123), now: side(now) }],
    })
  expect([headline(0.011123), headline(0.011123001)]).toEqual([
    expect.stringContaining('no change'),
    expect.stringContaining('1 figure moved'),
  ])
})
