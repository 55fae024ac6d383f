import { formatFigure } from '../../base/figures.ts'
import type { Verdict } from '../../base/verdict.ts'
import { tableOf, tiles, type View } from '../../base/view.ts'
import { spreadView } from '../spread.ts'
import type { EmbeddingVerdict } from './limits.ts'
import { VECTOR_HEADER, vectorRow } from './message.ts'
import { QUERY_HEADER, queryRow } from './search/message.ts'

export function embeddingView(verdict: Verdict): View {
  if ((verdict as EmbeddingVerdict).kind !== 'embedding') return []
  const { pass, meanCosine, worst, search } = verdict as EmbeddingVerdict
  return [
    tiles({
      'mean cosine': formatFigure({ name: 'minCosine', value: meanCosine }),
      'results in an overlap (k)': search !== undefined && String(search.k),
    }),
    spreadView(verdict),
    // A failure's message has these tables already.
    pass && tableOf('Worst vectors', VECTOR_HEADER, worst.map(vectorRow), 1),
    pass && tableOf('Worst queries', QUERY_HEADER, search?.worst.map(queryRow) ?? [], 2),
  ]
}
