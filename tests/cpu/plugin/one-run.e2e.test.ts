import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { run, runCli, runVitest } from '../../support/project.ts'
import { gatesProject, RELEASE, reportIn } from './support.ts'

// The candidate is the list in its model file.
const GATE = `
import { readFileSync } from 'node:fs'
import { describeBackendAgreement } from 'vitest-model-gates'
const side = (file) => ({
  name: file,
  identity: () => ({ files: [file] }),
  open: () => ({ classify: ({ state }) => [0, 1].map((at) => Math.abs(at - JSON.parse(readFileSync(file, 'utf8'))[state])) }),
})
const cases = [0, 1, 2, 3].map((state) => ({ state, options: ['a', 'b'] }))
describeBackendAgreement('int8', { reference: side('fp32.json'), candidate: side('int8.json'), cases })`

const SOUND = [0.901, 0.801, 0.701, 0.601]
const BROKEN = [0.901, 0.2, 0.701, 0.601]

function models(candidate: number[]) {
  const folder = gatesProject({ 'a.test.ts': GATE }, `{ require: ['int8'] }`)
  const replace = (values: number[]) => writeFileSync(join(folder, 'int8.json'), JSON.stringify(values))
  writeFileSync(join(folder, 'fp32.json'), '[0.9, 0.8, 0.7, 0.6]')
  replace(candidate)
  return {
    folder,
    replace,
    part: (part: string, ...args: string[]) => runVitest(folder, args, { ...RELEASE, MODEL_GATES_SHARD: part }),
    merge: () => runCli(['merge'], { cwd: folder }),
    has: (file: string) => existsSync(join(folder, 'model-gates-report', file)),
  }
}

test('parts that were left from a sound model do not pass a broken one', async () => {
  const { folder, replace, part, merge, has } = models(SOUND)
  await part('1/2')
  await part('2/2')
  expect((await merge()).code).toBe(0)

  replace(BROKEN)
  expect((await runVitest(folder, [], RELEASE)).code).toBe(1)
  expect(has('report.json.previous')).toBe(false)
  expect(await merge()).toMatchObject({ code: 2, stderr: expect.stringContaining('in which "int8" failed') })
  expect(reportIn(folder).gates[0]!.result).toMatchObject({ pass: false })

  expect((await part('1/2')).code).toBe(0)
  expect(await merge()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/not of one run: the SHA-256 of the candidate's model is \w{12} in part 1 of 2, and/),
  })
})

test('--merge-reports does not pass a part, and part 1 of 1 is judged', async () => {
  const { folder, replace, part, merge } = models(BROKEN)
  expect((await part('1/2', '--reporter=blob')).code).toBe(0)
  const merged = await runVitest(folder, ['--merge-reports'])
  expect(merged.code).toBe(1)
  expect(merged.output).toContain('the blobs hold only part 1 of 2')
  expect(reportIn(folder)).toMatchObject({ verdict: 'failed', part: null })

  const only = () => runCli(['merge', 'model-gates-report/part-1-of-1'], { cwd: folder })
  expect((await part('1/1')).code).toBe(1)
  expect(await only()).toMatchObject({ code: 1, stderr: expect.stringContaining('1 of 4 cases') })
  replace(SOUND)
  expect((await part('1/1')).output).toContain('Release passed (1 passed)')
  expect((await only()).code).toBe(0)
  expect((await merge()).stderr).toContain('are not of one run')
})

test('shards of two commits do not merge', async () => {
  const folder = gatesProject({ 'a.test.ts': `describeFake('a')`, 'b.test.ts': `describeFake('b')` })
  const git = (...args: string[]) =>
    run('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd: folder })
  await git('init')
  for (const index of [1, 2]) {
    await git('commit', '--allow-empty', '--no-gpg-sign', '-m', String(index))
    await runVitest(folder, [`--shard=${index}/2`, '--reporter=blob'])
  }
  const head = (await git('rev-parse', 'HEAD')).stdout.slice(0, 12)
  for (const merged of [await runVitest(folder, ['--merge-reports']), await runCli(['merge'], { cwd: folder })]) {
    expect(merged.code).toBe(1)
    expect(merged.output).toMatch(/not of one run: the commit is/)
    expect(merged.output).toContain(`${head} in shard 2 of 2`)
  }
})

test('parts that are all of an earlier commit do not pass a release of this one', async () => {
  const { folder, part, merge } = models(SOUND)
  const git = (...args: string[]) =>
    run('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd: folder })
  const commit = () => git('commit', '--allow-empty', '--no-gpg-sign', '-m', 'a change')
  await git('init')
  await commit()
  await part('1/1', '--reporter=blob')
  const merges = async () => [await merge(), await runVitest(folder, ['--merge-reports'])]
  expect((await merges()).map(({ code }) => code)).toEqual([0, 0])

  await commit()
  for (const merged of await merges())
    expect(merged).toMatchObject({ code: 1, output: expect.stringMatching(/of the commit \w{12}, and this checkout/) })
})

test.skipIf(process.platform === 'win32')('only a run that finished leaves a report that passed', async () => {
  const folder = gatesProject({
    'gate.test.ts': `
if (process.env.END === 'import') await import('./absent' + '.js')
describeFake('gate', { check: () => (process.env.END === 'kill' && process.kill(process.ppid, 'SIGKILL'), pass()) })`,
    'plain.test.ts': `test('plain', () => {})`,
  })
  const reportDir = join(folder, 'model-gates-report')
  const left = () => ['report.json', 'summary.md', 'index.html'].filter((name) => existsSync(join(reportDir, name)))
  await runVitest(folder, ['gate'])
  await runVitest(folder, ['plain'])
  expect(reportIn(folder).verdict).toBe('passed')

  for (const END of ['import', 'kill']) {
    if (left().length === 0) await runVitest(folder, ['gate'])
    expect(left()).toHaveLength(3)
    expect((await runVitest(folder, ['gate'], { END })).code).not.toBe(0)
    expect(left()).toEqual([])
    expect(readFileSync(join(reportDir, 'summary.md.previous'), 'utf8')).toContain('Passed')
  }

  mkdirSync(join(reportDir, 'index.html'))
  const unwritten = await runVitest(folder, ['gate'], RELEASE)
  expect(unwritten.code).toBe(1)
  expect(unwritten.output).toContain('Release blocked')
  expect(reportIn(folder).verdict).toBe('failed')
})
