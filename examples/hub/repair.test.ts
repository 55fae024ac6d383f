import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import {
  describeBackendAgreement,
  explainDisagreement,
  onnx,
  repairModel,
  runBackendAgreement,
} from 'vitest-model-gates'

const repository = 'hf:Xenova/all-MiniLM-L6-v2'
const gate = {
  reference: onnx({ model: `${repository}/onnx/model.onnx` }),
  candidate: onnx({ model: `${repository}/onnx/model_quantized.onnx` }),
  cases: join(import.meta.dirname, 'cases.jsonl'),
  limits: { maxMeanKl: 0.002, maxError: false, maxFlipRate: false },
} as const

const folder = mkdtempSync(join(tmpdir(), 'repaired-'))
const out = join(folder, 'model_repaired.onnx')
afterAll(() => rmSync(folder, { recursive: true }))

describe('MiniLM in int8', () => {
  test('is red', async () => {
    const { pass, checks } = await runBackendAgreement(gate)
    console.log(checks.find(({ status }) => status === 'failed')?.message)
    expect(pass).toBe(false)
  })

  test('owes that to a few nodes', async () => {
    const { message, causes } = await explainDisagreement(gate)
    console.log(message)
    expect(causes[0]?.where).toContain('MatMul')
  })

  test('is repaired at under half the size of the reference', async () => {
    const { message, pass, bytes, sizes } = await repairModel({ ...gate, out })
    console.log(message)
    expect(pass).toBe(true)
    expect(bytes).toBeLessThan(sizes.reference.bytes / 2)
  })
})

describeBackendAgreement('The repaired MiniLM is green', {
  ...gate,
  candidate: onnx({ model: out, tokenizer: repository }),
})
