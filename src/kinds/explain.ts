import { firstOf, formatCount, formatNumber, paragraphs, roundScore, roundUp, table } from '../base/text.ts'
import type { FullVerdict, Verdict } from '../base/verdict.ts'
import { figure, tiles, type View } from '../base/view.ts'
import { thinned } from '../base/statistics.ts'
import { NO_LIMIT_PASSES } from './describe.ts'
import type { Description, Judged, Measure } from './kind.ts'

/** What a kind has to say of a run, from which `explain` builds its message. */
export interface Account<M> {
  /** The kind's name, by which its view knows the verdict. */
  kind: string
  /** By limit: what its figure is called, and how much a case is to blame for it. */
  limits: Record<string, { name: string; blame(measure: M): number }>
  /** What was compared, in counts. */
  summary: string
  columns(measure: M): Record<string, string>
  /** The most characters in a cell. Default 50. */
  widest?: number
  /** The most cases that are listed. Default 10. */
  shown?: number
  /** Lines between the worst cases and the advice. */
  details?: (string | false)[]
  notes: (string | false)[]
  figures: object
}

export interface ExplainedVerdict<Name extends string> extends FullVerdict<Name> {
  compared: true
  kind: string
  cases: number
  /** For plots: each case's error, from the largest down. A large set is thinned to even steps of rank. */
  errors: number[]
}

/** The figures that broke their limits, the cases most to blame for the first, and the limits that would pass. */
export function explain<M extends Measure>(judged: Judged<M, object>, account: Account<M>): Description {
  const { measures, measured, breaches } = judged
  const errors = thinned(measures.map(({ error }) => error).sort((a, b) => b - a))
  const found = {
    notes: account.notes.filter((note) => note !== false),
    figures: { kind: account.kind, cases: measures.length, ...account.figures, errors },
  }
  const nameOf = (limit: string): string => account.limits[limit]!.name
  if (breaches.size === 0) {
    const shown = Object.entries(measured).map(([limit, value]) => `${nameOf(limit)} ${formatNumber(value!, 4)}`)
    return { ...found, message: `${account.summary}; within the limits: ${shown.join(', ')}` }
  }

  const broke = [...breaches.keys()].map((name) => {
    const [limit, value] = [(judged.limits as Record<string, number>)[name]!, measured[name]]
    if (value === undefined) return `${name} is set, and these outputs give no ${nameOf(name)}`
    return `${nameOf(name)} ${value < limit ? `${roundScore(value, 3)} is below` : `${roundUp(value, 3)} exceeds`} ${limit}`
  })
  const first = account.limits[[...breaches.keys()][0]!]!
  const worst = measures.filter((one) => first.blame(one) > 0).sort((a, b) => first.blame(b) - first.blame(a))
  const row = (one: M): string[] => [one.id ?? '0', ...Object.values(account.columns(one))]
  const header = ['case', ...Object.keys(account.columns(measures[0]!))]
  const passing = [...breaches].map((way) => way.join(' ')).join(', with ')
  const advice = [...breaches.values()].includes(undefined) ? NO_LIMIT_PASSES : `Nearest limit that passes: ${passing}`
  const message = paragraphs(
    `${broke.join('; ')} (${account.summary})`,
    worst.length > 0 && firstOf(worst, (shown) => table(header, shown.map(row), account.widest ?? 50), account.shown),
    [...(account.details ?? []), advice].flatMap((line) => (line ? `  ${line}` : [])),
  )
  return { ...found, message }
}

/** A kind's `view` of the verdicts that `explain` made for it: the figures, each case's error, and what `more` adds. */
export function explainedView<Found extends ExplainedVerdict<string>>(
  kind: string,
  title: string,
  more: (verdict: Found) => View = () => [],
): (verdict: Verdict) => View {
  return (any) => {
    const verdict = any as Found
    if (verdict.kind !== kind) return []
    const { cases, measured, errors } = verdict
    const figures = Object.entries(measured).map(([name, value]) => [name, figure(value, 4)])
    return [
      tiles({ Cases: formatCount(cases), ...Object.fromEntries(figures) }),
      cases > 1 && {
        type: 'plots',
        plots: [{ type: 'errors', title, errors, limit: false, levels: [], unit: 'case' }],
      },
      ...more(verdict),
    ]
  }
}
