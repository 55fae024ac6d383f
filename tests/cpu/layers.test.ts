import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, posix, sep } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../support/project.ts'

// From the top down. Imports point only down, or stay within a row.
const LAYERS = [
  ['plugin', 'cli'],
  ['suites'],
  ['matchers', 'fixtures'],
  ['report'],
  ['gates'],
  ['backends', 'codecs'],
  ['formats'],
  ['kinds'],
  ['base'],
]
const NATIVE = ['onnxruntime-node', 'node-llama-cpp', 'sharp', 'zstd-napi', 'lzma-native']

const folderOf = (path: string) => path.split('/')[0]
const layerOf = (path: string) => LAYERS.findIndex((row) => row.includes(folderOf(path)))

const imports = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
  .map((path) => path.replaceAll(sep, '/'))
  .filter((path) => path.endsWith('.ts') && !path.endsWith('starter-files.ts'))
  .flatMap((file) => {
    const source = readFileSync(join(ROOT, 'src', file), 'utf8')
    const found = source.matchAll(/^(?:import|export) (type )?(?:[^'=]* from )?'([^']+)'$|\bimport\('([^']+)'\)/gm)
    return Array.from(found, ([, typeOnly, fixed, lazy]) => {
      const name = fixed ?? lazy
      const local = name.startsWith('.')
      return {
        file,
        to: local ? posix.join(dirname(file), name) : name,
        local,
        typeOnly: Boolean(typeOnly),
        lazy: Boolean(lazy),
      }
    })
  })
const where = (condition: (one: (typeof imports)[number]) => boolean) =>
  imports.filter(condition).map(({ file, to }) => `${file} imports ${to}`)

test('the scan finds imports of every kind, and every folder has a layer', () => {
  expect(where(({ to, lazy }) => to === 'sharp' && lazy)).not.toEqual([])
  expect(where(({ file, to }) => file === 'gates/engine/run.ts' && to === 'gates/engine/gate.ts')).not.toEqual([])
  expect(where(({ file }) => file.includes('/') && layerOf(file) < 0)).toEqual([])
})

test('imports point down the layers', () => {
  expect(where(({ file, to, local }) => local && layerOf(to) < layerOf(file))).toEqual([])
})

test('only suites, matchers and fixtures run Vitest code', () => {
  const allowed = (file: string, typeOnly: boolean) =>
    [1, 2].includes(layerOf(file)) || (layerOf(file) === 0 && typeOnly)
  expect(where(({ file, to, typeOnly }) => /^@?vitest(\/|$)/.test(to) && !allowed(file, typeOnly))).toEqual([])
  expect(
    where(({ file, to, local }) => ['core.ts', 'chai.ts'].includes(file) && local && [0, 1, 2].includes(layerOf(to))),
  ).toEqual([])
})

test('compare imports nothing from Node', () => {
  expect(where(({ file, to }) => ['kinds', 'base'].includes(folderOf(file)) && to.startsWith('node:'))).toEqual([])
})

test('native packages load lazily', () => {
  expect(where(({ to, lazy, typeOnly }) => NATIVE.includes(folderOf(to)) && !lazy && !typeOnly)).toEqual([])
})
