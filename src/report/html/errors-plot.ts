import * as Plot from '@observablehq/plot'
import { atMost } from '../../base/verdict.ts'
import type { Content, Html } from './markup.ts'
import { limitLine, plot } from './plot.ts'

const MAX_POINTS = 1000

/** Keeps even steps of rank, so the first and the last are always there. */
function thinned<T>(sorted: T[]): T[] {
  if (sorted.length <= MAX_POINTS) return sorted
  return Array.from(
    { length: MAX_POINTS },
    (_, step) => sorted[Math.round((step * (sorted.length - 1)) / (MAX_POINTS - 1))]!,
  )
}

function colourOf(limit: number | false): (error: number) => string {
  return (error) => (limit === false || atMost(error, limit, 2 ** -23) ? 'var(--series-0)' : 'var(--bad)')
}

/** Where each case differs most: one side's probability against the other's, in the band that the limit allows. */
export function sidesPlot(
  points: [reference: number, candidate: number][],
  limit: number | false,
  [x, y] = ['reference', 'candidate'],
): Content {
  if (points.length === 0) return false
  const errorOf = ([reference, candidate]: [number, number]): number => Math.abs(candidate - reference)
  const colour = colourOf(limit)
  const band = limit || 0
  return plot(`Probability, ${x} against ${y}`, {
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
        r: points.length > 300 ? 1.8 : 2.8,
        fill: (point: [number, number]) => colour(errorOf(point)),
        fillOpacity: 0.8,
      }),
    ],
  })
}

/** Every case's largest error, from the worst down, against the limits. */
export function errorsPlot(
  errors: number[],
  limits: { maxError: number | false; maxP99Error?: number | false },
  unit: string,
): Html {
  const { maxError, maxP99Error = false } = limits
  const sorted = thinned(errors.toSorted((a, b) => b - a))
  const share = (_: number, rank: number): number => (100 * (rank + 0.5)) / sorted.length
  const top = Math.max(sorted[0] ?? 0, maxError || 0, maxP99Error || 0) * 1.12 || 0.01
  return plot('Errors against the limit', {
    x: { label: `% of ${unit}s, worst first`, domain: [0, 100], ticks: 5 },
    y: { label: 'error', domain: [0, top], grid: true, ticks: 5 },
    color: { type: 'identity' },
    marks: [
      Plot.ruleY([0], { strokeOpacity: 0.3 }),
      Plot.dot(sorted, {
        x: share,
        y: (error: number) => error,
        r: sorted.length > 300 ? 1.8 : 2.8,
        fill: colourOf(maxError),
      }),
      maxError === false ? [] : limitLine(maxError, `limit ${maxError}`),
      maxP99Error === false ? [] : limitLine(maxP99Error, `p99 limit ${maxP99Error}`),
    ],
  })
}
