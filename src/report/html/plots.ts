// Only a page with a plot loads this file, since Plot and its DOM take a while to load.
import * as Plot from '@observablehq/plot'
import { thinned } from '../../base/statistics.ts'
import { formatCount, formatNumber, plural, printable } from '../../base/text.ts'
import { atMost, ROUNDING } from '../../base/verdict.ts'
import {
  type Axis,
  figure,
  type GridCell,
  type NamedPoint,
  percent,
  type Plot as PlotData,
  type Plots,
  type Point,
} from '../../base/view.ts'
import { type Content, markup } from './markup.ts'
import { colourOf, drawKeyedLine, drawLine, legend, PLOT_WIDTH, svgFigure, symbolOf } from './svg.ts'

type Of<Type> = Extract<PlotData, { type: Type }>

export function drawPlots({ plots, legend: named }: Plots): Content {
  const figures = plots.map((plot) => {
    const options = optionsOf(plot)
    return options && svgFigure(printable(plot.title), options, (options.width ?? 0) > PLOT_WIDTH)
  })
  return [named && legend(named.title, named.series), markup`<div class="plots">${figures}</div>`]
}

function optionsOf(plot: PlotData): Plot.PlotOptions | false {
  switch (plot.type) {
    case 'sides':
      return sides(plot)
    case 'errors':
      return errors(plot)
    case 'grid':
      return grid(plot)
    case 'series':
      return series(plot)
    case 'points':
      return namedPoints(plot)
  }
}

const errorColour = (error: number, limit: number | false): string =>
  limit === false || atMost(error, limit, ROUNDING.float32) ? 'var(--series-0)' : 'var(--bad)'
const radius = ({ length }: unknown[]): number => (length > 300 ? 1.8 : 2.8)

function sides({ points, limit, x, y }: Of<'sides'>): Plot.PlotOptions {
  const errorOf = ([reference, candidate]: Point): number => Math.abs(candidate - reference)
  const band = limit || 0
  return {
    x: { label: x, domain: [0, 1], ticks: 5 },
    y: { label: y, domain: [0, 1], ticks: 5 },
    grid: true,
    color: { type: 'identity' },
    marks: [
      Plot.areaY(
        [0, band, 1 - band, 1].sort((a, b) => a - b),
        {
          x: (at: number) => at,
          y1: (at: number) => Math.max(0, at - band),
          y2: (at: number) => Math.min(1, at + band),
          fill: 'currentColor',
          fillOpacity: 0.12,
        },
      ),
      Plot.link([0], { x1: 0, y1: 0, x2: 1, y2: 1, strokeOpacity: 0.3, strokeWidth: 1 }),
      Plot.dot(thinned(points.toSorted((a, b) => errorOf(a) - errorOf(b))), {
        r: radius(points),
        fill: (point: Point) => errorColour(errorOf(point), limit),
        fillOpacity: 0.8,
      }),
    ],
  }
}

function errors({ errors: all, limit, levels, unit, y, lowest }: Of<'errors'>): Plot.PlotOptions {
  const sorted = thinned(all.toSorted((a, b) => (lowest ? a - b : b - a)))
  const ends = [...sorted, ...levels.map(({ value }) => value)].filter(Number.isFinite)
  const [least, most] = [Math.min(...ends), Math.max(...ends)]
  // A score is drawn up to its best, which is 1, and an error down to 0.
  const domain = lowest ? [least - ((1 - least) * 0.15 || 0.01), 1] : [0, most * 1.15 || 0.01]
  const tick = (value: number): string => formatNumber(value, 8)
  const longest = Math.max(...domain.map((end) => formatNumber(lowest ? 1 - end : end, 1).length))
  return {
    marginTop: 42,
    marginLeft: Math.max(44, 22 + 6.5 * longest),
    x: { label: `% of ${plural(2, unit).slice(2)}, worst first`, domain: [0, 100], ticks: 5 },
    y: { label: y, domain, grid: true, ticks: 5, tickFormat: tick, insetTop: 4, insetBottom: 4 },
    color: { type: 'identity' },
    marks: [
      Plot.dot(sorted, {
        x: (_: number, rank: number) => (100 * (rank + 0.5)) / sorted.length,
        y: (error: number) => error,
        r: radius(sorted),
        fill: (error: number) => (lowest ? errorColour(-error, limit !== false && -limit) : errorColour(error, limit)),
      }),
      levels.map(drawKeyedLine),
    ],
  }
}

function grid({ cells, x, y }: Of<'grid'>): Plot.PlotOptions {
  const count = (axis: 0 | 1): number => new Set(cells.map(({ at }) => at[axis])).size
  const position = { x: ({ at }: GridCell) => at[0], y: ({ at }: GridCell) => at[1] }
  return {
    width: Math.max(PLOT_WIDTH, 58 + count(0) * 40),
    height: 64 + count(1) * 26,
    padding: 0.06,
    x: { type: 'band', label: x.label, tickFormat: formatOf(x), tickSize: 0 },
    y: { type: 'band', label: y.label, labelAnchor: 'top', tickFormat: formatOf(y), tickSize: 0 },
    color: { type: 'identity' },
    marks: [
      Plot.cell(cells, {
        ...position,
        rx: 3,
        fill: ({ tone }: GridCell) => (tone === 'quiet' ? 'var(--inset)' : `var(--${tone}-fill)`),
      }),
      Plot.text(cells, { ...position, text: 'text', fill: ({ tone }: GridCell) => `var(--${tone})`, fontWeight: 600 }),
    ],
  }
}

function series({ series: all, joined, levels, x, y }: Of<'series'>): Plot.PlotOptions | false {
  const values = all.flat().map(([, value]) => value)
  if (values.length === 0) return false
  const xs = [...new Set(all.flat().map(([at]) => at))].sort((a, b) => a - b)
  const wideRange = y.unit !== 'share' && Math.min(...values) > 0 && Math.max(...values) / Math.min(...values) > 30
  const ticks = joined ? xs.filter((_, index) => index % Math.ceil(xs.length / 6) === 0) : 3
  return {
    ...(joined && { height: 210 }),
    marginLeft: 54,
    x: {
      type: 'log',
      label: x.label,
      inset: 10,
      nice: !joined,
      grid: !joined,
      ticks,
      tickFormat: joined ? formatOf(x) : ',~r',
    },
    y: {
      label: y.label,
      grid: true,
      ticks: 4,
      ...(y.unit === 'share' ? { domain: [0, 1] } : { nice: true, insetTop: 10 }),
      ...(wideRange ? { type: 'log' } : { zero: joined, tickFormat: formatOf(y) }),
    },
    marks: [
      levels.map((level) => drawLine(level, y.unit === 'share')),
      all.map((points, index) => {
        // Lines often tie, and each must still be seen.
        const dx = joined ? (index - (all.length - 1) / 2) * 3 : 0
        const dots = Plot.dot(points, { dx, fill: colourOf(index), symbol: symbolOf(index), r: joined ? 3.2 : 4.5 })
        return joined ? [Plot.line(points, { dx, stroke: colourOf(index) }), dots] : dots
      }),
    ],
  }
}

const LABEL_LENGTH = 28

function namedPoints({ points: all, joined, levels, x, y }: Of<'points'>): Plot.PlotOptions | false {
  const points = all.filter(({ at }) => at.every(Number.isFinite))
  if (points.length === 0) return false
  const spanned = points.filter(({ interval }) => interval?.every(Number.isFinite))
  const values = [
    ...points.map(({ at }) => at[1]),
    ...spanned.flatMap(({ interval }) => interval!),
    ...levels.map(({ value }) => value),
  ].sort((a, b) => a - b)
  const wideRange = values[0]! > 0 && values.at(-1)! / values[0]! > 30
  const xs = points.map(({ at }) => at[0]).sort((a, b) => a - b)
  const position = { x: ({ at }: NamedPoint) => at[0], y: ({ at }: NamedPoint) => at[1] }
  const colour = ({ tone }: NamedPoint): string => `var(--${tone ?? 'series-0'})`
  // A name points to the middle, so that it stays inside the frame.
  const names = (onRight: boolean): Plot.Markish =>
    Plot.text(
      points.filter(({ at, label }) => label && at[0] > (xs[0]! + xs.at(-1)!) / 2 === onRight),
      {
        ...position,
        text: ({ label }: NamedPoint) => lastOf(printable(label!, 300)),
        textAnchor: onRight ? 'end' : 'start',
        dx: onRight ? -7 : 7,
        dy: -7,
        fill: 'currentColor',
        stroke: 'var(--card)',
      },
    )
  return {
    ...(joined && { width: 2 * PLOT_WIDTH }),
    marginLeft: 54,
    x: { label: x.label, inset: 12, ticks: 5, grid: !joined, tickFormat: formatOf(x) },
    y: {
      label: y.label,
      grid: true,
      ticks: 4,
      insetTop: 14,
      insetBottom: 6,
      ...(wideRange ? { type: 'log', tickFormat: '~g' } : { nice: true, tickFormat: formatOf(y) }),
    },
    color: { type: 'identity' },
    marks: [
      levels.map((level) => drawLine(level)),
      joined ? Plot.line(points, { ...position, stroke: 'var(--series-0)', strokeWidth: 1 }) : null,
      Plot.ruleX(spanned, {
        x: position.x,
        y1: ({ interval }: NamedPoint) => interval![0],
        y2: ({ interval }: NamedPoint) => interval![1],
        stroke: colour,
        strokeWidth: 1.5,
      }),
      Plot.dot(points, { ...position, fill: colour, r: joined ? radius(points) : 4 }),
      names(false),
      names(true),
    ],
  }
}

/** Names of files and nodes differ at their ends. */
function lastOf(label: string): string {
  const characters = Array.from(label)
  return characters.length > LABEL_LENGTH ? `…${characters.slice(1 - LABEL_LENGTH).join('')}` : label
}

function formatOf({ unit }: Axis): (value: number) => string {
  return unit === 'tokens' ? tokens : unit === 'share' ? percent : (value) => figure(value)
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
