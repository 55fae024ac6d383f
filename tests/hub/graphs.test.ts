import { expect, test } from 'vitest'
import { onnx, runBackendAgreement } from '../../src/core.ts'
import { failedChecks } from '../support/backends.ts'
import { withZeroed } from '../support/zeroed-weight.ts'

const [FP32, INT8] = ['model', 'model_quantized'].map((file) => `hf:Xenova/all-MiniLM-L6-v2/onnx/${file}.onnx`)

const against = (model: string, limits = {}) =>
  runBackendAgreement({
    task: 'run',
    reference: onnx({ model: FP32, threads: 1 }),
    candidate: onnx({ model, threads: 1 }),
    limits,
  })

test('MiniLM in int8 is no port, passes as 8-bit, and fails with one weight lost', async () => {
  expect(failedChecks(await against(INT8, { preset: 'port' }))).toEqual(['is close to the reference'])

  const sound = await against(INT8, { preset: '8-bit' })
  expect(sound).toMatchObject({ pass: true, checked: 8, outputs: [{ name: 'last_hidden_state' }] })

  const damaged = await against(await withZeroed(INT8, 'encoder.layer.2.output.LayerNorm.weight'), { preset: '8-bit' })
  console.log(`NMSE ${sound.measured.maxNmse}, and with the weight lost ${damaged.measured.maxNmse}`)
  expect(failedChecks(damaged)).toEqual(['is close to the reference'])
})
