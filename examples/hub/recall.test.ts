import { describeLongContextRecall, llamaCpp, onnx } from 'vitest-model-gates'
import { smolLm2Gguf } from '../../scripts/smollm2.ts'

// With `minRecall: false` every system is only measured, so the grid shows the misses too.
// SmolLM2 takes 8,192 tokens, so the dense prompt is refused at the second length.
describeLongContextRecall('five ways to serve SmolLM2 a long context', {
  backend: llamaCpp({ model: await smolLm2Gguf('Q8_0') }),
  encoder: onnx({ model: 'hf:Xenova/all-MiniLM-L6-v2/onnx/model_quantized.onnx' }),
  task: 'rivals',
  lengths: [2048, 16_384],
  depths: [0.1, 0.5, 0.9],
  systems: ['dense_full_kv', 'sliding_window', 'matched_hot_window', 'chunk_rag', 'natural_memory'],
  hotWindow: 1200,
  chunkTokens: 192,
  maxNewTokens: 20,
  minRecall: false,
})
