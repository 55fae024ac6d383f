import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest'
import { smolLm2Gguf } from '../../scripts/smollm2.ts'
import {
  llamaCpp,
  openaiCompatible,
  python,
  runBackendAgreement,
  runBackendContract,
  runSharedDocument,
} from '../../src/core.ts'
import { check, checksWith, keptOpen, opened } from '../support/backends.ts'
import { startLlamaServer, WITHOUT_LLAMA_SERVER } from '../support/llama-server.ts'
import { ROOT } from '../support/project.ts'
import { without } from '../support/python.ts'

const missing = without('torch', 'transformers')
beforeEach(({ skip }) => skip(...missing))

const reference = keptOpen(python.transformers({ model: 'hf:HuggingFaceTB/SmolLM2-135M-Instruct' }))
afterAll(() => reference.release())

const cases = readFileSync(join(ROOT, 'examples', 'hub', 'cases.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
const texts = [
  cases
    .filter((_, at) => at % 4 === 0)
    .map(({ state }) => state)
    .join(' '),
]

test('SmolLM2 in PyTorch keeps the contract', async () => {
  const result = await runBackendContract({ backend: reference })
  expect(checksWith('failed', result)).toEqual([])
  expect(result.pass).toBe(true)
})

test.for([
  ['F16', true],
  ['Q8_0', false],
] as const)('its %s GGUF is within 16-bit limits of it, position by position: %s', async ([type, pass]) => {
  const candidate = llamaCpp({ model: await smolLm2Gguf(type) })
  const limits = { maxFlipRate: 0.01, maxMeanKl: 0.0005, maxError: false as const }
  const result = await runBackendAgreement({ reference, candidate, texts, limits })
  const { checked, choice_agreement, max_probability_error, mean_kl } = result
  console.log({ type, checked, choice_agreement, max_probability_error, mean_kl })
  expect(checked).toBeGreaterThan(300)
  expect(result.pass).toBe(pass)
  expect(check(result, 'reads the same tokens').status).toBe('passed')
})

test('it replies as its F16 GGUF does, up to the end token', async () => {
  const request = { messages: [{ role: 'user', content: 'What is the capital of France?' }], max_tokens: 16 }
  const [torch, gguf] = [await opened(reference), await opened(llamaCpp({ model: await smolLm2Gguf('F16') }))]
  const reply = await torch.chat(request)
  expect(reply).toMatchObject({ message: { content: 'The capital of France is Paris.' }, finish_reason: 'stop' })
  expect(reply.tokens!.at(-1)).toBe(torch.specialTokens.eos)
  expect(await gguf.chat(request)).toMatchObject(reply)
})

test('its forked cache gives the answers of fresh evaluation', async () => {
  const result = await runSharedDocument({
    backend: reference,
    scenarios: ['mixed'],
    checks: ['agreement', 'reuse'],
    limits: { maxError: 1e-4 },
  })
  console.log(result.scenarios[0].max_probability_delta)
  expect(checksWith('failed', result)).toEqual([])
  expect(result.scenarios).toMatchObject([{ document_prefills: 1 }])
})

test('llama-server is asked the same as PyTorch, through a real chat template', async ({ skip }) => {
  skip(...WITHOUT_LLAMA_SERVER)
  const server = await startLlamaServer(await smolLm2Gguf('F16'), '--ctx-size', '2048')
  onTestFinished(() => server.kill())
  const candidate = openaiCompatible({ baseUrl: server.baseUrl, model: 'SmolLM2' })

  const result = await runBackendAgreement({ reference, candidate, cases: cases.filter((_, at) => at % 30 === 0) })
  console.log(result.max_probability_error)
  expect(result).toMatchObject({ pass: true, checked: 4 })

  const request = { prompt: 'What is the capital of France?', answerPrefix: 'The capital of France is', maxTokens: 8 }
  const [ours, theirs] = [
    await (await opened(reference)).generate(request),
    await (await opened(candidate)).generate(request),
  ]
  expect(ours.text).toMatch(/^ Paris/)
  expect(theirs).toMatchObject({ text: ours.text, promptTokens: ours.promptTokens })
})
