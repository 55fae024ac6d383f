import { expect, test } from 'vitest'
import { bagOfBytes, onnxFile, wordPieces } from '../../support/onnx-models.ts'
import { project, runCli, runVitest } from '../../support/project.ts'

const model = (masked: boolean, ...labels: string[]) =>
  onnxFile(bagOfBytes({ masked }), {
    'tokenizer.json': wordPieces('good', 'bad'),
    'config.json': JSON.stringify({ id2label: Object.fromEntries(labels.entries()) }),
  })
const SWAPPED = 'config.json: id2label.0: "no" → "yes"'

test('diff exits with 0, 1 or 2, and names what differs', async () => {
  const [reference, candidate] = [await model(true, 'no', 'yes'), await model(false, 'yes', 'no')]
  expect(await runCli(['diff', reference, await model(true, 'no', 'yes')])).toMatchObject({ code: 0, stderr: '' })
  const { code, stdout, stderr } = await runCli(['diff', reference, candidate])
  expect(code).toBe(1)
  expect(JSON.parse(stdout).differences).toHaveLength(3)
  expect(stderr).toContain(SWAPPED)
  expect(await runCli(['diff', reference, candidate, '--out', candidate])).toMatchObject({ code: 2 })
  expect(await runCli(['diff', reference])).toMatchObject({ code: 2, stderr: expect.stringContaining('give two') })
})

test('a red gate names the cause, in the command and in a suite', async () => {
  const [reference, candidate] = [await model(true, 'no', 'yes'), await model(true, 'yes', 'no')]
  const folder = project({
    'cases.csv': `text\n${'good good\nbad\n'.repeat(20)}`,
    'gate.test.js': `import { describeBackendAgreement, onnx } from 'vitest-model-gates'
const [reference, candidate] = ${JSON.stringify([reference, candidate])}.map((model) => onnx({ model, threads: 1 }))
describeBackendAgreement('labels', { reference, candidate, cases: 'cases.csv' })`,
  })
  const flags = ['--reference', reference, '--candidate', candidate, '--cases', 'cases.csv']
  for (const run of [await runCli(['agree', ...flags], { cwd: folder }), await runVitest(folder)])
    expect(run).toMatchObject({ code: 1, output: expect.stringContaining(SWAPPED) })
})
