import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, runVitest } from '../support/project.ts'

const FILES = {
  'models.test.ts': `import { appendFileSync } from 'node:fs'
import { expect } from 'vitest'
import { defineBackend, test } from 'vitest-model-gates'
const log = (line) => appendFileSync('log.txt', line + '\\n')
const logged = (name, close = () => {}) =>
  defineBackend({ name, open: ({ device }) => (log('open ' + name + ' on ' + device.kind), { close: () => (log('close ' + name), close()) }) })
const [first, second] = [logged('first'), logged('second')]
test('opens', async ({ model }) => expect(await model(first)).toBe(await model(first)))
test('fails', async ({ model }) => {
  await Promise.all([model(first), model(second)])
  throw new Error('planted')
})`,
  'gpu.test.ts': `import { expect } from 'vitest'
import { onnx, test } from 'vitest-model-gates'
test('takes the device', ({ gpu }) => console.log('ran on', gpu.kind))
test('names the device', ({ model }) => expect(model(onnx({ model: 'absent.onnx', device: 'gpu' }))).rejects.toThrow('no such file'))`,
}

test('a model is opened once, and released after a failure too', async () => {
  const folder = project(FILES)
  expect((await runVitest(folder, ['models'])).output).toContain('1 failed | 1 passed')
  expect(readFileSync(join(folder, 'log.txt'), 'utf8')).toBe(
    'open first on cpu\nopen second on cpu\nclose first\nclose second\n',
  )
})

test('without GPU_TEST, GPU tests are skipped, and one line says how to run them', async () => {
  const { code, output } = await runVitest(project(FILES), ['gpu'])
  expect(output).toContain('2 skipped')
  expect(output.match(/GPU_TEST=1/g)).toHaveLength(1)
  expect(code).toBe(0)
})

test('GPU_DEVICE=cpu runs them on the CPU on purpose', async () => {
  const { code, output } = await runVitest(project(FILES), ['gpu'], { GPU_TEST: '1', GPU_DEVICE: 'cpu' })
  expect(output).toContain('ran on cpu')
  expect(code).toBe(0)
})

// With every driver hidden, this holds on a machine that has a GPU too.
test.runIf(process.platform === 'linux')('with no GPU they fail, and name the other modes', async () => {
  const hidden = { VK_DRIVER_FILES: 'none', VK_ICD_FILENAMES: 'none', CUDA_VISIBLE_DEVICES: '' }
  const { code, output } = await runVitest(project(FILES), ['gpu'], { GPU_TEST: '1', ...hidden })
  expect(output).toMatch(/A hardware GPU was asked for.*\n.*GPU_DEVICE=software.*\n.*GPU_DEVICE=cpu/)
  expect(output).not.toContain('ran on')
  expect(code).toBe(1)
})

test('a mistyped GPU_TEST stops the run', async () => {
  const { code, output } = await runVitest(project(FILES), ['gpu'], { GPU_TEST: 'ture' })
  expect(output).toContain('GPU_TEST=ture is not understood')
  expect(code).toBe(1)
})
