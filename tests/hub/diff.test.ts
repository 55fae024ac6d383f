import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hasLlamaQuantize, NO_LLAMA_QUANTIZE, smolLm2Gguf } from '../../scripts/smollm2.ts'
import { diffModels, llamaCpp, readModel, runBackendAgreement } from '../../src/core.ts'
import { writeMix } from '../../src/formats/gguf/mix.ts'
import { editedCheckpoint, changing } from '../support/checkpoints.ts'
import { exportedModel, REPOSITORIES, withoutExporter } from '../support/exported-models.ts'
import { importanceMatrix, quantized, READABLE_TYPES, typesReadAsInLlamaCpp } from '../support/llama-quantize.ts'
import { scratch } from '../support/project.ts'
import { without } from '../support/python.ts'
import { withZeroed } from '../support/zeroed-weight.ts'

const [FP32, INT8] = ['model', 'model_quantized'].map((file) => `hf:Xenova/all-MiniLM-L6-v2/onnx/${file}.onnx`)

test("the hub's int8 MiniLM is no difference, and a zeroed weight in it is one", async () => {
  const result = await diffModels({ reference: FP32, candidate: INT8 })
  expect(result.differences).toEqual([])
  expect(result.weights.values).toBeGreaterThan(22e6)
  expect(result.notes).toEqual([expect.stringContaining('can go unseen')])

  const weight = 'encoder.layer.3.output.LayerNorm.weight'
  expect((await diffModels({ reference: FP32, candidate: await withZeroed(INT8, weight) })).differences).toMatchObject([
    { where: expect.stringContaining(weight), candidate: 'float32, zeroed' },
  ])
})

test.for([
  ['embed', 'int8'],
  ['embed', 'q4'],
  ['decoder', 'int8'],
  ['decoder', 'q4'],
  ['image', 'int8'],
] as const)('an export for %s in %s is no difference', async ([model, form], { skip }) => {
  skip(...withoutExporter())
  const result = await diffModels({
    reference: await exportedModel(model),
    candidate: await exportedModel(model, form),
  })
  expect(result.differences).toEqual([])
  expect(result.notes.join()).not.toMatch(/could not be found|cannot be read/)
})

test("MiniLM's checkpoint, with a scaled weight and another pooling", async ({ skip }) => {
  skip(...without('huggingface_hub'))
  const candidate = editedCheckpoint(REPOSITORIES.embed, {
    weights: changing(/layer\.2\.output\.dense\.weight/, (value) => 1.01 * value),
    json: { '1_Pooling/config.json': { pooling_mode_cls_token: true } },
  })
  expect((await diffModels({ reference: `hf:${REPOSITORIES.embed}`, candidate })).differences).toMatchObject([
    { where: 'encoder.layer.2.output.dense.weight', candidate: 'F32, scaled by 1.01' },
    { where: '1_Pooling/config.json: pooling_mode_cls_token' },
  ])
})

test('SmolLM2 is no difference in any type, under a real importance matrix', async ({ skip }) => {
  skip(!hasLlamaQuantize(), NO_LLAMA_QUANTIZE)
  const f16 = await smolLm2Gguf('F16')
  for (const type of ['BF16', 'Q8_0', 'Q4_K_M'] as const) {
    const result = await diffModels({ reference: f16, candidate: await smolLm2Gguf(type) })
    expect(result).toMatchObject({ differences: [], weights: { compared: 272 } })
  }

  // Only these matrices have rows that every type fits. Each layer's first rows get one type.
  const model = await readModel(f16)
  const tensors = model.tensors
    .filter(({ name }) => name.includes('ffn_down'))
    .map((tensor) => ({ ...tensor, dims: [16, tensor.dims[1]], byteLength: 16 * 2 * tensor.dims[1] }))
  const [reference, cut] = [join(scratch(), 'cut.gguf'), { ...model, tensors }]
  await writeMix(reference, cut, cut, new Set())
  const types = READABLE_TYPES.flatMap((type, layer) => ['--tensor-type', `blk.${layer}.ffn_down=${type}`])
  const candidate = quantized(reference, 'Q8_0', '--imatrix', importanceMatrix(await smolLm2Gguf('Q8_0')), ...types)
  expect(await diffModels({ reference, candidate, full: true })).toMatchObject({
    differences: [],
    weights: { compared: 30 },
    notes: expect.arrayContaining([expect.stringContaining('only the signs and scales of')]),
  })
  expect(await typesReadAsInLlamaCpp(candidate)).toEqual(READABLE_TYPES.toSorted())
})

test("a red gate tells a wrong RoPE base, EOS and tensor from Q4_K_M's noise", async ({ skip }) => {
  skip(!hasLlamaQuantize(), NO_LLAMA_QUANTIZE)
  const path = await smolLm2Gguf('Q4_K_M')
  const bytes = readFileSync(path)
  const valueOf = (key: string) => bytes.indexOf(key) + key.length + 4
  bytes.writeFloatLE(10_000, valueOf('llama.rope.freq_base'))
  bytes.writeUInt32LE(30, valueOf('tokenizer.ggml.eos_token_id'))
  const { offset, byteLength } = (await readModel(path)).tensors.find(({ name }) => name === 'blk.17.ffn_down.weight')!
  bytes.fill(0, offset, offset + byteLength)

  const [reference, candidate] = [await smolLm2Gguf('Q8_0'), join(scratch({ 'a.gguf': bytes }), 'a.gguf')].map(
    (model) => llamaCpp({ model, threads: 1, contextSize: 128 }),
  )
  const texts = ['We paid twice. Please refund one.']
  const { checks } = await runBackendAgreement({ reference, candidate, texts, limits: { preset: '8-bit' } })
  const { message } = checks.findLast(({ status }) => status === 'failed')!
  console.log(message)
  expect(message.split('\n').slice(-3)).toEqual([
    expect.stringMatching(/blk\.17\.ffn_down\.weight: Q8_0, .* zeroed/),
    '    llama.rope.freq_base: 100000 → 10000',
    '    tokenizer.ggml.eos_token_id: 2 → 30',
  ])
})
