import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { findPageGpu } from '../../../src/backends/page-device.ts'
import { decodeOwnPng, encodePng } from '../../../src/formats/image/png.ts'
import * as inPage from '../../../src/index.browser.ts'
import * as inNode from '../../../src/index.ts'
import { answerPage } from '../../../src/plugin/browser-command.ts'
import { ROOT, scratch } from '../../support/project.ts'

test('a page can import every name that Node can', () => {
  expect(
    Object.keys(inNode).filter((name) => !(name in inPage)),
    'add these to src/core.browser.ts',
  ).toEqual([])
})

test('nothing that a page loads imports Node or a native package, even lazily', () => {
  const packagesOf = (...entries: string[]) => {
    const files = new Set(entries.map((entry) => join(ROOT, 'src', entry)))
    const packages = new Set<string>()
    for (const file of files) {
      const imports = /^(?:import|export) (?!type )(?:[^'=]* from )?'([^']+)'$|\bimport\('([^']+)'\)/gm
      for (const [, fixed, name = fixed] of readFileSync(file, 'utf8').matchAll(imports)) {
        if (name.startsWith('.')) files.add(join(dirname(file), name))
        else packages.add(name)
      }
    }
    return [...packages].sort()
  }
  expect(packagesOf('core.ts')).toEqual(expect.arrayContaining(['node:fs', 'sharp']))
  expect(packagesOf('core.browser.ts', 'chai.browser.ts')).toEqual(['fastest-levenshtein', 'pixelmatch'])
  expect(packagesOf('index.browser.ts', 'matchers/browser/setup.ts').slice(2)).toEqual(['vitest', 'vitest/browser'])
})

describe("a page's command", () => {
  function run({ allowWrite = true } = {}) {
    const root = scratch()
    const testFile = join(root, 'a.test.ts')
    const vitest = {
      config: { root, api: { allowWrite: true } },
      snapshot: { options: { updateSnapshot: 'all' } },
      state: { getFiles: ([path]) => (path === testFile ? [{ projectName: 'page' }] : []) },
    }
    const project: any = { name: 'page', vitest, config: { browser: { api: { allowWrite } } } }
    const ask = (request: any, args: unknown[], testPath = testFile) =>
      answerPage({ project, testPath }, request, JSON.stringify(args))
    const write = (testPath = testFile, madeBy = {}) =>
      ask('write', [{ name: 'x', kind: 'tensor' }, { value: [1] }, madeBy, 9999], testPath)
    return { root, ask, write, wrote: () => existsSync(join(root, '__baselines__')) }
  }

  test('writes only for a test file of the run, and hashes only within the root', async () => {
    const { root, ask, write, wrote } = run()
    await expect(write(join(root, 'other.ts'))).rejects.toThrow('is no test file of this run')
    await expect(write(undefined, { identity: { files: [join(root, '..', 'x')] } })).rejects.toThrow("Vitest's root")
    await expect(ask('constructor', [])).rejects.toThrow('the request of a page must be')
    expect(wrote()).toBe(false)
    await write(undefined, { model: join(root, 'model.onnx') })
    expect(wrote()).toBe(true)
  })

  test('writes nothing where Vitest itself may not', async () => {
    const { write, wrote } = run({ allowWrite: false })
    await expect(write()).rejects.toThrow('api.allowWrite is off')
    expect(wrote()).toBe(false)
  })
})

test('a WebGPU adapter is hardware only when it shows that it is', async () => {
  onTestFinished(() => void vi.unstubAllGlobals())
  const find = (info?: object) => {
    vi.stubGlobal('navigator', {
      userAgent: 'Firefox/150.0',
      gpu: { requestAdapter: async () => info && { info, features: new Set() } },
    })
    return findPageGpu({ kind: 'hardware' })
  }
  const card = { vendor: 'nvidia', architecture: 'hopper', isFallbackAdapter: false }
  expect(await find(card)).toEqual({ kind: 'hardware', api: 'webgpu', name: 'nvidia hopper' })
  await expect(find()).rejects.toThrow('Firefox 150 has no WebGPU adapter')
  for (const doubt of [{ isFallbackAdapter: true }, { isFallbackAdapter: undefined }, { vendor: '' }])
    await expect(find({ ...card, ...doubt })).rejects.toThrow('(software, webgpu)')
})

test("a baseline's PNG is decoded exactly, and a cut one not at all", () => {
  const pixels = { data: Uint8Array.from({ length: 60 }, (_, at) => 91 * at), width: 3, height: 5 }
  const png = encodePng(pixels, { note: 'IDAT' })
  expect(decodeOwnPng(png)).toEqual(pixels)
  for (const length of [0, 30, png.length - 20]) expect(decodeOwnPng(png.subarray(0, length))).toBeUndefined()
})
