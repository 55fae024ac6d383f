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
  ['diagnose'],
  ['gates'],
  ['tasks'],
  ['backends', 'codecs'],
  ['formats'],
  ['kinds'],
  ['base'],
]
const NATIVE = [
  'onnxruntime-node',
  'node-llama-cpp',
  'sharp',
  'zstd-napi',
  'lzma-native',
  'playwright-core',
  'onnxruntime-web',
]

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

test('kinds and base import nothing from Node', () => {
  expect(where(({ file, to }) => ['kinds', 'base'].includes(folderOf(file)) && to.startsWith('node:'))).toEqual([])
})

test('native packages load lazily', () => {
  expect(where(({ to, lazy, typeOnly }) => NATIVE.includes(folderOf(to)) && !lazy && !typeOnly)).toEqual([])
})

const gateOf = (path: string) => /^gates\/(?!engine\/)([^/]+)\//.exec(path)?.[1]

test('the engine, the report and each gate know no other gate', () => {
  expect(where(({ file, to }) => file === 'gates/index.ts' && gateOf(to) !== undefined)).toHaveLength(5)
  const knowsNone = (file: string) => /^(gates\/engine|report|plugin)\//.test(file) || gateOf(file) !== undefined
  expect(where(({ file, to }) => knowsNone(file) && ![undefined, gateOf(file)].includes(gateOf(to)))).toEqual([])
  expect(where(({ file, to }) => file.startsWith('gates/engine/') && /^gates\/[^/]+\.ts$/.test(to))).toEqual([])
})

test('no import leads back to its own file, not even through a type', () => {
  const cycles: string[] = []
  const done = new Set<string>()
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) return void cycles.push([...path.slice(path.indexOf(file)), file].join(' → '))
    if (done.has(file)) return
    for (const one of imports) if (one.file === file && one.local) visit(one.to, [...path, file])
    done.add(file)
  }
  for (const { file } of imports) visit(file, [])
  expect(cycles).toEqual([])
})

test('no two types have one name', () => {
  const names = [
    ...new Set(imports.map(({ file }) => file)),
    ...new Set(imports.filter(({ local }) => local).map(({ to }) => to)),
  ]
    .filter((file, at, all) => all.indexOf(file) === at && !file.includes('assembly/'))
    .flatMap(
      (file) =>
        readFileSync(join(ROOT, 'src', file), 'utf8').match(/(?<=^(?:export )?(?:interface|type|class) )\w+/gm) ?? [],
    )
  expect(names).toContain('Verdict')
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([])
})
