import { readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { loadPeer } from '../../../src/formats/peer.ts'
import { ONE_CORE, project, ROOT, runCli, runVitest } from '../../support/project.ts'

test.each([
  ['no runtime', 'defineBackend'],
  ['onnxruntime-node', 'onnx('],
  ['node-llama-cpp', 'llamaCpp('],
])('with %s, init writes a config and a gate that runs', async (runtime, uses) => {
  const cwd = project(runtime === 'no runtime' ? { 'package.json': '{}' } : {}, { config: false })
  if (runtime !== 'no runtime')
    symlinkSync(realpathSync(join(ROOT, 'node_modules', runtime)), join(cwd, 'node_modules', runtime), 'junction')
  expect((await runCli(['init'], { cwd })).code).toBe(0)
  expect(readFileSync(join(cwd, 'model-gates.test.ts'), 'utf8')).toContain(uses)
  const { code, output } = await runVitest(cwd, [], ONE_CORE)
  expect(output).toMatch(/Model gates +Passed \(1 passed\)/)
  expect(code).toBe(0)
})

test('init overwrites nothing, and says what to add to a config that is there', async () => {
  const files = { 'vite.config.js': 'export default {}', 'model-gates.test.ts': '// mine' }
  const cwd = project(files, { config: false })
  const before = readdirSync(cwd)
  const { written, kept, next } = JSON.parse((await runCli(['init'], { cwd })).stdout)
  expect({ written, kept }).toEqual({ written: [], kept: Object.keys(files) })
  expect(next[0]).toContain('In vite.config.js, import { modelGates }')
  expect(readdirSync(cwd)).toEqual(before)
  for (const [name, text] of Object.entries(files)) expect(readFileSync(join(cwd, name), 'utf8')).toBe(text)
})

test('a missing peer gives the command that installs it, and a broken one its own error', async () => {
  const name = 'a-package-that-is-not-installed'
  await expect(loadPeer(name, 'onnx()', () => import(name))).rejects.toThrow(
    new RegExp(`^onnx\\(\\) needs the package ${name}. Install it: \\w+ \\w+ -D ${name}$`),
  )
  await expect(loadPeer('sharp', 'x', () => Promise.reject(new Error('libvips is missing')))).rejects.toThrow(
    'does not load: libvips is missing',
  )
})

test('the command lists its commands, and suggests the nearest', async () => {
  expect(await runCli(['--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('calibrate') })
  expect(await runCli(['agre'])).toMatchObject({
    code: 2,
    stderr: 'model-gates: unknown command "agre". Did you mean "agree"?\n',
  })
})
