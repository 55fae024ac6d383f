import { GateInputError } from '../../../base/errors.ts'
import { sum } from '../../../base/statistics.ts'
import { countOf, firstOf, formatCount, plural, roundScore, table, WORST_SHOWN } from '../../../base/text.ts'
import { atLeast } from '../../../base/verdict.ts'
import { shownFigure } from '../../describe.ts'
import type { Description, Judged } from '../../kind.ts'
import type { EmbeddingLimits, SearchFigures } from '../limits.ts'
import { describeVectors } from '../message.ts'
import type { SearchMeasure } from './nearest.ts'
import { overlapOf } from './overlap.ts'

export const QUERY_HEADER = ['query', 'best result lost', 'overlap', 'on the old index']

export function queryRow({ id, lost, overlap, oldIndexOverlap }: SearchFigures['worst'][number]): string[] {
  return [id, lost, String(roundScore(overlap, 3)), String(roundScore(oldIndexOverlap, 3))]
}

const INDEXES = { minOverlap: 'the new index', minOldIndexOverlap: 'the old index' } as const

export function describeSearch(judged: Judged<SearchMeasure, EmbeddingLimits>): Description {
  const { measures, limits, breaches } = judged
  const { tieMargin = 0 } = limits
  const queries = measures.filter(({ top }) => top)
  const documents = measures.length - queries.length
  if (queries.length === 0 || documents === 0)
    return {
      broken: true,
      message: `nothing was searched, since no ${documents === 0 ? 'document' : 'query'} was embedded`,
    }
  const k = queries[0]!.top!.reference.length
  const idle = whyIdle(k, documents, limits)
  if (idle && limits.minCosine === false && limits.maxNormError === false)
    throw new GateInputError(`${idle}, and the other limits are lifted. Lower k, or add documents`)

  const rows = queries.map((one) => ({
    id: one.id!,
    fresh: overlapOf(one, 'newIndex', tieMargin),
    old: overlapOf(one, 'oldIndex', tieMargin),
  }))
  const onlyOld = breaches.has('minOldIndexOverlap') && !breaches.has('minOverlap')
  const [lead, other] = onlyOld ? (['old', 'fresh'] as const) : (['fresh', 'old'] as const)
  const changed = rows
    .filter(({ fresh, old }) => fresh.share < 1 || old.share < 1)
    .sort((a, b) => a[lead].share - b[lead].share || a[other].share - b[other].share)
  const search: SearchFigures = {
    k,
    queries: queries.length,
    documents,
    changed: changed.length,
    excused: sum(rows.map(({ fresh, old }) => fresh.excused + old.excused)),
    worst: changed.slice(0, WORST_SHOWN).map((row) => ({
      id: row.id,
      overlap: row.fresh.share,
      oldIndexOverlap: row.old.share,
      lost: (row[lead].lost[0] ?? row[other].lost[0]!).id,
    })),
  }

  const indexes = Object.entries(INDEXES) as [keyof typeof INDEXES, string][]
  const overlapOn = ([name, index]: (typeof indexes)[number]): string => `${shownFigure(judged, name)} on ${index}`
  const broke = indexes.filter(([name]) => breaches.has(name))
  const below = broke.map((one) => `${overlapOn(one)} (${one[0]} ${limits[one[0]]})`).join(' and ')
  const {
    figures,
    notes = [],
    message,
  } = describeVectors(judged, {
    headline: broke.length > 0 && `the top-${k} overlap is ${below}`,
    listed: (most) =>
      firstOf(changed, ({ length }) => table(QUERY_HEADER, search.worst.slice(0, length).map(queryRow)), most),
    hint:
      onlyOld && limits.minOverlap !== false && 'Search keeps its results only if the documents are embedded again.',
    summary: `top-${k} overlap ${indexes.map(overlapOn).join(' and ')}; results changed for ${countOf(changed.length, queries.length, 'query')}`,
  })
  const tie = tieMargin > 0 ? `within tieMargin ${tieMargin}` : 'at an exact tie'
  const excused = search.excused > 0 && `${plural(search.excused, 'search result')} changed ${tie}, and did not count`
  return {
    message,
    figures: { ...figures, search },
    notes: [...notes, idle, excused].filter((note) => note !== false),
  }
}

/** Two top lists of few documents must share most of them. */
function whyIdle(k: number, documents: number, { minOverlap, minOldIndexOverlap }: EmbeddingLimits): string | false {
  if (k === documents) return `the top ${formatCount(k)} holds every document, so the overlaps cannot fail`
  const least = (2 * k - documents) / k
  return (
    least > 0 &&
    atLeast(least, Math.max(minOverlap || 0, minOldIndexOverlap || 0)) &&
    `any two top-${k} lists of ${plural(documents, 'document')} overlap by ${roundScore(least)}, so the overlaps cannot fail`
  )
}
