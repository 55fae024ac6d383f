import { formatCount, roundUp } from '../../base/text.ts'
import { figure, type Plot, type Point, tableOf, tiles, type Tiles, type View } from '../../base/view.ts'
import type { ProbabilityLimits } from './options.ts'
import { caseRow, type ProbabilityVerdict } from './probability.ts'

/** Where each case differs most, and every case's error against the limits. */
export function probabilityPlots(
  points: Point[],
  limits: ProbabilityLimits,
  unit: string,
  [x, y]: [string, string],
): Plot[] {
  const { maxError: limit = false, maxP99Error = false } = limits
  const levels = Object.entries({ limit, 'p99 limit': maxP99Error }).flatMap(([name, value]) =>
    value === false ? [] : { value, label: `${name} ${value}` },
  )
  const errors = points.map(([reference, candidate]) => Math.abs(candidate - reference))
  return [
    { type: 'sides', title: `Probability, ${x} against ${y}`, points, limit, x, y },
    { type: 'errors', title: 'Errors against the limit', errors, limit, levels, unit },
  ]
}

export function probabilityView(verdict: ProbabilityVerdict, unit = 'case', more: Tiles['figures'] = {}): View {
  const { points, limits, worst, maxError } = verdict
  return [
    tiles({
      [unit === 'case' ? 'Cases' : 'Positions']: formatCount(verdict.cases),
      'Over the limit': limits.maxError !== false && formatCount(verdict.exceeding),
      'Largest error': figure(roundUp(maxError, 3)),
      'p99 error': figure(roundUp(verdict.p99Error, 3)),
      'Mean KL': verdict.meanKl !== null && figure(verdict.meanKl, 2),
      ...more,
    }),
    { type: 'plots', plots: probabilityPlots(points, limits, unit, ['reference', 'candidate']) },
    // A failure's message has this table already.
    verdict.pass &&
      maxError > 0 &&
      tableOf(`Worst ${unit}s`, ['case', 'option', 'reference', 'candidate', 'error'], worst.map(caseRow), 2),
  ]
}
