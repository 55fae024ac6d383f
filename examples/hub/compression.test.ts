import { expect, test } from 'vitest'
import { describeCompression, runCompression } from 'vitest-model-gates'

const model = 'hf:HuggingFaceTB/SmolLM2-135M-Instruct/model.safetensors'

describeCompression("SmolLM2's whole BF16 file", {
  model,
  wholeFile: true,
  codecs: ['zstd3_raw', 'planes'],
  minRatio: { planes: 1.505 },
})

test('every codec on the attention weights of one layer', async () => {
  const result = await runCompression({ model, tensors: 'model.layers.15.self_attn.*' })
  const rows = result.codecs.map(({ name, ratio }) => `${name.padEnd(20)}${ratio?.toFixed(3)}`)
  console.log([...rows, `${'entropy bound'.padEnd(20)}${result.entropy_bound_ratio?.toFixed(3)}`].join('\n'))
  expect(result.pass).toBe(true)
})
