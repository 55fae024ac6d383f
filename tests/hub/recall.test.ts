import { expect, test } from 'vitest'
import { smolLm2Gguf } from '../../scripts/smollm2.ts'
import { llamaCpp, onnx, probeModel, runLongContextRecall } from '../../src/core.ts'

const smolLm2 = llamaCpp({ model: await smolLm2Gguf('Q8_0') })

/** SmolLM2's tokenizer, with a reader that copies every value, so that only the prompts are under test. */
function copying(counts = []) {
  return {
    name: 'copying',
    async open(context) {
      const model = await smolLm2.open(context)
      const generate = async ({ prompt }) => {
        counts.push((await model.tokenize(prompt)).length)
        return { text: prompt.match(/CURVE-\S+/g)?.join() ?? '' }
      }
      return { ...model, generate, contextSize: undefined }
    },
  }
}

test('the probe recalls a needle from the start of 32k tokens', async () => {
  const backend = llamaCpp({ model: (await probeModel()).gguf })
  const { pass, systems } = await runLongContextRecall({ backend, wording: 'probe', lengths: [32_768], depths: [0] })
  expect(pass).toBe(true)
  expect(systems.dense_full_kv[0].hot_kv_tokens).toBeGreaterThanOrEqual(32_768)
})

test('SmolLM2 recalls a needle, and not one outside its window', async () => {
  const { pass, systems } = await runLongContextRecall({
    backend: smolLm2,
    lengths: [768],
    depths: [0.1, 0.9],
    shortLength: 128,
    systems: ['dense_full_kv', 'sliding_window'],
    hotWindow: 256,
  })
  expect(pass).toBe(true)
  expect(systems.sliding_window.map((row) => row.quality_pass)).toEqual([false, true])
})

test.each(['en', 'zh'])('prompts are exact in a real BPE vocabulary: %s', async (language) => {
  const counts = []
  await runLongContextRecall({ backend: copying(counts), language, task: 'chain', lengths: [1001, 70_001] })
  expect(counts).toEqual([...Array(6).fill(512), ...Array(5).fill(1001), ...Array(5).fill(70_001)])
})

test('MiniLM retrieves more paraphrased needles than words alone do', async () => {
  const retrieved = async (encoder) => {
    const { systems } = await runLongContextRecall({
      backend: copying(),
      encoder,
      task: 'paraphrase',
      lengths: [2048],
      trials: 2,
      chunkTokens: 48,
      systems: ['natural_memory'],
      minRecall: false,
    })
    return systems.natural_memory.filter((row) => row.target_retrieved).length
  }
  const miniLm = onnx({ model: 'hf:Xenova/all-MiniLM-L6-v2/onnx/model.onnx' })
  expect(await retrieved(miniLm)).toBeGreaterThan(await retrieved(undefined))
})

test.each([
  // The model lists all three codes in about half of the prompts, and which half depends on the processor's rounding.
  ['multi-value', 0.2, 8],
  ['chain', 0.8, 2],
  ['update', 0.8, 2],
])('SmolLM2 can do the %s task when it is short', async (task, depth, trials) => {
  const options = { task, lengths: [256], depths: [depth], trials, minRecall: false }
  const { pass, curves } = await runLongContextRecall({ backend: smolLm2, ...options })
  expect(pass).toBe(true)
  expect(curves.dense_full_kv.short_recall).toBeGreaterThan(0)
})
