import { expect } from 'vitest'
import { explainDisagreement, test } from '../../src/index.ts'
import { floats, rowGraph } from '../support/onnx-models.ts'
import { networkFile, onFile } from '../support/small-networks.ts'

test('of one graph on two providers, the node that they compute differently is named', async ({ gpu, skip }) => {
  skip(gpu.kind !== 'software', "it rests on WebGPU's Erf being an approximation")
  const graph = rowGraph(
    [
      { op: 'MatMul', inputs: ['x', 'small'], outputs: ['narrow'] },
      { op: 'Erf', inputs: ['narrow'], outputs: ['bent'] },
      { op: 'MatMul', inputs: ['bent', 'large'], outputs: ['y'] },
    ],
    { small: floats([2, 2], 1e-5, 2e-5, -1e-5, 1e-5), large: floats([2, 2], 1e5, 0, 1e5, 1e5) },
  )
  const backend = onFile(await networkFile(graph))
  const found = await explainDisagreement({
    gpu: true,
    reference: backend,
    candidate: backend,
    task: 'run',
    limits: { atol: 1e-4 },
  })
  expect(found).toMatchObject({ pass: false, causes: [{ node: 'Erf:bent', share: expect.closeTo(1, 1) }] })
  expect(found.notes.join()).toMatch(/the candidate's on .*webgpu/)
})
