import { existsSync, readdirSync, readFileSync, realpathSync, symlinkSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import * as KINDS from '../../../src/kinds/index.ts'
import { CHROMIUM } from '../../support/chromium.ts'
import { project, ROOT, runVitest } from '../../support/project.ts'
import { endings, RELEASE, reportIn } from './support.ts'

beforeEach(({ skip }) => skip(!CHROMIUM, 'there is no Chromium on PATH'))

const BROWSER = `{
  enabled: true, headless: true, screenshotFailures: false, instances: [{ browser: 'chromium', name: 'page' }],
  provider: playwright({ launchOptions: { executablePath: ${JSON.stringify(CHROMIUM)}, args: ['--enable-unsafe-webgpu'] } }),
}`
const IMPORTS = `import { describe, expect, inject } from 'vitest'; import { test } from 'vitest-model-gates'
const [good, bad] = [[0.9, 0.1], [0.1, 0.9]]\n`

function pageProject(tests: Record<string, string>, options: string, config: string, files = {}): string {
  const folder = project(
    {
      'vitest.config.js': `import { playwright } from '@vitest/browser-playwright'
import { modelGates } from 'vitest-model-gates/plugin'
export default { plugins: [modelGates(${options})], test: ${config} }`,
      ...Object.fromEntries(Object.entries(tests).map(([name, source]) => [name, IMPORTS + source])),
      ...files,
    },
    { config: false },
  )
  const provider = join('node_modules', '@vitest', 'browser-playwright')
  mkdirSync(join(folder, provider, '..'))
  symlinkSync(realpathSync(join(ROOT, provider)), join(folder, provider), 'junction')
  return folder
}

const failuresIn = (folder: string): Record<string, string> =>
  Object.fromEntries(reportIn(folder).gates.map(({ name, failures }) => [name, failures[0]?.message]))

const KIND_NAMES = Object.keys(KINDS)
const SAMPLES = Object.fromEntries(
  KIND_NAMES.map((kind) => [`${kind}.ts`, readFileSync(join(ROOT, 'tests/cpu/kinds', kind, 'samples.ts'))]),
)

// Both sides run this, so a page meets the baselines that Node wrote. The same text, as a file of the page's alone, writes them.
const BASELINES = `import { planes } from 'vitest-model-gates/core'
${KIND_NAMES.map((kind) => `import ${kind} from './${kind}.ts'`).join('\n')}
const odd = (length) => Float32Array.from({ length }, (_, at) => [NaN, -Infinity, at / 7][at % 3])
const behind = Object.defineProperty({ yes: 0.9, no: 0.1 }, Symbol.for('vitest-model-gates.behind'), { value: { logits: [2, 0] } })
const all = [
  ...Object.entries({ ${KIND_NAMES.join()} }).map(([kind, { outputs }]) => [kind, outputs[0], { kind }]),
  ['odd', { short: odd(6), long: odd(30_000), ids: BigInt64Array.of(2n ** 53n + 1n) }, { kind: 'tensor', equalNaN: true }],
  ['behind', behind, { kind: 'distribution' }],
  ['translucent', { data: Uint8Array.from({ length: 64 }, (_, at) => 37 * at), width: 4, height: 4 }, { kind: 'image', threshold: 0 }],
  ['frame', planes().compress(odd(30_000), { type: 'F32' }), { kind: 'tensor', atol: 0, rtol: 0 }],
]
test('baselines', async () => { for (const [name, value, options] of all) await expect(value).toMatchModelBaseline(name, options) })`

const GUARDS = `
const dot = (red) => new ImageData(Uint8ClampedArray.of(red, 0, 0, 255), 1, 1)
test('flipped', () => expect(bad).toAgreeOnChoice(good))
test('image', () => expect(dot(0)).toMatchImage(dot(255)))
test('not awaited', () => void expect({ compress: () => new Promise(() => {}), decompress() {} }).toRoundTripLosslessly(new Uint8Array(1)))
let tries = 0
test('retried', { retry: 1 }, () => expect(tries++ ? good : bad).toAgreeOnChoice(good))
test.skip('skipped', () => expect(good).toAgreeOnChoice(good))
test.each([])('no row', (row) => expect(row).toAgreeOnChoice(good))
test('new', { retry: 1 }, () => expect(good).toMatchModelBaseline('../../new', { kind: 'distribution' }))
test('NaN', () => expect([NaN, 1]).toMatchModelBaseline('nan', { kind: 'distribution' }))
test('elsewhere', () => expect(good).toMatchModelBaseline('far', { kind: 'distribution', madeBy: { model: '../model.onnx' } }))`

const GPU = `test('tagged', { tags: ['gpu'] }, () => expect(good).toAgreeOnChoice(good))
test('fixture', ({ gpu }) => { expect(gpu).toMatchObject({ kind: 'software', api: 'webgpu' }); expect(good).toAgreeOnChoice(good) })`

const MODELS = `const toy = (name, file) => ({ name, identity: () => ({ files: [file] }), open: () => ({ classify: () => good }) })
test('models', async ({ model }) => {
  await model(toy('near', 'vitest.config.js'))
  await model(toy('far', '../model.onnx'))
  expect(good).toAgreeOnChoice([0.8, 0.2])
})`

const DRIFTS = `test('drifts', () => expect(globalThis.document ? bad : good).toMatchModelBaseline('drifts', { kind: 'distribution' }))`

test('a browser project beside a Node project shares its baselines, its guards and its report', async () => {
  const folder = pageProject(
    {
      'both.test.ts': BASELINES,
      'drifts.test.ts': DRIFTS,
      'own.page.ts': BASELINES,
      'guards.page.ts': GUARDS,
      'gpu.page.ts': GPU,
      'models.page.ts': MODELS,
    },
    `{ require: ['tagged'] }`,
    `{ projects: [
      { extends: true, test: { name: 'node' } },
      { extends: true, test: { include: ['*.{test,page}.ts'], browser: ${BROWSER} } },
    ] }`,
    SAMPLES,
  )
  const stored = (file: string) => join(folder, '__baselines__', file)
  expect((await runVitest(folder, ['--project=node', '-u'])).code).toBe(0)

  const release = await runVitest(folder, [], RELEASE)
  expect(release.output).not.toMatch(/reload|externalized/)
  expect(release.code).toBe(1)
  const report = reportIn(folder)
  const inPage = (file: string) =>
    endings({ ...report, gates: report.gates.filter((gate) => gate.project === 'page' && gate.file === file) })
  expect(inPage('both.test.ts'), release.output).toEqual({ baselines: 'passed' })
  expect(report.gates.find(({ name }) => name === 'models')).toMatchObject({
    status: 'passed',
    models: [{ name: 'near', made_by: { files: [{ sha256: expect.stringMatching(/^\w{64}$/) }] } }, { name: 'far' }],
  })
  expect(inPage('gpu.page.ts')).toEqual({ tagged: 'skipped, skipped', fixture: 'skipped, skipped' })
  expect(inPage('guards.page.ts')).toMatchObject({
    retried: 'flaky, flaky',
    skipped: 'skipped, skipped',
    'no row': 'skipped, skipped',
  })
  expect(release.output).toContain('2 GPU tests skipped')
  expect(release.output).toContain('the required gate "tagged"')
  const failures = failuresIn(folder)
  expect(failures).toMatchObject({
    flipped: expect.stringContaining('toAgreeOnChoice: 1 of 1 flipped'),
    image: expect.stringContaining('1 of 1 pixel differs'),
    'not awaited': expect.stringContaining('Put await before it'),
    new: expect.stringContaining('was written. Review it'),
    NaN: expect.stringContaining('nan.json was not written'),
    elsewhere: expect.stringContaining("lie within Vitest's root"),
  })
  expect(release.output).toMatch(/Since the baseline, the machine was .*, and is now .*Chrome \d+/)
  expect(readdirSync(stored('guards.page.ts'))).toEqual([expect.stringMatching(/^new\+\w{8}\.json$/)])

  writeFileSync(join(stored('own.page.ts'), 'unused.json'), '{}')
  writeFileSync(join(stored('own.page.ts'), 'odd.json'), 'damaged')
  const update = await runVitest(folder, ['own', 'gpu', '-u'], { GPU_TEST: '1', GPU_DEVICE: 'software' })
  expect(update.code, update.output).toBe(0)
  expect(update.output.match(/no test uses.*/g)).toEqual([expect.stringContaining('unused.json')])
  const onGpu = reportIn(folder).gates.filter(({ file }) => file === 'gpu.page.ts')
  expect(onGpu).toMatchObject(Array(2).fill({ status: 'passed', devices: [{ kind: 'software', api: 'webgpu' }] }))

  const contents = (file: string) =>
    readdirSync(stored('both.test.ts')).map((name) => {
      const text = readFileSync(join(stored(file), name), 'latin1')
      return name.endsWith('.png') ? text.split('IDAT')[1] : text.replace(/"machine".*/, '')
    })
  expect(contents('own.page.ts')).toHaveLength(KIND_NAMES.length + 4)
  expect(contents('own.page.ts')).toEqual(contents('both.test.ts'))
})

test('a config of only browser tests, in shards, in CI and with no real GPU', async () => {
  const folder = pageProject(
    {
      'ci.test.ts': `import { commands } from 'vitest/browser'
test('missing', () => expect(good).toMatchModelBaseline('missing', { kind: 'distribution' }))
test('the command refuses too', async () => {
  const args = JSON.stringify([{ name: 'x', kind: 'tensor' }, { value: [1] }, {}, 9999])
  await expect(commands.__modelGates('write', args)).rejects.toThrow('this run writes no baselines')
  expect(good).toAgreeOnChoice(good)
})
${GPU}`,
    },
    '',
    `{ browser: ${BROWSER} }`,
  )
  const codes: unknown[] = []
  for (const index of [1, 2]) {
    const args = [`--shard=${index}/2`, '--passWithNoTests', '--reporter=blob', `--outputFile=blobs/${index}.json`]
    codes.push((await runVitest(folder, args, { ...RELEASE, CI: '1', GPU_TEST: '1', GPU_API: 'cuda' })).code)
  }
  expect(codes).toEqual(expect.arrayContaining([0, 1]))

  const merge = await runVitest(folder, ['--merge-reports=blobs'])
  expect(merge.code).toBe(1)
  const noGpu = expect.stringMatching(/A hardware cuda GPU was asked for, but Chrome \d+ ran on .*webgpu/)
  expect(failuresIn(folder), merge.output).toEqual({
    missing: expect.stringContaining('It is never written in CI'),
    tagged: noGpu,
    fixture: noGpu,
  })
  expect(reportIn(folder)).toMatchObject({ release: true, errors: [] })
  expect(endings(reportIn(folder))['the command refuses too']).toBe('passed')
  expect(existsSync(join(folder, '__baselines__'))).toBe(false)
})
