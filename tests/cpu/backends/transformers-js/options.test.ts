import { expect, test } from 'vitest'
import { transformersJs } from '../../../../src/backends/transformers-js/index.ts'
import { readPipelineName } from '../../../../src/cli/pipeline-name.ts'
import { loadPeer } from '../../../../src/formats/peer.ts'

const embed = { model: 'owner/repo', task: 'feature-extraction' }
const calling = (task: string, callOptions: object) => ({ task, callOptions })

test.for<[object, string]>([
  [{ task: 'summarization' }, 'task must be "feature-extraction" or'],
  [{ task: 'constructor' }, 'task must be'],
  [{ dtype: 'float16' }, 'dtype must be "fp32" or "fp16"'],
  [{ dtype: { model: 'half' } }, 'dtype must be'],
  [{ pooling: 'mean' }, 'unknown option "pooling"'],
  [{ task: 'ner', scale: 10 }, 'scale does not apply to token-classification'],
  [{ task: 'text-generation', truncate: true }, 'truncate does not apply to text-generation'],
  [{ callOptions: { normalize: true } }, "callOptions needs pooling, such as 'mean'"],
  [{ callOptions: { pooling: 'mean', normalise: true } }, 'Did you mean "normalize"?'],
  [{ callOptions: { pooling: 'mean', precision: 'ubinary' } }, 'precision has no effect without quantize'],
  [calling('sentiment-analysis', { top_k: 1 }), 'top_k would hide the other classes'],
  [calling('image-classification', { topk: null }), 'Did you mean "top_k"?'],
  [calling('zero-shot-classification', { hypothesis_template: 'About it' }), 'a text with {} in it'],
  [calling('text-generation', { do_sample: true, top_p: 0.9 }), 'top_p has no effect'],
  [calling('text-generation', { generation_config: {} }), 'Give each of its settings here'],
  [calling('text-generation', { tokenizer_encode_kwargs: { max_length: 3 } }), 'would cut a prompt'],
  [calling('text-generation', { num_beams: 4 }), 'num_beams must be 1'],
  [calling('asr', { stride_length_s: 5 }), 'stride_length_s needs a chunk_length_s'],
  [calling('asr', { chunk_length_s: 10, stride_length_s: 5 }), 'more than twice its size'],
  [{ pipelineOptions: { revision: 'v2' } }, 'hf:owner/repo@revision'],
  [{ pipelineOptions: { subfolder: '../other' } }, 'subfolder must be a name within the model'],
  [{ pipelineOptions: { session_options: { executionProviders: ['cuda'] } } }, 'give device'],
  [
    { pipelineOptions: { session_options: { freeDimensionOverrides: {} } } },
    'freeDimensionOverrides would have no effect',
  ],
  [{ threads: 1, pipelineOptions: { session_options: { intraOpNumThreads: 2 } } }, 'one setting'],
])('%j is refused by name', ([options, said]) => {
  expect(() => transformersJs({ ...embed, ...options } as any)).toThrow(said)
})

test('an alias, a default dtype and a name change no identity, and a call option does', async () => {
  const identity = (options: object) => transformersJs({ ...embed, model: './absent', ...options } as any).identity!()
  expect(await identity({ task: 'embeddings', dtype: 'fp32', name: 'mine' })).toEqual(await identity({}))
  expect((await identity({ callOptions: { pooling: 'cls' } })).settings).toMatchObject({
    callOptions: { pooling: 'cls' },
  })
  expect((await identity({})).runtime).toMatch(/^@huggingface\/transformers \d\S+, onnxruntime-node \d\S+$/)
})

test('a name on the command line holds the task, and may hold a dtype and call options', () => {
  expect(readPipelineName('model.onnx')).toBeUndefined()
  expect(readPipelineName('transformers-js:a/b#object-detection', 128)).toEqual({
    model: 'a/b',
    task: 'object-detection',
  })
  expect(
    readPipelineName('transformers-js:./a#ner,q8,ignore_labels=["O","X"],hypothesis_template=Well, {} = it', 128),
  ).toEqual({
    model: './a',
    task: 'ner',
    dtype: 'q8',
    contextSize: 128,
    callOptions: { ignore_labels: ['O', 'X'], hypothesis_template: 'Well, {} = it' },
  })
  for (const rest of ['a/b', 'a/b#', '#ner', 'a/b#ner,q8,q4', 'a/b#task=ner'])
    expect(() => readPipelineName(`transformers-js:${rest}`)).toThrow('does not name a pipeline')
})

test("a second runtime that is not Transformers.js's says how to find it", async () => {
  const clash = new Error(
    "/a/libonnxruntime.so.1: version `VERS_1.31.1' not found (required by /b/onnxruntime_binding.node)",
  )
  await expect(loadPeer('onnxruntime-node', 'onnx()', () => Promise.reject(clash))).rejects.toThrow(
    /^onnx\(\) cannot load onnxruntime-node: another version .* "npm ls onnxruntime-node"/,
  )
})
