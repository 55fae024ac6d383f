import { isRecord } from '../base/errors.ts'
import { worstFigures } from '../base/figures.ts'
import { type GateRow, rowFigure, type StoredFigure, type StoredRow } from '../base/row.ts'
import type { GateResult } from '../gates/engine/result.ts'
import { isPartial } from '../gates/engine/shard.ts'
import { ROWS } from '../gates/rows.ts'
import { checkedBy, figuresOf } from '../kinds/row.ts'
import type { GateFacts, MatcherCall } from './report.ts'

const EMPTY: GateRow = { reference: null, candidate: null, checked: [], figures: [] }

/** The row of a gate, or of a test's matchers, from a report of any release. A part has no figures, since it judges none. */
export function rowOf({ result, matchers }: Pick<GateFacts, 'result' | 'matchers'>): GateRow {
  try {
    const row = result ? gateRow(result) : matchersRow(matchers)
    // Beside `atol`, what `rtol` would need says the same again.
    return { ...row, figures: row.figures.filter(({ name }) => name !== 'rtol').map(rowFigure) }
  } catch {
    // A report is read without a check of every member, and one odd result must not cost the others their rows.
    return EMPTY
  }
}

function gateRow(result: GateResult): StoredRow {
  const row = ROWS[result.gate](result as never)
  return isPartial(result.shard) ? { ...row, figures: [] } : row
}

/** Calls with the same limit share a figure, which is their worst. What `.not` expects to break is left out. */
function matchersRow(calls: MatcherCall[]): StoredRow {
  const counts = new Map<string, number>()
  for (const { count, unit } of calls.flatMap(({ verdict }) => checkedBy(verdict)))
    counts.set(unit, (counts.get(unit) ?? 0) + count)

  const limits = new Map<string, StoredFigure['limit'][]>()
  const figures = calls.flatMap(({ verdict, negated }) =>
    (negated ? [] : figuresOf(verdict).map(rowFigure)).map((one): StoredFigure => {
      const seen = [...new Set([...(limits.get(one.name) ?? []), one.limit])]
      limits.set(one.name, seen)
      return seen[0] === one.limit ? one : { ...one, of: `limit ${seen.indexOf(one.limit) + 1}` }
    }),
  )
  const baselines = calls.flatMap(({ verdict }) =>
    'baseline' in verdict && isRecord(verdict.baseline) ? String(verdict.baseline.file) : [],
  )
  return {
    reference: [...new Set(baselines)].join(', ') || null,
    candidate: null,
    checked: Array.from(counts, ([unit, count]) => ({ count, unit })),
    figures: worstFigures(figures),
  }
}
