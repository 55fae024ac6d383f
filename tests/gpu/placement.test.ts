import protobuf from 'protobufjs/minimal.js'
import { expect } from 'vitest'
import { openRuntime, placeModel } from '../../src/backends/llama-cpp/placement.ts'
import { canaryModel } from '../../src/backends/onnx/canary.ts'
import { type Machine, thisMachine } from '../../src/backends/onnx/machine.ts'
import { loadOnDevice } from '../../src/backends/onnx/placement.ts'
import { loadedWithoutSoftware } from '../../src/backends/onnx/vulkan-adapter.ts'
import { encodeOnnx } from '../../src/formats/onnx/write.ts'
import { probeModel, test } from '../../src/index.ts'
import { H100, machineWith } from '../cpu/backends/onnx/machine.ts'
import { branchingGraph } from '../support/branching-graph.ts'
import { without } from '../support/python.ts'

test('falling from CUDA to WebGPU is noted where there is an NVIDIA card', async ({ gpu, skip }) => {
  skip(gpu.kind !== 'software' || process.platform !== 'linux', 'it needs a Linux on which CUDA fails')
  async function deviceWith(programs: Record<string, string[]>, api?: string) {
    const machine = machineWith({ libraries: ['libGLX_nvidia.so'], open: ['/dev/nvidia0'], programs })
    const { graph, device } = await loadOnDevice(await canaryModel(), { kind: 'hardware', api }, {}, machine)
    await graph.release()
    return device
  }
  expect((await deviceWith({ 'nvidia-smi': [H100] })).note).toMatch(
    /fell back to webgpu.*GPU_API.*cuda: .*script\/install/,
  )
  expect((await deviceWith({ 'nvidia-smi': [H100] }, 'webgpu')).note).toBeUndefined()
  expect((await deviceWith({})).note).toBeUndefined()
})

test('a loader that ignores the request to leave out lavapipe is found out', async ({ gpu, skip }) => {
  skip(!gpu.name.includes('llvmpipe'), 'it needs lavapipe as the only driver')
  const machine = thisMachine()
  const oldLoader: Machine = { ...machine, output: (program, args) => machine.output(program, args) }
  expect(await loadedWithoutSoftware(oldLoader)).toContain('libvulkan_lvp')
  expect(await loadedWithoutSoftware(machine)).toBeUndefined()
})

/** Protobuf merges messages that follow each other, so this adds a node of another domain to an encoded model. */
function expertsNode(): Uint8Array {
  const writer = protobuf.Writer.create()
  const field = (id: number) => writer.uint32((id << 3) | 2)
  field(7).fork()
  field(1).fork()
  for (const input of ['bent', 'router', 'up', '', 'down']) field(1).string(input)
  for (const [id, text] of [
    [2, 'y'],
    [3, 'experts'],
    [4, 'MoE'],
    [7, 'com.microsoft'],
  ] as const)
    field(id).string(text)
  writer.ldelim().ldelim()
  field(8).fork()
  return field(1)
    .string('com.microsoft')
    .uint32(2 << 3)
    .int64(1)
    .ldelim()
    .finish()
}

test('experts that stay on the CPU are not a GPU run', async ({ gpu, skip }) => {
  skip(gpu.kind !== 'software', 'it rests on an option of WebGPU')
  const port = (name: string, ...dims: number[]) => ({ name, type: 'float32' as const, dims })
  const start = await encodeOnnx({
    inputs: [port('x', 1, 4), port('router', 1, 2), port('up', 2, 4, 4), port('down', 2, 4, 4)],
    outputs: [port('y', 1, 4)],
    nodes: [{ op: 'Tanh', inputs: ['x'], outputs: ['bent'] }],
  })
  const executionProvider = { name: 'webgpu', forceCpuNodeNames: ['experts'] }
  const load = (allowOnCpu: string[]) =>
    loadOnDevice(Buffer.concat([start, expertsNode()]), { kind: 'software' }, { executionProvider, allowOnCpu })
  await expect(load([])).rejects.toThrow('MoE fell back to the CPU')
  await (await load(['MoE'])).graph.release()
})

test("llama.cpp's log names the card that takes a model, which tells it from others", async ({ gpu, skip }) => {
  skip(gpu.kind === 'cpu', 'no GPU was asked for')
  const runtime = await openRuntime({ kind: gpu.kind })
  const modelPath = (await probeModel()).gguf
  const load = () => runtime.llama.loadModel({ modelPath, gpuLayers: 'max' })
  const { model, device } = await placeModel({ ...runtime, cards: ['an idle card', ...runtime.cards] }, gpu, load)
  await model.dispose()
  expect(runtime.cards).toContain(device.name)
})

test('a graph with branches is proven only in those that ran, and says so', async ({ gpu, skip }) => {
  skip(gpu.kind === 'cpu', 'it needs a GPU provider')
  skip(...without('onnx'))
  const { graph, device } = await loadOnDevice(branchingGraph(), { kind: gpu.kind }, {})
  await graph.release()
  expect(device.note).toMatch(/only the branches.*exampleFeeds/)
})
