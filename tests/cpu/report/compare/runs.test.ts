import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { digestOf } from '../../../../src/base/digest.ts'
import compare from '../../../../src/cli/commands/compare.ts'
import { againstBase, compareReports } from '../../../../src/report/compare/index.ts'
import { comparisonHeadline, comparisonLines, comparisonView } from '../../../../src/report/compare/view.ts'
import type { GateFacts, Report } from '../../../../src/report/report.ts'
import { scratch } from '../../../support/project.ts'
import { MARKUP } from '../every-gate.ts'
import { PASSED, reportOf, resultOf, suite } from '../support.ts'
import { changes, dated } from './support.ts'

const gate = (name = 'gate', more: Partial<GateFacts> = {}) =>
  suite(name, undefined, { terms: { settings: {}, models: {} }, processors: ['one'], ...more })
const failure = [{ check: null, message: 'planted\nand more' }]
const ENDINGS = {
  passed: gate(),
  failed: gate('gate', { failures: failure }),
  'let pass': gate('gate', { expected_failures: failure }),
  skipped: gate('gate', { result: null, skip_reason: 'skipped by .skip' }),
  filtered: gate('gate', { result: resultOf([{ ...PASSED, status: 'not-run', requested: true }]) }),
  flaky: gate('gate', { retried_failures: failure }),
  gone: [],
}

test.each([
  ['passed', 'failed', 'regression: it passed, and now fails: planted'],
  ['passed', 'let pass', 'regression: it passed, and now fails while its test is let pass: planted'],
  ['passed', 'skipped', 'regression: it passed, and now does not run: skipped by .skip'],
  ['passed', 'filtered', 'regression: it passed, and now does not run: none of its checks on outputs ran'],
  ['passed', 'gone', 'regression: it passed, and is gone'],
  ['flaky', 'gone', 'regression: it passed, and is gone'],
  ['passed', 'flaky', 'weakening: new: passed only on a retry, after: planted'],
  ['failed', 'gone', 'weakening: it is gone'],
  ['failed', 'skipped', 'weakening: it failed, and now does not run: skipped by .skip'],
  ['failed', 'let pass', 'weakening: it failed, and now fails while its test is let pass: planted'],
  ['failed', 'failed', 'other: it failed in the base too'],
  ['failed', 'passed', 'other: it failed, and now passes'],
  ['skipped', 'skipped', 'unknown: it ran in neither run'],
])('a gate that was %s, and is %s', async (then, now, said) => {
  expect((await changes(ENDINGS[then], ENDINGS[now]))[0]).toBe(said)
})

test('a gate may move to another file, but one under another name or project is gone', async () => {
  expect(await changes(gate(), gate('gate', { file: 'b.test.ts' }))).toEqual([
    'other: it moved from gates.test.ts to b.test.ts',
  ])
  expect(await changes(gate(), gate('renamed', { terms: { settings: { maxError: 1 }, models: {} } }))).toEqual([
    'regression: it is gone under this name, and seems to be "renamed" now',
    'other: maxError was unset, and is now 1',
  ])
  const inProjects = ['cpu', 'gpu'].map((project) => gate('gate', { project }))
  expect(await changes(inProjects, inProjects[0])).toEqual(['regression: it passed, and is gone'])
  expect(await changes([gate(), gate()], gate())).toEqual(['regression: it passed, and is gone'])
})

test('a gate that leaves the GPU', async () => {
  const devices = [{ kind: 'hardware' as const, name: 'card' }]
  const now = gate('gate', { devices: [{ kind: 'cpu', name: 'one' }] })
  expect(await changes(gate('gate', { gpu: true, devices }), now)).toEqual([
    expect.stringMatching(/^other: it ran on .*card.*, and now on the CPU/),
    'weakening: gpu was true, and is now false',
  ])
})

test('a release policy that is relaxed', async () => {
  const base = reportOf([gate()], { release: true }, { require: ['gate', /recall/], allow: { flaky: ['old'] } })
  const now = reportOf([gate()], {}, { require: ['gate'], allow: { skipped: [/./], noGates: true } })
  expect(await changes(base, now)).toEqual([
    'weakening: the base ran in release mode, and this run does not',
    "weakening: the plugin's require lost /recall/",
    "weakening: the plugin's allow.skipped gained /./",
    `other: the plugin's allow.flaky lost "old"`,
    "weakening: the plugin's allow.noGates is now true",
  ])
})

describe('a base that cannot tell', () => {
  const now = dated(reportOf([gate()]), 2)
  const base = dated(reportOf([gate()]), 1)
  const json = (more: Partial<Report> = {}) => JSON.stringify({ ...base, ...more })
  const part = { cases: { index: 1, count: 2 } }

  test('a whole one has no change, also one folder down', async () => {
    for (const name of ['report.json', 'artifact/report.json'])
      expect(comparisonHeadline(await againstBase(scratch({ [name]: json() }), now, 'unused'))).toBe(
        'Against the base: no change in 1 gate',
      )
  })

  test.each<[string, Record<string, string>, RegExp]>([
    ['an empty folder', {}, /nothing was compared.* holds no report.json/],
    ['a run that was killed', { 'report.json.previous': json() }, /nothing was compared/],
    ['a cut file', { 'report.json': json().slice(0, 200) }, /nothing was compared.*report.json/],
    ['a newer release', { 'report.json': json({ format_version: 2 as 1 }) }, /nothing was compared.*version/],
    ['two reports', { 'a/report.json': json(), 'b/report.json': json() }, /holds 2 reports/],
    ['this very run', { 'report.json': JSON.stringify(now) }, /this very run/],
    ['parts', { 'part-1-of-2/report.json': json({ part }) }, /the base is partial/],
    ['no gate', { 'report.json': json({ gates: [] }) }, /the base has no gate/],
    ['errors', { 'report.json': json({ errors: ['did not load'] }) }, /the base may be partial/],
  ])('%s', async (_, files, said) => {
    const comparison = await againstBase(scratch(files), now, 'unused')
    expect(comparison.changes).toContainEqual({ weight: 'unknown', gate: null, message: expect.stringMatching(said) })
    expect(comparisonHeadline(comparison)).not.toContain('no change')
  })

  test("the report's own folder gives its last run, and says so", async () => {
    const folder = scratch({ 'report.json.previous': json(), 'part-1-of-2/report.json': json({ part, gates: [] }) })
    const { compared, changes } = await againstBase(join(folder, '.'), now, folder)
    expect([compared, changes.map(({ message }) => message)]).toEqual([
      1,
      [expect.stringContaining('own report folder')],
    ])
  })

  test('a result that is not what it should be costs only its own gate', async () => {
    const odd = gate('odd', { kind: 'agreement', result: resultOf([PASSED], { gate: 'agreement' }) })
    expect(await changes([odd, gate()], odd)).toEqual([
      'regression: it passed, and is gone',
      expect.stringMatching(/^unknown: its results could not be compared/),
    ])
  })

  test("a gate's status is worked out again, and not taken from the file", async () => {
    const gates = [{ ...base.gates[0], status: undefined as never }]
    expect(await changes({ ...base, gates }, [])).toContain('regression: it passed, and is gone')
  })
})

describe('the command', () => {
  const run = (base: Report, now: Report, strict?: boolean) => {
    const folder = scratch({
      'base.json': JSON.stringify(dated(base, 1)),
      'now/report.json': JSON.stringify(dated(now, 2)),
    })
    const positionals = [join(folder, 'base.json'), join(folder, 'now')]
    return compare.run({ strict }, { positionals, signal: AbortSignal.any([]), outputs: [] })
  }
  const [base, flaky] = [reportOf([gate()]), reportOf([ENDINGS.flaky])]

  test('fails on a regression, and with --strict on a weakening', async () => {
    const results = [await run(base, reportOf([])), await run(base, flaky), await run(base, flaky, true)]
    expect(results.map(({ pass }) => pass)).toEqual([false, true, false])
    expect(results[1].warnings).toEqual([expect.stringContaining('passed only on a retry')])
  })

  test('refuses a run that has not been merged', async () => {
    const part = reportOf([gate()], { part: { cases: { index: 1, count: 2 } } })
    await expect(run(base, part)).rejects.toThrow('Join them with model-gates merge')
  })
})

test('a terminal gets harmless lines, and a view few rows', async () => {
  const gates = Array.from({ length: 200 }, (_, at) => gate(`${at}${MARKUP}\n::error::`))
  const comparison = await compareReports(dated(reportOf(gates), 1), dated(reportOf([]), 2))
  const lines = comparisonLines(comparison)
  expect(lines.length).toBeLessThan(15)
  expect(lines.join('')).not.toMatch(/\p{Cc}|\u202e/u)
  expect(comparisonView(comparison)[0]).toMatchObject({
    title: expect.stringContaining('the first 50 of 200'),
    rows: expect.objectContaining({ length: 50 }),
  })
})

test('a digest is the same in every release, and tells near values apart', () => {
  expect(digestOf({ text: 'héllo', row: Float32Array.of(0.5, -0, NaN), more: [true, null] })).toEqual({
    text: 'wc9cv76tvf',
    size: 6,
  })
  const values = [['ab', 'c'], ['a', 'bc'], [1], ['1'], [[1]], [1 + 2 ** -52], { a: { b: 1 } }, { a: {}, b: 1 }]
  const texts = [...values, ...Array.from({ length: 50_000 }, (_, at) => `cases/${at}`)]
  expect(new Set(texts.map((one) => digestOf(one).text.slice(0, 8))).size).toBe(texts.length)
})
