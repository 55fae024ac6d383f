import { expect, test } from 'vitest'
import type { Report } from '../../../src/report/report.ts'
import { run, runVitest } from '../../support/project.ts'
import { endings, gatesProject, RELEASE, reportIn } from './support.ts'

const gate = (report: Report, name: string) => report.gates.find((one) => one.name === name)!
const why = (report: Report, name: string) =>
  gate(report, name)
    .failures.map(({ message }) => message)
    .join('\n')

test('matchers that would pass unchecked fail', async () => {
  const folder = gatesProject({
    'a.test.ts': `
import { defineAsyncMatcher } from './node_modules/vitest-model-gates/dist/matchers/define-matcher.js'
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
expect.extend({
  toBeSlowly: defineAsyncMatcher('toBeSlowly', async (pass, ms) => {
    await pause(ms)
    return { pass, compared: true, message: 'slow verdict' }
  }),
})
test('awaited', () => expect(true).toBeSlowly(1))
test('not awaited', () => void expect(false).toBeSlowly(600_000))
test('timed out', { timeout: 20 }, () => expect(true).toBeSlowly(600_000))
test('asymmetric', () => expect([true]).toEqual([expect.not.toBeSlowly(1)]))
test('broken under not', () => expect([NaN, NaN]).not.toAgreeOnChoice(good))
test('soft', () => expect.soft(bad).toAgreeOnChoice(good))
test('in a loop', () => { for (let i = 0; i < 500; i++) expect(good).toAgreeOnChoice(good) })
describe.concurrent('own expect', () => {
  test('first', async ({ expect }) => { await pause(20); expect(good).toAgreeOnChoice(good) })
  test('second', async ({ expect }) => { await pause(40); expect(good).toBeWithinProbability(good) })
})
test('between the two', () => {})
describe.concurrent('imported expect', () => {
  let called
  const call = new Promise((resolve) => (called = resolve))
  test('caller', async () => { await pause(20); called(); expect(good).toAgreeOnChoice(good) })
  test('bystander', () => call)
})
`,
  })
  const { code, output } = await runVitest(folder)
  const report = reportIn(folder)
  expect(code).toBe(1)
  expect(output).toContain('toBeSlowly was still running when the test ended. Put await before it.')
  expect(report.errors).toEqual([
    expect.stringContaining('asymmetric: toBeSlowly is asynchronous: use it inside a test'),
    expect.stringContaining('not awaited: toBeSlowly was still running'),
    expect.stringContaining('timed out: Test timed out'),
  ])
  expect(output.match(/GateInputError: toBeSlowly was still running/g)).toHaveLength(1)
  expect(endings(report)).toEqual({
    awaited: 'passed',
    'broken under not': 'failed',
    soft: 'failed',
    'in a loop': 'passed',
    first: 'passed',
    second: 'passed',
    caller: 'failed',
  })
  expect(why(report, 'caller')).toContain('take expect from the context')
  expect(gate(report, 'first').matchers.map(({ matcher }) => matcher)).toEqual(['toAgreeOnChoice'])
  const loop = gate(report, 'in a loop').matchers
  expect([loop.length, loop.at(-1)!.omitted]).toEqual([20, 480])
})

test('a retry or a repeat of a suite measures afresh', async () => {
  const folder = gatesProject({
    'a.test.ts': `
/** Each run takes the next measurement, which its checks share. */
function measuring(...measurements) {
  return () => {
    const [first, second] = measurements.shift()
    return { first: () => (first ? pass() : fail('first is off')), second: () => (second ? pass() : fail('second is off')) }
  }
}
describe('retry', { retry: 1 }, () => {
  describeFake('recovers', measuring([1, 0], [1, 1]))
  describeFake('stays red', measuring([1, 0], [1, 0]))
  describeFake('trades one failure for another', measuring([1, 0], [0, 1]))
  let open = 0
  const backend = { name: 'one at a time', open: () => (open++, { close: () => open-- }) }
  let tries = 0
  describeFake('releases its backend first', {
    async check(session) {
      await session.open({ role: 'candidate', backend, underTest: true })
      return tries++ && open === 1 ? pass() : fail()
    },
  })
})
describe('repeats', { repeats: 2 }, () => {
  describeFake('steady', measuring([1, 1], [1, 1], [1, 1], [1, 1], [1, 1]))
  describeFake('one bad repeat', measuring([1, 1], [0, 1], [1, 1], [1, 1], [1, 1]))
})
describeFake('only opens', { opens: () => pass(), check: () => notRun() })
`,
  })
  expect((await runVitest(folder)).code).toBe(1)
  const report = reportIn(folder)
  expect(endings(report)).toEqual({
    recovers: 'flaky, flaky',
    'stays red': 'failed',
    'trades one failure for another': 'failed',
    'releases its backend first': 'flaky, flaky',
    steady: 'passed',
    'one bad repeat': 'failed',
    'only opens': 'failed',
  })
  expect(gate(report, 'recovers').findings[0]!.message).toBe('passed only on a retry, after: second is off')
  expect(gate(report, 'recovers').result!.pass).toBe(true)
  expect(gate(report, 'one bad repeat').result!.pass).toBe(false)
  expect(why(report, 'trades one failure for another')).toContain('measured again, "first" fails: first is off')
  expect(why(report, 'only opens')).toContain('Nothing was checked')
})

test.skipIf(process.platform === 'win32').for([false, true])(
  'a failure points at the call, and its replay command runs it alone (linked: %s)',
  async (linked) => {
    const name = `-it's $(echo no) [a.b]\n`
    const folder = gatesProject(
      {
        'a b.test.ts': `describeFake('healthy')\ndescribeFake(${JSON.stringify(name)}, { check: () => fail() })`,
      },
      '',
      '{}',
      linked,
    )
    const first = await runVitest(folder)
    expect(first.output).toMatch(/GateFailure: planted\n[^]* ❯ a b.test.ts:3:1\n/)
    expect(first.output).not.toMatch(/describe-gate|attempts\./)

    const command = /replay: (.*)/
      .exec(first.output)![1]!
      .replace('npx vitest', '"$NODE" node_modules/vitest/vitest.mjs')
    const again = await run('sh', ['-c', command], { cwd: folder, env: { NODE: process.execPath } })
    expect(again.code).toBe(1)
    expect(endings(reportIn(folder))).toEqual({ healthy: 'skipped, skipped', [name]: 'failed' })
  },
)

test('a killed worker fails its gates, even where unhandled errors are ignored', async () => {
  const folder = gatesProject(
    {
      'a.test.ts': `
describeFake('killed', {
  async check() {
    await new Promise((resolve) => setTimeout(resolve, 300))
    process.kill(process.pid, 'SIGKILL')
  },
})
test('never reached', () => expect(good).toAgreeOnChoice(good))`,
    },
    '',
    `{ pool: 'forks', dangerouslyIgnoreUnhandledErrors: true }`,
  )
  const { code, output } = await runVitest(folder)
  expect(code).toBe(1)
  expect(output).toContain('killed > check: it did not finish')
  expect(endings(reportIn(folder))).toEqual({ killed: 'failed', 'never reached': 'failed' })
})

test('gates cut off by bail, or by a failed hook, are reported as not run', async () => {
  const folder = gatesProject({
    'a.test.ts': `
describe('hooked', () => {
  beforeAll(() => { throw new Error('no model') })
  describeFake('after a failed hook')
})
test('first failure', () => expect(1).toBe(2))
describeFake('after bail')`,
  })
  expect((await runVitest(folder, ['--bail=1'], RELEASE)).code).toBe(1)
  const report = reportIn(folder)
  expect(endings(report)).toEqual({ 'after a failed hook': 'skipped, skipped', 'after bail': 'skipped, skipped' })
  expect(report.errors).toContain('a.test.ts > hooked: no model')
})

test("no line of a backend's error is a command to a CI runner", async () => {
  const folder = gatesProject({
    'a.test.ts': `
import { describeBackendAgreement } from 'vitest-model-gates'
const sound = { name: 'sound', open: () => ({ classify: () => good }) }
const error = 'lost\\n::error::planted\\n  ::stop-commands::x\\nsee ##[error]planted, at ::1'
const loud = { name: 'loud', open: () => ({ classify: () => Promise.reject(new Error(error)) }) }
const cases = [{ state: 'one', options: ['a', 'b'] }]
describeBackendAgreement('candidate', { reference: sound, candidate: loud, cases })
describeBackendAgreement('reference', { reference: loud, candidate: sound, cases })`,
  })
  // The code frame quotes the test's own source.
  const lines = (await runVitest(folder)).output.split('\n').filter((line) => !/^ *\d+\|/.test(line))
  expect(lines.join('\n')).toMatch(/:error::planted[^]*at ::1/)
  expect(lines.filter((line) => /^\s*::|##\[/.test(line))).toEqual([])
})
