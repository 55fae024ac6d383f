import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { InferenceSession } from 'onnxruntime-node'
import { expect, test } from 'vitest'
import { canaryModel } from '../../../../src/backends/onnx/canary.ts'
import { loadOnDevice } from '../../../../src/backends/onnx/placement.ts'
import { SESSION_OPTIONS } from '../../../../src/backends/onnx/providers.ts'
import { onnx } from '../../../../src/core.ts'
import { ROOT, scratch } from '../../../support/project.ts'

test.for([
  [
    { executionProvider: { name: 'cuda', use_tf32: 0 } },
    /use_tf32 would have no effect.*deviceId for cuda.*NVIDIA_TF32_OVERRIDE/,
  ],
  [{ executionProvider: { name: 'coreml', useCPUOnly: true } }, /reads only coreMlFlags/],
  [{ executionProvider: { name: 'cpu', useArena: false } }, /reads no option for cpu/],
  [{ executionProvider: 'xnnpack' }, /unknown execution provider "xnnpack"/],
  [
    { sessionOptions: { freeDimensionOverrides: { batch: 1 } } },
    /sessionOptions.freeDimensionOverrides would have no effect/,
  ],
] as const)('%j is refused', ([options, message]) => {
  expect(() => onnx({ model: 'm.onnx', ...options })).toThrow(message)
})

test('options that the runtime reads are taken', () => {
  const executionProvider = { name: 'cuda', deviceId: 1, use_tf32: undefined }
  expect(onnx({ model: 'm.onnx', executionProvider, sessionOptions: { executionMode: 'parallel' } }).device).toBe('gpu')
})

test('the session options that are taken are those that the installed runtime asks for', async () => {
  const asked = new Set<unknown>()
  const options = new Proxy(
    { enableProfiling: true, profileFilePrefix: join(scratch(), 'run') },
    {
      has: (target, name) => asked.add(name) && name in target,
      get: (target, name) => asked.add(name) && target[name],
    },
  )
  await (await InferenceSession.create(await canaryModel(), options)).release()
  expect(asked).toEqual(new Set(['executionProviders', ...SESSION_OPTIONS]))
})

test("on a GPU, the user's own profile is refused and not dropped", async () => {
  const loading = loadOnDevice(await canaryModel(), { kind: 'hardware' }, { sessionOptions: { enableProfiling: true } })
  await expect(loading).rejects.toThrow('enableProfiling cannot be given on a GPU')
})

test('a CUDA provider that is not installed says how to install it', async ({ skip }) => {
  const runtime = 'node_modules/onnxruntime-node'
  const provider = join(ROOT, runtime, 'bin/napi-v6/linux/x64/libonnxruntime_providers_cuda.so')
  skip(
    process.platform !== 'linux' || process.arch !== 'x64' || existsSync(provider),
    'it needs Linux x64 without CUDA',
  )
  const message = await loadOnDevice(await canaryModel(), { kind: 'hardware', api: 'cuda' }, {}).catch(String)
  expect(message).toContain(`"node ${runtime}/script/install", and put CUDA 12 and cuDNN 9 on LD_LIBRARY_PATH`)
  expect(message).not.toContain('lavapipe')
  expect(existsSync(join(ROOT, runtime, 'script/install.js'))).toBe(true)
})

test('threads is not dropped for intraOpNumThreads, and a variation changes whichever was given', async () => {
  const [model, sessionOptions] = [await canaryModel(), { intraOpNumThreads: 1 }]
  await expect(loadOnDevice(model, { kind: 'cpu' }, { threads: 2, sessionOptions })).rejects.toThrow('are one setting')
  const { 'two threads': varied } = onnx({ model: 'm.onnx', sessionOptions }).variations!()
  expect((await varied.identity!()).settings).toMatchObject({ threads: 2, sessionOptions: {} })
  expect(JSON.stringify(await varied.identity!())).not.toContain('intraOp')
})
