import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { resolveModelFile } from '../../src/backends/model-file.ts'
import { onnx, runBackendAgreement } from '../../src/core.ts'
import { failedChecks } from '../support/backends.ts'
import { scratch } from '../support/project.ts'

const [FP32, INT8] = ['model', 'model_quantized'].map((file) => `hf:Xenova/all-MiniLM-L6-v2/onnx/${file}.onnx`)

const against = (model: string, limits = {}) =>
  runBackendAgreement({
    task: 'run',
    reference: onnx({ model: FP32, threads: 1 }),
    candidate: onnx({ model, threads: 1 }),
    limits,
  })

/** The file, with zeros for the 384 floats that follow a weight's name and the header of its data. */
async function withZeroed(model: string, weight: string) {
  const bytes = readFileSync(await resolveModelFile(model))
  const lead = Buffer.concat([Buffer.from(weight), Buffer.of(0x4a, 0x80, 0x0c)])
  expect(bytes.includes(lead)).toBe(true)
  const start = bytes.indexOf(lead) + lead.length
  return join(scratch({ 'model.onnx': bytes.fill(0, start, start + 4 * 384) }), 'model.onnx')
}

test('MiniLM in int8 is no port, passes as 8-bit, and fails with one weight lost', async () => {
  expect(failedChecks(await against(INT8, { preset: 'port' }))).toEqual(['is close to the reference'])

  const sound = await against(INT8, { preset: '8-bit' })
  expect(sound).toMatchObject({ pass: true, checked: 8, outputs: [{ name: 'last_hidden_state' }] })

  const damaged = await against(await withZeroed(INT8, 'encoder.layer.2.output.LayerNorm.weight'), { preset: '8-bit' })
  console.log(`NMSE ${sound.measured.maxNmse}, and with the weight lost ${damaged.measured.maxNmse}`)
  expect(failedChecks(damaged)).toEqual(['is close to the reference'])
})
