import { firstOf, formatNumber, paragraphs, plural, roundScore, roundUp, table } from '../base/text.ts'
import type { Criterion, Measure } from './kind.ts'

/** A criterion's usual `describe`: the limits that broke, the worst cases, and the limits that would pass. */
export function worstCases<M extends Measure>(
  columns: (measure: M) => Record<string, string>,
): Criterion<M>['describe'] {
  return ({ measures, limits, measured, breaches }) => {
    const cases = plural(measures.length, 'case')
    const figures = { cases: measures.length }
    if (breaches.size === 0) {
      const shown = Object.entries(measured).map(([name, figure]) => `${name} ${formatNumber(figure!, 4)}`)
      return { message: `${cases} within the limits: ${shown.join(', ')}`, figures }
    }

    const broke = [...breaches.keys()].map((name) => {
      const [limit, figure] = [(limits as Record<string, number>)[name]!, measured[name]]
      if (figure === undefined) return `${name} is ${limit}, and these outputs do not give that figure`
      return `${name} is ${limit}, and over ${cases} the figure is ${figure < limit ? roundScore(figure) : roundUp(figure, 3)}`
    })
    const worst = measures.filter(({ error }) => error !== 0).sort((a, b) => b.error - a.error)
    const row = (one: M): string[] => [one.id ?? '0', ...Object.values(columns(one))]
    const listed = firstOf(worst, (first) => table(['case', ...Object.keys(columns(measures[0]!))], first.map(row)))
    const passing = [...breaches].map(([name, nearest]) => `${name} ${nearest}`).join(', with ')
    const advice = [...breaches.values()].includes(undefined)
      ? NO_LIMIT_PASSES
      : `Nearest limit that passes: ${passing}`
    return { message: paragraphs(broke.join('; '), worst.length > 0 && listed, `  ${advice}`), figures }
  }
}

export const NO_LIMIT_PASSES = 'No limit that could still fail lets this pass.'
