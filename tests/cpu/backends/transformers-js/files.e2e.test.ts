import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { refuseOtherSetup } from '../../../../src/backends/transformers-js/own-device.ts'
import { approved, recorded, runBackendAgreement, transformersJs } from '../../../../src/core.ts'
import { checksWith, opened } from '../../../support/backends.ts'
import { byteEmbedder, endingIn } from '../../../support/onnx-models.ts'
import { floatWav, pipelineFolder, whisper, TOKENIZER_CONFIG } from '../../../support/pipelines.ts'
import { runCli, scratch } from '../../../support/project.ts'
import { pythonJson, without } from '../../../support/python.ts'
import { scriptedRepository } from '../hub/scripted-hub.ts'

const embedder = (model: string, options = {}) =>
  transformersJs({ model, task: 'feature-extraction', threads: 1, callOptions: { pooling: 'mean' }, ...options })
const gate = (reference, candidate): Promise<any> =>
  runBackendAgreement({ task: 'embed', reference, candidate, cases: ['a cat', 'zebra'] })
const negated = endingIn(byteEmbedder, [['Neg']])
const vectorOf = async (backend) => (await (await opened(backend)).embed(['cat'])).data

const filesIn = (folder: string) =>
  Object.fromEntries(
    (readdirSync(folder, { recursive: true }) as string[])
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name.replaceAll('\\', '/'), readFileSync(join(folder, name))]),
  )

test('dtype chooses the file. Without one, config.json does, and the notes say so', async () => {
  const folder = await pipelineFolder(
    byteEmbedder,
    { 'transformers.js_config': { dtype: 'q8' } },
    { 'onnx/model_quantized.onnx': negated },
  )
  expect(
    (await gate(embedder(folder, { dtype: 'fp32' }), embedder(folder, { dtype: 'q8' }))).measured.minCosine,
  ).toBeCloseTo(-1)
  const result = await gate(embedder(folder, { dtype: 'q8' }), embedder(folder))
  expect(result.pass).toBe(true)
  expect(result.notes.join()).toContain('it ran as q8')
  expect((await embedder(folder).identity!()).files![0]).toBe(`${folder}/onnx/model_quantized.onnx`)
})

test("a device in config.json that is not the gate's is refused, unless the app names its own", async () => {
  const stating = (device: unknown) => pipelineFolder(byteEmbedder, { 'transformers.js_config': { device } })
  for (const device of ['wasm', 'webgpu', { model: 'wasm' }])
    await expect(opened(embedder(await stating(device)))).rejects.toThrow('transformers.js_config.device')
  for (const backend of [embedder(await stating('cpu')), embedder(await stating('webgpu'), { device: 'cpu' })])
    expect((await opened(backend)).device.kind).toBe('cpu')
})

test('a browser has no device "cpu", and a GPU may have a dtype of its own', () => {
  const check = (options: object, own: object, ran: any) => () =>
    refuseOtherSetup({ model: '.', task: 'embeddings', ...options }, { 'transformers.js_config': own }, ran)
  const [cpu, gpu] = [{ kind: 'cpu' }, { kind: 'hardware', api: 'webgpu' }]
  expect(check({ browser: true }, { device: 'cpu' }, cpu)).toThrow('the gate runs on "wasm"')
  expect(check({ browser: true }, { device: 'wasm' }, cpu)).not.toThrow()
  expect(check({ browser: true }, { device: 'webgpu' }, gpu)).not.toThrow()
  const byDevice = { device_config: { webgpu: { dtype: 'fp16' } } }
  expect(check({}, byDevice, gpu)).toThrow('makes the dtype fp16 on "webgpu"')
  expect(check({ dtype: 'q8' }, byDevice, gpu)).not.toThrow()
})

test('a file that is absent or damaged is named', async () => {
  const opening = async (files: object, options = {}, config = {}) =>
    opened(embedder(await pipelineFolder(byteEmbedder, config, files), options))
  await expect(opening({}, { dtype: 'q4' })).rejects.toThrow(
    'has no onnx/model_q4.onnx, which the pipeline reads. Give another dtype.',
  )
  await expect(opening({ 'tokenizer_config.json': null })).rejects.toThrow('has no tokenizer_config.json')
  await expect(opening({ 'config.json': null })).rejects.toThrow('neither a folder with a config.json nor a repository')
  await expect(opening({ 'onnx/model.onnx': null, 'model.onnx': byteEmbedder })).rejects.toThrow(
    "pipelineOptions: { subfolder: '' }",
  )
  for (const files of [{ 'onnx/model.onnx': 'not a graph' }, { 'tokenizer.json': '{' }, { 'tokenizer.json': '{}' }])
    await expect(opening(files)).rejects.toMatchObject({
      name: 'GateInputError',
      message: expect.stringContaining('does not load for feature-extraction'),
    })
  await expect(
    opened(transformersJs({ model: await pipelineFolder(byteEmbedder), task: 'object-detection' })),
  ).rejects.toThrow('has no preprocessor_config.json')
})

test('pipelineOptions and every variation take effect, or keep the outputs', async () => {
  const folder = await pipelineFolder(byteEmbedder, {}, { 'other/graph.onnx': negated })
  const usual = await vectorOf(embedder(folder))
  const other = embedder(folder, { pipelineOptions: { subfolder: 'other', model_file_name: 'graph' } })
  expect(await vectorOf(other)).toEqual((usual as Float32Array).map((value) => -value))
  const variations = Object.entries(other.variations!())
  expect(variations.map(([name]) => name)).toEqual(['two threads', 'no graph optimisation'])
  for (const [, one] of variations) expect(await vectorOf(one)).toEqual(await vectorOf(other))
})

test('a copy of the folder is the same model, and one with another tokenizer is not', async () => {
  const [folder, copy] = [await pipelineFolder(byteEmbedder), await pipelineFolder(byteEmbedder)]
  const shorter = await pipelineFolder(
    byteEmbedder,
    {},
    { 'tokenizer_config.json': { ...TOKENIZER_CONFIG, model_max_length: 99 } },
  )
  expect((await gate(embedder(folder), embedder(copy, { dtype: 'fp32' }))).blockers).toMatchObject([
    { kind: 'sameModel' },
  ])
  expect((await gate(embedder(folder), embedder(shorter))).blockers ?? []).toEqual([])
})

test('approved answers turn red when the graph changes', async () => {
  const [folder, path] = [await pipelineFolder(byteEmbedder), join(scratch(), 'approved.jsonl')]
  await gate(approved(path, { update: true }), embedder(folder))
  expect(checksWith('failed', await gate(approved(path), embedder(folder)))).toEqual([])
  writeFileSync(join(folder, 'onnx/model.onnx'), filesIn(await pipelineFolder(negated))['onnx/model.onnx'])
  expect((await gate(approved(path), embedder(folder))).pass).toBe(false)
})

test('a recording is stale once any file changes, and replays where the model is absent', async () => {
  const [folder, copy, path] = [
    await pipelineFolder(byteEmbedder),
    await pipelineFolder(byteEmbedder),
    join(scratch(), 'reference.jsonl'),
  ]
  const replay = (mode: any = 'replay') => gate(recorded(embedder(folder), path, { mode }), embedder(copy))
  await replay('record')
  expect((await replay()).pass).toBe(true)
  writeFileSync(join(folder, 'tokenizer_config.json'), '{}')
  await expect(replay()).rejects.toThrow('tokenizer_config.json')
  rmSync(folder, { recursive: true })
  expect((await replay()).pass).toBe(true)
})

test('a repository comes from one commit, and then needs no network', async () => {
  const [first, second] = [await pipelineFolder(byteEmbedder), await pipelineFolder(negated)]
  const { push, requests } = await scriptedRepository(filesIn(first))
  expect(await vectorOf(embedder('owner/repo'))).toEqual(await vectorOf(embedder(first)))
  const later = push(filesIn(second))
  requests.length = 0
  expect(await vectorOf(embedder('hf:owner/repo'))).toEqual(await vectorOf(embedder(first)))
  expect(requests).toEqual([])
  expect(await vectorOf(embedder(`hf:owner/repo@${later}`))).toEqual(await vectorOf(embedder(second)))
  expect((await embedder('owner/repo').identity!()).files).toContain('hf:owner/repo/tokenizer.json')
})

test('a speech model whose second graph has its weights apart loads from the hub, and replays without it', async ({
  skip,
}) => {
  skip(...without('onnx'))
  const local = await whisper()
  const apart = `import onnx
onnx.save(onnx.load(given), given, save_as_external_data=True, location="decoder_model_merged.onnx_data")
result = None`
  pythonJson(apart, join(local, 'onnx', 'decoder_model_merged.onnx'))
  const { folder } = await scriptedRepository(filesIn(local))
  const sounds = scratch({ 'clip.wav': floatWav(new Float32Array(800)) })
  const backend = transformersJs({ model: 'owner/repo', task: 'asr', dtype: 'fp32', threads: 1 })
  const run = (mode: 'record' | 'replay') =>
    runBackendAgreement({
      task: 'transcribe',
      reference: recorded(backend, join(sounds, 'reference.jsonl'), { mode }),
      candidate: transformersJs({ model: local, task: 'asr', threads: 1 }),
      cases: [join(sounds, 'clip.wav')],
    })
  expect([(await run('record')).pass, (await run('replay')).pass]).toEqual([true, true])
  expect((await backend.identity!()).files).toContain('hf:owner/repo/onnx/decoder_model_merged.onnx_data')
  expect(readdirSync(folder).sort()).toEqual(['blobs', 'refs', 'snapshots'])
  rmSync(folder, { recursive: true })
  expect((await run('replay')).pass).toBe(true)
})

test('the command takes a pipeline by name', async () => {
  const folder = await pipelineFolder(byteEmbedder, {}, { 'onnx/model_q4.onnx': negated, 'cases.json': '["a cat"]' })
  const agree = (rest: string) =>
    runCli(
      [
        'agree',
        '--task',
        'embed',
        '--reference',
        join(folder, 'onnx', 'model.onnx'),
        '--candidate',
        `transformers-js:${folder}#${rest}`,
        '--cases',
        join(folder, 'cases.json'),
      ],
      { cwd: folder },
    )
  expect(await agree('feature-extraction,fp32,pooling=mean,normalize=true')).toMatchObject({ code: 0 })
  expect(await agree('feature-extraction,q4')).toMatchObject({
    code: 1,
    output: expect.stringContaining('the cosine is below'),
  })
})
