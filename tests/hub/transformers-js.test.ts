// Each pipeline on a trained model: green against another runtime, and red with a fault in its files.
import { createHash } from 'node:crypto'
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeEach, describe, expect, test } from 'vitest'
import { type Backend, onnx, python, runBackendAgreement, transformersJs } from '../../src/core.ts'
import { checksWith, keptOpen, opened } from '../support/backends.ts'
import { exportedModel, withoutExporter } from '../support/exported-models.ts'
import { SENTENCES, WITHOUT_ESPEAK, writePhotographs, writeSpeech } from '../support/media.ts'
import { ROOT, run, scratch } from '../support/project.ts'
import { PYTHON, pythonJson } from '../support/python.ts'

const missing = withoutExporter()
beforeEach(({ skip }) => skip(...missing))

const gate = (reference: Backend, candidate: Backend, options: object): Promise<any> =>
  runBackendAgreement({ reference, candidate, ...options } as any)

async function expectGreenAndRed(reference: Backend, healthy: Backend, faulty: Backend, options: any, redOptions = {}) {
  const kept = keptOpen(reference)
  const green = await gate(kept, healthy, options)
  console.log(healthy.name, green.measured, green.notes)
  expect(checksWith('failed', green)).toEqual([])
  expect(green.skipped).toEqual([])
  const red = await gate(kept, faulty, { ...options, limits: { preset: '4-bit' }, ...redOptions })
  console.log(red.measured)
  expect(red.pass).toBe(false)
  await kept.release()
}

/** A copy of a model's folder, with a change to one of its JSON files. */
function edited(folder: string, name: string, edit: (json: any) => unknown): string {
  const copy = scratch()
  cpSync(folder, copy, { recursive: true, filter: (path) => !/_(int8|q4)\.onnx$/.test(path) })
  const json = JSON.parse(readFileSync(join(copy, name), 'utf8'))
  edit(json)
  writeFileSync(join(copy, name), JSON.stringify(json))
  return copy
}

const pipe = (task: any, model: string, options = {}) =>
  transformersJs({
    model,
    task,
    dtype: 'fp32',
    threads: 1,
    ...(existsSync(join(model, 'model.onnx')) && { pipelineOptions: { subfolder: '' } }),
    ...options,
  })

async function exported(name: Parameters<typeof exportedModel>[0]) {
  const model = await exportedModel(name)
  return { folder: dirname(model), reference: onnx({ model, threads: 1 }) }
}

test('feature-extraction from the hub agrees with onnx() on the same file, and the wrong pooling is red', async () => {
  const model = 'Xenova/all-MiniLM-L6-v2'
  const pooled = (pooling: string) => pipe('feature-extraction', model, { callOptions: { pooling, normalize: true } })
  const reference = onnx({ model: `hf:${model}/onnx/model.onnx`, threads: 1 })
  await expectGreenAndRed(reference, pooled('mean'), pooled('cls'), { task: 'embed', cases: SENTENCES, batchSize: 8 })
})

test('text-classification: swapped labels are red', async () => {
  const { folder, reference } = await exported('classify')
  const swapped = edited(folder, 'config.json', (config) => (config.id2label = { 0: 'POSITIVE', 1: 'NEGATIVE' }))
  const [healthy, faulty] = [folder, swapped].map((one) => pipe('text-classification', one))
  await expectGreenAndRed(reference, healthy, faulty, {
    cases: ['A delight.', 'A dull, long film.', ...SENTENCES.slice(0, 4)],
  })
})

test('a reranker: a tokenizer class that gives no token types is red', async () => {
  const { folder, reference } = await exported('rank')
  const untyped = edited(folder, 'tokenizer_config.json', (config) => (config.tokenizer_class = 'PreTrainedTokenizer'))
  const [healthy, faulty] = [folder, untyped].map((one) => pipe('text-classification', one))
  const cases = ['When does the train go?', 'I cannot sign in'].map((query) => ({ query, documents: SENTENCES }))
  await expectGreenAndRed(reference, healthy, faulty, { task: 'rank', cases })
})

test('token-classification: a tokenizer that folds case is red', async () => {
  const { folder, reference } = await exported('tag')
  const folding = edited(folder, 'tokenizer.json', ({ normalizer }) => (normalizer.lowercase = true))
  const [healthy, faulty] = [folder, folding].map((one) => pipe('token-classification', one))
  const cases = [
    '🙂 Angela Merkel met Wolfgang Schäuble at Siemens in New York.',
    'Tim Cook runs Apple from Cupertino.',
  ]
  await expectGreenAndRed(reference, healthy, faulty, { task: 'tag', cases })
})

test('text-generation: an export that is scored token by token, and a tokenizer that has lost its merges', async () => {
  const { folder, reference } = await exported('decoder')
  const unmerged = edited(folder, 'tokenizer.json', ({ model }) => model.merges.splice(2000))
  const [healthy, faulty] = [folder, unmerged].map((one) => pipe('text-generation', one))
  const asked = { prompt: SENTENCES[0], maxTokens: 8 }
  expect((await (await opened(healthy)).generate(asked)).text).toBe(
    (await (await opened(reference)).generate(asked)).text,
  )
  await expectGreenAndRed(reference, healthy, faulty, { texts: [SENTENCES[0]], limits: { preset: 'port' } })
})

describe('with ALL_PIPELINES=1', () => {
  beforeEach(({ skip }) => skip(!process.env.ALL_PIPELINES, 'they take minutes, and run with ALL_PIPELINES=1'))

  async function exportedBy(script: string, repository: string): Promise<string> {
    const path = join(ROOT, 'scripts', script)
    const version = createHash('sha256').update(readFileSync(path)).digest('hex').slice(0, 12)
    const folder = join(await exportedModel('embed'), '..', '..', '..', version, repository.replace('/', '--'))
    if (existsSync(join(folder, script === 'export_onnx.py' ? 'model.onnx' : 'config.json'))) return folder
    const { code, output } = await run(PYTHON, [path, repository, folder])
    if (code !== 0) throw new Error(`the export of ${repository} failed:\n${output.slice(-2000)}`)
    return folder
  }

  test('image-classification: a processor that does not normalise is red', async () => {
    const { folder, reference } = await exported('image')
    const raw = edited(folder, 'preprocessor_config.json', (config) => (config.do_normalize = false))
    const [healthy, faulty] = [folder, raw].map((one) => pipe('image-classification', one))
    const photographs = writePhotographs(scratch(), 3)
    const casesOf = (images: string[]) => images.map((image) => ({ state: { text: '', images: [image] } }))
    const resize = `from PIL import Image
result = [path + ".256.png" for path in given]
for path, target in zip(given, result):
    Image.open(path).resize((256, 256)).save(target)`
    await expectGreenAndRed(
      reference,
      healthy,
      faulty,
      { cases: casesOf(pythonJson(resize, photographs)) },
      { limits: {} },
    )
    // The library resizes in its own way, and not as the model was trained. Only a model's own size escapes that.
    const resized = await gate(reference, healthy, { cases: casesOf(photographs), limits: { preset: '8-bit' } })
    console.log(resized.measured)
    expect(resized.pass).toBe(false)
  })

  test("zero-shot-classification has the scores of Python's pipeline, and swapped labels are red", async () => {
    const repository = 'cross-encoder/nli-MiniLM2-L6-H768'
    const folder = await exportedBy('export_onnx.py', repository)
    const [texts, labels] = [SENTENCES.slice(0, 5), ['travel', 'office work', 'family']]
    const theirs = pythonJson(
      `from transformers import pipeline
result = [dict(zip(one["labels"], one["scores"])) for one in pipeline("zero-shot-classification", "${repository}")(*given)]`,
      [texts, labels],
    )
    const reference = { name: 'Python', open: () => ({ classify: ({ state }) => theirs[texts.indexOf(state)] }) }
    const swapped = edited(folder, 'config.json', (config) =>
      Object.assign(config.label2id, { contradiction: 1, entailment: 0 }),
    )
    const [healthy, faulty] = [folder, swapped].map((one) => pipe('zero-shot-classification', one))
    const cases = texts.map((state) => ({ state, options: labels }))
    await expectGreenAndRed(reference, healthy, faulty, { cases, limits: { maxError: 1e-4 } })
  })

  test('object-detection agrees with PyTorch, and a processor that does not rescale is red', async () => {
    const repository = 'facebook/detr-resnet-50'
    const size = { shortest_edge: 400, longest_edge: 667 }
    const folder = edited(
      await exportedBy('export_pipeline.py', repository),
      'preprocessor_config.json',
      (config) => (config.size = size),
    )
    const raw = edited(folder, 'preprocessor_config.json', (config) => (config.do_rescale = false))
    const [healthy, faulty] = [folder, raw].map((one) => pipe('object-detection', one))
    const reference = python.transformers({ model: repository, threshold: 0.9, threads: 1, processorOptions: { size } })
    const cases = writePhotographs(scratch(), 4)
    await expectGreenAndRed(reference, healthy, faulty, { task: 'detect', cases, limits: { preset: '8-bit' } })
  })

  function speech(texts: string[]): string[] {
    const resample = `import scipy.signal, soundfile
for path in given:
    soundfile.write(path, scipy.signal.resample_poly(soundfile.read(path)[0], 320, 441), 16000, "PCM_16")
result = given`
    return pythonJson(resample, writeSpeech(scratch(), texts))
  }

  test.for([
    ['openai/whisper-tiny', 'preprocessor_config.json', (config) => (config.n_fft = 64)],
    [
      'facebook/wav2vec2-base-960h',
      'tokenizer.json',
      ({ added_tokens }) => added_tokens.push({ id: 0, content: '<pad>', special: true }),
    ],
  ] as const)(
    '%s hears what it hears in PyTorch, and a fault in its %s is red',
    async ([repository, name, edit], { skip }) => {
      skip(...WITHOUT_ESPEAK)
      const folder = await exportedBy('export_pipeline.py', repository)
      const [healthy, faulty] = [folder, edited(folder, name, edit)].map((one) => pipe('asr', one))
      const reference = python.transformers({ model: repository, threads: 1 })
      await expectGreenAndRed(
        reference,
        healthy,
        faulty,
        { task: 'transcribe', cases: speech(SENTENCES.slice(0, 2)) },
        { limits: {} },
      )
    },
  )

  test('Whisper refuses 40 seconds, and what the library loses between chunks is red', async ({ skip }) => {
    skip(...WITHOUT_ESPEAK)
    const [folder, text] = [
      await exportedBy('export_pipeline.py', 'openai/whisper-tiny'),
      SENTENCES.slice(0, 14).join(' '),
    ]
    const [long] = speech([text])
    await expect((await opened(pipe('asr', folder))).transcribe(long)).rejects.toThrow('hears the first 30')
    const chunked = (more = {}) => pipe('asr', folder, { callOptions: { chunk_length_s: 30, ...more } })
    const heard = await (await opened(chunked({ return_timestamps: true }))).transcribe(long)
    expect(heard).toMatch(/^the weather is very nice.*next train.*bigger than the old/is)

    // Without timestamps the first window ends early, and the library joins the two at a chance match.
    const reference = python.transformers({ model: 'openai/whisper-tiny', threads: 1 })
    const { pass, measured } = await gate(reference, chunked(), { task: 'transcribe', cases: [long] })
    expect([pass, measured.maxWordErrorRate > 0.5]).toEqual([false, true])
  })
})
