import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, runVitest } from '../../../support/project.ts'

const testWith = (body) => `import { expect, test } from 'vitest'
const match = (name) => expect([Number(process.env.VALUE ?? 1)]).toMatchModelBaseline(name, { kind: 'tensor', atol: 0.1 })
${body}`

test('a baseline from CI to -u, in a real Vitest', async () => {
  const folder = project({ 'a.test.ts': testWith(`test('outputs', { retry: 1 }, () => match('out'))`) })
  const path = join(folder, '__baselines__/a.test.ts/out.json')
  const run = async (args: string[], env = {}) => {
    const { code, output } = await runVitest(folder, args, env)
    return { code, output, value: existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).value : undefined }
  }
  expect(await run([], { CI: 'true' })).toMatchObject({
    code: 1,
    value: undefined,
    output: expect.stringMatching(/never written in CI/),
  })
  expect(await run([])).toMatchObject({ code: 1, value: [1], output: expect.stringMatching(/was written/) })
  expect(await run([], { CI: 'true', VALUE: '1.1' })).toMatchObject({ code: 0, value: [1] })
  expect(await run([], { VALUE: '2' })).toMatchObject({
    code: 1,
    value: [1],
    output: expect.stringMatching(/run with -u/),
  })
  expect(await run(['-u'], { VALUE: '2' })).toMatchObject({ code: 0, value: [2] })
})

test('obsolete baselines are reported, but never those that a skipped, filtered or sharded test may use', async () => {
  const sample = JSON.stringify({
    format: 'vitest-model-gates baseline',
    format_version: 1,
    name: 'x',
    kind: 'tensor',
    value: [1],
  })
  const folder = project({
    'a.test.ts': testWith(`test('one', () => match('used'))\ntest('two', () => match('filtered'))`),
    'b.test.ts': testWith(`test('one', () => {})\ntest.skip('two', () => match('skipped'))`),
    '__baselines__/a.test.ts/used.json': sample,
    '__baselines__/a.test.ts/filtered.json': sample,
    '__baselines__/a.test.ts/unused.json': sample,
    '__baselines__/b.test.ts/skipped.json': sample,
    '__baselines__/deleted.test.ts/orphan.json': sample,
  })
  const reported = async (...args: string[]) => {
    const { code, output } = await runVitest(folder, args)
    expect(code).toBe(0)
    return [...output.matchAll(/__baselines__\S*?(\w+)\.json/g)].map((match) => match[1])
  }
  expect(await reported()).toEqual(['unused', 'orphan'])
  expect(await reported('-t', 'one')).toEqual(['orphan'])
  const shards = [await reported('--shard', '1/2'), await reported('--shard', '2/2')].flat()
  expect(shards.filter((name) => name !== 'orphan' && name !== 'unused')).toEqual([])
})

test("one project's baseline is not obsolete when only another project runs", async () => {
  const folder = project({
    'vitest.config.ts': `import { modelGates } from 'vitest-model-gates/plugin'
const projects = ['cpu', 'gpu'].map((name) => ({ extends: true, test: { name } }))
export default { plugins: [modelGates()], test: { projects } }`,
    'a.test.ts': testWith(`test('one', ({ task }) => match(task.file.projectName))`),
  })
  expect((await runVitest(folder, ['-u'])).output).not.toMatch(/obsolete/i)
  for (const args of [
    ['--project', 'cpu'],
    ['--shard', '1/2'],
  ]) {
    expect(await runVitest(folder, args)).toMatchObject({ code: 0, output: expect.not.stringMatching(/obsolete/i) })
  }
})
