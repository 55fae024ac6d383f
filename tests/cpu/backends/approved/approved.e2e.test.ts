import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { probeModel } from '../../../../src/core.ts'
import { project, runCli, runVitest, scratch } from '../../../support/project.ts'

const GATES = `import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { approved, defineBackend, describeBackendAgreement, runBackendAgreement } from 'vitest-model-gates'

const top = Number(readFileSync('model.txt', 'utf8'))
const candidate = defineBackend({
  name: 'mine',
  identity: () => ({ files: ['model.txt'] }),
  open: () => ({ classify: ({ state }) => [top / state.length, 1 - top / state.length] }),
})
const cases = ['x', 'yy'].map((state) => ({ state, options: ['a', 'b'] }))

describeBackendAgreement('as approved', { reference: approved('suite.jsonl'), candidate, cases })

test('in a test of its own', async () => {
  expect((await runBackendAgreement({ reference: approved('run.jsonl'), candidate, cases })).pass).toBe(true)
})

test('update: false holds under -u', async () => {
  const reference = approved('never.jsonl', { update: false })
  await expect(runBackendAgreement({ reference, candidate, cases })).rejects.toThrow('no approved answers')
})`

test('Vitest writes under -u alone, and never in a release', async () => {
  const folder = project({ 'gates.test.ts': GATES, 'model.txt': '0.9' })
  const written = () => ['suite.jsonl', 'run.jsonl'].map((name) => existsSync(join(folder, name)))
  const missing = await runVitest(folder)
  expect([missing.code, written()]).toEqual([1, [false, false]])
  expect(missing.output).toContain('there are no approved answers at suite.jsonl')

  const approving = await runVitest(folder, ['-u'])
  expect([approving.code, written()]).toEqual([0, [true, true]])
  expect(approving.output).toContain('suite.jsonl was written')
  const release = { MODEL_GATES_RELEASE: '1', CI: '1' }
  expect(await runVitest(folder, ['-t', 'as approved|its own'], { CI: '1' })).toMatchObject({ code: 0 })

  const before = readFileSync(join(folder, 'suite.jsonl'), 'utf8')
  writeFileSync(join(folder, 'model.txt'), '0.1')
  expect(await runVitest(folder, ['-u'], release)).toMatchObject({ code: 1 })
  expect(readFileSync(join(folder, 'suite.jsonl'), 'utf8')).toBe(before)
  const changed = await runVitest(folder)
  expect([changed.code, changed.output]).toEqual([
    1,
    expect.stringContaining('Since the approval, the file was model.txt'),
  ])
}, 120_000)

test('model-gates agree approves with --update, and then catches a damaged model file', async () => {
  const probe = await probeModel()
  const cwd = scratch({ 'text.txt': probe.texts[0] as string })
  const model = join(cwd, 'model.onnx')
  copyFileSync(probe.onnx, model)
  const agree = (reference: string, ...more: string[]) =>
    runCli(
      ['agree', '--reference', reference, '--candidate', 'model.onnx', '--tokenizer', probe.tokenizer].concat(
        '--texts',
        'text.txt',
        '--top-tokens',
        '8',
        '--preset',
        'port',
        more,
      ),
      { cwd },
    )
  expect(await agree('model.onnx', '--update')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--update needs a .jsonl'),
  })
  expect(await agree('a.jsonl')).toMatchObject({ code: 2, stderr: expect.stringContaining('no approved answers') })
  expect(await agree('a.jsonl', '--update')).toMatchObject({
    code: 0,
    output: expect.stringContaining('nothing was checked'),
  })
  expect(await agree('a.jsonl')).toMatchObject({ code: 0 })

  writeFileSync(model, readFileSync(model, 'latin1').replaceAll('Softmax', 'Hardmax'), 'latin1')
  expect(await agree('a.jsonl')).toMatchObject({ code: 1, stderr: expect.stringContaining('the file was model.onnx') })
}, 120_000)
