import { expect, test } from 'vitest'
import { project, run, runVitest } from '../../support/project.ts'
import { endings, gatesProject, RELEASE, reportIn } from './support.ts'

const RUNS = `
import { inspect } from 'node:util'
import { runBackendAgreement } from 'vitest-model-gates/core'
const side = (classify) => ({ name: 'side', open: () => ({ classify }) })
const cases = [0.9, 0.8].map((state) => ({ state, options: ['a', 'b'] }))
const right = ({ state }) => [state, 1 - state]
const run = (classify) => runBackendAgreement({ reference: side(right), candidate: side(classify), cases })
const red = () => run(() => bad)

test('green, and not asserted', () => run(right))
test('red, as asserted', async () => expect((await red()).pass).toBe(false))
test('under resolves', () => expect(red()).resolves.toMatchObject({ pass: false }))
test('with its own expect', async ({ expect }) => expect(await red()).toMatchObject({ pass: false }))
test.concurrent('concurrent', async ({ expect }) => expect((await red()).pass).toBe(false))
test('still plain data', async () => {
  expect.assertions(2)
  const result = await red()
  expect(structuredClone(result)).toStrictEqual(result)
  expect(inspect(result)).toContain('pass: false')
})
test('misuse, as asserted', () => expect(runBackendAgreement({ reference: side(right), candidate: side(right), cases: 'absent.csv' })).rejects.toThrow())
describe('in a hook', () => {
  let result
  beforeAll(async () => void (result = await red()))
  test('first', () => {})
  test('second', () => expect(result.pass).toBe(false))
})

test('dropped', async () => void (await red()))
test('only printed', async () => void JSON.stringify(await red()))
test('asserts something else', async () => { await red(); expect(1).toBe(1) })
test('asserts only that it ran', async () => expect((await red()).checked).toBeGreaterThan(0))
test('asserted before', async () => { expect(1).toBe(1); void (await red()).pass })
test('not awaited', () => void run(() => new Promise(() => {})))
`

const SOURCES = `
import { describeBackendContract } from 'vitest-model-gates'
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
describeFake('healthy')
test.each([good])('a row', (...row) => expect(row).toAgreeOnChoice(good))
function declare(rows) {
  test.for(rows)('from a helper', (row) => expect(row).toAgreeOnChoice(good))
}
declare([good])
describe.each([1])('a block', () => test('in a block', () => expect(good).toAgreeOnChoice(good)))
test.each([])('no gate', () => expect(1).toBe(1))
test('waits', async () => {
  await Promise.all([good].map(async (row) => { await pause(1); expect(row).toAgreeOnChoice(good) }))
})

test.each([])('no row', (row) => expect(row).toAgreeOnChoice(good))
describe.for([])(\`no model\`, (backend) => describeBackendContract('contract', { backend }))
test('does not wait', () => {
  expect(good).toAgreeOnChoice(good)
  ;[bad].forEach(async (row) => { await pause(600_000); expect(row).toAgreeOnChoice(good) })
})
`

test('a red result that nothing asserted, an empty table and an abandoned matcher block only a release', async () => {
  const folder = gatesProject(
    { 'a.test.ts': RUNS, 'b.test.ts': SOURCES },
    `{ allow: { unasserted: ['only printed'] } }`,
  )
  const plain = await runVitest(folder)
  expect(plain.code, plain.output).toBe(0)
  expect(plain.output).toContain('! note    dropped > agrees on choice: failed, and no expect looked at its result')

  expect((await runVitest(folder, [], RELEASE)).code).toBe(1)
  expect(endings(reportIn(folder))).toEqual({
    dropped: 'failed, unasserted',
    'only printed': 'failed, unasserted allowed',
    'asserts something else': 'failed, unasserted',
    'asserts only that it ran': 'failed, unasserted',
    'asserted before': 'failed, unasserted',
    'not awaited': 'failed, unasserted',
    healthy: 'passed',
    'a row': 'passed',
    'from a helper': 'passed',
    'in a block': 'passed',
    waits: 'passed',
    'no row': 'skipped, skipped',
    'no model': 'skipped, skipped',
    'does not wait': 'skipped, skipped',
  })
})

test('release mode without the plugin fails, even when every gate is skipped', async () => {
  const source = `import { test } from 'vitest-model-gates'
test('needs a GPU', ({ gpu }) => void gpu)`
  const folder = project({ 'a.test.ts': source }, { config: false })
  expect((await runVitest(folder)).code).toBe(0)
  const release = await runVitest(folder, [], RELEASE)
  expect(release.code).toBe(1)
  expect(release.output).toContain('MODEL_GATES_RELEASE=1 needs the plugin')

  const withPlugin = project({ 'a.test.ts': source })
  const list = await run(process.execPath, ['node_modules/vitest/vitest.mjs', 'list'], {
    cwd: withPlugin,
    env: RELEASE,
  })
  expect(list).toMatchObject({ code: 0, stdout: expect.stringContaining('needs a GPU') })
})
