import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { onnx, runBackendAgreement, transformersJs } from '../../../../src/core.ts'
import type { OnnxGraph } from '../../../../src/formats/onnx/write.ts'
import { solidPng } from '../../../../src/formats/solid-png.ts'
import { checksWith, opened } from '../../../support/backends.ts'
import { needsBrowser, onSwiftShader, quantizedTable } from '../../../support/browser.ts'
import {
  bagOfBytes,
  byteEmbedder,
  cachingDecoder,
  colourClassifier,
  floats,
  lookUp,
} from '../../../support/onnx-models.ts'
import { colourDetector, floatWav, IMAGE_PROCESSOR, labelled, pipelineFolder } from '../../../support/pipelines.ts'
import { scratch } from '../../../support/project.ts'
import { editModel } from '../../../support/small-networks.ts'

beforeEach(needsBrowser)

/** The same pipeline in Node and in the browser. */
function gate(pipeline: any, options: any, browser: any = true): Promise<any> {
  const [reference, candidate] = [false, browser].map((browser) =>
    transformersJs({ dtype: 'fp32', ...pipeline, browser }),
  )
  return runBackendAgreement({ reference, candidate, ...options })
}

const file = (name: string, bytes: Uint8Array) => join(scratch({ [name]: bytes }), name)
const red = () => file('red.png', solidPng(40, 20, [250, 30, 10]))
const cases = ['a cat', 'Ünï 🙂']
const byId = (row: (id: number) => number[]) => Array.from({ length: 259 }, (_, id) => row(id))
const COLOURS = labelled('red', 'green', 'blue')

const speller: OnnxGraph = {
  inputs: [{ name: 'input_values', type: 'float32', dims: [1, 'samples'] }],
  outputs: [{ name: 'logits', type: 'float32', dims: [1, 'samples', 259] }],
  weights: {
    axis: { data: BigInt64Array.of(2n), dims: [1] },
    letters: floats([1, 259], ...byId((id) => [Number(id === 100) - Number(id === 101)]).flat()),
  },
  nodes: [
    { op: 'Unsqueeze', inputs: ['input_values', 'axis'], outputs: ['frames'] },
    { op: 'MatMul', inputs: ['frames', 'letters'], outputs: ['logits'] },
  ],
}

test.for<[string, () => Promise<string>, () => object]>([
  [
    'text-classification',
    () => pipelineFolder(bagOfBytes({ classes: 1 })),
    () => ({ task: 'rank', cases: [{ query: 'cats', documents: cases }] }),
  ],
  [
    'zero-shot-classification',
    () => pipelineFolder(bagOfBytes(), labelled('contradiction', 'entailment')),
    () => ({ cases, options: ['pets', 'jazz'], limits: { maxError: 1e-5 } }),
  ],
  [
    'token-classification',
    () =>
      pipelineFolder(
        lookUp(
          'logits',
          byId((id) => [1, 2 * Number(id >= 68 && id < 94)]),
        ),
        labelled('O', 'B-NAME'),
      ),
    () => ({ task: 'tag', cases: ['Quentin came'] }),
  ],
  [
    'image-classification',
    () =>
      pipelineFolder(
        colourClassifier,
        { model_type: 'vit', ...COLOURS },
        { 'preprocessor_config.json': IMAGE_PROCESSOR },
      ),
    () => ({ cases: [{ state: { text: '', images: [red()] } }], limits: { maxError: 1e-5 } }),
  ],
  [
    'object-detection',
    () =>
      pipelineFolder(
        colourDetector(),
        { model_type: 'yolos', ...COLOURS },
        { 'preprocessor_config.json': { ...IMAGE_PROCESSOR, image_processor_type: 'YolosImageProcessor' } },
      ),
    () => ({ task: 'detect', cases: [red()] }),
  ],
  [
    'automatic-speech-recognition',
    () =>
      pipelineFolder(
        speller,
        { model_type: 'wav2vec2' },
        { 'preprocessor_config.json': { feature_extractor_type: 'Wav2Vec2FeatureExtractor', sampling_rate: 16000 } },
      ),
    () => ({ task: 'transcribe', cases: [file('clip.wav', floatWav([1, -1, -1, 1]))] }),
  ],
])('%s gives on WASM what it gives in Node', async ([task, folder, options]) => {
  // The import with the least to compile. Nothing else depends on it.
  const result = await gate({ task, model: await folder() }, options(), { entry: 'onnxruntime-web/wasm' })
  expect(checksWith('failed', result)).toEqual([])
  expect(result.skipped).toEqual([])
  expect(result.notes.join()).not.toContain('same model')
})

test('text-generation keeps its cache on WebGPU, and scores as in Node', async () => {
  onSwiftShader()
  const graph = cachingDecoder({ cache: ['batch_size', 1, 'past_sequence_length', 259] })
  const model = await pipelineFolder(graph, { model_type: 'gpt2', n_head: 1, n_layer: 1, n_embd: 259, eos_token_id: 2 })
  const result = await gate(
    { task: 'text-generation', model },
    { gpu: true, texts: ['a cat'], limits: { maxError: 1e-5 } },
  )
  expect(checksWith('failed', result)).toEqual([])
  expect(result.backends.find(({ role }) => role === 'candidate').device).toMatchObject({
    kind: 'software',
    api: 'webgpu',
  })
})

test("a q8 pipeline is red once the project's default import takes the place of the library's own", async () => {
  onSwiftShader()
  const model = await pipelineFolder(byteEmbedder)
  copyFileSync(await quantizedTable(), join(model, 'onnx', 'model_quantized.onnx'))
  const pipeline = { task: 'feature-extraction', model, dtype: 'q8' } as const
  const result = await gate(pipeline, { task: 'embed', gpu: true, cases }, { entry: 'onnxruntime-web' })
  expect(result.measured.minCosine).toBeLessThan(0.9)

  const runtimeOf = async (browser) => (await transformersJs({ ...pipeline, browser }).identity!()).runtime
  expect(await runtimeOf(true)).toMatch(/^@huggingface\/transformers 4\S+, onnxruntime-web \S+-dev\S+, Chromium \d/)
  expect(await runtimeOf({ entry: 'onnxruntime-web' })).toContain('onnxruntime-web 1.31.1,')
})

test('weights in another file load only as an app must ask for them', async () => {
  const model = await pipelineFolder(byteEmbedder)
  const graph = await editModel(join(model, 'onnx', 'model.onnx'), () => {}, { external: true })
  const pipeline = { task: 'feature-extraction', model, dtype: 'fp32', browser: { entry: 'wasm' } } as const
  await expect(opened(transformersJs(pipeline))).rejects.toThrow('a browser loads only with use_external_data_format')

  const session_options = { externalData: [{ path: 'model.onnx.data', data: 'onnx/model.onnx.data' }] }
  const candidate = transformersJs({ ...pipeline, pipelineOptions: { session_options } })
  const reference = onnx({ model: graph })
  expect(checksWith('failed', await runBackendAgreement({ task: 'embed', reference, candidate, cases }))).toEqual([])
})
