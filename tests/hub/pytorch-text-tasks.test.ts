import { afterAll, beforeEach, describe, expect, test } from 'vitest'
import { type Backend, compareEmbeddings, onnx, python, runBackendAgreement } from '../../src/core.ts'
import { checksWith, keptOpen, opened } from '../support/backends.ts'
import { changing, editedCheckpoint } from '../support/checkpoints.ts'
import { SENTENCES } from '../support/media.ts'
import { pythonJson, without } from '../support/python.ts'

const missing = without('torch', 'transformers', 'sentence_transformers')
beforeEach(({ skip }) => skip(...missing))

const MINILM = 'sentence-transformers/all-MiniLM-L6-v2'
const RERANKER = 'cross-encoder/ms-marco-MiniLM-L6-v2'
const NER = 'dslim/bert-base-NER'
const [embedder, reranker, tagger] = [MINILM, RERANKER, NER].map((model) => keptOpen(python.transformers({ model })))
afterAll(() => Promise.all([embedder, reranker, tagger].map((one) => one.release())))

/** More than the 256 tokens at which MiniLM's files cut, and fewer than its 512 positions. */
const LONG = [...SENTENCES, ...SENTENCES.slice(0, 8)].join(' ')
const RANKING = { query: 'When does the train go?', documents: SENTENCES.slice(0, 8) }
const NAMES = [
  '🙂 Angela Merkel met 𠮷 Wolfgang Schäuble at Siemens in New York.',
  'Tim Cook runs Apple from Cupertino.',
]

const gate = (task: string, reference: Backend, candidate: Backend, cases: unknown[], more = {}) =>
  runBackendAgreement({ task, reference, candidate, cases, ...more } as any)

test('vectors, scores and spans are those of Sentence Transformers and of the pipeline', async () => {
  const theirs = pythonJson(
    `from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import pipeline
texts, ranking, names = given
spans = pipeline("token-classification", "${NER}", aggregation_strategy="first")(names)
result = {
    "vectors": SentenceTransformer("${MINILM}").encode(texts).tolist(),
    "scores": CrossEncoder("${RERANKER}").predict([(ranking["query"], one) for one in ranking["documents"]]).tolist(),
    "spans": [[one["entity_group"], names[one["start"] : one["end"]], float(one["score"])] for one in spans],
}`,
    [[SENTENCES[0], LONG], RANKING, NAMES[0]],
  )
  const vectors = await (await opened(embedder)).embed([SENTENCES[0], LONG])
  expect(compareEmbeddings(vectors, theirs.vectors, { minCosine: 0.999999, maxNormError: 1e-5 }).pass).toBe(true)
  expect(await (await opened(reranker)).rank(RANKING)).toEqual(theirs.scores.map((one) => expect.closeTo(one, 4)))
  const spans = await (await opened(tagger)).tag(NAMES[0])
  expect(theirs.spans).toEqual(
    spans.map(({ label, start, end, score }) => [label, NAMES[0].slice(start, end), expect.closeTo(score!, 4)]),
  )
  expect(spans).toHaveLength(5)
})

describe('PyTorch against the ONNX export, for embed', () => {
  const exported = (options = {}) => onnx({ model: 'hf:Xenova/all-MiniLM-L6-v2/onnx/model.onnx', ...options })
  const texts = SENTENCES.slice(0, 6)

  test('is red when only the reference cuts a long text, and green when both do', async () => {
    const whole = await gate('embed', embedder, exported({ contextSize: 512 }), [...texts, LONG])
    console.log(checksWith('failed', whole).join('\n'))
    expect(whole.pass).toBe(false)
    expect(whole.measured.minCosine).toBeLessThan(0.99)
    const cut = await gate('embed', embedder, exported({ contextSize: 256 }), [...texts, LONG], { truncate: true })
    expect(checksWith('failed', cut)).toEqual([])
    expect(cut.notes.join()).toMatch(/1 of 7 .*cut|cut .*1 of 7/)
  })

  test.for([
    [
      'pools the first token',
      { '1_Pooling/config.json': { pooling_mode_cls_token: true, pooling_mode_mean_tokens: false } },
      'minCosine',
    ],
    ['does not normalise', { 'modules.json': (modules: unknown[]) => modules.slice(0, 2) }, 'maxNormError'],
    [
      'has a prompt',
      { 'config_sentence_transformers.json': { prompts: { all: 'passage: ' }, default_prompt_name: 'all' } },
      'minCosine',
    ],
  ] as const)('is red when the folder %s', async ([, json, figure]) => {
    const result = await gate(
      'embed',
      python.transformers({ model: editedCheckpoint(MINILM, { json }) }),
      exported(),
      texts,
    )
    expect(result.pass).toBe(false)
    expect(Math.abs(result.measured[figure]! - Number(figure === 'minCosine'))).toBeGreaterThan(0.02)
  })
})

test('prompts that only a gate with queries would use are noted', async () => {
  const json = { 'config_sentence_transformers.json': { prompts: { query: 'query: ' } } }
  const reference = python.transformers({ model: editedCheckpoint(MINILM, { json }) })
  expect((await gate('embed', reference, embedder, SENTENCES.slice(0, 2))).notes).toEqual([
    expect.stringMatching(/^the reference: its prompts .* were not compared/),
  ])
})

test.for([
  ['rank', RERANKER, reranker, [RANKING]],
  ['tag', NER, tagger, NAMES],
] as const)('%s in int8 differs, and is green on its preset', async ([task, model, reference, cases]) => {
  const candidate = python.transformers({ model, quantization: 'int8' })
  const result = await gate(task, reference, candidate, [...cases], { limits: { preset: '8-bit' } })
  console.log(task, result.measured)
  expect(checksWith('failed', result)).toEqual([])
  expect(Math.max(...result.cases.map(({ error }: any) => error))).toBeGreaterThan(1e-4)
})

test("MiniLM's vectors turn further under dynamic int8 than the preset allows", async () => {
  const candidate = python.transformers({ model: MINILM, quantization: 'int8' })
  const result = await gate('embed', embedder, candidate, SENTENCES, { limits: { preset: '8-bit' } })
  expect(checksWith('failed', result)).toEqual([expect.stringContaining('the cosine is below 0.94')])
  expect(result.measured.minCosine).toBeGreaterThan(0.8)
})

test('a reranker whose every score is 6 lower is red', async () => {
  const model = editedCheckpoint(RERANKER, { weights: changing(/^classifier.bias/, (value) => value - 6) })
  expect(await gate('rank', reranker, python.transformers({ model }), [RANKING])).toMatchObject({
    pass: false,
    measured: { minOverlap: 1, maxScoreError: expect.closeTo(6, 3) },
  })
})

test('a tagger that never finds an entity is red', async () => {
  const model = editedCheckpoint(NER, { weights: changing(/^classifier.bias/, (value, at) => value + (at ? 0 : 30)) })
  expect(await gate('tag', tagger, python.transformers({ model }), NAMES)).toMatchObject({
    pass: false,
    measured: { minF1: 0 },
  })
})

test('a multi-label classifier whose every logit is 10 lower is red', async () => {
  const multiLabel = (shift: number) =>
    python.transformers({
      model: editedCheckpoint('distilbert/distilbert-base-uncased-finetuned-sst-2-english', {
        json: { 'config.json': { problem_type: 'multi_label_classification' } },
        weights: changing(/^classifier.bias/, (value) => value - shift),
      }),
    })
  const result = await gate('classify', multiLabel(0), multiLabel(10), ['A delight.', 'A dull, long film.'])
  expect(result).toMatchObject({ pass: false, checked: 2 })
  expect(result.measured.maxError).toBeGreaterThan(0.9)
})
