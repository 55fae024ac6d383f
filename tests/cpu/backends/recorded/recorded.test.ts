import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { type Abilities, defineBackend, DoesNotFitError, recorded, runBackendAgreement } from '../../../../src/core.ts'
import { imageFixture } from '../../../../src/fixtures/image.ts'
import { hashPath } from '../../../../src/formats/file-hash.ts'
import { scratch } from '../../../support/project.ts'
import { opened } from '../../../support/backends.ts'

let warnings: string[]
beforeEach(() => {
  warnings = []
  vi.stubEnv('CI', '')
  vi.spyOn(console, 'warn').mockImplementation((text) => warnings.push(text))
})
afterEach(() => {
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
})

const input = (state) => ({
  state,
  options: [
    { key: 'a', label: 'A' },
    { key: 'b', label: 'B' },
  ],
})
const rowsOf = async (rows) => {
  const all: number[][] = []
  for await (const row of rows) all.push([...row])
  return all
}

/** A backend whose model file holds its answer, and which counts how often it is opened. */
function setUp(abilities: Abilities = {}) {
  const folder = scratch({ 'model.bin': '0.9' })
  const [model, path] = [join(folder, 'model.bin'), join(folder, 'recordings', 'reference.jsonl')]
  const counts = { opened: 0, closed: 0 }
  const identity: any = { runtime: 'rt 1', files: [model], settings: { threads: 1 } }
  const backend = defineBackend({
    name: 'mine',
    identity: () => identity,
    open() {
      const top = Number(readFileSync(model, 'utf8'))
      counts.opened++
      return {
        classify: () => [top, 1 - top],
        close: () => {
          counts.closed++
        },
        ...abilities,
      }
    },
  })
  return {
    folder,
    model,
    path,
    counts,
    identity,
    backend,
    open: (options?) => opened(recorded(backend, path, options)),
  }
}

test('the second run opens only the candidate, and still catches its fault', async () => {
  const { backend, path, counts } = setUp()
  const cases = ['x', 'y'].map((state, index) => ({
    suite: 's',
    index,
    state,
    options: [
      ['a', null],
      ['b', null],
    ],
  }))
  const gate = (top, more = {}) => {
    const candidate = defineBackend({ name: 'candidate', open: () => ({ classify: () => [top, 1 - top] }) })
    return runBackendAgreement({ reference: recorded(backend, path), candidate, cases: cases as any, ...more })
  }
  expect((await gate(0.9)).pass).toBe(true)
  expect(warnings).toEqual([expect.stringMatching(/does not exist, so mine is run and recorded/)])
  expect((await gate(0.9)).pass).toBe(true)
  expect((await gate(0.8)).pass).toBe(false)
  await expect(gate(0.9, { maxLatencyRatio: 1000 })).rejects.toThrow(/record/)
  expect([counts, warnings.length]).toEqual([{ opened: 1, closed: 1 }, 1])
})

test('a run that adds to a recording blocks a release, and one that only replays does not', async () => {
  const { backend, path } = setUp()
  const candidate = defineBackend({ name: 'candidate', open: () => ({ classify: () => [0.9, 0.1] }) })
  const isFresh = async (...states) => {
    const cases = states.map((state) => ({ state, options: ['a', 'b'] }))
    const { blockers = [] } = await runBackendAgreement({ reference: recorded(backend, path), candidate, cases })
    return blockers.some(({ kind }) => kind === 'freshRecording')
  }
  expect([await isFresh('x'), await isFresh('x'), await isFresh('x', 'y'), await isFresh('y')]).toEqual([
    true,
    false,
    true,
    false,
  ])
})

test('every ability replays exactly, with no timing', async () => {
  const tensor = {
    data: Float32Array.from({ length: 9000 }, (_, at) => (at === 1 ? NaN : 1 / at)),
    dims: [1, 9000],
    type: 'float32',
  }
  const { open, counts } = setUp({
    classifyBatch: (inputs) => inputs.map(() => new Map([['a', 1]])),
    run: () => ({ ids: { data: BigInt64Array.of(2n ** 62n + 1n), dims: [1] } }),
    embed: () => tensor,
    tokenize: (text) => [text.length],
    scoreTokens: (tokens) => tokens.map((token) => Float32Array.of(token / 2, -Infinity)),
    generate({ prompt }) {
      if (prompt === 'long') throw new DoesNotFitError('9 tokens of 8')
      return { text: 'hi', tokens: [1], tokenTimesMs: [12], peakVramBytes: 99 }
    },
    contextSize: 8,
    device: { kind: 'cpu', name: 'Z80' },
  })
  for (const mode of ['record', 'replay']) {
    const model = await open({ mode })
    expect(await model.classifyBatch([input('x')])).toEqual([new Map([['a', 1]])])
    expect(await model.run({ x: tensor })).toEqual({ ids: { data: BigInt64Array.of(2n ** 62n + 1n), dims: [1] } })
    expect(await model.embed(['x'])).toEqual(tensor)
    expect(await model.tokenize('abc')).toEqual([3])
    expect(await rowsOf(model.scoreTokens([1, 4]))).toEqual([
      [0.5, -Infinity],
      [2, -Infinity],
    ])
    expect(await model.generate({ prompt: 'x', maxTokens: 1 })).toEqual({ text: 'hi', tokens: [1] })
    await expect(model.generate({ prompt: 'long', maxTokens: 1 })).rejects.toEqual(new DoesNotFitError('9 tokens of 8'))
    expect(model).toMatchObject({ replayed: true, contextSize: 8, device: { name: 'Z80, when recorded' } })
    expect(model.answer).toBeUndefined()
  }
  expect(counts.opened).toBe(1)
})

test('a repeated answer request is recorded each time, so a leak is replayed too', async () => {
  let calls = 0
  const { open } = setUp({ answer: () => ({ answers: {}, documentTokens: ++calls, evaluatedTokens: 1 }) })
  for (const mode of ['record', 'replay']) {
    const { answer } = await open({ mode })
    const ask = async () => (await answer({ state: 'x', questions: {}, mode: 'shared' })).documentTokens
    expect([await ask(), await ask()]).toEqual([1, 2])
  }
})

test.for([
  ['model', ({ model }) => writeFileSync(model, '0.6'), /the file was model.bin \(sha256 \w{12}\), and is now/],
  ['runtime', ({ identity }) => (identity.runtime = 'rt 2'), /the runtime was rt 1, and is now rt 2/],
  ['setting', ({ identity }) => (identity.settings = {}), /threads was 1, and is now unset/],
  ['absent model', ({ identity }) => (identity.files = ['other.bin']), /and is now other.bin/],
] as const)(
  'another %s makes it stale: an error in CI, and recorded again aloud elsewhere',
  async ([, change, cause]) => {
    const made = setUp()
    await (await made.open()).classify(input('x'))
    change(made)
    vi.stubEnv('CI', 'true')
    await expect(made.open()).rejects.toThrow(cause)
    vi.stubEnv('CI', 'false')
    expect((await (await made.open()).classify(input('x')))[0]).toBe(Number(readFileSync(made.model, 'utf8')))
    expect([made.counts.opened, warnings.at(-1)]).toEqual([2, expect.stringMatching(cause)])
  },
)

describe('in CI', () => {
  test('the model and its runtime may be absent, and what could not be verified is said', async () => {
    const { open, model, identity } = setUp()
    await (await open()).classify(input('x'))
    rmSync(model)
    delete identity.runtime
    vi.stubEnv('CI', 'true')
    const replay = await open()
    expect((await replay.classify(input('x')))[0]).toBe(0.9)
    expect(replay.unverified).toEqual([
      expect.stringMatching(/model.bin is absent/),
      expect.stringMatching(/rt 1 was not found/),
    ])
    expect(warnings.at(-1)).toContain(replay.unverified[0])
  })

  test('a missing recording or answer is an error, and nothing is run or written', async () => {
    const { open, path, counts } = setUp()
    vi.stubEnv('CI', 'true')
    await expect(open()).rejects.toThrow(/does not exist. Nothing is recorded in CI/)
    expect([existsSync(path), counts.opened]).toEqual([false, 0])
    await (await open({ mode: 'record' })).classify(input('x'))
    await expect((await open()).classify(input('y'))).rejects.toThrow(/has no answer to classify\(\{"state":"y"/)
  })
})

test('without identity() it says that it cannot see a change, and version stands in', async () => {
  const { path } = setUp()
  const open = (options) =>
    opened(recorded(defineBackend({ name: 'bare', open: () => ({ tokenize: () => [1] }) }), path, options))
  await open({})
  expect((await open({})).unverified).toEqual([expect.stringMatching(/no identity/)])
  await expect(open({ mode: 'replay', version: '2' })).rejects.toThrow(/the version option was unset, and is now "2"/)
})

test('an image is keyed by its content, not by its path', async () => {
  const { open, folder } = setUp()
  const [red, blue] = await Promise.all([imageFixture.solid('red'), imageFixture.solid('blue')])
  const file = join(folder, 'a.png')
  writeFileSync(file, red.png)
  await (await open()).classify({ ...input('x'), images: [file] })
  const { classify } = await open({ mode: 'replay' })
  expect((await classify({ ...input('x'), images: [red.dataUrl] }))[0]).toBe(0.9)
  writeFileSync(file, blue.png)
  await expect(classify({ ...input('x'), images: [file] })).rejects.toThrow(/has no answer/)
})

test('workers can share a recording, and never get the answers of another backend', async () => {
  const { open, model } = setUp()
  const workers = await Promise.all([open(), open()])
  await Promise.all(workers.map(async (worker, index) => worker.classify(input(index))))
  const replay = await open({ mode: 'replay' })
  expect(await Promise.all([0, 1].map(async (state) => replay.classify(input(state))))).toHaveLength(2)

  writeFileSync(model, '0.6')
  await open()
  await workers[0].classify(input('late'))
  await expect((await open({ mode: 'replay' })).classify(input('late'))).rejects.toThrow(/has no answer/)
})

test("a backend's error is not recorded, and a failure to open keeps the old recording", async () => {
  let fails = true
  const { open, path, identity, model } = setUp({ tokenize: () => (fails ? Promise.reject(new Error('flaky')) : [1]) })
  const { tokenize } = await open()
  await expect(tokenize('x')).rejects.toThrow('flaky')
  fails = false
  expect(await tokenize('x')).toEqual([1])

  const before = readFileSync(path, 'utf8')
  identity.runtime = 'rt 2'
  rmSync(model)
  await expect(open()).rejects.toThrow(/is stale: .*mine did not open/)
  expect(readFileSync(path, 'utf8')).toBe(before)
})

test('a recording never stands for a run on a GPU', async () => {
  const { backend, path } = setUp()
  const context = { device: { kind: 'hardware' }, signal: new AbortController().signal } as const
  await expect(recorded(backend, path).open(context)).rejects.toThrow(/cannot stand for a run on a GPU/)
})

describe('the file', () => {
  test('of version 1 opens', async () => {
    const { open, folder } = setUp()
    cpSync(join(import.meta.dirname, 'data', 'recording-v1'), join(folder, 'recordings'), { recursive: true })
    const { classify, scoreTokens, unverified } = await open({ mode: 'replay' })
    expect([await classify(input('x')), await rowsOf(scoreTokens([1])), unverified]).toEqual([
      [0.9, 0.1],
      [[0.5, -1]],
      [],
    ])
  })

  test('is refused, and left alone, when it is newer, damaged or no recording', async () => {
    const { open, path } = setUp({ scoreTokens: () => [Float32Array.of(1, 2)] })
    await rowsOf((await open()).scoreTokens([1]))
    truncateSync(join(`${path}.data`, readdirSync(`${path}.data`)[0]!), 4)
    await expect(rowsOf((await open()).scoreTokens([1]))).rejects.toThrow(/is damaged: it has 4 of 8 bytes/)
    appendFileSync(path, '=======')
    await expect(open()).rejects.toThrow(/line 3 is not a recorded answer. Delete the line/)
    writeFileSync(path, readFileSync(path, 'utf8').replace('"format_version":1', '"format_version":2'))
    await expect(open()).rejects.toThrow(/format version 2.*Upgrade/)
    writeFileSync(path, '{"suite":"s"}')
    await expect(open()).rejects.toThrow(/is not a recording/)
    expect(readFileSync(path, 'utf8')).toBe('{"suite":"s"}')
  })
})

test("a large file's remembered hash does not outlive a change that keeps its size and date", async () => {
  const folder = scratch()
  vi.stubEnv('XDG_CACHE_HOME', join(folder, '.cache'))
  const hashes: unknown[] = []
  for (const byte of [1, 2]) {
    writeFileSync(join(folder, 'weights'), Buffer.alloc(2 ** 25, byte))
    utimesSync(join(folder, 'weights'), 1000, 1000)
    hashes.push(await hashPath(folder), await hashPath(folder))
  }
  expect(hashes.map((one) => hashes.indexOf(one))).toEqual([0, 0, 2, 2])
  expect(readdirSync(join(folder, '.cache', 'vitest-model-gates', 'sha256-v1'))).toHaveLength(1)
})
