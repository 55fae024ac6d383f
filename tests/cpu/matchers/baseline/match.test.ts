import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Tensor } from 'onnxruntime-node'
import { describe, expect, test } from 'vitest'
import { defineBackend } from '../../../../src/backends/backend.ts'
import { withBehind } from '../../../../src/kinds/distribution/behind.ts'
import { matchBaseline } from '../../../../src/matchers/baseline/match.ts'
import { loadSide } from '../../../../src/matchers/side.ts'
import { noteBackend } from '../../../../src/matchers/baseline/opened.ts'
import { scratch } from '../../../support/project.ts'
import detections from '../../kinds/detections/samples.ts'
import embedding from '../../kinds/embedding/samples.ts'
import ranking from '../../kinds/ranking/samples.ts'
import spans from '../../kinds/spans/samples.ts'
import transcript from '../../kinds/transcript/samples.ts'

const tensor = { kind: 'tensor' } as const
const pixels = (...values) => ({ data: Uint8Array.from(values), width: 2, height: 1 })

/** A test file in a scratch folder. `run(mode)` starts a run of it, under Vitest's name for that mode. */
function testFile() {
  const root = scratch()
  const folder = join(root, '__baselines__', 'a.test.ts')
  const run = (snapshotUpdateState: 'new' | 'none' | 'all', isNot = false) => {
    const task = {
      file: { filepath: join(root, 'a.test.ts') },
      context: { onTestFinished() {}, annotate: async () => {} },
    }
    const context: any = { task, isNot, snapshotState: { snapshotUpdateState } }
    const match = (candidate, options: any = tensor, name = 'out') =>
      loadSide().then((side) => matchBaseline(side, context, candidate, name, options))
    return Object.assign(match, { task })
  }
  const files = () => (existsSync(folder) ? readdirSync(folder) : [])
  return { root, folder, run, files, read: (name = 'out.json') => readFileSync(join(folder, name), 'latin1') }
}

const logits = (top) => ({
  data: Float32Array.from({ length: 600 }, (_, at) => (at === 7 ? top : at % 2 ? 0 : -Infinity)),
  dims: [1, 600],
})

const layers = (last) => ({ hidden: [[1], [2, last]].map((values) => new Tensor('float32', values)) })

test.for([
  [
    'distribution',
    {},
    new Map([
      ['$yes', 0.7],
      ['no', 0.3],
    ]),
    { no: 0.31, $yes: 0.69 },
    { $yes: 0.6, no: 0.4 },
  ],
  ['distribution', {}, [0.51, 0.49], [0.505, 0.495], [0.495, 0.505]],
  ['distribution', { activation: 'softmax' }, logits(6), logits(6.01), logits(7)],
  ['tensor', { equalNaN: true }, { $array: [1, NaN] }, { $array: [1 + 1e-8, NaN] }, { $array: [1.1, NaN] }],
  ['tensor', {}, new Tensor('float16', Uint16Array.of(0x3c00), [1]), [1.0005], [1.002]],
  ['tensor', {}, BigInt64Array.of(2n ** 62n + 1n), [2n ** 62n + 1n], [2n ** 62n]],
  ['tensor', {}, Int32Array.of(2049), Float32Array.of(2049), Float32Array.of(2049.001)],
  ['tensor', {}, layers(0.5), layers(0.500001), layers(0.6)],
  ['generation', {}, { a: { text: 'é\n', tokens: [1], tokenTimesMs: [5] } }, { a: 'é\n' }, { a: 'e\n' }],
  ['image', {}, pixels(0, 200), pixels(0, 201), pixels(200, 0)],
] as const)(
  'a %s baseline (%#) is written and fails, then compares within the limits',
  async ([kind, limits, first, near, far]) => {
    const { run, files, read } = testFile()
    const options = { kind, ...limits }
    expect(await run('new')(first, options)).toMatchObject({
      pass: false,
      compared: false,
      baseline: { status: 'written' },
    })
    expect(files()).toEqual([kind === 'image' ? 'out.png' : 'out.json'])
    const written = read(files()[0])
    expect(written).not.toContain('tokenTimesMs')

    for (const same of [first, near]) expect(await run('none')(same, options)).toMatchObject({ pass: true })
    expect(await run('all')(near, options)).toMatchObject({ pass: true, baseline: { status: 'compared' } })
    expect(await run('new')(far, options)).toMatchObject({ pass: false, compared: true })
    expect(read(files()[0])).toBe(written)

    expect(await run('all')(far, options)).toMatchObject({ pass: true, baseline: { status: 'updated' } })
    expect(await run('none')(far, options)).toMatchObject({ pass: true })
  },
)

test('nothing is written in CI or under .not', async () => {
  const { run, files, read } = testFile()
  for (const match of [run('none'), run('new', true), run('all', true)]) {
    expect(await match([1])).toMatchObject({ compared: false, message: expect.stringMatching(/no baseline at/) })
  }
  expect(files()).toEqual([])
  await run('new')([1])
  const written = read()
  expect(await run('all', true)([2])).toMatchObject({ pass: false, compared: true })
  expect(read()).toBe(written)
})

test.for([
  ['tensor', [1, NaN]],
  ['tensor', []],
  ['distribution', [0.2, 0.2]],
  ['generation', ''],
  ['image', Buffer.from('text')],
] as const)('a broken %s (%#) never becomes a baseline', async ([kind, candidate]) => {
  const { run, files } = testFile()
  expect(await run('all')(candidate, { kind })).toMatchObject({
    pass: false,
    message: expect.stringMatching(/the candidate/),
  })
  expect(files()).toEqual([])
})

test('-u takes a new shape, and keeps the old baseline from a NaN', async () => {
  const { run } = testFile()
  await run('new')([1])
  expect(await run('all')([NaN])).toMatchObject({ pass: false })
  expect(await run('none')([1])).toMatchObject({ pass: true })
  expect(await run('all')([1, 2])).toMatchObject({ pass: true })
  expect(await run('none')([1, 2])).toMatchObject({ pass: true })
})

test('assertions that share a name neither pass against a new baseline nor rewrite it in turn', async () => {
  const { run } = testFile()
  const first = run('new')
  expect(await Promise.all([first([1]), first([1])])).toMatchObject([{ pass: false }, { pass: false }])
  const update = run('all')
  expect(await Promise.all([update([2]), update([3])])).toMatchObject([{ pass: true }, { pass: false }])
})

test('any name stays inside the folder, and apart from the others', async () => {
  const { run, files } = testFile()
  const names = ['a b', 'a/b', '../../a/b', 'Out', 'out', 'nul', '模型', 'x'.repeat(400)]
  for (const name of names) await run('new')([1], tensor, name)
  expect(new Set(files().map((name) => name.toLowerCase())).size).toBe(names.length)
})

describe('what made it', () => {
  test('is stored with no path, and a failure shows how it differs', async () => {
    const { root, run, read } = testFile()
    const model = join(root, 'model.bin')
    writeFileSync(model, 'abc')
    await run('new')([1], { ...tensor, madeBy: { model, runtime: 'rt 1', device: 'A100' } })
    expect(JSON.parse(read())).toMatchObject({
      format_version: 1,
      made_by: {
        runtime: 'rt 1',
        device: 'A100',
        files: [{ name: 'model.bin', sha256: expect.stringMatching(/^ba7816bf/) }],
      },
    })
    expect(
      (await run('new')([2], { ...tensor, madeBy: { model, runtime: 'rt 1', device: 'A100' } })).message,
    ).not.toMatch(/Since/)

    writeFileSync(model, 'abd')
    const { message } = await run('new')([2], { ...tensor, madeBy: { model, runtime: 'rt 2', device: 'H100' } })
    expect(message).toMatch(
      /model.bin \(sha256 ba7816bf8f01\), and is now[^]*rt 1, and is now rt 2[^]*A100, and is now H100/,
    )
  })

  test('is the backend that the test opened, and the message stays within 25 lines', async () => {
    const { run } = testFile()
    const match = (version, probability) => {
      const one = run('new')
      const identity = () => ({ runtime: `rt ${version}`, settings: { a: version, b: version, c: version } })
      noteBackend(one.task, defineBackend({ name: 'b', open: () => ({}), identity }), {
        kind: 'cpu',
        name: `cpu ${version}`,
      })
      return one(
        Array.from({ length: 99 }, () => [probability, 1 - probability]),
        { kind: 'distribution' },
      )
    }
    await match(1, 0.9)
    const { message } = await match(2, 0.1)
    expect(message).toMatch(/99 of 99 cases exceed 0.02 .*; 99 of 99 flipped[^]*rt 1, and is now rt 2[^]*now cpu 2/)
    expect(message.split('\n').length).toBeLessThanOrEqual(25)
  })
})

describe('the file', () => {
  test('of version 1 opens, also with CRLF line ends', async () => {
    const { folder, run, read } = testFile()
    cpSync(join(import.meta.dirname, 'data', 'baselines-v1'), folder, { recursive: true })
    writeFileSync(join(folder, 'out.json'), read().replaceAll('\n', '\r\n'))
    const outputs = { scores: [0.1, -Infinity], ids: [7], wide: new Int8Array(300).fill(-1) }
    expect(await run('none')(outputs)).toMatchObject({ pass: true, values: 303 })
    expect(await run('none')(pixels(0, 200), { kind: 'image', threshold: 0 })).toMatchObject({ pass: true })
  })

  test('of a newer version is refused, even under -u, and a damaged one only until -u', async () => {
    const { folder, run, read } = testFile()
    await run('new')([1])
    const whole = read()
    writeFileSync(join(folder, 'out.json'), whole.replace('"format_version": 1', '"format_version": 2'))
    await expect(run('all')([1])).rejects.toThrow(/format version 2.*Upgrade/)

    for (const damaged of [
      `<<<<<<< HEAD\n${whole}`,
      whole.replace('[1]', '[null]'),
      whole.replace('"tensor"', '"generation"'),
      '',
    ]) {
      writeFileSync(join(folder, 'out.json'), damaged)
      await expect(run('new')([1])).rejects.toThrow(/cannot use .*out.json.*run with -u/)
      expect(await run('all')([1])).toMatchObject({ pass: true })
    }
  })
})

test.for([
  [{}, /kind must be "distribution" or/],
  [{ kind: 'tensor', maxError: 1 }, /\(tensor\): unknown option "maxError"/],
  [{ kind: 'distribution', maxError: false, maxFlipRate: false }, /every limit is lifted/],
  [{ kind: 'tensor', madeBy: { modle: 'a' } }, /Did you mean "model"/],
  [{ kind: 'tensor', maxBytes: 10 }, /maxBytes is 10/],
] as const)('misuse throws, and writes nothing (%#)', async ([options, message]) => {
  const { run, files } = testFile()
  await expect(run('new')([0.5, 0.5], options)).rejects.toThrow(message)
  expect(files()).toEqual([])
})

test('a baseline keeps the notes of every criterion', async () => {
  const { run } = testFile()
  const options = { kind: 'distribution', tieMargin: 0.05 }
  await run('all')([0.505, 0.495], options)
  expect(await run('none')([0.495, 0.505], options)).toMatchObject({
    pass: true,
    notes: ['1 of 1 choice changed within tieMargin 0.05, and did not count'],
  })
})

test.for(Object.entries({ embedding, ranking, spans, detections, transcript }))(
  'a baseline of the kind %s passes the same outputs, and fails others',
  async ([kind, { outputs, drift }]: [string, any]) => {
    const { run } = testFile()
    await run('all')(outputs, { kind })
    expect(await run('none')(structuredClone(outputs), { kind })).toMatchObject({ pass: true, compared: true })
    expect(await run('none')(outputs.map(drift), { kind })).toMatchObject({ pass: false, compared: true })
  },
)

test('a baseline of documents and queries holds the search too', async () => {
  const { run } = testFile()
  const search = (turn) => ({ documents: embedding.outputs.map(turn), queries: embedding.outputs.map(turn) })
  const options = { kind: 'embedding', k: 1, minCosine: false }
  await run('all')(
    search((one) => one),
    options,
  )
  expect(
    (
      await run('none')(
        search((one) => one),
        options,
      )
    ).pass,
  ).toBe(true)
  const { pass, measured }: any = await run('none')(
    search((one) => one.map((value) => -value)),
    options,
  )
  expect([pass, measured.minOverlap, measured.minOldIndexOverlap]).toEqual([false, 1, 0])
})

describe("what lies behind a classifier's row", () => {
  const distribution = { kind: 'distribution' }
  // A reranker whose scores all fall keeps its softmax.
  const row = (a: number) => withBehind({ a: 0.6, b: 0.4 }, { logits: [0.4, -Infinity], scores: { a, b: a - 0.1 } })

  test.for([
    ['alone', (one) => one],
    ['in a list', (one) => [row(0.5), one]],
    ['by case id', (one) => ({ $first: new Map([['x', one]]) })],
  ] as const)('is kept, %s', async ([, holding]) => {
    const { run } = testFile()
    await run('all')(holding(row(0.9)), distribution)
    expect(await run('none')(holding(row(0.9)), distribution)).toMatchObject({ pass: true, notes: [] })
    expect(await run('none')(holding(row(0.2)), distribution)).toMatchObject({ pass: false, compared: true })
  })

  test('is noted where an older baseline lacks it, and added under -u', async () => {
    const { run } = testFile()
    await run('all')({ ...row(0.9) }, distribution)
    const notes = [expect.stringContaining('only one side showed')]
    expect(await run('none')(row(0.9), distribution)).toMatchObject({ pass: true, notes })
    expect((await run('all')(row(0.9), distribution)).baseline.status).toBe('updated')
    expect((await run('none')(row(0.2), distribution)).pass).toBe(false)
  })
})

test('a baseline keeps that its vectors are bytes, and the times of its chunks', async () => {
  const packed = (flip: number) => ({
    type: 'uint8',
    dims: [1, 48],
    data: Uint8Array.from({ length: 48 }, (_, at) => ((at * 37) % 256) ^ flip),
  })
  const heard = (end: number) => ({ text: 'Hello', chunks: [{ text: 'Hello', timestamp: [0, end] }] })
  for (const [options, stored, changed, said] of [
    [{ kind: 'embedding' }, packed(0), packed(3), 'packed bits'],
    [{ kind: 'embedding', bytes: 'bits' }, packed(0), packed(3), 'lowest cosine 0.5'],
    [{ kind: 'transcript' }, heard(4), heard(40), 'maxTimeError'],
  ] as const) {
    const { run } = testFile()
    await run('all')(stored, options)
    expect((await run('none')(structuredClone(stored), options)).pass).toBe(true)
    const result = await run('none')(changed, options)
    expect([result.pass, result.message]).toEqual([false, expect.stringContaining(said)])
  }
})
