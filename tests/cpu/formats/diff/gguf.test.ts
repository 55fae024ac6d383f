import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { TOKENS } from '../../../../src/backends/probe/vocabulary.ts'
import { diffModels, GateInputError } from '../../../../src/core.ts'
import { scratch } from '../../../support/project.ts'
import { type TinyLlama, writeTinyLlama } from '../../../support/tiny-llama.ts'
import { gguf, safetensors } from '../model-files.ts'

const llama = (changes?: TinyLlama) => writeTinyLlama(join(scratch(), 'model.gguf'), changes)
const diffWith = async (changes: TinyLlama, full?: boolean) =>
  diffModels({ reference: await llama(), candidate: await llama(changes), full })

test.for([
  ['llama.rope.freq_base', ['f32', 10_000], { reference: '100000', candidate: '10000', area: 'settings' }],
  ['llama.attention.layer_norm_rms_epsilon', ['f32', 1e-5], { reference: '1e-8', candidate: '0.00001' }],
  ['tokenizer.ggml.eos_token_id', ['u32', 30], { reference: '2', candidate: '30', area: 'tokenizer' }],
  ['tokenizer.ggml.add_bos_token', ['bool', true], { reference: 'false', candidate: 'true' }],
  ['tokenizer.ggml.pre', undefined, { reference: '"smollm"', candidate: 'not set' }],
  ['tokenizer.chat_template', ['string', '{{ messages }}'], { candidate: '"{{ messages }}"', area: 'chat template' }],
  ['llama.classifier.output_labels', ['string', ['no', 'yes']], { candidate: '["no","yes"]', area: 'labels' }],
  ['general.sampling.temp', ['f32', 0.6], { reference: 'not set', candidate: '0.6' }],
] as const)('another %s is named', async ([where, entry, said]) => {
  expect((await diffWith({ keys: { [where]: entry } })).differences).toMatchObject([{ where, ...said }])
})

test('two swapped tokens are named by their place', async () => {
  const tokens = TOKENS.with(100, TOKENS[101]).with(101, TOKENS[100])
  expect((await diffWith({ keys: { 'tokenizer.ggml.tokens': ['string', tokens] } })).differences).toMatchObject([
    { where: 'tokenizer.ggml.tokens[100]', reference: '"a"', candidate: '"b" (and 1 more differ)' },
  ])
})

test('a name, and another integer type, are no difference', async () => {
  const result = await diffWith({ keys: { 'general.name': ['string', 'mine'], 'llama.block_count': ['u64', 1] } })
  expect(result.differences).toEqual([])
  expect(result.notes).toContain('keys that only describe the model differ too: general.name')
})

test('a lost tensor, a NaN and an output matrix that is no longer its own are named', async () => {
  const edits = {
    'blk.0.ffn_up.weight': () => undefined,
    'output_norm.weight': (values) => values.fill(NaN, 7, 9),
    'output.weight': () => undefined,
  }
  expect((await diffWith({ edits })).differences).toMatchObject([
    { where: 'blk.0.ffn_up.weight', reference: 'F32 [256, 256]', candidate: 'absent' },
    { where: 'output_norm.weight', candidate: expect.stringContaining('2 values read are NaN') },
    { where: 'output.weight', candidate: expect.stringContaining('unrelated values') },
  ])
})

test('a row that the sample misses is a note, and `full` finds it', async () => {
  const edits = { 'blk.0.attn_q.weight': (values) => values.fill(0, 512, 768) }
  const [sampled, full] = [await diffWith({ edits }), await diffWith({ edits }, true)]
  expect(sampled).toMatchObject({ differences: [], notes: [expect.stringContaining('can go unseen')] })
  expect(full.differences).toMatchObject([{ candidate: 'F32, off in 1 of the 128 places read' }])
  expect(full).toMatchObject({ notes: [], weights: { read: full.weights.values } })
})

test.for([
  [{ tensors: [{ dims: [32], type: 99 }], data: 128 }, 'TYPE_99'],
  [{ tensors: [{ dims: [32] }], data: 128, big: true }, 'big-endian F32'],
] as const)('values that cannot be read are not called equal: %#', async ([file, type]) => {
  const folder = scratch({ 'a.gguf': gguf({ tensors: [{ dims: [32] }], data: 128 }), 'b.gguf': gguf(file as never) })
  expect(await diffModels({ reference: join(folder, 'a.gguf'), candidate: join(folder, 'b.gguf') })).toMatchObject({
    weights: { compared: 0 },
    notes: [`the values of 1 tensor (t) were not compared, since ${type} cannot be read`],
  })
})

test.for([
  ['b.gguf', (whole) => whole.subarray(0, -1000), /b\.gguf: it is cut short: tensor "output\.weight"/],
  ['b.gguf', (whole) => whole.subarray(0, 300), /cut short/],
  ['b.gguf', () => '', /it is empty/],
  ['b.gguf', () => 'version https://git-lfs.github.com/spec/v1', /Git LFS pointer/],
  ['b.bin', () => 'PK and so on', /not a GGUF, safetensors or ONNX file/],
  ['b.safetensors', () => safetensors({}), /cannot compare GGUF .* with safetensors/],
] as const)('a file that cannot be compared is refused by cause: %#', async ([name, make, cause]) => {
  const reference = await llama()
  const diffing = diffModels({ reference, candidate: join(scratch({ [name]: make(readFileSync(reference)) }), name) })
  await expect(diffing).rejects.toThrow(cause)
  await expect(diffing).rejects.toBeInstanceOf(GateInputError)
})

test('a folder stands for its one model, and misuse is refused', async () => {
  const reference = await llama()
  const bytes = readFileSync(reference)
  const against = (candidate: unknown, more = {}) => diffModels({ reference, candidate, ...more } as never)
  expect((await against(scratch({ 'a.gguf': bytes }))).weights.compared).toBe(12)
  await expect(against(scratch({ 'a.gguf': bytes, 'b.gguf': bytes }))).rejects.toThrow('several models: a.gguf, b.gguf')
  await expect(against(scratch())).rejects.toThrow('holds no GGUF')
  await expect(against(`${reference}.absent`)).rejects.toThrow(/model\.gguf\.absent/)
  await expect(against({})).rejects.toThrow('candidate must be a path or an hf: name')
  await expect(against(reference, { ful: true })).rejects.toThrow('"ful"')
  await expect(against(reference, { signal: AbortSignal.abort(new Error('enough')) })).rejects.toThrow('enough')
})
