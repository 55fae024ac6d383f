import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { defineBackend, onnx, runBackendAgreement, runBackendContract, transformersJs } from '../../../../src/core.ts'
import type { OnnxGraph } from '../../../../src/formats/onnx/write.ts'
import { solidPng } from '../../../../src/formats/solid-png.ts'
import { checksWith, opened } from '../../../support/backends.ts'
import { colourClassifier, floats } from '../../../support/onnx-models.ts'
import {
  colourDetector,
  floatWav,
  IMAGE_PROCESSOR,
  labelled,
  pipelineFolder,
  whisper,
} from '../../../support/pipelines.ts'
import { scratch } from '../../../support/project.ts'

const backendFor =
  (task: any) =>
  (model: string, options = {}) =>
    transformersJs({ model, task, dtype: 'fp32', threads: 1, ...options })
const gate = (reference, candidate, options): Promise<any> => runBackendAgreement({ reference, candidate, ...options })
const COLOURS = labelled('red', 'green', 'blue')

function images() {
  const files = { 'red.png': solidPng(40, 20, [250, 30, 10]), 'blue.png': solidPng(20, 20, [0, 90, 240]) }
  const folder = scratch(files)
  return Object.keys(files).map((name) => join(folder, name))
}

describe('image-classification', () => {
  const classifier = backendFor('image-classification')
  const folderOf = (processor = {}, config = {}) =>
    pipelineFolder(
      colourClassifier,
      { model_type: 'vit', ...COLOURS, ...config },
      { 'preprocessor_config.json': { ...IMAGE_PROCESSOR, ...processor } },
    )

  test('it agrees with onnx(), and a processor that does not normalise is red', async () => {
    const [folder, cases] = [await folderOf(), images().map((image) => ({ state: { text: '', images: [image] } }))]
    const options = ['red', 'green', 'blue'].map((key) => ({ key, label: key }))
    const classify = cases.map(({ state }) => ({ state: '', images: state.images, options }))
    const reference = onnx({ model: join(folder, 'onnx', 'model.onnx'), threads: 1 })
    expect(
      checksWith(
        'failed',
        await gate(reference, classifier(folder), { cases, batchSize: 2, limits: { maxError: 1e-5 } }),
      ),
    ).toEqual([])
    expect((await gate(reference, classifier(await folderOf({ do_normalize: false })), { cases })).pass).toBe(false)
    expect(
      checksWith('failed', await runBackendContract({ backend: classifier(folder), samples: { classify } })),
    ).toEqual([])
  })

  test('a renamed class is red', async () => {
    const cases = images().map((image) => ({ image }))
    const renamed = await folderOf({}, labelled('red', 'Green', 'blue'))
    const result = await gate(classifier(await folderOf()), classifier(renamed), { cases })
    expect(checksWith('failed', result).join()).toContain('gives users Green')
  })

  test('it notes that the pipeline ignores a problem_type', async () => {
    const model = await opened(classifier(await folderOf({}, { problem_type: 'multi_label_classification' })))
    expect(model.abilityNotes.classify).toContain('the pipeline takes a softmax')
  })
})

describe('object-detection', () => {
  const detector = backendFor('object-detection')
  const folderOf = (graph = colourDetector(), labels = COLOURS) =>
    pipelineFolder(
      graph,
      { model_type: 'yolos', ...labels },
      { 'preprocessor_config.json': { ...IMAGE_PROCESSOR, image_processor_type: 'YolosImageProcessor' } },
    )

  test("its boxes are in pixels, above the pipeline's threshold or the app's", async () => {
    const [red] = images()
    const model = await opened(detector(await folderOf()))
    expect(await model.detect(red)).toEqual([
      { label: 'red', score: expect.closeTo(1, 2), box: { xmin: 10, ymin: 7, xmax: 30, ymax: 12 } },
    ])
    expect(model.abilityNotes.detect).toContain('under 0.9')
    const unsure = await folderOf(colourDetector(undefined, 1))
    expect(await (await opened(detector(unsure))).detect(red)).toEqual([])
    expect(await (await opened(detector(unsure, { callOptions: { threshold: 0.5 } }))).detect(red)).toHaveLength(1)
  })

  test('a renamed class is red, although no image shows it', async () => {
    const renamed = await folderOf(undefined, labelled('red', 'lime', 'blue'))
    const result = await gate(detector(await folderOf()), detector(renamed), { task: 'detect', cases: images() })
    expect(checksWith('failed', result).join()).toContain('gives users lime')
  })

  test.for([
    ['a moved box', colourDetector([0.2, 0.5, 0.3, 0.25]), 'lost'],
    ['NaN', colourDetector(undefined, NaN), 'NaN'],
  ] as const)('%s is red', async ([, graph, said]) => {
    const result = await gate(detector(await folderOf()), detector(await folderOf(graph)), {
      task: 'detect',
      cases: images(),
    })
    expect(checksWith('failed', result).join()).toContain(said)
  })
})

describe('automatic-speech-recognition', () => {
  const transcriber = backendFor('automatic-speech-recognition')
  const row = (letter: string, value: number) =>
    Array.from({ length: 259 }, (_, id) => (id === letter.charCodeAt(0) + 3 ? value : 0))
  const axis = { data: BigInt64Array.of(2n), dims: [1] }

  /** It hears each sample above 0 as one letter, and each below as the other. */
  const speller = (high: string, low: string): OnnxGraph => ({
    inputs: [{ name: 'input_values', type: 'float32', dims: [1, 'samples'] }],
    outputs: [{ name: 'logits', type: 'float32', dims: [1, 'samples', 259] }],
    weights: { axis, letters: floats([1, 259], ...row(high, 1).map((value, id) => value + row(low, -1)[id])) },
    nodes: [
      { op: 'Unsqueeze', inputs: ['input_values', 'axis'], outputs: ['frames'] },
      { op: 'MatMul', inputs: ['frames', 'letters'], outputs: ['logits'] },
    ],
  })
  const ctc = (graph = speller('a', 'b')) =>
    pipelineFolder(
      graph,
      { model_type: 'wav2vec2' },
      { 'preprocessor_config.json': { feature_extractor_type: 'Wav2Vec2FeatureExtractor', sampling_rate: 16000 } },
    )
  const clip = (samples: ArrayLike<number>, how = {}) =>
    join(scratch({ 'clip.wav': floatWav(samples, how) }), 'clip.wav')

  test('it hears one or two channels, and swapped letters are red', async () => {
    const folder = await ctc()
    const model = await opened(transcriber(folder))
    expect(await model.transcribe(clip([1, -1, -1, 1]))).toBe('abba')
    expect(await model.transcribe(clip([0.5, -1, -0.5, 1], { channels: 2 }))).toBe('ba')
    const options = { task: 'transcribe', cases: [clip([1, -1])] }
    expect((await gate(transcriber(folder), transcriber(await ctc(speller('b', 'a'))), options)).pass).toBe(false)
  })

  test('another sample rate is refused, and so is an option that a CTC model does not read', async () => {
    const folder = await ctc()
    await expect((await opened(transcriber(folder))).transcribe(clip([1], { rate: 22050 }))).rejects.toThrow(
      /has 22,050 samples a second.*ffmpeg -i IN -ar 16000/,
    )
    await expect(opened(transcriber(folder, { callOptions: { chunk_length_s: 30 } }))).rejects.toThrow(
      'callOptions.chunk_length_s has no effect',
    )
  })

  test("sound past Whisper's window is refused, until the app gives a chunk that fits", async () => {
    const [folder, long] = [await whisper(), clip(new Float32Array(24000))]
    const model = await opened(transcriber(folder))
    expect(await model.transcribe(clip(new Float32Array(16000)))).toBe('ok')
    await expect(model.transcribe(long)).rejects.toMatchObject({
      name: 'DoesNotFitError',
      message: 'it lasts 1.5 seconds, and the pipeline hears the first 1. Give callOptions: { chunk_length_s: 1 }',
    })
    expect(
      await (await opened(transcriber(folder, { callOptions: { chunk_length_s: 1 } }))).transcribe(long),
    ).toContain('ok')
    await expect(opened(transcriber(folder, { callOptions: { chunk_length_s: 2 } }))).rejects.toThrow('hears only 1')
  })

  test('lost timestamps are red, and so are files that sample', async () => {
    const options = { task: 'transcribe', cases: [clip(new Float32Array(16000))] }
    const against = async (reference, candidate) =>
      checksWith('failed', await gate(reference, candidate, options)).join()
    const folder = await whisper()
    const sampling = await whisper({ max_length: 448, do_sample: true })
    expect(await against(transcriber(folder), transcriber(sampling))).toContain('writes with do_sample true')
    const silent = defineBackend({ name: 'says ok', open: () => ({ transcribe: () => 'ok' }) })
    expect(await against(silent, transcriber(folder))).toBe('')
    expect(await against(silent, transcriber(sampling))).toContain('the reference states no sampling')

    const timed = transcriber(await whisper(undefined, undefined, true), { callOptions: { return_timestamps: true } })
    expect(await (await opened(timed)).transcribe(options.cases[0])).toBe('ok')
    expect(await (await opened(timed)).transcribe(options.cases[0], true)).toMatchObject({
      chunks: [{ text: 'ok', timestamp: [0, 0.8] }],
    })
    expect(await against(timed, transcriber(folder))).toContain('has no timestamps')
  })

  test('a transcript that would end at 20 tokens is refused, and so is a dtype that leaves out a graph', async () => {
    await expect(opened(transcriber(await whisper({})))).rejects.toThrow('end each transcript at 20 tokens')
    const folder = await whisper()
    await expect(opened(transcriber(folder, { dtype: { encoder_model: 'fp32' } }))).rejects.toThrow(
      'dtype leaves out the graph decoder_model_merged',
    )
    await expect(opened(transcriber(folder, { dtype: { encoder: 'fp32' } }))).rejects.toThrow(
      'Did you mean "encoder_model"?',
    )
    const files = (
      await transcriber(folder, { dtype: { encoder_model: 'fp32', decoder_model_merged: 'q4' } }).identity!()
    ).files!
    expect(files).toEqual(
      expect.arrayContaining(['encoder_model', 'decoder_model_merged_q4'].map((name) => `${folder}/onnx/${name}.onnx`)),
    )
  })
})
