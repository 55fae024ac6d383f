import { chmodSync, mkdirSync, symlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { deviceOf, judgePlacement, needAdapter, refuseOtherApis } from '../../../../src/backends/browser/device.ts'
import { findPackage, moduleFile, runtimeFiles } from '../../../../src/backends/browser/packages.ts'
import { findBrowser, needBrowser } from '../../../../src/backends/browser/program.ts'
import { openSite } from '../../../../src/backends/browser/site.ts'
import { fromWire, toWire } from '../../../../src/backends/browser/wire.ts'
import { onnx, transformersJs } from '../../../../src/core.ts'
import { scratch } from '../../../support/project.ts'

afterEach(() => void vi.unstubAllEnvs())

test('a value crosses to the page as it is', () => {
  const value = {
    numbers: [NaN, -0, Infinity, -Infinity, 0.1, 2n ** 63n - 1n],
    odd: Uint8Array.of(1, 2, 3),
    part: Float64Array.of(1, NaN, 3).subarray(1),
    wide: BigUint64Array.of(2n ** 64n - 1n),
    none: new Float32Array(0),
    looksPacked: ['bigint', '1'],
    rest: [undefined, null, true, 'é\ud800'],
    ['__proto__']: 1,
  }
  expect(fromWire(Buffer.concat(toWire(value)))).toStrictEqual(value)
  expect(() => toWire({ callback_function() {} })).toThrow('callback_function is a Function, which cannot be sent')
})

test.for<[object, string]>([
  [{ browser: 'yes' }, 'browser must be true or false, or an object'],
  [{ browser: { entri: 'x' } }, 'Did you mean "entry"?'],
  [{ browser: { entry: 'onnxruntime-web/webgl' } }, 'entry must be one of onnxruntime-web, onnxruntime-web/wasm'],
  [{ browser: { args: ['page.html'] } }, 'a flag that starts with --'],
  [{ browser: { timeout: 0 } }, 'timeout must be a number above 0'],
  [{ exampleFeeds: {} }, 'exampleFeeds does not apply in a browser'],
  [{ executionProvider: 'cuda' }, 'unknown execution provider "cuda"'],
  [{ executionProvider: { name: 'webgpu', forceCpuNodeNames: ['a'] } }, 'forceCpuNodeNames would have no effect'],
  [{ sessionOptions: { intraOpNumThreads: 1 } }, 'Give threads'],
  [{ sessionOptions: { optimizedModelFilePath: 'x' } }, 'would have no effect, since onnxruntime-web reads'],
  [{ sessionOptions: { externalData: [{ path: 'x' }] } }, 'externalData must be'],
])('onnx() in a browser refuses %j', ([options, message]) => {
  expect(() => onnx({ model: 'm.onnx', browser: true, ...options })).toThrow(message)
})

test('what only a browser reads is taken there, and only there', () => {
  const sessionOptions = { freeDimensionOverrides: { batch: 1 } }
  const executionProvider = { name: 'webgpu', forceCpuNodeNames: ['a'] }
  expect(onnx({ model: 'm.onnx', browser: { entry: '/webgpu' }, sessionOptions, executionProvider }).device).toBe('gpu')
  expect(onnx({ model: 'm.onnx', browser: true, executionProvider: 'wasm' }).device).toBe('cpu')
  expect(() => onnx({ model: 'm.onnx', browser: false, sessionOptions })).toThrow('would have no effect')
})

test('a pipeline in a browser needs its dtype, and options that the page reads', () => {
  const options = { model: 'owner/repo', task: 'feature-extraction', browser: true } as const
  expect(() => transformersJs(options)).toThrow("browser needs a dtype. An app that gives none runs 'q8' on WASM")
  const pipelineOptions = { session_options: { enableGraphCapture: true } }
  expect(() => transformersJs({ ...options, dtype: 'q8', pipelineOptions })).toThrow('enableGraphCapture would have no')
})

test('the browser is the one named, else the first on the PATH', ({ skip }) => {
  skip(process.platform !== 'linux', 'other systems have a browser off the PATH')
  const folder = scratch({ chromium: 'cannot be run', 'google-chrome': '', mine: '' })
  for (const name of ['google-chrome', 'mine']) chmodSync(join(folder, name), 0o755)
  vi.stubEnv('PATH', folder).stubEnv('MODEL_GATES_BROWSER', '')
  expect(findBrowser({})).toBe(join(folder, 'google-chrome'))
  vi.stubEnv('MODEL_GATES_BROWSER', 'mine')
  expect(findBrowser({})).toBe(join(folder, 'mine'))
  expect(() => needBrowser('onnx', { command: 'gone' })).toThrow('browser.command is gone, and no such program')
  vi.stubEnv('PATH', '').stubEnv('MODEL_GATES_BROWSER', '')
  expect(() => needBrowser('onnx', {})).toThrow(
    'none is on the PATH. Install one, or give its path in MODEL_GATES_BROWSER',
  )
})

test("a library's own copy of the runtime is found through pnpm's links", () => {
  const manifest = (version: string) =>
    JSON.stringify({ version, exports: { '.': { node: './n.js', default: './w.js' } } })
  const root = scratch({
    'node_modules/runtime/package.json': manifest('2.0.0'),
    'node_modules/.pnpm/library/node_modules/library/package.json': manifest('1.0.0'),
    'node_modules/.pnpm/library/node_modules/runtime/package.json': manifest('2.0.0-dev'),
  })
  mkdirSync(join(root, 'app'))
  symlinkSync(
    join(root, 'node_modules/.pnpm/library/node_modules/library'),
    join(root, 'node_modules/library'),
    'junction',
  )
  const app = { name: 'app', version: '', folder: join(root, 'app'), exports: {} }
  const library = findPackage('library', app)!
  expect([app, library].map((importer) => findPackage('runtime', importer)!.version)).toEqual(['2.0.0', '2.0.0-dev'])
  expect(basename(moduleFile(library))).toBe('w.js')
  expect(() => moduleFile(library, 'library/jspi')).toThrow('library 1.0.0 has no import library/jspi')
})

test('an import is served with its own WebAssembly, and no other', () => {
  const served = (entry: string) => runtimeFiles(findPackage('onnxruntime-web')!, entry).map((file) => basename(file))
  expect(served('onnxruntime-web').filter((name) => name.endsWith('.wasm'))).toEqual([
    'ort-wasm-simd-threaded.jsep.wasm',
  ])
  expect(served('onnxruntime-web/wasm').filter((name) => name.endsWith('.wasm'))).toEqual([
    'ort-wasm-simd-threaded.wasm',
  ])
})

test('the server gives the files on its list, under its own path, and nothing beside them', async () => {
  const folder = scratch({ 'model.onnx': 'model', 'notes.txt': 'private' })
  const site = await openSite()
  onTestFinished(() => site.close())
  site.files.set('model.onnx', join(folder, 'model.onnx')).set('gone', join(folder, 'gone'))
  expect(new URL(site.url).hostname).toBe('127.0.0.1')
  expect(await (await fetch(`${site.url}model.onnx`)).text()).toBe('model')
  const paths = ['notes.txt', '/model.onnx', 'model.onnx%2F..%2Fnotes.txt', '', 'gone', '%']
  const statuses = await Promise.all(paths.map(async (path) => (await fetch(new URL(path, site.url))).status))
  expect(statuses).toEqual([404, 404, 404, 404, 500, 500])
})

const adapter = (vendor: string, name: string, isFallback = false) => ({ vendor, name, isFallback, hasF16: true })
const hardware = { kind: 'hardware' } as const

test('an adapter that is not proven to be hardware is software', () => {
  const kinds = [
    adapter('nvidia', 'NVIDIA GeForce RTX 4090'),
    adapter('nvidia', 'NVIDIA GeForce RTX 4090', true),
    adapter('mesa', 'llvmpipe (LLVM 19)'),
    adapter('apple', 'Apple Paravirtual device'),
    adapter('', 'an adapter with no name'),
  ].map((one) => deviceOf(one, hardware).kind)
  expect(kinds).toEqual(['hardware', 'software', 'software', 'software', 'software'])
  expect(() => needAdapter(undefined, hardware)).toThrow('the browser has no WebGPU adapter')
  expect(() => refuseOtherApis({ ...hardware, api: 'cuda' }, 'onnxruntime-web')).toThrow('a browser has only WebGPU')
  expect(() => refuseOtherApis(hardware, 'onnxruntime-web/wasm')).toThrow('onnxruntime-web/wasm has no WebGPU')
})

test('heavy nodes on WASM are a note, and a failure when none is left to WebGPU', () => {
  const judge = (onGpu: string[], onCpu: string[], allowed?: string[], usesGpu: any[] = [true]) =>
    judgePlacement({ onGpu, onCpu, usesGpu }, hardware, allowed)
  expect(judge(['MatMul'], ['Shape', 'Gather'])).toBeUndefined()
  expect(judge(['MatMul'], ['MatMulInteger', 'MatMulInteger'])).toMatch(/^MatMulInteger ran on WASM \(2 of the nodes\)/)
  expect(() => judge(['Add'], ['ConvInteger'])).toThrow('ConvInteger fell back to WASM, and with it all the heavy work')
  expect(judge(['Add'], ['ConvInteger'], ['ConvInteger'])).toBeUndefined()
  expect(judge([], [], [], [true, false])).toMatch(/graphs ran on WASM as a whole/)
  expect(judge([], [], [], [undefined])).toMatch(/did not say/)
})
