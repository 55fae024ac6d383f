// The model is real and runs on the CPU. What llama.cpp says of its cards is scripted, in the words of its source.
import { afterEach, expect, test, vi } from 'vitest'
import { probeModel, runBackendAgreement } from '../../../../src/core.ts'

const probe = await probeModel()
const H100 = 'NVIDIA H100 PCIe'
const INTEL = 'Intel(R) UHD Graphics 770 (ADL-S GT1)'

afterEach(() => void vi.unstubAllEnvs())

async function gateOn(machine: { gpu: string; listed: string[]; used: string[] }, requireDevice?: RegExp) {
  vi.stubEnv('GPU_TEST', '1')
  vi.resetModules()
  vi.doMock('node-llama-cpp', async (original) => {
    const real = await original<typeof import('node-llama-cpp')>()
    async function getLlama(options) {
      if (![false, 'auto', machine.gpu].includes(options.gpu)) throw new real.NoBinaryFoundError()
      const llama = await real.getLlama({ ...options, gpu: false })
      if (options.gpu === false) return llama
      const scripted = {
        gpu: machine.gpu,
        cpuMathCores: 1,
        logLevel: options.logLevel,
        getGpuDeviceNames: () => machine.listed,
        async loadModel(settings) {
          for (const [at, card] of scripted.logLevel === real.LlamaLogLevel.info ? machine.used.entries() : []) {
            options.logger(
              real.LlamaLogLevel.info,
              `llama_prepare_model_devices: using device Vulkan${at} (${card}) (unknown id) - 80 MiB free`,
            )
          }
          const model = await llama.loadModel({ ...settings, gpuLayers: 0 })
          return Object.defineProperties(model, { gpuLayers: { value: 5 }, memoryUsage: { value: { vram: 1 } } })
        },
      }
      return scripted
    }
    return { ...real, getLlama }
  })
  const { llamaCpp } = await import('../../../../src/backends/llama-cpp/index.ts')
  const backend = llamaCpp({ model: probe.gguf, threads: 1 })
  return runBackendAgreement({
    gpu: true,
    reference: backend,
    candidate: backend,
    texts: ['Some text.'],
    limits: { preset: 'port' },
    requireDevice,
  })
}

const said = (gate: ReturnType<typeof gateOn>) =>
  gate.then(({ pass, checks }) => (pass ? 'pass' : checks.map(({ message }) => message).join()), String)

test('requireDevice is held to the card that took the model, not to any that is listed', async () => {
  const machine = { gpu: 'vulkan', listed: [INTEL, H100], used: [H100] }
  expect(await said(gateOn(machine, /H100/))).toBe('pass')
  expect(await said(gateOn(machine, /Intel/))).toContain(`ran on ${H100}`)
})

test.for([[[H100, 'NVIDIA T4']], [[]]])('it names no card when the log names %j', async ([used]) => {
  const gate = gateOn({ gpu: 'cuda', listed: [H100, 'NVIDIA T4'], used }, /H100/)
  expect(await said(gate)).toMatch(/one of several GPUs.*Choose one with CUDA_VISIBLE_DEVICES/)
})

test("a virtual machine's adapter is no hardware", async () => {
  const listed = ['Virtio-GPU Venus (llvm)']
  expect(await said(gateOn({ gpu: 'vulkan', listed, used: listed }))).toContain('(software, vulkan)')
})

test('an NVIDIA card on Vulkan is noted, unless Vulkan was asked for', async () => {
  const notes = async (gpu: string, card: string) => (await gateOn({ gpu, listed: [card], used: [card] })).notes.join()
  expect(await notes('vulkan', H100)).toContain("the candidate's device: llama.cpp's CUDA build did not load")
  expect(await notes('cuda', H100)).not.toContain('CUDA')
  expect(await notes('vulkan', INTEL)).not.toContain('CUDA')
  vi.stubEnv('GPU_API', 'vulkan')
  expect(await notes('vulkan', H100)).not.toContain('CUDA')
})

test('a CUDA build that does not load says what it needs', async () => {
  vi.stubEnv('GPU_API', 'cuda')
  const message = await said(gateOn({ gpu: 'vulkan', listed: [H100], used: [H100] }))
  expect(message).toContain('CUDA needs the optional package @node-llama-cpp/*-cuda')
  expect(message).not.toContain('lavapipe')
})
