import { expect, test } from 'vitest'
import { describeLongContextRecall, llamaCpp, probeModel, runLongContextRecall } from 'vitest-model-gates'

const { gguf: model } = await probeModel()

// The context holds 4,096 tokens. Past that the dense prompt is refused, the windows miss, and retrieval goes on.
describeLongContextRecall('five ways to serve a long context', {
  backend: llamaCpp({ model, contextSize: 4096 }),
  wording: 'probe',
  lengths: [2048, 131_072],
  systems: ['dense_full_kv', 'sliding_window', 'matched_hot_window', 'chunk_rag', 'natural_memory'],
  hotWindow: 1280,
  chunkTokens: 256,
  minRecall: { chunk_rag: 0.9, natural_memory: 0.9 },
})

test('a Q4_0 KV cache loses the needles', async () => {
  const { checks } = await runLongContextRecall({
    backend: llamaCpp({ model, kvType: 'q4_0' }),
    wording: 'probe',
    lengths: [512],
    shortLength: 128,
  })
  const recall = checks.find(({ name }) => name.includes('recalls at'))!
  console.log(`${recall.name}: ${recall.message}`)
  expect(recall.status).toBe('failed')
})
