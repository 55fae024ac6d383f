// Each case's own figure under a limit: what a verdict keeps of those, and their plots.
import { boundOf, formatFigure, formatLimit, labelOf } from '../base/figures.ts'
import type { StoredFigure } from '../base/row.ts'
import { thinned } from '../base/statistics.ts'
import type { JudgedFigure, Verdict } from '../base/verdict.ts'
import type { Plot, Plots } from '../base/view.ts'
import type { Criterion, Measure } from './kind.ts'

/** By limit. `values` run from the worst down, and a large set is thinned to even steps of rank. */
export type Spread = Record<string, { unit: string; values: number[] }>

/** A plot of fewer cases says less than their message. */
const FEWEST_PLOTTED = 3
const MOST_KEPT = 200

export function spreadOf(
  { limits }: Criterion,
  measures: Measure[],
  judged: JudgedFigure[],
  options: object,
  unit: string,
): Spread | undefined {
  const spread: Spread = {}
  for (const { name, value, limit } of measures.length < FEWEST_PLOTTED ? [] : judged) {
    const { each } = limits[name]!
    if (!each || limit === false) continue
    const values = Float64Array.from(measures.map((one) => each.of(one, options) ?? NaN).filter(Number.isFinite)).sort()
    if (boundOf(name) === 'max') values.reverse()
    const shown = each.scaled && values[0]! > 0 ? values.map((one) => (one / values[0]!) * value!) : values
    if (values.length >= FEWEST_PLOTTED)
      spread[name] = { unit: each.unit ?? unit, values: thinned([...shown], MOST_KEPT) }
  }
  return Object.keys(spread).length > 0 ? spread : undefined
}

export function spreadPlots(verdict: Verdict): Plot[] {
  const { judged = [], spread = {} } = verdict as Verdict & { spread?: Spread }
  return judged.flatMap((figure) => {
    const own = spread[figure.name]
    return own ? figurePlot(figure, own.values, own.unit) : []
  })
}

export function spreadView(verdict: Verdict): Plots | false {
  const plots = spreadPlots(verdict)
  return plots.length > 0 && { type: 'plots', plots }
}

/** The cases' own values, with a line at the figure that was judged and one at its limit. */
export function figurePlot(figure: StoredFigure, values: number[], unit: string): Plot {
  const { name, value, limit, broke } = figure
  const lowest = boundOf(name) === 'min'
  const label = labelOf(name)
  const quantity = name.endsWith('Regret') ? label : label.replace(/^(mean|largest|lowest|p99) /, '')
  // Under a limit on a mean, no one case is to blame.
  const isWorstCase = value === (lowest ? Math.min(...values) : Math.max(...values))
  const bound = typeof limit === 'number' && limit
  return {
    type: 'errors',
    title: `Each ${unit}'s ${quantity}`,
    errors: values,
    limit: isWorstCase && broke && bound,
    levels: [
      ...(bound === false ? [] : [{ value: bound, label: `limit ${formatLimit(bound, name)}` }]),
      ...(Number.isFinite(value)
        ? [
            {
              value: value!,
              label: `${label} ${formatFigure(figure)}`,
              figure: broke ? ('bad' as const) : ('good' as const),
            },
          ]
        : []),
    ],
    unit,
    y: quantity,
    lowest,
  }
}
