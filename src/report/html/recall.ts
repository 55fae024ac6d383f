import * as Plot from '@observablehq/plot'
import { formatCount, printable } from '../../base/text.ts'
import type { CurvePoint, RecallResult, RecallRow } from '../../gates/recall/result.ts'
import { type Content, figure, type Html, percent, table } from './markup.ts'
import { colourOf, legend, limitLine, plot, plots, symbolOf } from './plot.ts'

const CURVES = [
  ['recall', 'Recall', 'share found'],
  ['first_token_latency_s', 'Time to the first token', 'seconds'],
  ['total_latency_s', 'Time to the whole answer', 'seconds'],
  ['hot_kv_tokens', 'Tokens fed to the model', 'tokens'],
  ['decode_tok_s', 'Decoding speed', 'tokens a second'],
  ['peak_vram_gb', 'Peak device memory', 'GiB'],
  ['usd_per_million_output_tokens', 'Cost', 'USD a million tokens'],
] as const

export function recallFigures(result: RecallResult): Content {
  const systems = Object.entries(result.systems).filter(([, rows]) => rows.length > 0)
  const curves = Object.entries(result.curves).filter(([, { points }]) => points.length > 0)
  const misses = systems
    .flatMap(([, rows]) => rows)
    .filter(({ status, quality_pass, target_reachable }) => status === 'ok' && !quality_pass && target_reachable)
    .slice(0, 10)
    .map((row) => [
      row.system,
      row.expected,
      printable(row.response ?? ''),
      formatCount(row.context_tokens),
      percent(row.depth),
    ])
  const summary = curves.map(([name, { min_recall, short_recall, effective_length }]) => [
    name,
    min_recall === null ? 'only measured' : percent(min_recall),
    short_recall === null ? '–' : percent(short_recall),
    effective_length === null ? '–' : formatCount(effective_length),
  ])
  return [
    plots(
      systems.map(([name, rows]) =>
        heatMap(result.curves[name]?.min_recall === null ? `${name} (only measured)` : name, rows),
      ),
    ),
    curves.length > 0 && [
      legend(
        'Service curves',
        curves.map(([name]) => name),
      ),
      plots(CURVES.map((one) => serviceCurve(curves, one))),
    ],
    table('Systems', ['System', 'Limit', 'Short recall', 'Effective length'], summary, 1),
    table('Misses', ['System', 'Expected', 'Answer', 'Tokens', 'Depth'], misses, 3),
  ]
}

/** 32768 as "32K" and 32000 as "32k". */
function tokens(count: number): string {
  const units = [
    [2 ** 20, 'M'],
    [1024, 'K'],
    [1000, 'k'],
  ] as const
  const unit = units.find(([size]) => count % size === 0)
  return unit ? `${count / unit[0]}${unit[1]}` : formatCount(count)
}

function heatMap(system: string, rows: RecallRow[]): Html {
  const groups = new Map<string, RecallRow[]>()
  for (const row of rows) {
    const key = `${row.context_tokens} ${row.depth}`
    groups.set(key, [...(groups.get(key) ?? []), row])
  }
  const cells = [...groups.values()].map((trials) => {
    const { context_tokens: length, depth } = trials[0]!
    const scored = trials.filter(({ status }) => status === 'ok')
    const found = scored.filter(({ quality_pass }) => quality_pass).length
    const tone = found === scored.length ? 'good' : found === 0 ? 'bad' : 'warn'
    return scored.length === 0
      ? {
          length,
          depth,
          text: trials[0]!.status === 'error' ? 'error' : 'no fit',
          ink: 'var(--quiet)',
          fill: 'var(--inset)',
        }
      : { length, depth, text: `${found}/${scored.length}`, ink: `var(--${tone})`, fill: `var(--${tone}-fill)` }
  })
  const columns = new Set(cells.map(({ length }) => length)).size
  const depths = new Set(cells.map(({ depth }) => depth)).size
  const options: Plot.PlotOptions = {
    width: Math.max(340, 58 + columns * 40),
    height: 64 + depths * 26,
    padding: 0.06,
    x: { type: 'band', label: 'context, in tokens', tickFormat: tokens, tickSize: 0 },
    y: { type: 'band', label: 'needles found, by depth', labelAnchor: 'top', tickFormat: percent, tickSize: 0 },
    color: { type: 'identity' },
    marks: [
      Plot.cell(cells, { x: 'length', y: 'depth', fill: 'fill', rx: 3 }),
      Plot.text(cells, { x: 'length', y: 'depth', text: 'text', fill: 'ink', fontWeight: 600 }),
    ],
  }
  return plot(printable(system), options, { wide: columns > 7 })
}

function serviceCurve(
  curves: [string, RecallResult['curves'][string]][],
  [field, caption, unit]: (typeof CURVES)[number],
): Content {
  const series = curves.map(([, { points }]) => points.filter((point) => typeof point[field] === 'number'))
  const values = series.flat().map((point) => point[field]!)
  if (values.length === 0) return false
  const lengths = [...new Set(series.flat().map(({ context_tokens }) => context_tokens))].sort((a, b) => a - b)
  const wideRange = Math.min(...values) > 0 && Math.max(...values) / Math.min(...values) > 30
  const limits = field === 'recall' ? new Set(curves.flatMap(([, { min_recall }]) => min_recall ?? [])) : []
  const position = { x: 'context_tokens', y: (point: CurvePoint) => point[field] }
  return plot(caption, {
    height: 210,
    x: {
      type: 'log',
      label: 'context, in tokens',
      inset: 10,
      ticks: lengths.filter((_, index) => index % Math.ceil(lengths.length / 6) === 0),
      tickFormat: tokens,
    },
    y: {
      label: unit,
      grid: true,
      ticks: 4,
      ...(field === 'recall'
        ? { domain: [0, 1] }
        : wideRange
          ? { type: 'log', nice: true }
          : { zero: true, nice: true }),
      ...(!wideRange && { tickFormat: (value: number) => figure(value) }),
    },
    marks: [
      [...limits].map((limit) => limitLine(limit, `limit ${limit}`, { below: true })),
      series.map((points, index) => {
        // Systems often tie, and each must still be seen.
        const dx = (index - (series.length - 1) / 2) * 3
        return [
          Plot.line(points, { ...position, dx, stroke: colourOf(index) }),
          Plot.dot(points, { ...position, dx, fill: colourOf(index), symbol: symbolOf(index), r: 3.2 }),
        ]
      }),
    ],
  })
}
