import { expect } from 'vitest'
import { test, transformersJs } from '../../src/index.ts'
import { collect } from '../support/backends.ts'
import { bagOfBytes, cachingDecoder } from '../support/onnx-models.ts'
import { labelled, pipelineFolder, whisper } from '../support/pipelines.ts'

test('a pipeline runs on a proven device, and agrees with the CPU', async ({ gpu, model }) => {
  const folder = await pipelineFolder(bagOfBytes(), labelled('no', 'yes'))
  const backend = transformersJs({ model: folder, task: 'text-classification' })
  const [candidate, reference] = [await model(backend, gpu), await model(backend)]
  expect([candidate.device?.kind, reference.device?.kind]).toEqual([gpu.kind, 'cpu'])
  const input = { state: 'a cat', options: ['no', 'yes'].map((key) => ({ key, label: key })) }
  expect(await candidate.classify!(input)).toBeWithinProbability(await reference.classify!(input), 1e-5)
})

test("a decoder's cache stays on the device between tokens", async ({ gpu, model }) => {
  const keys = cachingDecoder({ cache: ['batch_size', 1, 'past_sequence_length', 259] })
  const graph = {
    ...keys,
    inputs: [...keys.inputs, { ...keys.inputs.at(-1)!, name: 'past_key_values.0.value' }],
    outputs: [...keys.outputs, { ...keys.outputs.at(-1)!, name: 'present.0.value' }],
    nodes: [...keys.nodes, { op: 'Neg', inputs: ['present.0.key'], outputs: ['present.0.value'] }],
  }
  const folder = await pipelineFolder(graph, { model_type: 'gpt2', n_head: 1, n_layer: 1, n_embd: 259 })
  const backend = transformersJs({ model: folder, task: 'text-generation' })
  const rowsOn = async (device?: typeof gpu) => collect((await model(backend, device)).scoreTokens!([70, 71, 72]))
  expect(await rowsOn(gpu)).toBeCloseToTensor(await rowsOn(), { atol: 1e-4 })
})

test('work that the first of two graphs leaves to the CPU is found', async ({ gpu, model, skip }) => {
  skip(gpu.kind === 'cpu', 'no GPU was asked for')
  // No GPU provider multiplies matrices of int64.
  const folder = await whisper(undefined, [
    { op: 'Cast', inputs: ['input_features'], outputs: ['whole'], attributes: { to: 7 } },
    { op: 'Transpose', inputs: ['whole'], outputs: ['turned'], attributes: { perm: [0, 2, 1] } },
    { op: 'MatMul', inputs: ['turned', 'whole'], outputs: ['square'] },
    { op: 'MatMul', inputs: ['whole', 'square'], outputs: ['product'] },
    { op: 'Cast', inputs: ['product'], outputs: ['heard'], attributes: { to: 1 } },
  ])
  const backend = (allowOnCpu?: string[]) => transformersJs({ model: folder, task: 'asr', allowOnCpu })
  await expect(model(backend(), gpu)).rejects.toThrow('MatMul fell back to the CPU')
  expect((await model(backend(['MatMul']), gpu)).device?.kind).toBe(gpu.kind)
})
