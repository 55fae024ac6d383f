import { expect, test } from 'vitest'
import { describeBackendAgreement, llamaCpp, onnx, probeModel, runBackendAgreement } from 'vitest-model-gates'

const probe = await probeModel({ gain: 0.5 })
const reference = llamaCpp({ model: probe.gguf })

describeBackendAgreement('ONNX Runtime agrees with llama.cpp at every position', {
  reference,
  candidate: onnx({ model: probe.onnx, tokenizer: probe.tokenizer }),
  texts: probe.texts,
  limits: { maxError: 0.02, tieMargin: 0.001 },
})

describeBackendAgreement('a smaller batch size keeps decisions', {
  reference,
  candidate: llamaCpp({ model: probe.gguf, batchSize: 32, name: 'batches of 32' }),
  cases: probe.cases,
})

test('a Q4_0 KV cache does not', async () => {
  const { pass, checks } = await runBackendAgreement({
    reference,
    candidate: llamaCpp({ model: probe.gguf, kvType: 'q4_0' }),
    cases: probe.cases,
  })
  for (const { name, status, message } of checks) if (status === 'failed') console.log(`${name}: ${message}`)
  expect(pass).toBe(false)
})
