import { formatFigure, labelOf, sayBreach } from '../base/figures.ts'
import { firstOf, paragraphs, plural, table } from '../base/text.ts'
import type { JudgedFigure } from '../base/verdict.ts'
import type { Criterion, Judged, Measure } from './kind.ts'

/** A criterion's usual `describe`: the limits that broke, the worst cases, and the limits that would pass. */
export function worstCases<M extends Measure>(
  columns: (measure: M) => Record<string, string>,
): Criterion<M>['describe'] {
  return (judged) => {
    const { measures, measured, breaches, unit } = judged
    const cases = plural(measures.length, unit)
    const figures = { cases: measures.length }
    if (breaches.size === 0) {
      const shown = Object.keys(measured).map((name) => `${labelOf(name)} ${shownFigure(judged, name)}`)
      return { message: `${cases} within the limits: ${shown.join(', ')}`, figures }
    }

    const broke = [...breaches.keys()].map((name) => breachOf(judged, name))
    const worst = measures.filter(({ error }) => error !== 0).sort((a, b) => b.error - a.error)
    const row = (one: M): string[] => [one.id ?? '0', ...Object.values(columns(one))]
    const listed = firstOf(worst, (first) => table([unit, ...Object.keys(columns(measures[0]!))], first.map(row)))
    const passing = [...breaches].map(([name, nearest]) => `${name} ${nearest}`).join(', with ')
    const advice = [...breaches.values()].includes(undefined)
      ? NO_LIMIT_PASSES
      : `Nearest limit that passes: ${passing}`
    return {
      message: paragraphs(`${broke.join('; ')} over ${cases}`, worst.length > 0 && listed, `  ${advice}`),
      figures,
    }
  }
}

export const NO_LIMIT_PASSES = 'No limit that could still fail lets this pass.'

/** Goes with any advice to raise it. */
export const TIE_WARNING =
  'A wider tieMargin also lets a bug through wherever the call is that close, so keep it to the size of rounding noise.'

type JudgedLimits = Pick<Judged<Measure, object>, 'limits' | 'measured' | 'breaches'>

function figureIn({ limits, measured, breaches }: JudgedLimits, name: string): JudgedFigure {
  const limit = (limits as Record<string, number | false>)[name] ?? false
  return { name, value: measured[name] ?? null, limit, broke: breaches.has(name) }
}

/** The figure under a limit, as the gate's row prints it. */
export const shownFigure = (judged: JudgedLimits, name: string): string => formatFigure(figureIn(judged, name))

/** For a failure's first line. */
export function breachOf(judged: JudgedLimits, name: string, label: string = labelOf(name)): string {
  const figure = figureIn(judged, name)
  return figure.value === null ? `${name} is set, and these outputs give no ${label}` : sayBreach(figure, label)
}
