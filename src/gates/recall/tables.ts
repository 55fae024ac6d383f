import { formatCount, formatNumber, roundDown, roundUp, table } from '../../base/text.ts'
import { pointOf } from './figures.ts'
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

/** The length-by-depth grid and the cost table. */
export function recallTables(figures: RecallFigures): string[] {
  const points = Object.entries(figures.curves).flatMap(([system, curve]) =>
    curve.points.map((point) => ({ system, point })),
  )
  if (points.length === 0) return []
  const label = ({ system, point }: (typeof points)[number]): string[] => [system, formatCount(point.context_tokens)]

  const grid = points.map((one) => {
    const { context_tokens, recall, recall_interval: interval } = one.point
    const rows = figures.systems[one.system]!.filter((row) => row.context_tokens === context_tokens)
    const cells = figures.depths.map((depth) => gridCell(rows.filter((row) => row.depth === depth)))
    const score = interval
      ? [`${roundDown(recall!)}`, `${roundDown(interval[0])} to ${roundUp(interval[1])}`]
      : ['-', '-']
    return [...label(one), ...cells, ...score]
  })
  const effective = Object.entries(figures.curves).map(
    ([system, { effective_length: length, short_recall: short }]) => [
      system,
      short === null ? '-' : `${roundDown(short)}`,
      length ? formatCount(length) : 'none',
    ],
  )

  const columns = COSTS.filter(([, figure]) => points.some(({ point }) => point[figure] !== null))
  const costs = points
    .filter(({ point }) => point.scored > 0)
    .map((one) => [...label(one), ...columns.map(([, figure]) => amount(one.point[figure] as number | null))])

  return [
    'Needles found, by length and depth',
    ...table(['system', 'tokens', ...figures.depths.map(percent), 'recall', '95% interval'], grid),
    '',
    ...table(['system', 'short-context recall', 'effective length'], effective),
    ...(costs.length > 0 ? ['', 'Cost of a request (medians; memory at its peak)'] : []),
    ...(costs.length > 0 ? table(['system', 'tokens', ...columns.map(([header]) => header)], costs) : []),
  ]
}

function gridCell(rows: RecallRow[]): string {
  if (rows.length === 0) return '-'
  const { status, found, scored } = pointOf(rows)
  if (status !== 'ok') return SHORT_STATUS[status]
  return found === 0 && rows.every((row) => !row.target_reachable) ? 'outside' : `${found}/${scored}`
}

function percent(depth: number): string {
  return `${formatNumber(depth * 100, 4)}%`
}

function amount(value: number | null): string {
  if (value === null) return '-'
  return value >= 100 ? formatCount(Math.round(value)) : formatNumber(value, value < 1 ? 2 : 3)
}
