import { expect } from 'vitest'
import { describeBackendAgreement, llamaCpp, onnx, probeModel, test } from '../../src/index.ts'
import { floats, onnxFile, rowGraph } from '../support/onnx-models.ts'

const probe = await probeModel({ gain: 0.5 })
const gguf = llamaCpp({ model: probe.gguf })
const graph = onnx({ model: probe.onnx, tokenizer: probe.tokenizer })

describeBackendAgreement('llama.cpp on the GPU against the CPU', {
  gpu: true,
  reference: gguf,
  candidate: gguf,
  cases: probe.cases,
})

describeBackendAgreement('ONNX Runtime on the GPU against the CPU', {
  gpu: true,
  reference: graph,
  candidate: graph,
  texts: probe.texts,
  limits: { maxError: 0.02, tieMargin: 0.001 },
})

test('the fixtures run raw tensors on a proven device', async ({ gpu, model }) => {
  const backend = onnx({ model: await onnxFile(rowGraph([{ op: 'Softmax', inputs: ['x'], outputs: ['y'] }])) })
  const [candidate, reference] = [await model(backend, gpu), await model(backend)]
  expect([candidate.device?.kind, reference.device?.kind]).toEqual([gpu.kind, 'cpu'])
  const x = floats([2, 2], 1, 2, 4, 3)
  expect((await candidate.run!({ x })).y).toBeWithinProbability((await reference.run!({ x })).y, 1e-5)
})

test('a graph that the provider leaves to the CPU is not a GPU run', async ({ gpu, model, skip }) => {
  skip(gpu.kind === 'cpu', 'no GPU was asked for')
  // No GPU provider has this operator.
  const file = await onnxFile({
    ...rowGraph([{ op: 'Det', inputs: ['x'], outputs: ['y'] }]),
    outputs: [{ name: 'y', type: 'float32', dims: [] }],
  })
  const backend = onnx({ model: file, exampleFeeds: { x: floats([2, 2], 1, 0, 0, 1) } })
  await expect(model(backend, gpu)).rejects.toThrow('every node fell back to the CPU')
})

test('nor is one whose matrix products fall back, unless that is allowed', async ({ gpu, model, skip }) => {
  skip(gpu.kind !== 'software', 'it rests on WebGPU having no float64')
  const file = await onnxFile(
    rowGraph([
      { op: 'Tanh', inputs: ['x'], outputs: ['bent'] },
      { op: 'Cast', inputs: ['bent'], outputs: ['wide'], attributes: { to: 11 } },
      { op: 'MatMul', inputs: ['wide', 'wide'], outputs: ['product'] },
      { op: 'Cast', inputs: ['product'], outputs: ['y'], attributes: { to: 1 } },
    ]),
  )
  const options = { model: file, exampleFeeds: { x: floats([2, 2], 1, 0, 0, 1) } }
  await expect(model(onnx(options), gpu)).rejects.toThrow('MatMul fell back to the CPU')
  expect((await model(onnx({ ...options, allowOnCpu: ['MatMul'] }), gpu)).device).toMatchObject({
    kind: 'software',
    api: 'webgpu',
  })
})

test('a software device does not pass as hardware', async ({ gpu, skip }) => {
  skip(gpu.kind !== 'software', 'it needs the software device')
  const context = { device: { kind: 'hardware' as const }, signal: new AbortController().signal }
  await expect(graph.open(context)).rejects.toThrow(/webgpu runs on llvmpipe \(software[^]*GPU_DEVICE=software/)
})
