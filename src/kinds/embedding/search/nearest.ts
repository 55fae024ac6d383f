import type { Across, Side } from '../../kind.ts'
import { dot, type VectorMeasure } from '../measure.ts'
import type { Embedding } from '../read.ts'
import { BLOCK, type Normed, type Pairing, type Screen, screenFor } from './screen.ts'

export const SEARCHES = {
  reference: { queries: 'reference', documents: 'reference' },
  newIndex: { queries: 'candidate', documents: 'candidate' },
  oldIndex: { queries: 'candidate', documents: 'reference' },
} as const satisfies Record<string, Pairing>

export type SearchName = keyof typeof SEARCHES

/** A document that a search found. `truth` is the reference's cosine for the same query and document. */
export interface Hit {
  id: string
  position: number
  score: number
  truth: number
}

export interface SearchMeasure extends VectorMeasure {
  /** On a query: each search's best documents, best first. A part has those among its own documents. */
  top?: Record<SearchName, Hit[]> & { k: number }
}

const NAMES = Object.keys(SEARCHES) as SearchName[]

type Sighted = Normed & { measure: SearchMeasure; position: number }

/** Runs the three searches as the documents go by, so it holds only the queries, which must come first, and their results. */
export function findNearest(k: number): Across<Embedding, SearchMeasure> {
  const queries: Sighted[] = []
  let block: Sighted[] = []
  let screen: Screen | undefined

  function offer(search: number, queryAt: number, documentAt: number): number {
    const query = queries[queryAt]!
    const document = block[documentAt]!
    const name = NAMES[search]!
    const hits = query.measure.top![name]
    const score = cosine(query[SEARCHES[name].queries], document[SEARCHES[name].documents])
    // Among equals, the earlier document stays ahead.
    if (hits.length < k || score > hits[k - 1]!.score) {
      const truth = name === 'reference' ? score : cosine(query.reference, document.reference)
      const hit = { id: document.measure.id!, position: document.position, score, truth }
      hits.splice(hits.findLastIndex((one) => one.score >= score) + 1, 0, hit)
      if (hits.length > k) hits.pop()
    }
    return hits.length < k ? -Infinity : hits[k - 1]!.score
  }

  function flush(): void {
    if (queries.length > 0) (screen ??= screenFor(queries, Object.values(SEARCHES), offer))(block)
    block = []
  }

  return {
    add(measure, candidate, reference, position) {
      // A reference of several widths is refused when it is judged.
      if (measure.width !== (queries[0]?.measure ?? measure).width) return
      const { norms } = measure
      const one: Sighted = {
        measure,
        position,
        reference: { values: reference.values, norm: norms.reference },
        candidate: { values: candidate.values, norm: norms.candidate },
      }
      if (measure.query) {
        measure.top = { k, reference: [], newIndex: [], oldIndex: [] }
        queries.push(one)
      } else if (block.push(one) === BLOCK) flush()
    },
    finish: flush,
  }
}

/** One query's measure, from those of every part. Parts may run on different machines, so the worst vector counts. */
export function joinNearest(parts: SearchMeasure[]): SearchMeasure {
  const worst = parts.reduce((one, other) => (other.error > one.error ? other : one))
  if (!worst.top) return worst
  const { k } = worst.top
  const best = (name: SearchName): Hit[] =>
    parts
      .flatMap(({ top }) => top?.[name] ?? [])
      .sort((a, b) => b.score - a.score || a.position - b.position)
      .slice(0, k)
  return { ...worst, top: { k, reference: best('reference'), newIndex: best('newIndex'), oldIndex: best('oldIndex') } }
}

const cosine = (a: Normed[Side], b: Normed[Side]): number => dot(a.values, b.values) / (a.norm * b.norm)
