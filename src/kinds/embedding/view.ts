import { formatCount, roundScore, roundUp } from '../../base/text.ts'
import type { Verdict } from '../../base/verdict.ts'
import { figure, tableOf, tiles, type View } from '../../base/view.ts'
import type { EmbeddingVerdict } from './limits.ts'
import { VECTOR_HEADER, vectorRow } from './message.ts'
import { QUERY_HEADER, queryRow } from './search/message.ts'

export function embeddingView(verdict: Verdict): View {
  if ((verdict as EmbeddingVerdict).kind !== 'embedding') return []
  const { pass, vectors, meanCosine, cosines, measured, limits, worst, search } = verdict as EmbeddingVerdict
  const score = (value: number | undefined): string | false => value !== undefined && String(roundScore(value, 3))
  const { minCosine = false } = limits
  const limit = minCosine !== false && 1 - minCosine
  const levels = limit === false ? [] : [{ value: limit, label: `minCosine ${minCosine}` }]
  const errors = cosines.map((cosine) => 1 - cosine)
  return [
    tiles({
      Vectors: formatCount(vectors),
      'Lowest cosine': score(measured.minCosine),
      'Mean cosine': score(meanCosine),
      'Largest norm error': figure(roundUp(measured.maxNormError!, 3)),
      ...(search && {
        [`Top-${search.k} overlap`]: score(measured.minOverlap),
        'On the old index': score(measured.minOldIndexOverlap),
      }),
    }),
    {
      type: 'plots',
      plots: [{ type: 'errors', title: '1 − cosine, against the limit', errors, limit, levels, unit: 'vector' }],
    },
    // A failure's message has these tables already.
    pass && tableOf('Worst vectors', VECTOR_HEADER, worst.map(vectorRow), 1),
    pass && tableOf('Worst queries', QUERY_HEADER, search?.worst.map(queryRow) ?? [], 2),
  ]
}
