import { formatCount, roundUp } from '../../base/text.ts'
import type { ProbabilityVerdict } from '../../kinds/distribution/probability.ts'
import { errorsPlot, sidesPlot } from './errors-plot.ts'
import { type Content, figure, table, type Tiles, tiles } from './markup.ts'
import { plots } from './plot.ts'

export function probabilityFigures(verdict: ProbabilityVerdict, unit = 'case', moreTiles: Tiles = {}): Content {
  const { points, limits, worst } = verdict
  const errors = points.map(([reference, candidate]) => Math.abs(candidate - reference))
  const rows = worst.map(({ id, option, reference, candidate, error }) => [
    id,
    option,
    reference.toFixed(4),
    candidate.toFixed(4),
    figure(roundUp(error, 3)),
  ])
  return [
    tiles({
      [unit === 'case' ? 'Cases' : 'Positions']: formatCount(verdict.cases),
      'Over the limit': limits.maxError !== false && formatCount(verdict.exceeding),
      'Largest error': figure(roundUp(verdict.maxError, 3)),
      'p99 error': figure(roundUp(verdict.p99Error, 3)),
      'Mean KL': verdict.meanKl !== null && figure(verdict.meanKl, 2),
      ...moreTiles,
    }),
    plots([sidesPlot(points, limits.maxError), errorsPlot(errors, limits, unit)]),
    // A failure's message has this table already.
    verdict.pass &&
      verdict.maxError > 0 &&
      table(`Worst ${unit}s`, ['Case', 'Option', 'Reference', 'Candidate', 'Error'], rows, 2),
  ]
}
