import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hasLlamaQuantize, NO_LLAMA_QUANTIZE, smolLm2Gguf } from '../../scripts/smollm2.ts'
import { readModel, readTensorBytes, runCompression } from '../../src/core.ts'
import { scratch } from '../support/project.ts'

const SAFETENSORS = 'hf:HuggingFaceTB/SmolLM2-135M-Instruct/model.safetensors'

async function expectPlanesToLead(options) {
  const { pass, codecs } = await runCompression(options)
  expect(pass).toBe(true)
  expect(codecs).toHaveLength(7)
  expect(codecs.toSorted((one, other) => other.ratio - one.ratio)[0].name).toBe('planes')
}

test("planes reaches 1.505 on SmolLM2's BF16 weights, and beats every baseline", async () => {
  const result = await runCompression({ model: SAFETENSORS, codecs: ['planes'], minRatio: 1.505 })
  expect(result).toMatchObject({ pass: true, n_tensors: 272, input_bytes: 269_030_016 })
  expect(result.codecs[0].ratio).toBeLessThan(result.entropy_bound_ratio)
  await expectPlanesToLead({ model: SAFETENSORS, tensors: 'model.layers.15.self_attn.o_proj.weight' })
})

test("planes reaches 1.07 on SmolLM2's Q4_K weights, and beats every baseline", async ({ skip }) => {
  skip(!hasLlamaQuantize(), NO_LLAMA_QUANTIZE)
  const model = await smolLm2Gguf('Q4_K_M')
  const result = await runCompression({ model, codecs: ['planes'], wholeFile: true })
  expect(result).toMatchObject({ pass: true, input_bytes: (await readModel(model)).files[0].byteLength })
  expect(result.types.find(({ type }) => type === 'Q4_K').n_tensors).toBe(16)
  expect(result.codecs[0].ratio_by_type.Q4_K).toBeGreaterThanOrEqual(1.07)
  await expectPlanesToLead({ model, tensors: 'blk.3.ffn_down.weight' })
})

test('planes shrinks the Q4_0 and Q5_K tensors that llama-quantize writes', async ({ skip }) => {
  skip(!hasLlamaQuantize(), NO_LLAMA_QUANTIZE)
  const model = join(scratch(), 'mixed.gguf')
  execFileSync('llama-quantize', ['--tensor-type', 'ffn_down=q5_k', await smolLm2Gguf('BF16'), model, 'Q4_0', '1'], {
    stdio: 'ignore',
  })
  const { pass, codecs } = await runCompression({ model, codecs: ['planes'], types: ['Q4_0', 'Q5_K'] })
  expect(pass).toBe(true)
  expect(codecs[0].ratio_by_type.Q4_0).toBeGreaterThan(1.1)
  expect(codecs[0].ratio_by_type.Q5_K).toBeGreaterThan(1.05)
})

test("the converter's Q8_0 is llama-quantize's, byte for byte", async ({ skip }) => {
  skip(!hasLlamaQuantize(), NO_LLAMA_QUANTIZE)
  const path = join(scratch(), 'q8.gguf')
  execFileSync('llama-quantize', [await smolLm2Gguf('BF16'), path, 'Q8_0', '1'], { stdio: 'ignore' })
  const theirs = new Map((await readModel(path)).tensors.map((tensor) => [tensor.name, tensor]))
  const { tensors } = await readModel(await smolLm2Gguf('Q8_0'))
  expect(tensors).toHaveLength(theirs.size)
  for (const tensor of tensors) {
    const order = Buffer.compare(await readTensorBytes(tensor), await readTensorBytes(theirs.get(tensor.name)))
    expect(order, tensor.name).toBe(0)
  }
})
