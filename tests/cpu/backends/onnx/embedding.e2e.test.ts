import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { DoesNotFitError, onnx, recorded, runBackendAgreement, test } from '../../../../src/index.ts'
import { endingIn, lookUp, onnxFile, wordPieces } from '../../../support/onnx-models.ts'
import { scratch } from '../../../support/project.ts'

// "a b" is [CLS] a b [SEP]: (1, 0), (5, 2), (2, 14) and (4, 0). Their mean is (3, 4).
const states = lookUp('last_hidden_state', [
  [0, 0],
  [1, 0],
  [4, 0],
  [5, 2],
  [2, 14],
  [8, 8],
  [9, 9],
])
const pooledBy = (...steps: any[]) => ({
  ...endingIn(states, [['ReduceMean', undefined, { axes: [1], keepdims: 0 }], ...steps], {}, 'sentence_embedding'),
  outputs: [{ name: 'sentence_embedding', type: 'float32' as const, dims: ['batch', 2] }],
})

const modules = (...types: string[]) => ({
  'modules.json': ['Transformer', ...types].map((type, at) => ({
    path: at === 0 ? '' : `${at}_${type}`,
    type: `sentence_transformers.models.${type}`,
  })),
})
const pooling = (config: object = { pooling_mode_mean_tokens: true }, ...later: string[]) => ({
  ...modules('Pooling', ...later),
  '1_Pooling/config.json': config,
})
function denseWeights() {
  const header = JSON.stringify({
    'linear.weight': { dtype: 'F32', shape: [3, 2], data_offsets: [0, 24] },
    'linear.bias': { dtype: 'F32', shape: [3], data_offsets: [24, 36] },
  }).padEnd(160)
  const values = Float32Array.of(1, 0, 0, -1, 1, 1, 0, 0, -6)
  return Buffer.concat([Buffer.from(BigUint64Array.of(160n).buffer), Buffer.from(header), Buffer.from(values.buffer)])
}
const dense = (config: object, ...later: string[]) => ({
  ...pooling(undefined, 'Dense', ...later),
  '2_Dense/config.json': config,
  '2_Dense/model.safetensors': denseWeights(),
})
const IDENTITY = { activation_function: 'torch.nn.modules.linear.Identity' }

function folderWith(files: object, graph = states) {
  const texts = Object.entries(files).map(([name, one]) => [name, Buffer.isBuffer(one) ? one : JSON.stringify(one)])
  return onnxFile(graph, { 'tokenizer.json': wordPieces('a', 'b', 'q', 'd'), ...Object.fromEntries(texts) })
}

test.for<[string, object, object, number[]]>([
  ['bare token states: a mean at unit length', {}, {}, [0.6, 0.8]],
  ['no Normalize module', pooling(), {}, [3, 4]],
  ['a Normalize module', pooling(undefined, 'Normalize'), {}, [0.6, 0.8]],
  ['the first token', pooling({ pooling_mode_cls_token: true }), {}, [1, 0]],
  ['the last token', pooling({ pooling_mode: 'lasttoken' }), {}, [4, 0]],
  ['two modes', pooling({ pooling_mode_mean_sqrt_len_tokens: true, pooling_mode_max_tokens: true }), {}, [5, 14, 6, 8]],
  ['a weighted mean', pooling({ pooling_mode: ['weightedmean'] }), {}, [3.3, 4.6]],
  ['a Dense module', dense(IDENTITY), {}, [3, -4, 1]],
  ['its default activation', dense({}), {}, [3, -4, 1].map(Math.tanh)],
  ['truncate_dim', { ...dense(IDENTITY), 'config_sentence_transformers.json': { truncate_dim: 2 } }, {}, [3, -4]],
  ["the user's pooling", pooling(), { pooling: 'max' }, [5, 14]],
  ["the user's normalize", pooling(), { normalize: true }, [0.6, 0.8]],
  ['normalize: false', pooling(undefined, 'Normalize'), { normalize: false }, [3, 4]],
])('a vector follows %s', async ([, files, options, expected], { model }) => {
  const { embed } = await model(onnx({ model: await folderWith(files), ...options }))
  const { data, dims } = await embed!(['a b', 'a longer batch mate, which pads the first'])
  expect(Array.from(data as Float32Array).slice(0, dims[1])).toEqual(expected.map((value) => expect.closeTo(value, 5)))
})

test.for<[object, string]>([
  [pooling(undefined, 'LayerNorm'), 'modules.json: its module LayerNorm is not supported'],
  [modules('Normalize'), 'modules.json: no Pooling module'],
  [modules('Pooling'), '1_Pooling/config.json: it is absent'],
  [pooling({ pooling_mode: 'median' }), '1_Pooling/config.json: "median" is not a pooling mode'],
  [pooling(undefined, 'Dense'), 'its Dense module has no 2_Dense/model.safetensors'],
  [dense({ activation_function: 'torch.nn.modules.activation.GELU' }), '2_Dense/config.json: "torch.nn'],
  [dense({ use_residual: true }), '2_Dense/config.json: its use_residual'],
  [{ 'modules.json': [{ type: 'a', path: '../b' }] }, '"../b" is not a folder of the model'],
  [{ 'modules.json': {} }, 'modules.json must be a non-empty array'],
  [
    { ...pooling(), 'sentence_bert_config.json': { max_seq_length: '8' } },
    'max_seq_length of sentence_bert_config.json',
  ],
  [
    { ...pooling(), 'config_sentence_transformers.json': { default_prompt_name: 'x' } },
    '"x", is not among its prompts',
  ],
])('what cannot be followed is refused by its name (%#)', async ([files, message], { model }) => {
  const embedding = async () => (await model(onnx({ model: await folderWith(files) }))).embed!(['a'])
  await expect(embedding()).rejects.toThrow(message)
})

test('a pooled output is left as it is, so a dropped Normalize is red', async ({ model }) => {
  const files = pooling(undefined, 'Normalize')
  const candidate = onnx({ model: await folderWith(files, pooledBy()) })
  expect((await (await model(candidate)).embed!(['a b'])).data).toEqual(Float32Array.of(3, 4))
  const reference = onnx({ model: await folderWith(files, pooledBy(['LpNormalization'])) })
  const result = await runBackendAgreement({ task: 'embed', reference, candidate, cases: ['a b'] })
  expect(result).toMatchObject({ pass: false, measured: { maxNormError: expect.closeTo(4, 4) } })
  await expect(model(onnx({ model: await folderWith({}, pooledBy()), pooling: 'cls' }))).rejects.toThrow(
    'pooling does not apply',
  )
})

describe('prompts', () => {
  const settings = { prompts: { query: 'q ', passage: 'd ', other: 'b ' }, default_prompt_name: 'other' }
  const prompted = (config?: object) =>
    folderWith({ ...pooling(config), 'config_sentence_transformers.json': settings })

  test("go by the text's role, and the user's come first", async ({ model }) => {
    const tokens = async (options: object) => {
      const { inputTokens } = await model(onnx({ model: await prompted(), ...options }))
      const roles = ['query', 'document', undefined] as const
      return Promise.all(roles.map(async (role) => (await inputTokens!('a', role)).sequences[0].join('')))
    }
    expect(await tokens({})).toEqual(['1532', '1632', '1432'])
    expect(await tokens({ prompts: { query: '', default: 'a ' } })).toEqual(['132', '1632', '1332'])
    expect(await tokens({ prompts: { document: 'a ' } })).toEqual(['1532', '1332', '1332'])
  })

  test('that only queries would use are noted in a gate without any', async () => {
    const sides = { reference: onnx({ model: await prompted() }), candidate: onnx({ model: await prompted() }) }
    const notes = async (more = {}) =>
      (await runBackendAgreement({ task: 'embed', ...sides, cases: ['a', 'b'], ...more })).notes.join()
    expect(await notes()).toContain('prompts for queries and documents were not compared')
    expect(await notes({ queries: ['a'], k: 1 })).not.toContain('prompts')
  })

  test('are pooled too, unless include_prompt is false', async ({ model }) => {
    const vector = async (include_prompt: boolean) => {
      const { embed } = await model(onnx({ model: await prompted({ pooling_mode: 'mean', include_prompt }) }))
      return Array.from((await embed!(['a'], 'query')).data as Float32Array)
    }
    expect([await vector(true), await vector(false)]).toEqual([
      [4.5, 2.5],
      [4.5, 1],
    ])
  })
})

test("max_seq_length is a cut, and is reported as one, unless the user's options say otherwise", async ({ model }) => {
  const file = await folderWith({ ...pooling(), 'sentence_bert_config.json': { max_seq_length: 4 } })
  const { embed, inputTokens, contextSize } = await model(onnx({ model: file }))
  expect([contextSize, (await embed!(['a b q d'])).data]).toEqual([4, Float32Array.of(3, 4)])
  expect([(await inputTokens!('a b q')).cut, (await inputTokens!('a b')).cut]).toEqual([true, false])

  const longer = await model(onnx({ model: file, contextSize: 6 }))
  expect(await longer.inputTokens!('a b q d')).toMatchObject({ sequences: [[1, 3, 4, 5, 6, 2]], cut: false })
  for (const options of [{ truncate: false }, { padTo: 3 }])
    await expect((await model(onnx({ model: file, ...options }))).embed!(['a b q'])).rejects.toThrow(DoesNotFitError)
})

test('do_lower_case folds the text for a cased tokenizer', async ({ model }) => {
  const ids = async (do_lower_case: boolean) => {
    const cased = { ...JSON.parse(wordPieces('a')), normalizer: null }
    const file = await folderWith({
      ...pooling(),
      'tokenizer.json': cased,
      'sentence_bert_config.json': { do_lower_case },
    })
    return (await (await model(onnx({ model: file }))).inputTokens!('A')).sequences[0]
  }
  expect([await ids(false), await ids(true)]).toEqual([
    [1, 0, 2],
    [1, 3, 2],
  ])
})

test("a recording sees a change in any of the model's own files", async () => {
  const own = {
    ...dense(IDENTITY),
    'sentence_bert_config.json': {},
    'config_sentence_transformers.json': {},
    'preprocessor_config.json': {},
  }
  const file = await folderWith(own)
  expect((await onnx({ model: file }).identity!()).files).toEqual(
    expect.arrayContaining(Object.keys(own).map((name) => join(file, '..', name))),
  )
  const path = join(scratch(), 'reference.jsonl')
  const gate = (mode: any) => {
    const reference = recorded(onnx({ model: file }), path, { mode })
    return runBackendAgreement({ task: 'embed', reference, candidate: onnx({ model: file }), cases: ['a b'] })
  }
  expect([(await gate('record')).pass, (await gate('replay')).pass]).toEqual([true, true])
  appendFileSync(join(file, '..', '1_Pooling', 'config.json'), '\n')
  await expect(gate('replay')).rejects.toThrow('the file was config.json')
})
