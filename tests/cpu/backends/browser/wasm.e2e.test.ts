import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { onnx, runBackendAgreement } from '../../../../src/core.ts'
import { valueInfo } from '../../../../src/formats/onnx/write.ts'
import { opened } from '../../../support/backends.ts'
import { needsBrowser } from '../../../support/browser.ts'
import { bagOfBytes, cachingDecoder, onnxFile } from '../../../support/onnx-models.ts'
import { runCli, scratch } from '../../../support/project.ts'
import { editModel, networkFile } from '../../../support/small-networks.ts'

beforeEach(needsBrowser)
const browser = { entry: 'onnxruntime-web/wasm' }

test('a decoder with external data runs through its cache as in Node, and is not the same model', async () => {
  const model = await editModel(await networkFile(cachingDecoder()), () => {}, { external: true })
  const [reference, candidate] = [onnx({ model }), onnx({ model, browser, threads: 2 })]
  const result = await runBackendAgreement({ reference, candidate, texts: ['a line', 'z'], limits: { maxError: 1e-5 } })
  expect(result.pass).toBe(true)
  expect(result.backends.find(({ role }) => role === 'candidate')!.device).toMatchObject({ kind: 'cpu', api: 'wasm' })
  expect(result.notes.join('\n')).not.toMatch(/same model|no effect/)
})

test('the identity has both versions and the import, and no path of this machine', async () => {
  const identity = await onnx({ model: 'm.onnx', browser: { timeout: 9 } }).identity!()
  expect(identity.runtime).toMatch(/^onnxruntime-web 1\.31\.1, Chromium \d+(\.\d+){3}$/)
  expect(identity.settings!.browser).toEqual({ entry: 'onnxruntime-web' })
  const absent = await onnx({ model: 'm.onnx', browser: { command: '/no/browser' } }).identity!()
  expect(absent).toMatchObject({ versions: { 'onnxruntime-web': '1.31.1' }, settings: identity.settings })
})

test('every type of tensor comes back as from Node, and session options take effect', async () => {
  const values = {
    float32: Float32Array.of(NaN, -0),
    float64: Float64Array.of(Infinity, 1e-300),
    float16: Uint16Array.of(0x3c00, 0xfc00),
    int8: Int8Array.of(-128, 127),
    uint8: Uint8Array.of(0, 255),
    int16: Int16Array.of(-32768, 1),
    uint16: Uint16Array.of(65535, 1),
    int32: Int32Array.of(-(2 ** 31), 1),
    uint32: Uint32Array.of(2 ** 32 - 1, 1),
    int64: BigInt64Array.of(-(2n ** 63n), 1n),
    uint64: BigUint64Array.of(2n ** 64n - 1n, 1n),
    bool: Uint8Array.of(1, 0),
    string: ['é', ''],
  }
  const types = Object.keys(values)
  const nodes = types.map((type) => ({ op: 'Identity', inputs: [type], outputs: [`${type} out`] }))
  const model = await editModel(await onnxFile({ inputs: [], outputs: [], nodes }), ({ graph }) => {
    graph.input = types.map((type) => valueInfo({ name: type, type, dims: ['size'] }))
    graph.output = types.map((type) => valueInfo({ name: `${type} out`, type, dims: ['size'] }))
  })
  const feeds: any = Object.fromEntries(Object.entries(values).map(([type, data]) => [type, { data, dims: [2], type }]))
  const page = await opened(onnx({ model, browser, sessionOptions: { freeDimensionOverrides: { size: 2 } } }))
  expect(page.inputPorts[0].shape).toEqual([2])

  // Calls that overlap take turns.
  const [first, second] = await Promise.all([
    page.run(feeds),
    page.run({ ...feeds, int8: { data: [3, 4], dims: [2] } }),
  ])
  expect(first).toEqual(Object.fromEntries(types.map((type) => [`${type} out`, feeds[type]])))
  expect(first).toEqual(await (await opened(onnx({ model }))).run(feeds))
  expect(second['int8 out'].data).toEqual(Int8Array.of(3, 4))
  await expect(page.run({ ...feeds, int8: { data: [3, 400], dims: [2] } })).rejects.toThrow('cannot hold the 400')
})

test('weights that sessionOptions names are served, and a fault in them is red', async () => {
  const model = await editModel(await networkFile(bagOfBytes()), () => {}, { external: true })
  const data = join(dirname(model), 'other.bin')
  writeFileSync(data, readFileSync(`${model}.data`).fill(0))
  const candidate = onnx({ model, browser, sessionOptions: { externalData: [{ path: 'model.onnx.data', data }] } })
  const result = await runBackendAgreement({
    reference: onnx({ model }),
    candidate,
    cases: ['a', 'z'],
    options: ['x', 'y'],
  })
  expect(result.pass).toBe(false)
  expect(result.measured.maxError).toBeGreaterThan(0.02)

  renameSync(`${model}.data`, data)
  await expect(opened(onnx({ model, browser }))).rejects.toThrow(/model\.onnx\.data/)
})

test('a file that is no model is misuse, and --browser is refused for another format', async () => {
  const model = join(scratch({ 'model.onnx': 'not a model' }), 'model.onnx')
  await expect(opened(onnx({ model, browser }))).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringMatching(/model\.onnx is not an ONNX model that this runtime can load: .*protobuf/),
  })
  const { code, output } = await runCli([
    'agree',
    '--task',
    'run',
    '--reference',
    model,
    '--candidate',
    'b.gguf',
    '--browser',
  ])
  expect([code, output]).toEqual([2, expect.stringContaining('--browser does not apply to b.gguf')])
})
