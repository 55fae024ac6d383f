import { cpSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { llamaCpp, probeModel } from '../../../../src/core.ts'
import { findLlamaGpu } from '../../../../src/backends/llama-cpp/index.ts'
import { GGUF_METADATA } from '../../../../src/backends/probe/gguf.ts'
import { writeGguf } from '../../../../src/formats/gguf/write.ts'
import { opened } from '../../../support/backends.ts'
import { ROOT, run, scratch } from '../../../support/project.ts'

const probe = await probeModel()
const bytes = readFileSync(probe.gguf)

async function expectRefusal(model, cause) {
  const error = await opened(llamaCpp({ model })).catch((thrown) => thrown)
  expect(error.name).toBe('GateInputError')
  expect(error.message).toContain(model)
  expect(error.message).toMatch(cause)
  expect(error.message).not.toContain('\n')
}

test.for([
  ['missing', undefined, /no such file/],
  ['empty', '', /empty/],
  ['text', 'This is not a model at all.', /does not start with "GGUF"/],
  ['cut in its header', bytes.subarray(0, 300), /cannot read/],
  ['cut in its weights', bytes.subarray(0, bytes.length / 2), /blk\.1/],
])('a model file that is %s gets one line', async ([, contents, cause]) => {
  await expectRefusal(join(scratch(contents === undefined ? {} : { 'm.gguf': contents }), 'm.gguf'), cause)
})

test.for([
  [{}, /names no architecture/],
  [GGUF_METADATA, /missing tensor 'token_embd.weight'/],
  [{ ...GGUF_METADATA, 'general.architecture': ['string', 'future'] }, /unknown model architecture: 'future'/],
])('a GGUF that llama.cpp cannot run gets its cause: %#', async ([metadata, cause]) => {
  const model = join(scratch(), 'm.gguf')
  await writeGguf(model, metadata, [])
  await expectRefusal(model, cause)
})

test.for([
  [{ model: undefined }, 'model is required'],
  [{ gpulayers: 1 }, 'Did you mean "gpuLayers"?'],
  [{ kvType: 'q3' }, 'kvType must be one of f32'],
  [{ kvType: { keys: 'q8_0' } }, 'Did you mean "key"?'],
  [{ device: 'webgpu' }, 'device must be'],
  [{ device: 'cpu', gpuLayers: 4 }, 'gpuLayers cannot be above 0'],
  [{ kvType: 'Q8_0', flashAttention: false }, 'only with flash attention'],
  [{ reuse: 'erase', branchBatchSize: 2 }, 'branchBatchSize does not apply'],
  [{ reuse: 'decision-context', chatTemplate: false }, 'chatTemplate does not apply'],
])('%j is refused before anything loads', ([options, message]) => {
  expect(() => llamaCpp({ model: 'm.gguf', ...options })).toThrow(message)
})

test('layers on the GPU ask for a GPU, so that they cannot quietly run on the CPU', () => {
  expect(llamaCpp({ model: 'm.gguf', gpuLayers: 4 }).device).toBe('gpu')
  expect(llamaCpp({ model: 'm.gguf', gpuLayers: 0 }).device).toBeUndefined()
})

test('an API that llama.cpp lacks is no GPU', async () => {
  await expect(findLlamaGpu({ kind: 'hardware', api: 'webgpu' })).rejects.toThrow('llama.cpp has only cuda, vulkan')
})

test('it loads under node --input-type, which its binary test must not inherit', async () => {
  const script = `import { findLlamaGpu } from './dist/backends/llama-cpp/index.js'
    console.log((await findLlamaGpu({ kind: 'cpu' })).kind)`
  expect((await run(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT })).output).toBe('cpu\n')
})

test('without node-llama-cpp, the error is the command that installs it', async () => {
  const folder = scratch({ 'package.json': '{ "type": "module" }' })
  cpSync(join(ROOT, 'dist'), join(folder, 'dist'), { recursive: true })
  for (const name of Object.keys(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).dependencies)) {
    const link = join(folder, 'node_modules', name)
    mkdirSync(dirname(link), { recursive: true })
    symlinkSync(realpathSync(join(ROOT, 'node_modules', name)), link, 'junction')
  }
  const script = `import { llamaCpp, runSharedDocument } from './dist/core.js'
    const backend = llamaCpp({ model: process.argv[1] })
    if (backend.identity().runtime !== undefined) throw new Error('it found a runtime')
    await runSharedDocument({ backend }).catch((error) => console.log(error.message))`
  const { stdout } = await run(process.execPath, ['--input-type=module', '-e', script, probe.gguf], {
    cwd: folder,
    env: { npm_config_user_agent: undefined },
  })
  expect(stdout.trim()).toBe('llamaCpp() needs the package node-llama-cpp. Install it: npm install -D node-llama-cpp')
})
