import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { type AgreementResult, describeBackendAgreement, llamaCpp, onnx, runBackendAgreement } from 'vitest-model-gates'
import { smolLm2Gguf } from '../../scripts/smollm2.ts'

// The cases and texts were written for this project, and the expected answers are model-labelled.
const cases = join(import.meta.dirname, 'cases.jsonl')
const texts = readFileSync(join(import.meta.dirname, 'texts.txt'), 'utf8')
  .trim()
  .split(/\r?\n\r?\n/)

const miniLm = (file: string, options = {}) => onnx({ model: `hf:Xenova/all-MiniLM-L6-v2/onnx/${file}`, ...options })

function show({ checks }: AgreementResult): void {
  console.log(
    checks.map(({ name, status, message }) => `${status === 'passed' ? '✓' : '✗'} ${name}: ${message}`).join('\n\n'),
  )
}

describeBackendAgreement('MiniLM keeps its decisions when padded to a fixed length', {
  reference: miniLm('model.onnx'),
  candidate: miniLm('model.onnx', { name: 'padded to 64', padTo: 64 }),
  cases,
  batchSize: 8,
})

// The next two are red, and that is the point: the limits are the defaults, and real quantizations break them.
test('MiniLM in int8 changes what users get', async () => {
  const result = await runBackendAgreement({
    reference: miniLm('model.onnx'),
    candidate: miniLm('model_quantized.onnx'),
    cases,
    batchSize: 8,
  })
  show(result)
  expect(result).toMatchObject({ pass: false, checked: 120 })
})

test('SmolLM2 in Q8_0 changes some of its next tokens', async () => {
  const result = await runBackendAgreement({
    reference: llamaCpp({ model: await smolLm2Gguf('F32') }),
    candidate: llamaCpp({ model: await smolLm2Gguf('Q8_0') }),
    texts,
    limits: { maxFlipRate: 0, maxError: 0.02 },
  })
  show(result)
  expect(result).toMatchObject({ pass: false, skipped: [] })
})
