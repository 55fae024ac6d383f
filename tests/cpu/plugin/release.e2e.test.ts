import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runVitest } from '../../support/project.ts'
import { endings, gatesProject, RELEASE, reportIn } from './support.ts'

const HEALTHY = `
describeFake('healthy')
test('matcher', () => expect(good).toAgreeOnChoice(good))
`

// Vitest calls every one of these green.
const DOUBTFUL = `
const opening = (device) => ({
  async check(session) {
    await session.open({ role: 'draft model', backend: { name: 'fake', open: () => ({ device }) }, underTest: true })
    return pass()
  },
})
${HEALTHY}
test('negated', () => expect(bad).not.toAgreeOnChoice(good))
describeFake('built-in does not fit', { check: () => pass(), long: () => notRun() })
test.skip('an ordinary skipped test', () => expect('.toAgreeOnChoice(').toBe(1)) // .toAgreeOnChoice(
test('asymmetric', () => expect({ good }).toEqual({ good: expect.toAgreeOnChoice(good) }))

describe.skip('outer', () => describeFake('in describe.skip'))
describeFake('asked for', { check: () => pass(), mine: () => notRun({ requested: true }) })
describeFake('characterised', { check: () => pass({ strict_limit_missed_by: 0.0128 }) })
describeFake('on the CPU', opening({ kind: 'cpu', name: 'a CPU' }), { gpu: true })
test('fixture on llvmpipe', ({ task }) => {
  task.meta.modelGatesDevice = { kind: 'software', name: 'llvmpipe' }
  expect(good).toAgreeOnChoice(good)
})
test('fixture on hardware', ({ task }) => {
  task.meta.modelGatesDevice = { kind: 'hardware', name: 'a GPU' }
  expect(good).toAgreeOnChoice(good)
})
test.skip('test.skip', () => {
  const unbalanced = ')))' + /[)]/.source
  expect(good).toAgreeOnChoice(good)
})
test.skipIf(true).each([
  ['row'],
])('skipped %s', () => expect(good).not.toBeWithinProbability(bad))
test('skips itself', ({ skip }) => {
  skip('no model')
  expect(good).toAgreeOnChoice(good)
})
test('returns early', () => {
  if (good) return
  expect(good).toAgreeOnChoice(good)
})
test.fails('test.fails', () => expect(bad).toAgreeOnChoice(good))
test('caught', () => expect(() => expect(bad).toAgreeOnChoice(good)).toThrow())
describe('failing', { fails: true }, () => describeFake('suite under fails', { check: () => fail() }))
let tries = 0
test('retried', { retry: 1 }, () => expect(tries++ ? good : bad).toAgreeOnChoice(good))
let polls = 0
test('polled', () => expect.poll(() => (polls++ ? good : bad), { interval: 1, timeout: 60_000 }).toAgreeOnChoice(good))
`

const ENDINGS = {
  healthy: 'passed',
  matcher: 'passed',
  negated: 'passed',
  'built-in does not fit': 'passed',
  'in describe.skip': 'skipped, skipped',
  'asked for': 'skipped, skipped',
  characterised: 'passed, strictLimit',
  'on the CPU': 'passed, device',
  'fixture on llvmpipe': 'passed, device',
  'fixture on hardware': 'passed',
  'test.skip': 'skipped, skipped',
  'skipped row': 'skipped, skipped',
  'skips itself': 'skipped, skipped',
  'returns early': 'skipped, skipped',
  'test.fails': 'failed, expectedFailure',
  caught: 'failed, expectedFailure',
  'suite under fails': 'failed, expectedFailure',
  retried: 'flaky, flaky',
  polled: 'flaky, flaky',
}
const ON_CPU = { GPU_TEST: '1', GPU_DEVICE: 'cpu' }

test('doubtful gates fail a release, whatever --reporter says, and no other run', async () => {
  const folder = gatesProject({ 'a.test.ts': DOUBTFUL })
  const plain = await runVitest(folder, [], ON_CPU)
  expect(plain.code, plain.output).toBe(0)
  expect(endings(reportIn(folder))).toEqual(ENDINGS)
  // A failure that its author expects is counted, and not listed.
  expect(plain.output).toContain('Passed (2 flaky, 8 passed, 3 failed as expected, 6 skipped)')
  expect(plain.output).not.toMatch(/✗|replay/)
  expect(plain.stdout.trim()).toMatch(/Report: model-gates-report.index\.html$/)

  const release = await runVitest(folder, ['--reporter=tap-flat'], { ...RELEASE, ...ON_CPU })
  expect(release.code).toBe(1)
  expect(release.stdout).toMatch(/^TAP version/)
  expect(release.stdout).not.toMatch(/not ok|Model gates/)
  expect(release.stderr).toContain('Release blocked')
  expect(release.stderr).toContain('asked for > mine: too long for the model')
  expect(reportIn(folder)).toMatchObject({ verdict: 'failed', release: true, errors: [] })
})

test('each exception can be allowed by name, and the report shows it', async () => {
  const options = `{
    require: ['healthy', /^match/g, 'retried', 'asked for'],
    allow: {
      skipped: ['outer > in describe.skip', 'asked for > mine', /^(test.skip|skip|returns)/],
      strictLimit: ['characterised'],
      device: ['on the CPU', /llvmpipe/],
      expectedFailure: [/fails$/, 'caught'],
      flaky: ['retried', 'polled'],
    },
  }`
  const folder = gatesProject({ 'a.test.ts': DOUBTFUL }, options)
  const stepSummary = join(folder, 'step.md')
  writeFileSync(stepSummary, 'earlier step')
  const run = await runVitest(folder, [], { ...RELEASE, ...ON_CPU, GITHUB_STEP_SUMMARY: stepSummary })
  expect(run.code, run.output).toBe(0)
  expect(run.output).toContain('Release passed')
  expect(run.output).toContain('! allowed asked for > mine')
  const summary = readFileSync(join(folder, 'model-gates-report', 'summary.md'), 'utf8')
  expect(summary).toContain('**Allowed:** `characterised > check`: `missed the strict limit by 0.013')
  expect(readFileSync(stepSummary, 'utf8')).toContain(`earlier step\n`)
  expect(readFileSync(stepSummary, 'utf8')).toContain(summary)
})

test('a run without gates is silent, and fails a release', async () => {
  const folder = gatesProject({ 'a.test.ts': `test('plain', () => {})` })
  const plain = await runVitest(folder)
  expect(plain.code, plain.output).toBe(0)
  expect(plain.output).not.toContain('Model gates')
  expect(existsSync(join(folder, 'model-gates-report'))).toBe(false)

  for (const args of [[], ['no-such-file', '--passWithNoTests']]) {
    const release = await runVitest(folder, args, RELEASE)
    expect(release.code).toBe(1)
    expect(release.output).toContain('no gate ran')
  }
})

test('filters pass an ordinary run, and cannot narrow a release', async () => {
  const folder = gatesProject(
    {
      'a.test.ts': `${HEALTHY}\ndescribeFake('two checks', { first: () => pass(), second: () => fail() })`,
      'only.test.ts': `test.only('chosen', () => {})\ndescribeFake('beside .only')
describe.skip('off', () => test.only('.only in .skip', () => expect(good).toAgreeOnChoice(good)))`,
      'other.test.ts': `describeFake('in another file')`,
    },
    `{ require: ['in another file', 'helthy'] }`,
  )
  const args = ['a.test', 'only.test', '-t', 'healthy|first|chosen|beside', '--allowOnly']
  expect((await runVitest(folder, args)).code).toBe(0)

  const release = await runVitest(folder, args, RELEASE)
  expect(release.code).toBe(1)
  expect(endings(reportIn(folder))).toEqual({
    healthy: 'passed',
    matcher: 'skipped, skipped',
    'two checks': 'skipped, skipped',
    'beside .only': 'skipped, skipped',
    '.only in .skip': 'skipped, skipped',
  })
  expect(release.output).toContain('the required gate "in another file" is not in this run')
  expect(release.output).toContain('"helthy" is not in this run. The nearest is "healthy"')
})

test('one line says how to run skipped GPU tests, and a run of only those is not called a pass', async () => {
  const folder = gatesProject({
    'a.test.ts': `describeFake('gpu', { one: () => pass(), two: () => pass() }, { gpu: true })`,
    'b.test.ts': `describeFake('gpu too', undefined, { gpu: true })`,
  })
  for (const env of [{}, RELEASE]) {
    const run = await runVitest(folder, ['--reporter=verbose'], env)
    expect(run.code, run.output).toBe(env === RELEASE ? 1 : 0)
    expect(run.output.split('\n').filter((line) => line.includes('GPU_TEST'))).toEqual([
      ' 3 GPU tests skipped. GPU tests are opt-in: run them with GPU_TEST=1',
    ])
    expect(run.output).toContain(env === RELEASE ? 'no gate ran' : 'Nothing was checked (2 skipped)')
  }
})

test('a misspelt MODEL_GATES_RELEASE is an error', async () => {
  const run = await runVitest(gatesProject({ 'a.test.ts': HEALTHY }), [], { MODEL_GATES_RELEASE: 'ture' })
  expect(run.code).toBe(1)
  expect(run.output).toContain('MODEL_GATES_RELEASE=ture is not understood')
})

test('a candidate that names a GPU does not pass a release on the CPU', async () => {
  const folder = gatesProject({
    'a.test.ts': `
import { describeBackendAgreement } from './node_modules/vitest-model-gates/dist/suites/index.js'
const side = (name, device) => ({ name, device, open: () => ({ device: { kind: 'cpu', name: 'cpu' }, classify: ({ state }) => (state === 'a' ? good : bad) }) })
for (const device of ['cpu', 'cuda'])
  describeBackendAgreement(device, { reference: side('a'), candidate: side('b', device), cases: ['a', 'b'], options: ['x', 'y'] })`,
  })
  expect((await runVitest(folder, [], { ...RELEASE, GPU_DEVICE: 'cpu' })).code).toBe(1)
  expect(reportIn(folder).gates.map(({ findings }) => findings.map(({ kind }) => kind))).toEqual([[], ['device']])
})
