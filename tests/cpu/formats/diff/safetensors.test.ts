import { expect, test } from 'vitest'
import { ENCODERS } from '../../../../scripts/encode-weights.ts'
import { diffModels } from '../../../../src/core.ts'
import { wordPieces } from '../../../support/onnx-models.ts'
import { scratch } from '../../../support/project.ts'
import { WEIGHT_FAULTS, weightsFor } from '../../../support/tiny-llama.ts'
import { safetensors } from '../model-files.ts'

type Tensors = Record<string, [dtype: string, shape: number[], bytes: Uint8Array]>

function fileOf(tensors: Tensors): Buffer {
  let end = 0
  const header = Object.entries(tensors).map(([name, [dtype, shape, { length }]]) => [
    name,
    { dtype, shape, data_offsets: [end, (end += length)] },
  ])
  return Buffer.concat([safetensors(Object.fromEntries(header)), ...Object.values(tensors).map(([, , bytes]) => bytes)])
}

const SIDE = 128
const WEIGHT = weightsFor('dense', SIDE * SIDE)
const plain =
  (dtype: 'F32' | 'F16' | 'BF16') =>
  (values: Float32Array): Tensors => ({ 'dense.weight': [dtype, [SIDE, SIDE], ENCODERS[dtype](values)] })

/** As compressed-tensors writes it: a scale for each row. */
function int8(values: Float32Array): Tensors {
  const row = (at: number) => values.subarray(at * SIDE, (at + 1) * SIDE)
  const scales = new Float32Array(SIDE).map((_, at) => Math.max(...row(at).map(Math.abs)) / 127 || 1)
  const codes = Uint8Array.from(values, (value, at) => Math.round(value / scales[Math.floor(at / SIDE)]))
  return { 'dense.weight': ['I8', [SIDE, SIDE], codes], 'dense.weight_scale': ['F32', [SIDE, 1], ENCODERS.F32(scales)] }
}

const FILES = {
  'config.json': { transformers_version: '4.40.0', torch_dtype: 'float32', rope_theta: 1e5, id2label: ['no', 'yes'] },
  'generation_config.json': { eos_token_id: 2 },
  'tokenizer.json': JSON.parse(wordPieces('good', 'bad')),
  'tokenizer_config.json': { chat_template: '{{ bos }}\nassistant', eos_token: '</s>' },
  'preprocessor_config.json': { image_mean: [0.5, 0.5, 0.5] },
  'modules.json': [{ path: '1_Pooling' }],
  '1_Pooling/config.json': { pooling_mode_cls_token: false },
}

function checkpoint(tensors: Tensors, files: Record<string, unknown> = {}): string {
  const texts = Object.entries({ ...FILES, ...files }).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, typeof value === 'string' ? value : JSON.stringify(value)]],
  )
  return scratch({ 'model.safetensors': fileOf(tensors), ...Object.fromEntries(texts) })
}

const SOUND = plain('F32')(WEIGHT)
const against = (candidate: string) => diffModels({ reference: checkpoint(SOUND), candidate })
const withFiles = (files: Record<string, unknown>) => against(checkpoint(SOUND, files))
const config = (changes: object) => ({ 'config.json': { ...FILES['config.json'], ...changes } })

test.for([
  ['F16', plain('F16')],
  ['BF16', plain('BF16')],
  ['int8', int8],
] as const)('%s is no difference, and hides no fault', async ([, store]) => {
  expect(await against(checkpoint(store(WEIGHT)))).toMatchObject({
    differences: [],
    weights: { compared: 1 },
    notes: [],
  })
  for (const [change, said] of Object.values(WEIGHT_FAULTS))
    expect((await against(checkpoint(store(change(WEIGHT))))).differences).toMatchObject([
      { where: 'dense.weight', candidate: expect.stringMatching(said) },
    ])
})

test('float8 is read with its scale', async () => {
  // 1, -1.5, 448 and the least value of E4M3.
  const codes: Tensors[string] = ['F8_E4M3', [2, 2], Uint8Array.of(0x38, 0xbc, 0x7e, 0x01)]
  const reference = checkpoint({ 'a.weight': ['F32', [2, 2], ENCODERS.F32(Float32Array.of(2, -3, 896, 2 ** -8))] })
  const scaledBy = (scale: number) =>
    diffModels({
      reference,
      candidate: checkpoint({ 'a.weight': codes, 'a.weight_scale': ['F32', [], ENCODERS.F32(Float32Array.of(scale))] }),
    })
  expect(await scaledBy(2)).toMatchObject({ differences: [], weights: { compared: 1 } })
  expect((await scaledBy(1)).differences).toMatchObject([{ candidate: '[1, -1.5, 448, 0.00195313]' }])
})

test.for<[Tensors, string]>([
  [{ 'dense.qweight': ['I32', [16, SIDE], new Uint8Array(64 * SIDE)] }, 'packed I32'],
  [{ 'dense.weight': int8(WEIGHT)['dense.weight'] }, 'I8 with no scale that could be found'],
])('a weight that cannot be read is a note: %#', async ([tensors, type]) => {
  expect(await against(checkpoint(tensors))).toMatchObject({
    weights: { compared: 0 },
    notes: [`the values of 1 tensor (dense.weight) were not compared, since ${type} cannot be read`],
  })
})

test('a large scale is judged by the whole tensor, and not by its sample', async () => {
  const withScale = (values: Float32Array, scale: number) => {
    const codes = Uint8Array.from(values, (value) => Math.round(value / scale))
    return diffModels({
      reference: checkpoint({ 'a.weight': ['F32', [256, 256], ENCODERS.F32(values)] }),
      candidate: checkpoint({
        'a.weight': ['I8', [256, 256], codes],
        'a.weight_scale': ['F32', [], ENCODERS.F32(Float32Array.of(scale))],
      }),
    })
  }
  const values = Float32Array.from({ length: 256 * 256 }, (_, at) => Math.sin(at))
  expect((await withScale(values, 1 / 127)).weights.read).toBe(16_384)
  expect((await withScale(values, 0.5)).differences).toMatchObject([
    { candidate: expect.stringContaining('its scale is 31 times too large') },
  ])
  expect(await withScale(values.with(600, 63.5), 0.5)).toMatchObject({ differences: [], weights: { read: 65_536 } })
})

test('float8 that a large scale has flushed to zero in places is named', async () => {
  const values = Float32Array.from({ length: 64 }, () => 1)
  const codes = Uint8Array.from(values, (_, at) => (at < 32 ? 0x38 : 0))
  const { differences } = await diffModels({
    reference: checkpoint({ 'a.weight': ['F32', [2, 32], ENCODERS.F32(values)] }),
    candidate: checkpoint({
      'a.weight': ['F8_E4M3', [2, 32], codes],
      'a.weight_scale': ['F32', [2, 1], ENCODERS.F32(Float32Array.of(1, 1e4))],
    }),
  })
  expect(differences).toMatchObject([{ candidate: expect.stringContaining('1 of the 2 scales read is') }])
})

test('a sharded checkpoint is read through its index', async () => {
  const candidate = scratch({
    'model.safetensors.index.json': JSON.stringify({ weight_map: { 'dense.weight': 'part.safetensors' } }),
    'part.safetensors': fileOf(plain('F16')(WEIGHT.map((value) => 2 * value))),
  })
  expect(await against(candidate)).toMatchObject({
    differences: [{ where: 'dense.weight', candidate: 'F16, scaled by 2' }],
    notes: [expect.stringMatching(/beside the candidate, so these were not compared: config\.json/)],
  })
})

test.for<[Record<string, unknown>, string, string]>([
  [config({ rope_theta: 1e4 }), 'settings', 'config.json: rope_theta: 100000 → 10000'],
  [config({ id2label: ['yes', 'no'] }), 'labels', 'config.json: id2label: ["no","yes"] → ["yes","no"]'],
  [
    config({ transformers_version: '5.1.0', rope_theta: undefined }),
    'settings',
    'config.json: rope_theta: 100000 → not set',
  ],
  [{ 'generation_config.json': { eos_token_id: 3 } }, 'settings', 'generation_config.json: eos_token_id: 2 → 3'],
  [{ 'tokenizer.json': wordPieces('good', 'sad', 'bad').replace('"sad":4,', '') }, 'tokenizer', 'vocab.bad: 4 → 5'],
  [{ 'chat_template.jinja': '{{ bos }}\nmodel' }, 'chat template', 'assistant" → "{{ bos }}\\nmodel"'],
  [{ 'preprocessor_config.json': { image_mean: [0, 0, 0] } }, 'preprocessing', 'image_mean: [0.5,0.5,0.5] → [0,0,0]'],
  [{ 'preprocessor_config.json': undefined }, 'preprocessing', 'preprocessor_config.json: present → absent'],
  [{ '1_Pooling/config.json': { pooling_mode_cls_token: true } }, 'preprocessing', 'cls_token: false → true'],
])('a change beside the model is named: %#', async ([files, area, line]) => {
  const { differences } = await withFiles(files)
  expect(differences.map((one) => [one.area, `${one.where}: ${one.reference} → ${one.candidate}`])).toEqual([
    [area, expect.stringContaining(line)],
  ])
})

test('what a later Transformers writes otherwise is no difference, and its new settings are a note', async () => {
  const rope = { rope_theta: undefined, rope_parameters: { rope_theta: 1e5, rope_type: 'default' } }
  const result = await withFiles({
    ...config({ ...rope, transformers_version: '5.1.0', torch_dtype: undefined, dtype: 'float16', is_decoder: false }),
    'generation_config.json': '\uFEFF{\r\n  "eos_token_id": 2.0\r\n}',
    'tokenizer_config.json': { eos_token: { content: '</s>', lstrip: false } },
    'chat_template.jinja': '{{ bos }}\r\nassistant',
  })
  expect(result).toMatchObject({ differences: [], notes: [expect.stringMatching(/taken for defaults: is_decoder$/)] })
})

test('an older vocabulary is compared by its lines', async () => {
  const withVocabulary = (text: string) => checkpoint(SOUND, { 'tokenizer.json': undefined, 'vocab.txt': text })
  const diff = (text: string) => diffModels({ reference: withVocabulary('a\nb\n'), candidate: withVocabulary(text) })
  expect((await diff('a\r\nb\r')).differences).toEqual([])
  expect((await diff('b\na\n')).differences).toMatchObject([{ where: 'vocab.txt', candidate: '["b","a"]' }])
})

test('a damaged file beside the model is refused by name', async () => {
  await expect(withFiles({ 'config.json': '{ "rope_theta": ' })).rejects.toThrow(/config\.json is not valid JSON/)
})
