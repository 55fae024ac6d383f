import { join } from 'node:path'
import { pipeline } from '@huggingface/transformers'
import { describe, expect, test } from 'vitest'
import { onnx, runBackendAgreement, runBackendContract, transformersJs } from '../../../../src/core.ts'
import { checksWith, opened } from '../../../support/backends.ts'
import { bagOfBytes, byteEmbedder, endingIn, floats, lookUp, wordPieces } from '../../../support/onnx-models.ts'
import { labelled, pipelineFolder, TOKENIZER_CONFIG } from '../../../support/pipelines.ts'

const TEXTS = ['a cat', 'the parcel came on Monday', 'zebra 7?', 'Ünïcode 🙂']
const graphOf = (folder: string, options = {}) =>
  onnx({ model: join(folder, 'onnx', 'model.onnx'), threads: 1, ...options })
const backendFor =
  (task: any) =>
  (model: string, options = {}) =>
    transformersJs({ model, task, dtype: 'fp32', threads: 1, ...options })
const gate = (reference, candidate, options = {}): Promise<any> =>
  runBackendAgreement({ reference, candidate, cases: TEXTS, ...options })
const optionsOf = (...keys: string[]) => keys.map((key) => ({ key, label: key }))
const plus = (graph, ...values: number[]) =>
  endingIn(graph, [['Add', ['$0', 'bias']]], { bias: floats([values.length], ...values) })

describe('feature-extraction', () => {
  const embedder = backendFor('feature-extraction')
  const byFirstToken = {
    'modules.json': ['Transformer', 'Pooling'].map((type, at) => ({ type, path: at ? '1_Pooling' : '' })),
    '1_Pooling/config.json': { pooling_mode: 'cls' },
  }

  test.for([
    ['with no other file', {}],
    ['by the files of Sentence Transformers', byFirstToken],
    ['with padding on the left', { 'tokenizer_config.json': { ...TOKENIZER_CONFIG, padding_side: 'left' } }],
  ] as const)('without callOptions it pools as onnx() does, %s', async ([, files]) => {
    const folder = await pipelineFolder(byteEmbedder, {}, files)
    const result = await gate(graphOf(folder), embedder(folder), { task: 'embed', batchSize: 4 })
    expect(checksWith('failed', result)).toEqual([])
    expect(result.notes.join()).toContain('pooled as onnx() pools them')
  })

  test("an app that pools by the mean, where the model's files say the first token, is red", async () => {
    const folder = await pipelineFolder(byteEmbedder, {}, byFirstToken)
    const by = (pooling: string) =>
      gate(graphOf(folder), embedder(folder, { callOptions: { pooling } }), { task: 'embed' })
    expect([(await by('cls')).pass, (await by('mean')).pass]).toEqual([true, false])
  })

  test("with callOptions the vectors are the pipeline's own, and packed bits are read as signs", async () => {
    const folder = await pipelineFolder(byteEmbedder)
    const own = await (await pipeline('feature-extraction', folder, { dtype: 'fp32' }))(TEXTS, { pooling: 'mean' })
    const embed = async (more = {}) =>
      (await (await opened(embedder(folder, { callOptions: { pooling: 'mean', ...more } }))).embed(TEXTS)).data
    expect(await embed()).toEqual(own.data)
    for (const precision of ['binary', 'ubinary'])
      expect(await embed({ quantize: true, precision })).toEqual((own.data as Float32Array).map(Math.sign))
  })

  test('bits stored in another precision are red, although their signs are the same', async () => {
    const folder = await pipelineFolder(byteEmbedder)
    const packed = (precision?: string) =>
      embedder(folder, { callOptions: { pooling: 'mean', quantize: true, precision } })
    expect((await gate(packed(), packed('binary'), { task: 'embed' })).pass).toBe(true)
    expect(checksWith('failed', await gate(packed(), packed('ubinary'), { task: 'embed' })).join()).toContain(
      "with precision: 'ubinary', and the reference with precision: 'binary'",
    )
  })

  test('a scale that embed does not read is noted, and a contextSize that cannot cut is refused', async () => {
    const folder = await pipelineFolder(byteEmbedder)
    const { notes } = await gate(graphOf(folder, { scale: 5 }), embedder(folder, { scale: 5 }), { task: 'embed' })
    expect(notes.filter((note) => note.includes('scale had no effect'))).toHaveLength(2)
    await expect(opened(embedder(folder, { contextSize: 8, truncate: true }))).rejects.toThrow(
      'truncate cannot cut at a contextSize of 8',
    )
  })

  test('prompts go before each role', async () => {
    const model = await opened(embedder(await pipelineFolder(byteEmbedder), { prompts: { query: 'q: ' } }))
    expect(await model.embed(['cat'], 'query')).toEqual(await model.embed(['q: cat'], 'document'))
    expect((await model.inputTokens('cat', 'query')).sequences[0]).toHaveLength(6)
  })

  test('a text that the pipeline would cut is refused, until truncate allows it', async () => {
    const folder = await pipelineFolder(byteEmbedder)
    const [fits, long] = ['a'.repeat(256), `${'a'.repeat(256)}b`]
    const [strict, cutting] = [await opened(embedder(folder)), await opened(embedder(folder, { truncate: true }))]
    await expect(strict.embed([fits, long])).rejects.toMatchObject({
      name: 'DoesNotFitError',
      message: '257 tokens do not fit in 256',
    })
    expect(await cutting.embed([long])).toEqual(await strict.embed([fits]))
    expect(await cutting.inputTokens(long)).toMatchObject({ cut: true, sequences: [{ length: 256 }] })
    expect(
      await gate(graphOf(folder), embedder(folder), { task: 'embed', cases: [long], truncate: true }),
    ).toMatchObject({ pass: true, checked: 1 })
  })

  test.for([undefined, 1e30, 600])('a model_max_length of %s lets long texts through, and is red', async (length) => {
    const cutting = async (model_max_length) =>
      embedder(
        await pipelineFolder(
          byteEmbedder,
          { max_position_embeddings: 512 },
          { 'tokenizer_config.json': { ...TOKENIZER_CONFIG, model_max_length } },
        ),
      )
    const [sound, uncut] = [await cutting(512), await cutting(length)]
    expect(checksWith('failed', await gate(sound, uncut, { task: 'embed' })).join()).toContain('does not cut a text')
    expect(await gate(uncut, sound, { task: 'embed' })).toMatchObject({
      pass: true,
      notes: expect.arrayContaining([expect.stringContaining('may throw on a long text')]),
    })
  })

  test('truncate cannot help where the model has fewer positions than its tokenizer says', async () => {
    const folder = await pipelineFolder(byteEmbedder, { max_position_embeddings: 8 })
    const model = await opened(embedder(folder, { truncate: true }))
    await expect(model.embed(['a'.repeat(9)])).rejects.toThrow(
      '9 tokens do not fit in 8, and the pipeline cuts only at 256',
    )
  })
})

describe('text-classification', () => {
  const classifier = backendFor('text-classification')
  const config = labelled('low', 'mid', 'high')
  const graph = bagOfBytes({ classes: 3 })

  test.for([undefined, 'multi_label_classification'])(
    'every class agrees with onnx(), with the problem_type %s',
    async (problem_type) => {
      const [folder, raised] = await Promise.all(
        [graph, plus(graph, 0, 0, 0.5)].map((one) => pipelineFolder(one, { ...config, problem_type })),
      )
      const same = await gate(graphOf(folder), classifier(folder), { batchSize: 4, limits: { maxError: 1e-6 } })
      expect(checksWith('failed', same)).toEqual([])
      expect(same.notes).toEqual([])
      expect((await gate(graphOf(folder), classifier(raised))).pass).toBe(false)
    },
  )

  test('a graph that ends in a softmax is red, since the pipeline takes another', async () => {
    const folder = await pipelineFolder(endingIn(graph, [['Softmax']]), config)
    expect((await gate(graphOf(folder), classifier(folder))).pass).toBe(false)
  })

  test('two classes with one name keep their own scores, and NaN is not a class', async () => {
    const twice = labelled('crane', 'cat', 'crane')
    const [folder, broken] = [await pipelineFolder(graph, twice), await pipelineFolder(plus(graph, 0, NaN, 0), twice)]
    expect(
      checksWith('failed', await gate(graphOf(folder), classifier(folder), { limits: { maxError: 1e-6 } })),
    ).toEqual([])
    expect(checksWith('failed', await gate(graphOf(folder), classifier(broken))).join()).toContain('NaN')
  })

  test('a graph that ignores its mask is noted, and red in a batch', async () => {
    const folder = await pipelineFolder(byteEmbedder)
    const { abilityNotes } = await opened(backendFor('feature-extraction')(folder))
    expect(abilityNotes.embed).toContain('does not depend on its attention_mask')
    const unmasked = await pipelineFolder(bagOfBytes({ classes: 3, masked: false }), config)
    expect((await gate(graphOf(unmasked), classifier(unmasked), { batchSize: 4 })).pass).toBe(false)
  })

  test.for([
    ['in other letters', labelled('low', 'mid', 'HIGH'), 'gives users HIGH'],
    ['gone', {}, 'gives users LABEL_0'],
    ['given twice', labelled('low', 'low', 'high'), "lacks the reference's label mid"],
  ] as const)('names that are %s are red, since users get them', async ([, changed, said]) => {
    const [folder, renamed] = [await pipelineFolder(graph, config), await pipelineFolder(graph, changed)]
    for (const reference of [classifier(folder), graphOf(folder)]) {
      const failures = checksWith('failed', await gate(reference, classifier(renamed))).join()
      expect(failures).toContain(said)
      expect(failures).toContain('id2label')
    }
  })

  test('names that a bare graph lacks are no change, and an id2label from 1 is refused', async () => {
    const [bare, named] = [await pipelineFolder(graph), await pipelineFolder(graph, config)]
    const cases = TEXTS.map((state) => ({ state, options: ['low', 'mid', 'high'] }))
    expect((await gate(graphOf(bare), classifier(named), { cases })).pass).toBe(true)
    const fromOne = await pipelineFolder(graph, { id2label: { 1: 'low', 2: 'mid', 3: 'high' } })
    await expect(opened(classifier(fromOne))).rejects.toThrow('id2label of config.json has no name for class 0')
  })

  test('labels that do not fit the graph are refused', async () => {
    await expect(opened(classifier(await pipelineFolder(graph, labelled('a', 'b'))))).rejects.toThrow(
      'config.json has 2 labels in id2label, and the model gives 3 scores',
    )
  })

  test("a reranker gives its logits, where the pipeline's score is always 1", async () => {
    const one = bagOfBytes({ classes: 1 })
    const files = {
      'tokenizer.json': wordPieces('a', 'cat', 'the', 'parcel', 'zebra'),
      'tokenizer_config.json': { model_max_length: 12, pad_token: '[UNK]' },
    }
    const [folder, lower] = await Promise.all(
      [one, plus(one, -6)].map((each) => pipelineFolder(each, labelled('LABEL_0'), files)),
    )
    expect(await (await pipeline('text-classification', lower, { dtype: 'fp32' }))('a')).toEqual([
      { label: 'LABEL_0', score: 1 },
    ])
    const options = { task: 'rank', cases: [{ query: 'cat', documents: ['a cat', 'the parcel', 'zebra'] }] }
    expect(checksWith('failed', await gate(graphOf(folder), classifier(folder), options))).toEqual([])
    expect(await gate(graphOf(folder), classifier(lower), options)).toMatchObject({
      pass: false,
      measured: { maxScoreError: expect.closeTo(6) },
    })
    await expect(
      (await opened(classifier(folder))).rank({ query: 'a a a a a', documents: ['a a a a a'] }),
    ).rejects.toThrow('13 tokens do not fit in 12')

    const padless = await pipelineFolder(one, labelled('LABEL_0'), {
      ...files,
      'tokenizer_config.json': { model_max_length: 12 },
    })
    expect((await gate(classifier(folder), classifier(padless), options)).pass).toBe(false)
  })

  test('a lone label that loses its sigmoid or its name is red', async () => {
    const named = async (label, problem_type?) =>
      classifier(await pipelineFolder(bagOfBytes({ classes: 1 }), { ...labelled(label), problem_type }))
    const toxic = await named('toxic', 'multi_label_classification')
    for (const options of [{ task: 'rank', cases: [{ query: 'a', documents: TEXTS }] }, { options: ['x', 'yes'] }]) {
      const failures = async (candidate) => checksWith('failed', await gate(toxic, candidate, options)).join()
      expect(await failures(await named('toxic'))).toContain('always 1, and the reference with a sigmoid')
      expect(await failures(await named('LABEL_0', 'multi_label_classification'))).toContain(
        "lacks the reference's label",
      )
      expect(await failures(await named('toxic', 'multi_label_classification'))).toBe('')
    }
  })
})

describe('zero-shot-classification', () => {
  const zeroShot = backendFor('zero-shot-classification')
  const config = labelled('contradiction', 'neutral', 'entailment')
  const graph = bagOfBytes({ classes: 3 })
  const labels = ['post', 'zoo', 'weather']

  test.for([{}, { multi_label: true, hypothesis_template: 'About {}' }])(
    "its scores are the pipeline's, with %j",
    async (callOptions) => {
      const folder = await pipelineFolder(graph, config)
      const own: any = await (
        await pipeline('zero-shot-classification', folder, { dtype: 'fp32' })
      )('a cat', labels, callOptions)
      const row = await (
        await opened(zeroShot(folder, { callOptions }))
      ).classify({ state: 'a cat', options: optionsOf(...labels) })
      expect(row).toEqual(labels.map((label) => own.scores[own.labels.indexOf(label)]))
    },
  )

  test('labels in the wrong order are red, a guessed one is refused, and so is a hypothesis that would be cut', async () => {
    const folder = await pipelineFolder(graph, config)
    const swapped = await pipelineFolder(graph, labelled('entailment', 'neutral', 'contradiction'))
    expect(
      (await gate(zeroShot(folder), zeroShot(swapped), { cases: TEXTS.map((state) => ({ state, options: labels })) }))
        .pass,
    ).toBe(false)
    await expect(opened(zeroShot(await pipelineFolder(graph, labelled('a', 'b', 'c'))))).rejects.toThrow(
      'has no entailment',
    )
    const long = { state: 'a'.repeat(250), options: optionsOf(...labels) }
    await expect((await opened(zeroShot(folder))).classify(long)).rejects.toThrow('do not fit in 256')
  })
})

describe('token-classification', () => {
  const tagger = backendFor('token-classification')
  const tags = ['O', 'B-PER', 'I-PER', 'I-LOC']
  const words = { ada: 1, love: 2, '##lace': 2, in: 0, paris: 3, or: 0, rome: 3 }
  const rows = [0, 0, 0, ...Object.values(words)].map((tag) => tags.map((_, at) => (at === tag ? 5 : 0)))
  const tokenizer = {
    ...JSON.parse(wordPieces(...Object.keys(words))),
    decoder: { type: 'WordPiece', prefix: '##', cleanup: true },
  }
  tokenizer.added_tokens = ['[UNK]', '[CLS]', '[SEP]'].map((content, id) => ({ id, content, special: true }))
  const folderOf = (graph = lookUp('logits', rows), config = {}) =>
    pipelineFolder(graph, labelled(...tags), {
      'tokenizer.json': tokenizer,
      'tokenizer_config.json': { pad_token: '[UNK]', ...config },
    })
  const text = '🙂 Ada  Lovelace in Paris or Rome'
  const spansOf = async (backend) =>
    (await (await opened(backend)).tag(text)).map(({ label, start, end }) => `${label} ${text.slice(start, end)}`)

  test('without callOptions, its spans are those of onnx()', async () => {
    const folder = await folderOf()
    expect(await spansOf(tagger(folder))).toEqual(['PER Ada  Lovelace', 'LOC Paris', 'LOC Rome'])
    const options = { task: 'tag', cases: [text], limits: { maxScoreError: 1e-6 } }
    expect(checksWith('failed', await gate(graphOf(folder), tagger(folder), options))).toEqual([])
  })

  test("with callOptions they are the pipeline's, which joins two places across a word", async () => {
    const folder = await folderOf()
    expect(await spansOf(tagger(folder, { callOptions: { aggregation_strategy: 'simple' } }))).toEqual([
      'PER Ada  Lovelace',
      'LOC Paris or Rome',
    ])
    expect(await spansOf(tagger(folder, { callOptions: { ignore_labels: ['O', 'I-LOC'] } }))).toEqual([
      'B-PER Ada',
      'I-PER Love',
      'I-PER lace',
    ])
  })

  test('a lost decoder is red, and so is a renamed tag that no case has', async () => {
    const grouping = (folder: string) => tagger(folder, { callOptions: { aggregation_strategy: 'simple' } })
    const against = async (labels: string[], decoder: unknown) => {
      const files = { 'tokenizer.json': { ...tokenizer, decoder }, 'tokenizer_config.json': { pad_token: '[UNK]' } }
      const changed = await pipelineFolder(lookUp('logits', rows), labelled(...labels), files)
      const options = { task: 'tag', cases: ['Ada Lovelace'] }
      return checksWith('failed', await gate(grouping(await folderOf()), grouping(changed), options)).join()
    }
    expect(await against(tags, tokenizer.decoder)).toBe('')
    expect(await against(tags, null)).toContain('"ada love ##lace"')
    expect(await against(tags.with(3, 'I-GPE'), tokenizer.decoder)).toContain('gives users I-GPE')
  })

  test('a lost decoder is red against onnx() too, which spells no word', async () => {
    const against = async (decoder: unknown) => {
      const files = { 'tokenizer.json': { ...tokenizer, decoder }, 'tokenizer_config.json': { pad_token: '[UNK]' } }
      const folder = await pipelineFolder(lookUp('logits', rows), labelled(...tags), files)
      const candidate = tagger(folder, { callOptions: { aggregation_strategy: 'simple' } })
      return gate(graphOf(folder), candidate, { task: 'tag', cases: ['Ada  Lovelace'] })
    }
    expect(await against(tokenizer.decoder)).toMatchObject({
      pass: true,
      notes: expect.arrayContaining([expect.stringContaining('only one side gives each entity its word')]),
    })
    expect(checksWith('failed', await against(null)).join()).toContain('"ada love ##lace"')
  })

  test('a cut text keeps the spans before the cut', async () => {
    expect(await spansOf(tagger(await folderOf(undefined, { model_max_length: 4 }), { truncate: true }))).toEqual([
      'PER Ada  Love',
    ])
  })

  test('NaN is red, although the pipeline reads it as no entity', async () => {
    const broken = await folderOf(lookUp('logits', rows.with(6, [NaN, NaN, NaN, NaN])))
    const result = await gate(tagger(await folderOf()), tagger(broken), { task: 'tag', cases: [text] })
    expect(checksWith('failed', result).join()).toContain('NaN')
  })

  test('a text that Transformers.js splits in its own way gets no made-up places', async () => {
    const model = await opened(
      tagger(await folderOf(undefined, { do_lowercase_and_remove_accent: true, remove_space: true })),
    )
    await expect(model.tag('Ada 𠮷paris')).rejects.toMatchObject({ name: 'DoesNotFitError' })
  })

  test('a case that the candidate refuses since its tokenizer changed is red, and one that is too long is skipped', async () => {
    const cased = (config) =>
      pipelineFolder(lookUp('logits', rows), labelled(...tags), {
        'tokenizer.json': { ...tokenizer, normalizer: null },
        'tokenizer_config.json': { pad_token: '[UNK]', ...config },
      })
    const against = async (config, options = {}) =>
      gate(tagger(await cased({})), tagger(await cased(config)), {
        task: 'tag',
        cases: ['ada', 'in rome', 'ada in Paris'],
        ...options,
      })
    const lowered = { do_lowercase_and_remove_accent: true }
    expect(checksWith('failed', await against(lowered)).join()).toContain('read other tokens in 1 of 3 cases')
    expect((await against(lowered, { sameTokens: false })).pass).toBe(true)
    expect(await against({ model_max_length: 4 })).toMatchObject({ pass: true, skipped: [{ index: 2 }] })
  })
})

test.for([
  ['feature-extraction', byteEmbedder, {}, ['embed', 'classify', 'inputTokens', 'contextSize']],
  ['text-classification', bagOfBytes(), labelled('no', 'yes'), ['classify', 'classifyBatch', 'labels']],
  ['text-classification', bagOfBytes({ classes: 1 }), {}, ['rank']],
  ['zero-shot-classification', bagOfBytes(), labelled('entailment', 'not_entailment'), ['classify']],
  [
    'token-classification',
    {
      ...lookUp(
        'logits',
        Array.from({ length: 259 }, (_, id) => [1, id > 67 && id < 94 ? 2 : 0]),
      ),
    },
    labelled('O', 'I-CAP'),
    ['tag'],
  ],
] as const)('%s keeps the contract', async ([task, graph, config, abilities]) => {
  const classify = TEXTS.map((state) => ({ state, options: optionsOf('no', 'yes') }))
  const backend = backendFor(task)(await pipelineFolder(graph, config))
  const result = await runBackendContract({ backend, samples: task === 'text-classification' ? { classify } : {} })
  expect(checksWith('failed', result)).toEqual([])
  expect(result.abilities).toEqual(expect.arrayContaining([...abilities]))
})
