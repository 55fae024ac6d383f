import type { StoredFigure } from '../../base/row.ts'
import { formatCount } from '../../base/text.ts'
import { type Plot, type Point, tableOf, tiles, type Tiles, type View } from '../../base/view.ts'
import { figuresOf } from '../row.ts'
import { figurePlot, spreadPlots } from '../spread.ts'
import { caseRow, type ProbabilityVerdict } from './probability.ts'

/** Each case's error against the limits on it, and both sides in the band that `maxError` allows. */
export function probabilityPlots(
  points: Point[],
  figures: StoredFigure[],
  unit: string,
  [x, y]: [string, string],
): Plot[] {
  const errors = points.map(([reference, candidate]) => Math.abs(candidate - reference))
  return figures.flatMap((figure): Plot[] => {
    const { name, limit } = figure
    if (typeof limit !== 'number' || !/^max(P99)?Error$/.test(name)) return []
    const title = `Probability, ${x} against ${y}, ±${limit}`
    const sides: Plot[] = name === 'maxError' ? [{ type: 'sides', title, points, limit, x, y }] : []
    return [...sides, figurePlot(figure, errors, unit)]
  })
}

export function probabilityView(verdict: ProbabilityVerdict, unit = 'case', more: Tiles['figures'] = {}): View {
  const { points, limits, worst, maxError } = verdict
  const plots = [
    ...probabilityPlots(points, figuresOf(verdict), unit, ['reference', 'candidate']),
    ...spreadPlots(verdict),
  ]
  return [
    tiles({ [`${unit}s over maxError`]: limits.maxError !== false && formatCount(verdict.exceeding), ...more }),
    plots.length > 0 && { type: 'plots', plots },
    // A failure's message has this table already.
    verdict.pass &&
      maxError > 0 &&
      tableOf(`Worst ${unit}s`, [unit, 'option', 'reference', 'candidate', 'error'], worst.map(caseRow), 2),
  ]
}
