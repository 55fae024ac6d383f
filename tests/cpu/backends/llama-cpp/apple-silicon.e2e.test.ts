// No Mac runs this. Another real build stands in for the Metal one, which is the only build for Apple silicon.
import { existsSync } from 'node:fs'
import { machine, tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { ROOT, run, scratch } from '../../../support/project.ts'
import { randomModel } from './random-model.ts'

const LAVAPIPE = `${process.env.MODEL_GATES_TOOLS}/vulkan/share/vulkan/icd.d/lvp_icd.${machine()}.json`

const REAL = pathToFileURL(join(ROOT, 'node_modules/node-llama-cpp/dist/index.js')).href

const FILES = {
  'hooks.mjs': `export const resolve = (name, context, next) =>
    next(name === 'node-llama-cpp' ? new URL('metal-only.mjs', import.meta.url).href : name, context)`,
  'metal-only.mjs': `import * as real from '${REAL}'
    export const { LlamaLogLevel, LlamaLogLevelGreaterThanOrEqual } = real
    export function getLlama(options) {
      globalThis.stopPretending()
      if (options.gpu !== 'metal') throw new real.NoBinaryFoundError()
      return real.getLlama({ ...options, gpu: process.env.STAND_IN ?? false })
    }`,
  'main.mjs': `import { register } from 'node:module'
    import { llamaCpp } from '${pathToFileURL(join(ROOT, 'dist/core.js')).href}'
    const become = (facts) => Object.entries(facts).forEach(([name, value]) => Object.defineProperty(process, name, { value }))
    if (process.env.APPLE) {
      const { platform, arch } = process
      await import('${REAL}')
      register('./hooks.mjs', import.meta.url)
      globalThis.stopPretending = () => become({ platform, arch })
      become({ platform: 'darwin', arch: 'arm64' })
    }
    const context = { device: { kind: 'cpu' }, signal: new AbortController().signal }
    const model = await llamaCpp({ model: process.argv[2], threads: 1 }).open(context)
    let logits
    for await (const row of model.scoreTokens(model.tokenize('A batch of 32 tokens or more would go to the GPU.'))) logits = [...row]
    console.log(JSON.stringify({ device: model.device, logits }))
    await model.close()`,
}

async function onTheCpu(model: string, env: Record<string, string> = {}) {
  const { stdout, output, code } = await run(process.execPath, [join(scratch(FILES), 'main.mjs'), model], { env })
  expect(code, output).toBe(0)
  return JSON.parse(stdout)
}

test('the CPU opens through the Metal build', async ({ skip }) => {
  skip(process.platform === 'darwin', 'a Mac needs no stand-in')
  expect(await onTheCpu(await randomModel('llama'), { APPLE: '1' })).toMatchObject({ device: { kind: 'cpu' } })
})

test('a build with a GPU leaves all the work to the CPU, or says that it may not have', async ({ skip }) => {
  skip(!existsSync(LAVAPIPE), 'it needs lavapipe, which .ci/install provides')
  const model = await randomModel('llama')
  const vulkan = {
    VK_DRIVER_FILES: LAVAPIPE,
    GGML_VK_VISIBLE_DEVICES: '0',
    GGML_VK_DISABLE_COOPMAT: '1',
    XDG_RUNTIME_DIR: tmpdir(),
  }
  const env = { APPLE: '1', STAND_IN: 'vulkan', ...vulkan }
  const cpu = await onTheCpu(model)
  expect(await onTheCpu(model, env)).toEqual(cpu)

  const offloaded = await onTheCpu(model, { ...env, GGML_OP_OFFLOAD_MIN_BATCH: '32' })
  expect(offloaded.logits).not.toEqual(cpu.logits)
  expect(offloaded.device.note).toContain('may not have run on the CPU')
})
