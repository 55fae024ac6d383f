import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import * as matchers from '../../../src/matchers/index.ts'
import { MATCHER_NAMES } from '../../../src/matchers/names.ts'
import { modelGates } from '../../../src/plugin/index.ts'
import { ROOT, run, runVitest } from '../../support/project.ts'
import { endings, gatesProject, RELEASE, reportIn } from './support.ts'

const GATES = `describeFake('suite')
test('matcher', () => expect(good).toAgreeOnChoice(good))
test.skip('skipped', () => expect(good).toAgreeOnChoice(good))`

test('inline projects in every pool get the matchers, and share one report', async () => {
  const projects = `{ projects: [
    { extends: true, test: { name: 'extends' } },
    { test: { name: 'threads', pool: 'threads' } },
    { extends: true, test: { name: 'vm', pool: 'vmThreads' } },
  ] }`
  const folder = gatesProject(
    { 'a.test.ts': GATES },
    `{ require: ['suite'], allow: { skipped: ['skipped'] }, reportDir: 'out' }`,
    projects,
    true,
  )
  const { code, output } = await runVitest(folder, [], RELEASE)
  expect(code, output).toBe(0)
  expect(output.match(/Model gates.*/g)).toEqual(['Model gates  Release passed (6 passed, 3 skipped)'])
  const { policy, gates } = reportIn(folder, 'out')
  expect(policy.require).toEqual(['suite'])
  expect(gates[0]!.replay).toBe('npx vitest run a.test.ts --project extends -t suite')
})

test("the root's required gates hold for projects with configs of their own", async () => {
  const folder = gatesProject(
    { 'a.test.ts': GATES },
    `{ require: ['absent'] }`,
    `{ projects: ['vitest.own.config.js'] }`,
  )
  const own = join(folder, 'vitest.own.config.js')
  writeFileSync(
    own,
    `import { modelGates } from 'vitest-model-gates/plugin'\nexport default { plugins: [modelGates()] }`,
  )
  const wired = await runVitest(folder, [], RELEASE)
  expect(wired.code).toBe(1)
  expect(wired.output).toContain('the required gate "absent" is not in this run')

  writeFileSync(own, 'export default {}')
  const unwired = await runVitest(folder, ['-t', 'suite'], RELEASE)
  expect(unwired.code).toBe(1)
  expect(unwired.output).toContain("Add modelGates() to the plugins of each project's config")
})

test('a file that names no matcher gets them through a helper, and says nothing of an unrelated skip', async () => {
  const folder = gatesProject({
    'check.ts': 'export const check = (candidate) => expect(candidate).toAgreeOnChoice(good)',
    'a.test.ts': `import { check } from './check.ts'
test('green', () => check(good))
test('red', () => check(bad))
test.skip('unrelated', () => {})`,
  })
  expect((await runVitest(folder)).code).toBe(1)
  expect(endings(reportIn(folder))).toEqual({ green: 'passed', red: 'failed' })
})

test('without isolation, the gates that did not run are seen in every file of a worker', async () => {
  const files = { 'a.test.ts': GATES, 'b.test.ts': GATES }
  const folder = gatesProject(files, '', '{ isolate: false, maxWorkers: 1 }')
  const { output } = await runVitest(folder)
  expect(
    reportIn(folder).gates.filter(({ name }) => name === 'skipped'),
    output,
  ).toHaveLength(2)
})

test('wrong options throw', () => {
  expect(() => modelGates({ requires: [] } as never)).toThrow('unknown option "requires". Did you mean "require"?')
  expect(() => modelGates({ require: 'one' } as never)).toThrow('require must be an array of names')
  expect(() => modelGates({ allow: { skip: [] } } as never)).toThrow('Did you mean "skipped"?')
  expect(() => modelGates({ allow: { flaky: true } } as never)).toThrow('flaky must be an array of names')
})

test('the list of names is that of the matchers', () => {
  expect(Object.keys(matchers).sort()).toEqual([...MATCHER_NAMES])
})

test('importing the plugin loads nothing native, and none of the report', async () => {
  const hooks = `import { writeSync } from 'node:fs'
export const load = (url, context, next) => (writeSync(1, url + '\\n'), next(url, context))`
  const script = `import { register } from 'node:module'
register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hooks)}`)})
const { modelGates } = await import(${JSON.stringify(pathToFileURL(join(ROOT, 'dist', 'plugin', 'index.js')))})
modelGates()
console.log(process.report.getReport().sharedObjects.join('\\n'))`
  const { code, stdout, stderr } = await run(process.execPath, ['--input-type=module', '-e', script])
  expect(code, stderr).toBe(0)
  expect(stdout).not.toMatch(/\.node$|report\/(html|write)/m)
  expect(stdout.match(/(?<=node_modules\/)[^./][^/]*/g)).toEqual(['fastest-levenshtein'])
})
