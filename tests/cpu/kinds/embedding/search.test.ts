import { afterEach, describe, expect, test, vi } from 'vitest'
import { seededRandom } from '../../../../src/base/random.ts'
import { compareEmbeddings } from '../../../../src/core.ts'
import { measureAll } from '../../../../src/kinds/compare.ts'
import { searchKind } from '../../../../src/kinds/embedding/search/index.ts'
import { blurred, rotated, type Vector, vectorsOf } from '../../../support/embedders.ts'

afterEach(() => void vi.unstubAllGlobals())

const reference = { documents: vectorsOf(300), queries: vectorsOf(20, 'query') }
const changed = (change: (vector: Vector) => Vector, { documents, queries } = reference) => ({
  documents: documents.map(change),
  queries: queries.map(change),
})
const SEARCH_ONLY = { minCosine: false, maxNormError: false } as const

describe('the results are those of a plain search in float64', () => {
  const dot = (a: Vector, b: Vector) => a.reduce((total, value, at) => total + value * b[at], 0)
  const cosine = (a: Vector, b: Vector) => dot(a, b) / (Math.sqrt(dot(a, a)) * Math.sqrt(dot(b, b)))
  const plainTop = (query: Vector, documents: Vector[], k: number) => {
    const scores = documents.map((one) => cosine(query, one))
    return [...scores.keys()]
      .sort((a, b) => scores[b] - scores[a])
      .slice(0, k)
      .map((at) => `documents/${at}`)
  }

  const random = seededRandom('search')
  const [lead] = vectorsOf(1, 'lead', 384)
  const signs = (count: number) =>
    Array.from({ length: count }, () => Array.from({ length: 9 }, () => random.pick([-1, 1])))
  /** At unit length, every component but the first is just to one side of a half step of the coarse pass. */
  const straddling = (side: number, gain: number) => {
    const rest = Array(1023)
      .fill((1000.5 + side * 0.01) / 32767)
      .with(0, (1000.5 + side * 0.01 + gain) / 32767)
    return [Math.sqrt(1 - dot(rest, rest)), ...rest]
  }
  const sets: Record<string, typeof reference> = {
    'ordinary vectors': reference,
    'an odd width, and counts that fill no block': {
      documents: vectorsOf(131, 'd', 13),
      queries: vectorsOf(9, 'q', 13),
    },
    'scores closer than the coarse pass can tell': {
      documents: [
        ...vectorsOf(200, 'd', 384).map((one) => lead.map((value, at) => value + 1e-5 * one[at])),
        ...vectorsOf(1, 'x', 384),
      ],
      queries: vectorsOf(3, 'q', 384),
    },
    'roundings that all go against the best documents': {
      documents: [
        ...Array.from({ length: 70 }, (_, at) => straddling(1, at)),
        ...Array.from({ length: 10 }, (_, at) => straddling(-1, 400 + at)),
        vectorsOf(1, 'x', 1024)[0],
      ],
      queries: [[0, ...Array(1023).fill(1)]],
    },
    'documents that get better and better': {
      documents: reference.documents.toSorted(
        (a, b) => cosine(a, reference.queries[0]) - cosine(b, reference.queries[0]),
      ),
      queries: reference.queries.slice(0, 1),
    },
    'only negative scores': {
      documents: reference.documents.map((one) => one.map((value) => -Math.abs(value))),
      queries: [Array(32).fill(1)],
    },
    'binary vectors, which tie': { documents: signs(200), queries: signs(10) },
    'lengths from tiny to huge': changed((one) => {
      const scale = 10 ** (random.below(50) - 25)
      return one.map((value) => value * scale)
    }),
  }

  describe.for(['the kernel', 'no WebAssembly'])('with %s', (way) => {
    test.for(Object.entries(sets))('%s', ([, ours]) => {
      if (way === 'no WebAssembly') vi.stubGlobal('WebAssembly', undefined)
      const theirs = changed((one) => blurred(one, 0.1), ours)
      for (const k of [1, 10, 70]) {
        const found = measureAll(searchKind, theirs, ours, { k }, {}).flatMap(({ top }: any) =>
          top ? [[top.reference, top.newIndex, top.oldIndex].map((hits) => hits.map(({ id }) => id))] : [],
        )
        expect(found).toEqual(
          ours.queries.map((query, at) => [
            plainTop(query, ours.documents, k),
            plainTop(theirs.queries[at], theirs.documents, k),
            plainTop(theirs.queries[at], ours.documents, k),
          ]),
        )
      }
    })
  })
})

test('a rotation keeps search on a new index, and ends it on the old one', () => {
  const candidate = changed(rotated)
  const { pass, measured, message } = compareEmbeddings(candidate, reference, SEARCH_ONLY)
  expect([pass, measured.minOverlap]).toEqual([false, 1])
  expect(measured.minOldIndexOverlap).toBeLessThan(0.1)
  expect(message).toMatch(/^the top-10 overlap is 0.0\d+ on the old index \(minOldIndexOverlap 0.95\)\n/)
  expect(message).toContain('only if the documents are embedded again')
  expect(candidate).toAgreeOnEmbeddings(reference, { ...SEARCH_ONLY, minOldIndexOverlap: false })
})

test('noise that the cosine allows can still change the results, and the advised limits pass', () => {
  const candidate = changed((one) => blurred(one, 0.2))
  const { pass, message } = compareEmbeddings(candidate, reference, { minCosine: 0.9 })
  expect(pass).toBe(false)
  const [, minOverlap, minOldIndexOverlap] = /passes: minOverlap (\S+), with minOldIndexOverlap (\S+)$/
    .exec(message)!
    .map(Number)
  expect(candidate).toAgreeOnEmbeddings(reference, { minCosine: 0.9, minOverlap, minOldIndexOverlap })
  expect(candidate).not.toAgreeOnEmbeddings(reference, {
    minCosine: 0.9,
    minOverlap: minOverlap + 0.02,
    minOldIndexOverlap,
  })
})

test('a failure with both tables takes at most 25 lines', () => {
  const { message } = compareEmbeddings(
    changed((one) => rotated(one).map((value) => 2 * value)),
    reference,
  )
  expect(message).toMatch(/candidate norm[^]*best result lost[^]*rotated/)
  expect(message).not.toContain('…')
  expect(message.split('\n').length).toBeLessThanOrEqual(22)
})

test("the queries' own vectors are held to minCosine", () => {
  const candidate = { ...reference, queries: reference.queries.map((one) => blurred(one, 0.1)) }
  const { pass, message } = compareEmbeddings(candidate, reference, { minOverlap: false, minOldIndexOverlap: false })
  expect(pass).toBe(false)
  expect(message).toContain("Only the queries' vectors differ")
})

describe('ties', () => {
  const at = (degrees: number) => [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)]
  const side = (...degrees: number[]) => ({ documents: degrees.map(at), queries: [at(0)] })

  test('duplicate documents leave identical sides equal, with nothing excused', () => {
    const twins = { ...reference, documents: reference.documents.map((_, row) => reference.documents[row % 7]) }
    expect(compareEmbeddings(twins, twins, { minOverlap: 1, minOldIndexOverlap: 1 })).toMatchObject({
      pass: true,
      notes: [],
    })
  })

  test('a result may give way to its duplicate', () => {
    expect(compareEmbeddings(side(30.001, 30, 80), side(30, 30, 80), { k: 1 })).toMatchObject({
      pass: true,
      notes: ['1 search result changed at an exact tie, and did not count'],
    })
  })

  test("tieMargin goes by the reference's scores, and each newcomer excuses one result", () => {
    // The top three lose 59 and 60 to 61, which is near both, and to 89.
    const [before, after] = [side(10, 59, 60, 61, 89, 120), side(10, 70, 71, 61, 62, 120)]
    const overlap = (tieMargin: number) => compareEmbeddings(after, before, { k: 3, tieMargin }).measured.minOverlap
    expect([0, 0.015, 0.016, 0.1, 0.483].map(overlap)).toEqual([1 / 3, 1 / 3, 2 / 3, 2 / 3, 1])
    expect(compareEmbeddings(after, before, { k: 3, tieMargin: 0.1 })).toMatchObject({
      search: { excused: 1, worst: [{ id: 'queries/0', lost: 'documents/1' }] },
      notes: ['1 search result changed within tieMargin 0.1, and did not count'],
    })
  })

  test('a candidate that ties every document is not excused', () => {
    const flat = { ...reference, documents: reference.documents.map(() => reference.documents[0]) }
    expect(compareEmbeddings(flat, reference, SEARCH_ONLY).measured.minOverlap).toBeLessThan(0.1)
  })
})

test.for([
  [8, {}, 'the top 8 holds every document'],
  [11, { minOverlap: 0.9, minOldIndexOverlap: 0.8 }, 'any two top-10 lists of 11 documents overlap by 0.9'],
] as const)('overlaps that cannot fail on %i documents are noted, and alone are misuse', ([count, limits, said]) => {
  const few = { ...reference, documents: reference.documents.slice(0, count) }
  expect(compareEmbeddings(few, few, limits).notes).toEqual([`${said}, so the overlaps cannot fail`])
  expect(() => compareEmbeddings(few, few, { ...limits, ...SEARCH_ONLY })).toThrow(said)
})

test.for<[string, any, any, object?]>([
  ['the reference has the members docs, queries', reference, { docs: reference.documents, queries: reference.queries }],
  ['the reference is an array of 300, and a search takes', reference, reference.documents],
  ['the candidate is an array of 300, and a search takes', reference.documents, reference],
  ["the reference's case queries is empty", reference, { ...reference, queries: [] }],
  ['differ in width', ...(Array(2).fill({ ...reference, queries: vectorsOf(2, 'q', 8) }) as [any, any])],
  ['k must be a whole number of 1 or more', reference, reference, { k: 0 }],
  ['nothing would be checked', reference, reference, { ...SEARCH_ONLY, minOverlap: 0, minOldIndexOverlap: false }],
])('misuse: %s', ([said, candidate, truth, options]) => {
  expect(() => compareEmbeddings(candidate, truth, options)).toThrow(said)
})

test('a zero query is broken, whatever the limits', () => {
  const candidate = { ...reference, queries: reference.queries.with(3, Array(32).fill(0)) }
  expect(compareEmbeddings(candidate, reference, SEARCH_ONLY)).toMatchObject({
    compared: false,
    message: expect.stringContaining('case queries/3 is all zeros'),
  })
})
