import { expect, test } from 'vitest'
import { GPU_SKIP_NOTE, gpuSettings } from '../../src/backends/device.ts'
import { describeSharedDocument, llamaCpp, probeModel, runSharedDocument } from '../../src/index.ts'
import { failures } from '../support/backends.ts'
import { ROOT, run } from '../support/project.ts'

const probe = await probeModel()
const { enabled, request } = gpuSettings()

describeSharedDocument('the prefix cache on the GPU', {
  backend: llamaCpp({ model: probe.gguf }),
  scenarios: probe.scenarios,
  gpu: true,
})

test.for(['erase', 'state-file'] as const)('reuse by %s on the GPU', { tags: ['gpu'] }, async (reuse, { skip }) => {
  skip(!enabled, GPU_SKIP_NOTE)
  const backend = llamaCpp({ model: probe.gguf, reuse })
  const result = await runSharedDocument({ backend, scenarios: ['probe-support'], gpu: true })
  expect(failures(result)).toEqual([])
  expect(result.backends[0].device.kind).toBe(request.kind)
})

test('a long document, with a fact at each end', { tags: ['gpu'], timeout: 900_000 }, async ({ skip }) => {
  skip(!enabled, GPU_SKIP_NOTE)
  // A software device would take many minutes over the full length.
  const tokens = request.kind === 'software' ? 1500 : 32_000
  const result = await runSharedDocument({
    backend: llamaCpp({ model: probe.gguf }),
    scenarios: ['probe-long'],
    gpu: true,
    ...(request.kind === 'software' && { longDocumentTokens: tokens }),
  })
  expect(failures(result)).toEqual([])
  const [{ document_tokens, answers }] = result.scenarios
  expect(document_tokens).toBeGreaterThanOrEqual(tokens)
  expect(answers).toMatchObject({ start: { noul: expect.closeTo(1) }, end: { choice: 'billing' } })
})

test('a model with no layer on the GPU is not a GPU run', { tags: ['gpu'] }, async ({ skip }) => {
  skip(!enabled, GPU_SKIP_NOTE)
  skip(request.kind === 'cpu', 'GPU_DEVICE=cpu asks for the CPU')
  const backend = llamaCpp({ model: probe.gguf, gpuLayers: 0 })
  const result = await runSharedDocument({ backend, scenarios: ['probe-support'], gpu: true })
  expect(result.pass).toBe(false)
  expect(result.checks[0].message).toContain('llama.cpp put none of the model on')
})

test('the Vulkan build with no device is not a GPU run', { tags: ['gpu'] }, async ({ skip }) => {
  skip(!enabled, GPU_SKIP_NOTE)
  // Drivers are looked for once in a process, so the one without any is a process of its own.
  const script = `import { llamaCpp, runSharedDocument } from './src/core.ts'
    const backend = llamaCpp({ model: process.argv[1], device: 'vulkan' })
    console.log(JSON.stringify(await runSharedDocument({ backend, scenarios: ['probe-support'], gpu: true })))`
  const { stdout } = await run(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, probe.gguf], {
    cwd: ROOT,
    env: { GPU_TEST: '1', VK_DRIVER_FILES: 'none', VK_ICD_FILENAMES: 'none', GGML_VK_VISIBLE_DEVICES: undefined },
  })
  const { pass, checks } = JSON.parse(stdout)
  expect(pass).toBe(false)
  expect(checks[0].message).toMatch(
    /^A hardware vulkan GPU was asked for, but [^]*GPU_DEVICE=software[^]*GPU_DEVICE=cpu/,
  )
})
