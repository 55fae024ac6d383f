// Each kind grows both ways: in its number of cases, and in the size of one. The candidate always differs, so that the
// failure is described too.
import assert from 'node:assert/strict'
import * as core from '../../dist/core.js'
import { compare } from '../../dist/kinds/compare.js'
import { kind as topTokens } from '../../dist/kinds/top-tokens/index.js'
import { topOf } from '../../dist/kinds/top-tokens/row.js'
import { type Job, job, random, times, values, type Work, words } from './job.ts'

type Pair = [candidate: unknown, reference: unknown]
type Comparison = (candidate: never, reference: never) => core.Verdict | Promise<core.Verdict>

function failing(comparison: Comparison, [candidate, reference]: Pair): Work {
  return async () => {
    const { pass, compared, message } = await comparison(candidate as never, reference as never)
    assert(compared && !pass, message)
  }
}

/** A job for the number of cases, and one for the size of a case, of which there are then `few`. */
function bothWays(
  name: string,
  comparison: Comparison,
  pair: (size: number) => Pair,
  [cases, ofSize]: [count: number, size: number],
  [usual, unit, few = 1]: [size: number, unit: string, cases?: number],
): [Job, Job] {
  const work = (count: number, size: number): Work => {
    const pairs = times(count, () => pair(size))
    const side = (at: number): object => Object.fromEntries(pairs.map((one, id) => [`case ${id}`, one[at]]))
    return failing(comparison, [side(0), side(1)])
  }
  return [job(name, cases, 'cases', (count) => work(count, ofSize)), job(name, usual, unit, (size) => work(few, size))]
}

function noisy(size: number): [Float32Array, Float32Array] {
  const reference = values(size)
  return [reference.map((value) => value + random.next() - 0.5), reference]
}

function byKey(row: Float32Array): Record<string, number> {
  const total = row.reduce((sum, value) => sum + Math.exp(value), 0)
  return Object.fromEntries(Array.from(row, (value, at) => [`class ${at}`, Math.exp(value) / total]))
}

function edited<T>(reference: T[], edit: (one: T) => T): [T[], T[]] {
  return [reference.map((one, at) => (at % 10 === 0 ? edit(one) : one)), reference]
}

const LABELS = ['person', 'place', 'thing']
const found = (at: number) => ({ label: LABELS[at % 3]!, score: random.next() })

const spans = (count: number): Pair =>
  edited(
    times(count, (at) => ({ ...found(at), start: 10 * at, end: 10 * at + 5 })),
    (span) => ({ ...span, end: span.end + 1 }),
  )

function boxes(count: number): Pair {
  const box = (xmin: number, ymin: number) => ({ xmin, ymin, xmax: xmin + 60, ymax: ymin + 40 })
  const reference = times(count, (at) => ({ ...found(at), box: box(1000 * random.next(), 1000 * random.next()) }))
  return edited(reference, (one) => ({ ...one, box: box(one.box.xmin + 20, one.box.ymin) }))
}

const transcripts = (count: number): Pair => edited(words(count), () => 'other').map((all) => all.join(' ')) as Pair

function generations(count: number): Pair {
  const tokens = words(count)
  return [tokens.with(-1, 'other'), tokens].map((all) => ({
    text: all.join(''),
    tokens: all,
    logprobs: all.map((token) => ({ [token]: -0.2, a: -3, b: -4 })),
  })) as Pair
}

function images(pixels: number): Pair {
  const data = new Uint8Array(4 * pixels).map((_, at) => (at % 4 === 3 ? 255 : at >> 12))
  const changed = data.map((byte, at) => (at % 400 === 0 ? byte ^ 128 : byte))
  return [changed, data].map((bytes) => ({ data: bytes, width: 500, height: pixels / 500 })) as Pair
}

function search(documents: number, queries: number): Work {
  const [all, asked] = [documents, queries].map((count) => times(count, () => noisy(384)))
  const side = (at: number): object => ({
    documents: all!.map((one) => one[at]),
    queries: asked!.map((one) => one[at]),
  })
  return failing(core.compareEmbeddings, [side(0), side(1)])
}

function gate(count: number): Work {
  const side = (name: string, answer: number[]) =>
    core.defineBackend({ name, open: () => ({ classify: () => answer }) })
  const sides = { reference: side('reference', [0.2, 0.8]), candidate: side('candidate', [0.6, 0.4]) }
  const cases = times(count, (at) => ({ state: `case ${at}`, expected: 'yes' }))
  return async () => {
    const { pass, checked } = await core.runBackendAgreement({ ...sides, cases, options: ['no', 'yes'] })
    assert.deepEqual([pass, checked], [false, count])
  }
}

const logits = { activation: 'softmax', maxMeanKl: 1e-6 } as const
const [transcriptCases, transcriptLength] = bothWays(
  'transcripts',
  core.compareTranscripts,
  transcripts,
  [1000, 30],
  [1000, 'words'],
)

export const KINDS: Job[] = [
  ...bothWays(
    'choice, by key',
    core.compareChoice,
    (size) => noisy(size).map(byKey) as Pair,
    [2000, 5],
    [1000, 'options', 20],
  ),
  ...bothWays(
    'probability, logits',
    (ours, theirs) => core.compareProbability(ours, theirs, logits),
    noisy,
    [2000, 300],
    [50_000, 'logits', 20],
  ),
  ...bothWays(
    'top tokens',
    (ours, theirs) =>
      compare({ ...topTokens, readCases: (raw) => new Map(Object.entries(raw as object)) }, ours, theirs, {}),
    (count) => noisy(4 * count).map((row) => topOf(row, count)) as Pair,
    [200, 256],
    [256, 'tokens', 20],
  ),
  ...bothWays('tensors', core.compareTensors, noisy, [200, 1000], [1_000_000, 'values']),
  ...bothWays('embeddings', core.compareEmbeddings, noisy, [2000, 384], [384, 'dimensions', 200]),
  job('search', 2000, 'documents', (count) => search(count, 100)),
  job('search', 100, 'queries', (count) => search(2000, count)),
  ...bothWays('rankings', core.compareRankings, noisy, [1000, 20], [1000, 'documents']),
  ...bothWays('spans', core.compareSpans, spans, [1000, 10], [1000, 'spans']),
  ...bothWays('detections', core.compareDetections, boxes, [1000, 10], [300, 'boxes']),
  transcriptCases,
  // An edit distance is quadratic. It takes 32 cells a step.
  { ...transcriptLength, most: 150 },
  ...bothWays('generations', core.compareGenerationOutputs, generations, [500, 30], [2000, 'tokens']),
  job('images', 250_000, 'pixels', (pixels) => failing(core.compareImages, images(pixels))),
  job('the agreement gate', 2000, 'cases', gate),
]
