import { join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { calibrate, defineBackend, DoesNotFitError, recorded, runBackendAgreement } from '../../../src/core.ts'
import { agreementView } from '../../../src/gates/agreement/view.ts'
import { joinParts } from '../../../src/gates/merge.ts'
import { matchBaseline } from '../../../src/matchers/baseline/match.ts'
import { loadSide } from '../../../src/matchers/side.ts'
import { check, failedChecks } from '../../support/backends.ts'
import { blurred, embedder, rotated, texts, vectorOf, vectorsOf } from '../../support/embedders.ts'
import { scratch } from '../../support/project.ts'

afterEach(() => void vi.unstubAllEnvs())

const [cases, queries] = [texts(150), texts(9, 'query')]
const [VECTORS, SEARCH, BATCH] = [
  'keeps the vectors',
  'keeps the vectors and the search results',
  'answers a case alone as it does in a batch',
]
const reference = embedder('reference')
const noisy = (share: number) => embedder('noisy', (vector) => blurred(vector, share))
const gate = (candidate, more = {}): Promise<any> =>
  runBackendAgreement({ task: 'embed', reference, candidate, cases, ...more })
const refusing = (refused: (text: string) => boolean) =>
  embedder('short', (vector, { text }) => {
    if (refused(text)) throw new DoesNotFitError('too long')
    return vector
  })

test('without queries, each call has one text and no role, and only the vectors are measured', async () => {
  const candidate = embedder('candidate')
  const result = await gate(candidate)
  expect(result).toMatchObject({ pass: true, checked: 150, notes: [] })
  expect(result.measured).toEqual({ minCosine: 1, maxNormError: 0 })
  expect(result.limits).toEqual({ minCosine: 0.999, maxNormError: 0.01 })
  expect(candidate.calls.slice(1)).toEqual(cases.map((text) => [[text]]))
  expect(failedChecks(await gate(embedder('rotated', rotated)))).toEqual([VECTORS])
})

test('with queries, from files too, each text has its role, and the search is measured', async () => {
  const lines = (all: string[]) => all.map((text) => JSON.stringify({ text })).join('\n')
  const folder = scratch({ 'documents.jsonl': lines(cases), 'queries.jsonl': lines(queries) })
  const candidate = embedder('rotated', rotated)
  const result = await gate(candidate, {
    cases: join(folder, 'documents.jsonl'),
    queries: join(folder, 'queries.jsonl'),
    k: 5,
  })
  expect(candidate.calls.slice(1)).toEqual([
    ...queries.map((text) => [[text], 'query']),
    ...cases.map((text) => [[text], 'document']),
  ])
  expect(failedChecks(result)).toEqual([SEARCH])
  expect(result).toMatchObject({
    measured: { minOverlap: 1 },
    verdict: { search: { k: 5, queries: 9, documents: 150 } },
  })
  expect(result.measured.minOldIndexOverlap).toBeLessThan(0.1)
  expect([result.cases[0], result.cases[150]]).toMatchObject([
    { suite: 'cases', index: 0 },
    { suite: 'queries', index: 0 },
  ])
})

test('a backend that reuses its buffer is read before its next call', async () => {
  const data = new Float32Array(32)
  const sharing = (name: string, change = (vector) => vector) =>
    defineBackend({
      name,
      open: () => ({ embed: ([text]) => (data.set(change(vectorOf(text))), { data, dims: [1, 32] }) }),
    })
  expect((await gate(sharing('rotated', rotated), { reference: sharing('reference'), queries })).measured).toEqual(
    (await gate(embedder('rotated', rotated), { queries })).measured,
  )
})

test.for<[string, object]>([
  ['minOverlap must be left out when there are no queries', { limits: { minOverlap: 0.9 } }],
  ['k needs queries', { k: 5 }],
  ['queries does not apply to the task rank', { task: 'rank', queries }],
  ['queries must be', { queries: [] }],
  ['queries[1]', { queries: ['fine', 7] }],
  ['nothing would be checked', { limits: { minCosine: false, maxNormError: false } }],
  ['all point the same way', { reference: embedder('flat', () => vectorOf('')) }],
  ['all point the same way', { reference: embedder('flat', () => vectorOf('')), cases: [...Array(40).fill('a'), 'b'] }],
])('misuse: %s', async ([said, options]) => {
  await expect(async () => gate(reference, options)).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(said),
  })
})

test('one text many times is a sound reference', async () => {
  expect((await gate(reference, { cases: ['same', 'same'] })).pass).toBe(true)
})

test('skipped queries are capped by themselves, and a search of nothing is red', async () => {
  expect(
    failedChecks(
      await gate(
        refusing((text) => /^query [1-8]/.test(text)),
        { queries },
      ),
    ),
  ).toEqual(['checks enough queries'])
  for (const word of ['query', 'document']) {
    const result = await gate(
      refusing((text) => text.startsWith(word)),
      { queries, maxSkipRate: 1 },
    )
    expect(check(result, SEARCH)).toMatchObject({
      status: 'failed',
      message: expect.stringContaining(`no ${word} was embedded`),
    })
  }
})

describe('batchSize', () => {
  const inBatches = (change) =>
    embedder('padded', (vector, { batch }) => (batch.length > 1 ? change(vector, batch) : vector))

  test('adds calls of that many texts of one role', async () => {
    const candidate = embedder('candidate')
    const result = await gate(candidate, { queries, batchSize: 4 })
    expect(result.pass).toBe(true)
    const batches = candidate.calls.filter(([batch]: any) => batch.length > 1)
    expect(batches.slice(1, 3)).toEqual([
      [queries.slice(4, 8), 'query'],
      [cases.slice(0, 4), 'document'],
    ])
    expect(check(result, BATCH).message).toMatch(/^159 vectors/)
  })

  test('fails vectors that depend on their batch mates, and search results that do', async () => {
    const candidate = inBatches((vector) => blurred(vector, 0.3))
    expect(failedChecks(await gate(candidate, { batchSize: 4 }))).toEqual([BATCH])
    expect(failedChecks(await gate(candidate, { batchSize: 4, queries, limits: { minCosine: false } }))).toEqual([
      BATCH,
    ])
  })

  test('names rows that come back in another order', async () => {
    const reversing = embedder('sorting', (_, { text, batch }) => vectorOf(batch.at(-1 - batch.indexOf(text))!))
    expect(check(await gate(reversing, { batchSize: 4 }), BATCH).message).toContain('in another order')
  })

  test('a collapsed candidate is red, and no misuse', async () => {
    expect(
      failedChecks(
        await gate(
          embedder('flat', () => vectorOf('')),
          { batchSize: 4 },
        ),
      ),
    ).toEqual([VECTORS])
  })
})

describe('shards', () => {
  const timingsAside = (value: unknown) =>
    JSON.parse(JSON.stringify(value, (name, item) => (name.endsWith('_ms') ? undefined : item)))
  async function inParts(count: number, run: (index: number) => Promise<any>) {
    const parts = []
    for (let index = 1; index <= count; index++) {
      vi.stubEnv('MODEL_GATES_SHARD', `${index}/${count}`)
      parts.push(JSON.parse(JSON.stringify(await run(index))))
    }
    vi.unstubAllEnvs()
    return parts
  }
  const binary = (name: string, share: number) =>
    embedder(name, (vector) => blurred(vector, share).slice(0, 8).map(Math.sign))
  const swapping = embedder('swapping', (vector, { text }) =>
    / (71|140)$/.test(text) ? vectorOf(`document ${211 - Number(text.slice(9))}`) : vector,
  )

  test.for<[string, any, object]>([
    ['noise within the limits', noisy(0.01), { queries }],
    ['noise, a margin and batches', noisy(0.2), { queries, k: 20, batchSize: 4, limits: { tieMargin: 0.01 } }],
    ['a rotation', embedder('rotated', rotated), { queries }],
    ['two swapped rows, with no queries', swapping, {}],
    ['scores that tie', binary('candidate', 0.3), { queries, reference: binary('reference', 0) }],
    ['skips', refusing((text) => text.endsWith('3')), { queries }],
    [
      'a broken query',
      embedder('zero', (vector, { text }) => vector.map((value) => (text === 'query 2' ? 0 : value))),
      { queries },
    ],
    ['fewer documents than parts', noisy(0.01), { queries, cases: cases.slice(0, 2) }],
  ])('three parts join into one run: %s', async ([, candidate, options]) => {
    const joined = joinParts((await inParts(3, () => gate(candidate, options))).reverse())
    expect(timingsAside(joined)).toEqual(timingsAside(await gate(candidate, options)))
  })

  test('a query that is wrong in one part only fails the whole', async () => {
    for (const change of [(vector) => blurred(vector, 0.1), (vector) => vector.with(0, NaN)]) {
      const faulty = embedder('candidate', (vector, { text }) => (text === 'query 4' ? change(vector) : vector))
      const parts = await inParts(2, (index) => gate(index === 2 ? faulty : embedder('candidate'), { queries }))
      expect(check(joinParts(parts), SEARCH)).toMatchObject({
        status: 'failed',
        message: expect.stringContaining('queries/4'),
      })
    }
  })

  test.for([{ k: 5 }, { queries: queries.with(0, 'another') }])(
    'parts with other settings do not join: %o',
    async (other) => {
      const parts = await inParts(2, (index) => gate(reference, { queries, ...(index === 2 && other) }))
      expect(() => joinParts(parts)).toThrow('not of one run')
    },
  )

  test('a part holds the vectors of only a few documents', async () => {
    const wide = (name: string, share: number) => embedder(name, (_, { text }) => blurred(vectorOf(text, 512), share))
    const sizeAt = async (count: number) => {
      const [part] = await inParts(1, () =>
        gate(wide('candidate', 0.1), { reference: wide('reference', 0), cases: texts(count), queries }),
      )
      return JSON.stringify(part.shard).length
    }
    // A document's two vectors alone take 4,096 bytes.
    expect(((await sizeAt(600)) - (await sizeAt(300))) / 300).toBeLessThan(600)
  })
})

describe('planted faults and calibration', () => {
  const statuses = async (candidate, options) => {
    vi.stubEnv('MODEL_GATES_FAULTS', '1')
    const { strength } = await gate(candidate, options)
    return Object.fromEntries(strength.faults.map(({ name, status }) => [name, status]))
  }
  const missed = (found: object) => Object.keys(found).filter((name) => found[name] !== 'caught')

  test('the defaults catch every fault, and the overlaps alone miss only a length', async () => {
    const found = await statuses(reference, { queries })
    expect(Object.keys(found)).toEqual([
      'NaN',
      'a zeroed row',
      'rotated vectors',
      'lost normalisation',
      'swapped rows',
      'noise',
    ])
    expect(missed(found)).toEqual([])
    const limits = { minCosine: false, maxNormError: false }
    expect(missed(await statuses(reference, { queries, limits }))).toEqual(['lost normalisation'])
    expect(
      missed(await statuses(reference, { queries, limits: { minCosine: false, minOldIndexOverlap: false } })),
    ).toEqual(['rotated vectors'])
  })

  test.for([{}, { queries }])(
    'calibrated limits pass a good candidate, and catch every fault (%#)',
    async (options) => {
      const limits = await calibrate({ task: 'embed', reference, candidates: [noisy(0.08)], cases, ...options })
      expect(Object.values(limits.limits!)).toEqual(Array('queries' in options ? 4 : 2).fill(expect.any(Number)))
      expect((await gate(noisy(0.08), options)).pass).toBe(false)
      expect(missed(await statuses(noisy(0.08), { ...options, limits }))).toEqual([])
    },
  )

  test('a rotated candidate cannot be declared good', async () => {
    const candidates = [embedder('rotated', rotated)]
    expect(await calibrate({ task: 'embed', reference, candidates, cases })).toMatchObject({
      pass: false,
      limits: null,
    })
  })
})

test('a recording serves as the reference, with each role apart', async () => {
  const path = join(scratch(), 'reference.jsonl')
  const prompted = (name: string) => embedder(name, (_, { text, role }) => vectorOf(`${role}: ${text}`))
  const options = { cases: cases.slice(0, 30), queries: cases.slice(0, 3) }
  const live = prompted('reference')
  await gate(prompted('candidate'), { ...options, reference: recorded(live, path, { mode: 'record', version: '1' }) })
  live.calls.length = 0
  const replayed = { ...options, reference: recorded(live, path, { mode: 'replay', version: '1' }) }
  expect((await gate(prompted('candidate'), replayed)).pass).toBe(true)
  expect(failedChecks(await gate(embedder('no prompts'), replayed))).toEqual([SEARCH])
  expect(live.calls).toEqual([])
})

test('a baseline keeps a search, and holds it to the overlaps', async () => {
  const filepath = join(scratch(), 'a.test.ts')
  const match = (candidate, options = {}) => {
    const context: any = { task: { file: { filepath } }, snapshotState: { snapshotUpdateState: 'new' } }
    return loadSide().then((side) =>
      matchBaseline(side, context, candidate, 'search', { kind: 'embedding', ...options }),
    )
  }
  const search = { documents: vectorsOf(60), queries: vectorsOf(5, 'query') }
  expect((await match(search)).baseline.status).toBe('written')
  expect(await match(search, { k: 3 })).toMatchObject({ pass: true, search: { k: 3 } })
  const turned = { documents: search.documents.map(rotated), queries: search.queries.map(rotated) }
  expect((await match(turned, { minCosine: false })).message).toContain('on the old index (minOldIndexOverlap 0.95)')
})

test("the report has the search's figures, and a plot of each cosine against the limit", async () => {
  const [figures, plots, , worstQueries]: any[] = agreementView(
    await gate(noisy(0.1), { queries, limits: { minCosine: 0.99, minOverlap: 0.5, minOldIndexOverlap: 0.5 } }),
  )
  expect(figures.figures).toMatchObject({ 'results in an overlap (k)': '10' })
  expect(plots.plots.map(({ title, levels }) => [title, levels[0].label])).toEqual([
    ["Each vector's cosine", 'limit 0.99'],
    ["Each vector's norm error", 'limit 0.01'],
    ["Each query's overlap", 'limit 0.5'],
    ["Each query's overlap on the old index", 'limit 0.5'],
  ])
  expect(plots.plots[0].errors).toHaveLength(159)
  expect(worstQueries.rows[0][0]).toMatch(/^queries\//)
})
