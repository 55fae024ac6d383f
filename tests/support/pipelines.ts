// Tiny models, laid out as Transformers.js reads them, with the probe's tokenizer: one token for each byte.
import { tokenizerJson } from '../../src/backends/probe/vocabulary.ts'
import { encodeOnnx, type OnnxGraph } from '../../src/formats/onnx/write.ts'
import { floats } from './onnx-models.ts'
import { scratch } from './project.ts'

export const TOKENIZER_CONFIG = { model_max_length: 256, pad_token: '<|probe_unknown|>', eos_token: '<|probe_end|>' }

export const labelled = (...labels: string[]) => ({
  id2label: Object.fromEntries(labels.entries()),
  label2id: Object.fromEntries(labels.map((label, id) => [label, id])),
})

/** `files` are written over the usual ones. A graph is encoded, any other object is JSON, and `null` leaves a file out. */
export async function pipelineFolder(graph: OnnxGraph | null, config: object = {}, files: Record<string, any> = {}) {
  const all = {
    'onnx/model.onnx': graph,
    'config.json': { model_type: 'distilbert', ...config },
    'tokenizer.json': tokenizerJson(),
    'tokenizer_config.json': TOKENIZER_CONFIG,
    ...files,
  }
  const written = {}
  for (const [name, one] of Object.entries<any>(all)) {
    if (one === null) continue
    written[name] = one.nodes ? await encodeOnnx(one) : typeof one === 'string' ? one : JSON.stringify(one)
  }
  return scratch(written)
}

export const IMAGE_PROCESSOR = {
  image_processor_type: 'ViTImageProcessor',
  size: { width: 16, height: 16 },
  do_resize: true,
  resample: 2,
  do_rescale: true,
  rescale_factor: 1 / 255,
  do_normalize: true,
  image_mean: [0.5, 0.5, 0.5],
  image_std: [0.5, 0.5, 0.5],
}

/** It finds one box, whose class is the image's main colour. */
export function colourDetector(box = [0.5, 0.5, 0.5, 0.25], gain = 8): OnnxGraph {
  const identity = [gain, 0, 0, 0, 0, gain, 0, 0, 0, 0, gain, 0]
  return {
    inputs: [{ name: 'pixel_values', type: 'float32', dims: [1, 3, 16, 16] }],
    outputs: [
      { name: 'logits', type: 'float32', dims: [1, 1, 4] },
      { name: 'pred_boxes', type: 'float32', dims: [1, 1, 4] },
    ],
    weights: { classes: floats([1, 3, 4], ...identity), box: floats([1, 1, 4], ...box) },
    nodes: [
      { op: 'ReduceMean', inputs: ['pixel_values'], outputs: ['colour'], attributes: { axes: [2, 3], keepdims: 0 } },
      { op: 'MatMul', inputs: ['colour', 'classes'], outputs: ['logits'] },
      { op: 'Identity', inputs: ['box'], outputs: ['pred_boxes'] },
    ],
  }
}

/** A WAV file of these frames. `encoding` is 1 for PCM and 3 for floats. */
export function wav(data: Uint8Array, { rate = 16000, channels = 1, width = 4, encoding = 3 } = {}): Buffer {
  const header = Buffer.from('RIFF....WAVEfmt ....................data....', 'latin1')
  const frame = channels * width
  for (const [at, value] of [
    [4, 36 + data.length],
    [16, 16],
    [24, rate],
    [28, rate * frame],
    [40, data.length],
  ])
    header.writeUInt32LE(value, at)
  for (const [at, value] of [
    [20, encoding],
    [22, channels],
    [32, frame],
    [34, 8 * width],
  ])
    header.writeUInt16LE(value, at)
  return Buffer.concat([header, data])
}

export const floatWav = (samples: ArrayLike<number>, how = {}) =>
  wav(new Uint8Array(Float32Array.from(samples).buffer), how)

/** Whisper's layout, with a window of one second. It says "ok" to anything, with `timed` from 0 to 0.8 seconds. */
export function whisper(generation: object = { max_length: 448 }, hearing: OnnxGraph['nodes'] = [], timed = false) {
  const next = timed ? { 1: 260, 260: 114, 114: 110, 110: 300, 300: 2 } : { 1: 114, 114: 110, 110: 2 }
  const size = timed ? 311 : 259
  const tokenizer = JSON.parse(tokenizerJson())
  tokenizer.added_tokens.push({ id: 259, content: '<|notimestamps|>', special: true })
  const table = Array.from({ length: size }, (_, from) =>
    Array.from({ length: size }, (__, to) => 20 * Number(next[from] === to)),
  )
  const sound = { type: 'float32', dims: [1, 80, 100] }
  return pipelineFolder(
    null,
    { model_type: 'whisper', is_encoder_decoder: true, max_source_positions: 50 },
    {
      'onnx/encoder_model.onnx': {
        inputs: [{ name: 'input_features', ...sound }],
        outputs: [{ name: 'last_hidden_state', ...sound }],
        nodes: [
          ...hearing,
          { op: 'Identity', inputs: [hearing.at(-1)?.outputs[0] ?? 'input_features'], outputs: ['last_hidden_state'] },
        ],
      },
      'onnx/decoder_model_merged.onnx': {
        inputs: [{ name: 'input_ids', type: 'int64', dims: [1, 'tokens'] }],
        outputs: [{ name: 'logits', type: 'float32', dims: [1, 'tokens', size] }],
        weights: { table: floats([size, size], ...table.flat()) },
        nodes: [{ op: 'Gather', inputs: ['table', 'input_ids'], outputs: ['logits'] }],
      },
      'tokenizer_config.json': { tokenizer_class: 'WhisperTokenizer', eos_token: '<|probe_end|>' },
      'generation_config.json': {
        decoder_start_token_id: 1,
        eos_token_id: 2,
        ...(timed && { no_timestamps_token_id: 259 }),
        ...generation,
      },
      ...(timed && { 'tokenizer.json': tokenizer }),
      'preprocessor_config.json': {
        feature_extractor_type: 'WhisperFeatureExtractor',
        sampling_rate: 16000,
        chunk_length: 1,
        n_samples: 16000,
        nb_max_frames: 100,
        feature_size: 80,
        hop_length: 160,
        n_fft: 400,
      },
    },
  )
}
