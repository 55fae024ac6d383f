import { join } from 'node:path'
import { afterAll, beforeEach, expect, test } from 'vitest'
import { onnx, python, runBackendAgreement, runBackendContract } from '../../src/core.ts'
import { checksWith, keptOpen, opened } from '../support/backends.ts'
import { ROOT } from '../support/project.ts'
import { without } from '../support/python.ts'

const missing = without('torch', 'transformers')
beforeEach(({ skip }) => skip(...missing))

const cases = join(ROOT, 'examples', 'hub', 'cases.jsonl')
const reference = keptOpen(python.transformers({ model: 'hf:sentence-transformers/all-MiniLM-L6-v2' }))
const exported = (file: string) => onnx({ model: `hf:Xenova/all-MiniLM-L6-v2/onnx/${file}.onnx` })
afterAll(() => reference.release())

test.for([reference, exported('model')])('$name keeps the contract', async (backend) => {
  const result = await runBackendContract({ backend })
  expect(checksWith('failed', result)).toEqual([])
  expect(result.abilities).toEqual(expect.arrayContaining(['classify', 'classifyBatch', 'embed', 'contextSize']))
})

test("MiniLM's ONNX export agrees with PyTorch, and its int8 export does not", async () => {
  const exact = await runBackendAgreement({
    reference,
    candidate: exported('model'),
    cases,
    limits: { maxError: 1e-4 },
  })
  const int8 = await runBackendAgreement({ reference, candidate: exported('model_quantized'), cases })
  for (const { candidate, checked, choice_agreement, max_probability_error, mean_kl } of [exact, int8]) {
    console.log({ candidate, checked, choice_agreement, max_probability_error, mean_kl })
  }
  expect(exact).toMatchObject({ pass: true, checked: 120, choice_agreement: 120 })
  expect(int8).toMatchObject({ pass: false, checked: 120 })
})

test('a sequence classifier keeps the contract, and answers by its own labels', async ({ onTestFinished }) => {
  const backend = keptOpen(python.transformers({ model: 'distilbert/distilbert-base-uncased-finetuned-sst-2-english' }))
  onTestFinished(() => backend.release())
  const options = ['positive', 'negative'].map((key) => ({ key, label: key }))
  const classify = ['A delight.', 'A dull, long film.'].map((state) => ({ state, options }))
  expect(checksWith('failed', await runBackendContract({ backend, samples: { classify } }))).toEqual([])
  const rows = (await (await opened(backend)).classifyBatch(classify)) as number[][]
  expect(rows.map(([positive]) => Math.round(positive))).toEqual([1, 0])
})

test('a classifier with one logit scores the state beside each option', async () => {
  const { classify } = await opened(python.transformers({ model: 'hf:cross-encoder/ms-marco-MiniLM-L6-v2' }))
  const options = ['Cats sleep a lot.', 'Paris is the capital of France.'].map((label) => ({ key: label, label }))
  const probabilities = (await classify({ state: 'What is the capital of France?', options })) as number[]
  expect(probabilities.map(Math.round)).toEqual([0, 1])
})
