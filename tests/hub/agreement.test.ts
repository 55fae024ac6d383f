import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { onnx, runBackendAgreement } from '../../src/core.ts'
import { failedChecks, opened } from '../support/backends.ts'
import { ROOT, runCli } from '../support/project.ts'

const cases = join(ROOT, 'examples', 'hub', 'cases.jsonl')
const [FP32, INT8] = ['model.onnx', 'model_quantized.onnx'].map((file) => `hf:Xenova/all-MiniLM-L6-v2/onnx/${file}`)

describe('MiniLM', () => {
  test('in fp32 does not depend on padding or batch mates', async () => {
    const result = await runBackendAgreement({
      reference: onnx({ model: FP32 }),
      candidate: onnx({ model: FP32, padTo: 48 }),
      cases,
      batchSize: 8,
      limits: { maxError: 1e-4 },
    })
    expect(result).toMatchObject({ pass: true, checked: 120 })
    // Guessing gets a quarter.
    expect(result.accuracy!.reference).toBeGreaterThan(0.6)
  })

  test('in int8 breaks the default limits, alone and in a batch', async () => {
    const { code, stdout } = await runCli([
      'agree',
      '--reference',
      FP32,
      '--candidate',
      INT8,
      '--manifest',
      cases,
      '--batch-size',
      '8',
    ])
    const result = JSON.parse(stdout)
    expect(code).toBe(1)
    expect(failedChecks(result)).toEqual(
      expect.arrayContaining(['is within probability', 'answers a case alone as it does in a batch']),
    )
    expect(result.choice_agreement).toBeGreaterThan(100)
  })

  test('reads past the 128 tokens at which its tokenizer file would cut, and refuses what does not fit', async () => {
    const { embed } = await opened(onnx({ model: FP32 }))
    const ending = async (end: string) => (await embed([`${'word '.repeat(200)}${end}`])).data
    expect(await ending('cat')).not.toEqual(await ending('tax'))
    await expect(embed(['word '.repeat(511)])).rejects.toThrow('513 tokens do not fit in 512')
  })
})
