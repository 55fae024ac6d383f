import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { llamaServer } from '../../../../src/backends/llama-server/index.ts'
import { envOf } from '../../../../src/backends/llama-server/launch.ts'
import { deviceIn, tokensIn } from '../../../../src/backends/llama-server/log.ts'
import { otherFileOf } from '../../../../src/backends/other-file.ts'
import { compareProvenance, provenanceOf } from '../../../../src/backends/provenance.ts'
import { backendForModel } from '../../../../src/cli/model-backend.ts'
import { scratch } from '../../../support/project.ts'

test.for<[object, string]>([
  [{ args: ['-m', 'b.gguf'] }, 'args cannot hold -m: it would serve another model'],
  [{ args: ['--hf_repo', 'a/b'] }, 'args cannot hold --hf_repo'],
  [{ args: ['--gpt-oss-20b-default'] }, 'another model'],
  [{ args: ['-hfd', 'a/b'] }, 'whose hash is not known'],
  [{ args: ['--host', 'localhost'] }, 'args cannot hold --host: the server listens on a free loopback port'],
  [{ args: ['--port=8080'] }, 'args cannot hold --port:'],
  [{ args: ['--log-disable'] }, 'read from its log'],
  [{ env: { LLAMA_ARG_MODEL_URL: 'b' } }, 'env cannot hold LLAMA_ARG_MODEL_URL'],
  [{ args: '-ctk q8_0' }, 'args must be an array of words'],
  [{ args: ['-ngl', 9], device: 'cpu' }, 'Remove one'],
  [{ extraBody: { messages: [] } }, 'llamaServer: extraBody cannot hold messages'],
])('refuses %j', ([options, message]) => {
  expect(() => llamaServer({ model: 'a.gguf', ...options })).toThrow(message)
})

test('flags that put layers on a GPU ask for one', () => {
  const flags = [[], ['-ngl', 0], ['-ngl', 9, '-dev', 'none'], ['--spec-default'], ['-ngl', 9], ['--device', 'CUDA1']]
  const devices = flags.map((args) => llamaServer({ model: 'a.gguf', args }).device)
  expect(devices).toEqual([undefined, undefined, undefined, undefined, 'gpu', 'gpu'])
})

test('its identity follows the files, flags and variables, and holds no path', async () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  async function stored(files: object = {}, ...more: string[]) {
    const folder = scratch({ 'a.gguf': 'weights', 't.jinja': 'template', 'x.gguf': 'x', 'y.gguf': 'y', ...files })
    const [model, template, x, y] = ['a.gguf', 't.jinja', 'x.gguf', 'y.gguf'].map((name) => join(folder, name))
    const args = ['--chat-template-file', template, '--lora-scaled', `${x}:0.5,${y}:1`, ...more]
    return provenanceOf(await llamaServer({ model, args, command: join(folder, 'absent') }).identity!())
  }
  const first = await stored()
  const changes = async (...change: Parameters<typeof stored>) =>
    compareProvenance(first, await stored(...change)).changed
  expect(first.settings.args).toEqual(['--chat-template-file', '<file>', '--lora-scaled', '<file>:0.5,<file>:1'])

  vi.stubEnv('LLAMA_ARG_PORT', '8080')
  vi.stubEnv('LLAMA_ARG_HF_REPO', 'another/model')
  expect(await changes()).toEqual([])
  expect(envOf({ model: 'a.gguf' })).not.toHaveProperty('LLAMA_ARG_HF_REPO')
  for (const name of ['a.gguf', 't.jinja', 'y.gguf'])
    expect(await changes({ [name]: 'other' })).toEqual([expect.stringContaining(`the file was ${name}`)])
  expect(await changes({}, '-ctk', 'q4_0')).toEqual([expect.stringContaining('args was')])
  vi.stubEnv('LLAMA_ARG_CACHE_TYPE_K', 'q4_0')
  expect(await changes()).toEqual([expect.stringContaining('LLAMA_ARG_CACHE_TYPE_K')])
})

test('the command takes it as llama-server:FILE#FLAGS', async () => {
  const { backend } = backendForModel('llama-server:hf:a/b/c.gguf#-ctk q8_0', { contextSize: 512 })
  expect(await backend.identity!()).toMatchObject({
    files: ['hf:a/b/c.gguf'],
    settings: { args: ['-ctk', 'q8_0'], contextSize: 512 },
  })
})

test('on another file it keeps its options', async () => {
  const other = otherFileOf(llamaServer({ model: 'a.gguf', args: ['-ctk', 'q8_0'], name: 'mine' }))!('b.gguf')
  expect(other.name).toBe('b.gguf on llama-server -ctk q8_0')
  expect(await other.identity!()).toMatchObject({ files: ['b.gguf'], settings: { args: ['-ctk', 'q8_0'] } })
})

/** One load of a file, in llama.cpp's words. */
const load = (path: string, card: string, layers: number, buffer: string, end = 2) =>
  [
    `llama_model_load_from_file_impl: using device ${card} - 9000 MiB free`,
    `llama_model_loader: loaded meta data with 23 key-value pairs and 39 tensors from ${path} (version GGUF V3 (latest))`,
    `print_info: EOG token             = ${end} '<end>'`,
    `load_tensors: offloaded ${layers}/31 layers to GPU`,
    `load_tensors:   ${buffer} model buffer size =   136.40 MiB\n`,
  ].join('\n')
const H100 = 'CUDA0 (NVIDIA H100) (0000:01:00.0)'
const hardware = { kind: 'hardware' } as const

test.for([
  [H100, 'CUDA0', { kind: 'hardware', api: 'cuda', name: 'NVIDIA H100' }],
  ['MTL0 (Apple M2) (unknown id)', 'MTL0_Mapped', { kind: 'hardware', api: 'metal', name: 'Apple M2' }],
  [
    'Vulkan0 (llvmpipe (LLVM 23)) (unknown id)',
    'Vulkan0',
    { kind: 'software', api: 'vulkan', name: 'llvmpipe (LLVM 23)' },
  ],
] as const)('reads the device %s from the log', ([card, buffer, device]) => {
  const log = load('/a.gguf', card, 31, buffer)
  expect(deviceIn(log, hardware, '/a.gguf')).toEqual(device)
  expect(() => deviceIn(log, { kind: 'cpu' }, '/a.gguf')).toThrow('was asked to stay on the CPU')
})

test("neither a trial of what fits nor a draft model stands for the model's own load", () => {
  const around = (own: string) => load('/a.gguf', H100, 31, 'CUDA0') + own + load('/draft.gguf', H100, 31, 'CUDA0', 7)
  const onHost = around(load('/a.gguf', H100, 0, 'CUDA_Host'))
  expect(() => deviceIn(onHost, hardware, '/a.gguf')).toThrow('put none of the model on NVIDIA H100')
  expect(tokensIn(onHost, '/a.gguf')).toEqual({ ends: [2], addedEnds: [2] })
  const partly = around(load('/a.gguf', H100, 9, 'CUDA0'))
  expect(deviceIn(partly, hardware, '/a.gguf').note).toBe('only 9 of 31 layers ran on it')
})

test('an end token is one that llama.cpp added, unless the file or a flag states it', () => {
  const tokens = ["EOS token = 2 '<end>'", "EOT token = 4 '<eot>'", "EOG token = 4 '<eot>'"]
  const log = load('/a.gguf', H100, 31, 'CUDA0') + tokens.map((line) => `print_info: ${line}\n`).join('')
  expect(tokensIn(log, '/a.gguf')).toEqual({ eos: 2, ends: [2, 4], addedEnds: [4] })
  expect(tokensIn(`${log}- kv 9: tokenizer.ggml.eot_token_id u32 = 4`, '/a.gguf').addedEnds).toEqual([])
})
