import { expect, test } from 'vitest'
import { describeSharedDocument, llamaCpp, runSharedDocument } from 'vitest-model-gates'
import { hasLlamaQuantize, smolLm2Gguf } from '../../scripts/smollm2.ts'

describeSharedDocument('SmolLM2 in F16 holds', { backend: llamaCpp({ model: await smolLm2Gguf('F16') }) })

// A quantized model rounds its activations too, which magnifies the small difference between two ways of batching.
// Which question moves most depends on the processor.
test('quantized SmolLM2 drifts past 0.03', async () => {
  const backends = [llamaCpp({ model: await smolLm2Gguf('Q8_0'), reuse: 'decision-context' })]
  if (hasLlamaQuantize()) backends.push(llamaCpp({ model: await smolLm2Gguf('Q4_K_M') }))

  const drifts: number[] = []
  for (const backend of backends) {
    const result = await runSharedDocument({ backend, scenarios: ['support', 'mixed'], checks: ['agreement'] })
    for (const { name, status, message } of result.checks)
      console.log(`${backend.name}\n${name}: ${status}\n${message}`)
    if (!result.pass) drifts.push(...result.scenarios.map((scenario) => scenario.max_probability_delta!))
  }
  expect(Math.max(...drifts)).toBeGreaterThan(0.03)
})
