import { expect } from 'vitest'
import { compareGenerationOutputs, compareTensors, llamaCpp, probeModel, test } from 'vitest-model-gates'

const probe = await probeModel()
const backend = llamaCpp({ model: probe.gguf })

// The baseline is in __baselines__, beside this file. Edit a number in it to see a failure, and run with -u to restore it.
test("the model's decisions are those that were committed", async ({ model }) => {
  const opened = await model(backend)
  const decisions: Record<string, unknown> = {}
  for (const { index, state, options } of probe.cases.slice(0, 4)) {
    decisions[index] = await opened.classify!({ state, options: options.map(([key, label]) => ({ key, label })) })
  }
  await expect(decisions).toMatchModelBaseline('decisions', { kind: 'distribution' })
})

test('a failure leads with the layer where two runs part', () => {
  const layers = (fault: number): Record<string, Float32Array> => ({
    embedding: Float32Array.of(0.25, -1.5, 0.75),
    attention: Float32Array.of(1.125, 0.5 + fault, -2),
    logits: Float32Array.of(3 + 8 * fault, -4 - fault, 0.5),
  })
  const { pass, message } = compareTensors(layers(0.01), layers(0))
  console.log(message)
  expect(pass).toBe(false)
})

test('a failure shows where two generations part', () => {
  const { pass, message } = compareGenerationOutputs(
    { capital: 'The capital of Australia is Sydney.', sum: '2 + 2 = 4' },
    { capital: 'The capital of Australia is Canberra.', sum: '2 + 2 = 4' },
  )
  console.log(message)
  expect(pass).toBe(false)
})
