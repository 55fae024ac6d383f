import { join } from 'node:path'
import { beforeEach, expect, onTestFinished, test } from 'vitest'
import { onnx, type OnnxOptions, runBackendAgreement } from '../../../../src/core.ts'
import type { OnnxGraph } from '../../../../src/formats/onnx/write.ts'
import { needsBrowser, onSwiftShader, quantizedTable, SWIFTSHADER } from '../../../support/browser.ts'
import { onnxFile, rowGraph } from '../../../support/onnx-models.ts'
import { runCli, scratch } from '../../../support/project.ts'

beforeEach(needsBrowser)
const cases = ['a cat', 'why']

async function gate(model: string, browser: OnnxOptions['browser']) {
  onSwiftShader()
  return runBackendAgreement({
    task: 'embed',
    gpu: true,
    reference: onnx({ model }),
    candidate: onnx({ model, browser }),
    cases,
  })
}

async function openOnWebGpu(
  graph: OnnxGraph,
  options: Partial<OnnxOptions> = {},
  kind: 'software' | 'hardware' = 'software',
) {
  const backend = onnx({ model: await onnxFile(graph), browser: true, ...options })
  const abilities = await backend.open({ device: { kind }, signal: new AbortController().signal })
  onTestFinished(() => abilities.close!())
  return abilities.run!
}

const onWebGpu = async (...args: Parameters<typeof openOnWebGpu>) =>
  (await openOnWebGpu(...args))({ x: { data: [1, 2], dims: [1, 2] } })

test("explain finds the default import's DequantizeLinear, and no other node", async () => {
  const model = await quantizedTable()
  const file = join(scratch({ 'cases.json': JSON.stringify(cases) }), 'cases.json')
  const flags = ['--task', 'embed', '--reference', model, '--candidate', model, '--cases', file, '--device', 'gpu']
  const { code, stdout } = await runCli(['explain', ...flags, '--browser'], { env: SWIFTSHADER })
  const { pass, causes, gate } = JSON.parse(stdout)
  expect([code, pass]).toEqual([1, false])
  expect(gate.measured.minCosine).toBeLessThan(0.9)
  expect(causes.map(({ where }: any) => where)).toEqual(['DequantizeLinear:vectors (DequantizeLinear)'])
})

test('the same graph is green on /webgpu, on a software device', async () => {
  const result = await gate(await quantizedTable(), { entry: 'onnxruntime-web/webgpu' })
  expect(result.pass).toBe(true)
  expect(result.backends.find(({ role }) => role === 'candidate')!.device).toEqual({
    kind: 'software',
    api: 'webgpu',
    name: expect.stringMatching(/SwiftShader/i),
  })
})

test("the default import's fault is in one node: it wraps below the zero point, and misreads groups of four", async () => {
  const graph = {
    inputs: [
      { name: 'x', type: 'uint8' },
      { name: 'zero', type: 'uint8', dims: [] },
    ],
    outputs: [{ name: 'y', type: 'float32' }],
    weights: { scale: { data: Float32Array.of(1), dims: [] } },
    nodes: [{ op: 'DequantizeLinear', inputs: ['x', 'scale', 'zero'], outputs: ['y'] }],
  }
  const run = await openOnWebGpu(graph as OnnxGraph)
  const dequantized = async (data: number[], zero: number, dims = [data.length]) =>
    Array.from((await run({ x: { data, dims }, zero: { data: [zero], dims: [] } })).y.data as Float32Array)
  expect(await dequantized([1, 2, 3, 4, 5, 6, 7], 1)).toEqual([0, 1, 2, 3, 4, 5, 6])
  expect(await dequantized([1, 2, 3], 2)).toEqual([2 ** 32, 0, 1])
  // Of another rank, or the runtime would reuse the shader above, and be wrong in a third way.
  expect(await dequantized([1, 2, 3, 4, 5, 6, 7, 8], 0, [2, 4])).toEqual([1, 2, 3, 4, 1, 2, 3, 4])
})

test('a fallback adapter does not pass for hardware', async () => {
  const browser = { args: ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'] }
  await expect(
    onWebGpu(rowGraph([{ op: 'Relu', inputs: ['x'], outputs: ['y'] }]), { browser }, 'hardware'),
  ).rejects.toThrow(/A hardware GPU was asked for, but the browser's WebGPU runs on SwiftShader.*\(software, webgpu\)/)
})

test('a graph that WebGPU leaves to WASM fails', async () => {
  await expect(onWebGpu(rowGraph([{ op: 'Hardmax', inputs: ['x'], outputs: ['y'] }]))).rejects.toThrow(
    'every node fell back to WASM',
  )
})

test('a run that dispatches nothing fails, though WebGPU took its node', async () => {
  await expect(onWebGpu(rowGraph([{ op: 'Flatten', inputs: ['x'], outputs: ['y'] }]))).rejects.toThrow(
    'this run dispatched no work',
  )
})

test.for(['onnxruntime-web', 'onnxruntime-web/webgpu'])('a missing shader-f16 is named, on %s', async (entry) => {
  const inHalves: OnnxGraph = {
    inputs: [{ name: 'x', type: 'float16', dims: [1, 2] }],
    outputs: [{ name: 'y', type: 'float16', dims: [1, 2] }],
    nodes: [{ op: 'Mul', inputs: ['x', 'x'], outputs: ['y'] }],
  }
  await expect(onWebGpu(inHalves, { browser: { entry } })).rejects.toThrow(/SwiftShader.* lacks shader-f16/)
})
