// The Python and server backends climb the ladder in their own tests.
import { expect, test } from 'vitest'
import { llamaCpp, onnx, probeModel, runBackendContract } from '../../../../src/core.ts'
import { checksWith } from '../../../support/backends.ts'

const probe = await probeModel()
const samples = { run: [{ input_ids: { type: 'int64', data: BigInt64Array.of(70n, 71n, 72n), dims: [1, 3] } }] }
const model = { model: probe.gguf, threads: 1, contextSize: 1024 }

test.for([
  ['llamaCpp', llamaCpp(model)],
  ['llamaCpp, erasing each question', llamaCpp({ ...model, reuse: 'erase' })],
  ['llamaCpp, with a state file', llamaCpp({ ...model, reuse: 'state-file' })],
  ['llamaCpp, with a decision context', llamaCpp({ ...model, reuse: 'decision-context' })],
  ['onnx', onnx({ model: probe.onnx, tokenizer: probe.tokenizer, threads: 1, contextSize: 1024 })],
] as const)('%s keeps the contract', async ([name, backend]) => {
  const abilities: any = name === 'onnx' ? ['run'] : ['classify', 'prepare', 'generate', 'answer']
  if (name.startsWith('llamaCpp') && !name.includes('decision')) abilities.push('splitPrompt')
  const result = await runBackendContract({ backend, samples })
  expect(result.abilities).toEqual(
    expect.arrayContaining([...abilities, 'tokenize', 'detokenize', 'scoreTokens', 'contextSize', 'device']),
  )
  expect(checksWith('failed', result)).toEqual([])
  const chatRungs = checksWith('not-run', result).filter((line) => /^(chat|specialTokens)/.test(line))
  if (name !== 'onnx') expect(chatRungs).toEqual([])
  expect(result.pass).toBe(true)
})
