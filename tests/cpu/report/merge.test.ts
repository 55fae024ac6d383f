import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import type { GateResult } from '../../../src/gates/engine/result.ts'
import { mergeReports } from '../../../src/report/merge.ts'
import { readReport } from '../../../src/report/read.ts'
import type { GateFacts, Report } from '../../../src/report/report.ts'
import { scratch } from '../../support/project.ts'
import { withoutTimings } from '../plugin/support.ts'
import { PASSED, reportOf, resultOf, schemaErrors, suite } from './support.ts'

beforeEach(() => void vi.stubEnv('GITHUB_STEP_SUMMARY', '').stubEnv('MODEL_GATES_RELEASE', ''))
afterEach(() => void vi.unstubAllEnvs())

// The gate passes while its parts' numbers sum to at most 10.
const judged = (total: number) =>
  resultOf([{ ...PASSED, status: total <= 10 ? 'passed' : 'failed', message: `${total}` }])
const sum = (parts: GateResult[]) => judged(parts.reduce((total, { shard }) => total + Number(shard!.data), 0))

function part(
  index: number,
  data: number,
  others: GateFacts[] = [suite('whole')],
  { count = 2, require = ['split'] } = {},
) {
  const measured = resultOf([{ ...PASSED, status: 'not-run' }], { shard: { index, count, key: 'k', data } })
  return reportOf([suite('split', measured), ...others], { part: { cases: { index, count } } }, { require })
}

function merge(parts: unknown[], joinParts = sum) {
  const folder = scratch(Object.fromEntries(parts.map((one, index) => [`p/${index}/report.json`, JSON.stringify(one)])))
  return mergeReports([folder], joinParts, { reportDir: folder }).then((merged) => ({ ...merged, folder }))
}

test.each([
  [4, true],
  [6, false],
])('parts of %i merge to the report of one run', async (data, pass) => {
  const parts = [part(2, data), part(1, data)]
  expect(parts[0]).toMatchObject({ verdict: 'partial', counts: { measured: 1 } })
  expect(schemaErrors(parts[0])).toEqual([])

  const merged = await merge(parts)
  const whole = reportOf([suite('split', judged(2 * data)), suite('whole')], {}, { require: ['split'] })
  expect(withoutTimings(merged.report)).toEqual(withoutTimings(whole))
  expect(merged.pass).toBe(pass)
  expect(existsSync(join(merged.folder, 'index.html'))).toBe(true)
  // Its own report is now in the folder too.
  expect((await mergeReports([merged.folder], sum, { reportDir: merged.folder })).pass).toBe(pass)
})

test.each<[string, Report[]]>([
  ['part 2 of 2 is missing', [part(1, 1)]],
  ['part 1 of 2 is given 2 times', [part(1, 1), part(1, 1), part(2, 1)]],
  ['part 1 of 2 and part 2 of 3 are not of one run', [part(1, 1), part(2, 1, [], { count: 3 })]],
  ['different options', [part(1, 1), part(2, 1, undefined, { require: [] })]],
  ['whole > check: fine', [part(1, 1), part(2, 1, [suite('whole', resultOf([{ ...PASSED, status: 'failed' }]))])]],
  ['a file did not load', [part(1, 1), { ...part(2, 1), errors: ['a file did not load'] }]],
])('fails: %s', async (reason, parts) => {
  expect(await merge(parts)).toMatchObject({ pass: false, failure: expect.stringContaining(reason) })
})

test('a join that throws, or that checks nothing, fails its gate', async () => {
  const parts = [part(1, 1), part(2, 1)]
  expect((await merge(parts, () => expect.fail('other cases'))).failure).toContain('split: other cases')
  expect((await merge(parts, () => resultOf([]))).failure).toContain('split: Nothing was checked')
})

test('release mode holds at the merge, when a part or the merge asks for it', async () => {
  const flaky = suite('whole', undefined, { retried_failures: [{ check: null, message: 'once' }] })
  const parts = [part(1, 1), part(2, 1, [flaky])]
  expect((await merge(parts)).pass).toBe(true)
  expect((await merge([{ ...parts[0], release: true }, parts[1]])).failure).toContain('passed only on a retry')
  vi.stubEnv('MODEL_GATES_RELEASE', '1')
  expect((await merge(parts)).pass).toBe(false)
})

test.each<[string, unknown]>([
  ['is not a report.json', { pass: true }],
  ['has format version 2', { ...part(1, 1), format_version: 2 }],
  ['holds no part of a run', reportOf([])],
  ['gates[0].failures must be an array', { ...part(1, 1), gates: [{ ...suite('a'), failures: undefined }] }],
  ['gates[0].matchers must be', { ...part(1, 1), gates: [{ ...suite('a'), matchers: [{ verdict: {} }] }] }],
  ['part.cases must be an index', { ...part(1, 1), part: { cases: { index: 3, count: 2 } } }],
])('bad input: %s', async (message, file) => {
  await expect(merge([file])).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(message),
  })
})

test('a version 1 report opens, and keeps the schema', async () => {
  const report = await readReport(join(import.meta.dirname, 'data', 'report-v1.json'))
  expect(report.gates.map(({ status }) => status)).toEqual(['failed', 'passed', 'skipped'])
  expect(schemaErrors(report)).toEqual([])
  expect(schemaErrors({ ...report, verdict: 'green' })).toHaveLength(1)
})
