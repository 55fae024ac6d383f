import type { Axis, GridCell, Plot, Point, View } from '../../base/view.ts'
import { pointOf } from './figures.ts'
import type { RecallFigures, RecallRow } from './result.ts'

const CURVES = [
  ['recall', 'Recall', 'share found'],
  ['first_token_latency_s', 'Time to the first token', 'seconds'],
  ['total_latency_s', 'Time to the whole answer', 'seconds'],
  ['hot_kv_tokens', 'Tokens fed to the model', 'tokens'],
  ['decode_tok_s', 'Decoding speed', 'tokens a second'],
  ['peak_vram_gb', 'Peak device memory', 'GiB'],
  ['usd_per_million_output_tokens', 'Cost', 'USD a million tokens'],
] as const

const CONTEXT: Axis = { label: 'context, in tokens', unit: 'tokens' }

/** Where each system found its needles, and then a curve for each cost. */
export function recallPlots({ systems, curves }: RecallFigures): View {
  const grids = Object.entries(systems).flatMap(([name, rows]) =>
    rows.length > 0 ? heatMap(curves[name]?.min_recall === null ? `${name} (only measured)` : name, rows) : [],
  )
  const drawn = Object.entries(curves).filter(([, { points }]) => points.length > 0)
  const plots = CURVES.map(([field, title, label]): Plot => {
    const limits = field === 'recall' ? new Set(drawn.flatMap(([, { min_recall }]) => min_recall ?? [])) : []
    const series = drawn.map(([, { points }]) =>
      points.flatMap((point): Point[] =>
        typeof point[field] === 'number' ? [[point.context_tokens, point[field]]] : [],
      ),
    )
    const levels = Array.from(limits, (value) => ({ value, label: `limit ${value}` }))
    return {
      type: 'series',
      title,
      series,
      joined: true,
      levels,
      x: CONTEXT,
      y: { label, ...(field === 'recall' && { unit: 'share' }) },
    }
  })
  return [
    { type: 'plots', plots: grids },
    { type: 'plots', plots, legend: { title: 'Service curves', series: drawn.map(([name]) => name) } },
  ]
}

function heatMap(title: string, rows: RecallRow[]): Plot {
  const groups = new Map<string, RecallRow[]>()
  for (const row of rows) {
    const key = `${row.context_tokens} ${row.depth}`
    groups.set(key, [...(groups.get(key) ?? []), row])
  }
  const cells = [...groups.values()].map((trials): GridCell => {
    const { status, found, scored } = pointOf(trials)
    const at: Point = [trials[0]!.context_tokens, trials[0]!.depth]
    if (scored === 0) return { at, text: status === 'error' ? 'error' : 'no fit', tone: 'quiet' }
    return { at, text: `${found}/${scored}`, tone: found === scored ? 'good' : found === 0 ? 'bad' : 'warn' }
  })
  return { type: 'grid', title, cells, x: CONTEXT, y: { label: 'needles found, by depth', unit: 'share' } }
}
