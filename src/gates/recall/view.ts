import { formatFigure } from '../../base/figures.ts'
import { formatCount, formatNumber, printable, roundDown, roundUp, WORST_SHOWN } from '../../base/text.ts'
import { tableOf, type View } from '../../base/view.ts'
import { pointOf } from './figures.ts'
import { recallPlots } from './plots.ts'
import type { CurvePoint, RecallFigures, RecallRow, RowStatus } from './result.ts'

const SHORT_STATUS: Record<RowStatus, string> = {
  ok: 'ok',
  unsupported_by_base_max_position: 'too long',
  cuda_oom: 'no memory',
  error: 'error',
}

const COSTS: [header: string, figure: keyof CurvePoint][] = [
  ['hot tokens', 'hot_kv_tokens'],
  ['ingest ms', 'ingest_ms'],
  ['read ms', 'reader_ms'],
  ['first token s', 'first_token_latency_s'],
  ['total s', 'total_latency_s'],
  ['decode tok/s', 'decode_tok_s'],
  ['RAM GiB', 'peak_ram_gb'],
  ['VRAM GiB', 'peak_vram_gb'],
  ['$/M tokens', 'usd_per_million_output_tokens'],
]

export function recallView(figures: RecallFigures): View {
  const points = Object.entries(figures.curves).flatMap(([system, curve]) =>
    curve.points.map((point) => ({ system, point })),
  )
  if (points.length === 0) return []
  const label = ({ system, point }: (typeof points)[number]): string[] => [system, formatCount(point.context_tokens)]

  const grid = points.map((one) => {
    const { context_tokens, recall, recall_interval: interval } = one.point
    const rows = figures.systems[one.system]!.filter((row) => row.context_tokens === context_tokens)
    const cells = figures.depths.map((depth) => gridCell(rows.filter((row) => row.depth === depth)))
    const score = interval ? [showRecall(recall), `${roundDown(interval[0])} to ${roundUp(interval[1])}`] : ['-', '-']
    return [...label(one), ...cells, ...score]
  })
  const effective = Object.entries(figures.curves).map(
    ([system, { min_recall: limit, effective_length: length, short_recall: short }]) => [
      system,
      String(limit ?? 'only measured'),
      short === null ? '-' : showRecall(short),
      length ? formatCount(length) : 'none',
    ],
  )

  const columns = COSTS.filter(([, figure]) => points.some(({ point }) => point[figure] !== null))
  const costs = points
    .filter(({ point }) => point.scored > 0)
    .map((one) => [...label(one), ...columns.map(([, figure]) => amount(one.point[figure] as number | null))])

  const misses = Object.values(figures.systems)
    .flat()
    .filter(({ status, quality_pass, target_reachable }) => status === 'ok' && !quality_pass && target_reachable)
    .slice(0, WORST_SHOWN)
    .map((row) => [
      row.system,
      row.expected,
      printable(row.response ?? ''),
      formatCount(row.context_tokens),
      showDepth(row.depth),
    ])

  return [
    ...recallPlots(figures),
    tableOf(
      'Needles found, by length and depth',
      ['system', 'tokens', ...figures.depths.map(showDepth), 'recall', '95% interval'],
      grid,
      1,
    ),
    tableOf('Systems', ['system', 'limit', 'short-context recall', 'effective length'], effective, 1),
    tableOf(
      'Cost of a request (medians; memory at its peak)',
      ['system', 'tokens', ...columns.map(([header]) => header)],
      costs,
      1,
    ),
    tableOf('Misses', ['system', 'expected', 'answer', 'tokens', 'depth'], misses, 3),
  ]
}

const showRecall = (value: number | null): string => formatFigure({ name: 'minRecall', value })

function gridCell(rows: RecallRow[]): string {
  if (rows.length === 0) return '-'
  const { status, found, scored } = pointOf(rows)
  if (status !== 'ok') return SHORT_STATUS[status]
  return found === 0 && rows.every((row) => !row.target_reachable) ? 'outside' : `${found}/${scored}`
}

function showDepth(depth: number): string {
  return `${formatNumber(depth * 100, 4)}%`
}

function amount(value: number | null): string {
  if (value === null) return '-'
  return value >= 100 ? formatCount(Math.round(value)) : formatNumber(value, value < 1 ? 2 : 3)
}
