import type { StoredFigure, StoredRow } from '../../base/row.ts'
import { storedFigure } from '../../kinds/row.ts'
import type { GateResult } from '../engine/result.ts'
import type { RecallFigures } from './result.ts'

export function recallRow({
  model,
  backends,
  systems,
  curves,
  lengths,
  judged = [],
  pass,
}: RecallFigures & GateResult): StoredRow {
  // A system's recall is that of its worst length.
  const recalls = Object.entries(curves).map(([of, { points, min_recall }]): StoredFigure => {
    const found = points.flatMap(({ recall }) => recall ?? [])
    return { ...storedFigure('minRecall', found.length > 0 ? Math.min(...found) : null, min_recall ?? false, pass), of }
  })
  const scored = Object.values(systems).flatMap((rows) => rows.filter(({ status }) => status === 'ok'))
  return {
    reference: backends.find(({ role }) => role === 'reference')?.name ?? null,
    candidate: model,
    checked: [
      { count: scored.length, unit: 'prompt' },
      { count: lengths.length, unit: 'length' },
    ],
    figures: [...recalls, ...judged.filter(({ name }) => name !== 'minRecall')],
  }
}
