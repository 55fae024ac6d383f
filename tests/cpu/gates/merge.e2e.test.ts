import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { probeModel } from '../../../src/core.ts'
import { project, runCli, runVitest, scratch } from '../../support/project.ts'

afterEach(() => void vi.unstubAllEnvs())

const TIMING = /_ms$|_s$|_at$|^peak_|seconds|^duration/
const timingsAside = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (name, item) => (TIMING.test(name) ? undefined : item)))

test("model-gates merge joins a command's results", async () => {
  const probe = await probeModel()
  const cwd = scratch({ 'a.txt': probe.texts[0], 'b.txt': probe.texts[1] })
  const args = [
    'agree',
    '--reference',
    probe.onnx,
    '--candidate',
    probe.onnx,
    '--tokenizer',
    probe.tokenizer,
    '--texts',
    'a.txt,b.txt',
    '--tie-margin',
    '0',
  ]
  for (const index of [1, 2]) {
    expect(
      (await runCli([...args, '--out', `${index}.json`], { cwd, env: { MODEL_GATES_SHARD: `${index}/2` } })).code,
    ).toBe(0)
  }
  const merged = await runCli(['merge', '1.json', '2.json'], { cwd })
  expect(merged.code).toBe(0)
  expect(JSON.parse(merged.stdout).checked).toBe(Buffer.byteLength(probe.texts[0] + probe.texts[1]))
  expect(await runCli(['merge', '1.json'], { cwd })).toMatchObject({ code: 1, stderr: 'part 2 of 2 is missing\n' })
  expect((await runCli(['merge', 'a.txt'], { cwd })).code).toBe(2)
})

test('model-gates merge gives the report of one run of Vitest', async () => {
  const cwd = project({
    'gate.test.ts': `import { defineBackend, describeBackendAgreement } from 'vitest-model-gates'
const side = (name, drift) => defineBackend({ name, open: () => ({ classify: ({ state }) => [0.6 + drift * state, 0.4 - drift * state] }) })
const cases = [0, 1, 2, 3, 4].map((state) => ({ state, options: ['a', 'b'] }))
describeBackendAgreement('holds', { reference: side('r', 0), candidate: side('c', 0.001), cases })
describeBackendAgreement('breaks', { reference: side('r', 0), candidate: side('c', 0.006), cases })`,
  })
  const report = () => timingsAside(JSON.parse(readFileSync(join(cwd, 'model-gates-report', 'report.json'), 'utf8')))
  expect((await runVitest(cwd)).code).toBe(1)
  const whole = report()
  rmSync(join(cwd, 'model-gates-report'), { recursive: true })

  expect((await runVitest(cwd, [], { MODEL_GATES_SHARD: '1/2' })).code).toBe(0)
  expect(await runCli(['merge'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('2 of 2 is missing'),
  })
  await runVitest(cwd, [], { MODEL_GATES_SHARD: '2/2' })
  expect((await runCli(['merge'], { cwd })).code).toBe(1)
  expect(report()).toEqual(whole)
})
