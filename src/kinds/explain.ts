import { labelOf } from '../base/figures.ts'
import { firstOf, paragraphs, table } from '../base/text.ts'
import type { FullVerdict, Verdict } from '../base/verdict.ts'
import { type View } from '../base/view.ts'
import { thinned } from '../base/statistics.ts'
import { breachOf, NO_LIMIT_PASSES, shownFigure } from './describe.ts'
import type { Description, Judged, Measure } from './kind.ts'
import { spreadView } from './spread.ts'

/** What a kind has to say of a run, from which `explain` builds its message. */
export interface Account<M> {
  /** The kind's name, by which its view knows the verdict. */
  kind: string
  /** By limit: how much a case is to blame for it, and what its figure is called where its label does not say enough. */
  limits: Record<string, { name?: string; blame(measure: M): number }>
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
  /** Each case's error, from the largest down. A large set is thinned to even steps of rank. */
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
  const nameOf = (limit: string): string => account.limits[limit]!.name ?? labelOf(limit)
  if (breaches.size === 0) {
    const shown = Object.keys(measured).map((limit) => `${nameOf(limit)} ${shownFigure(judged, limit)}`)
    return { ...found, message: `${account.summary}; within the limits: ${shown.join(', ')}` }
  }

  const broke = [...breaches.keys()].map((name) => breachOf(judged, name, nameOf(name)))
  const first = account.limits[[...breaches.keys()][0]!]!
  const worst = measures.filter((one) => first.blame(one) > 0).sort((a, b) => first.blame(b) - first.blame(a))
  const row = (one: M): string[] => [one.id ?? '0', ...Object.values(account.columns(one))]
  const header = ['case', ...Object.keys(account.columns(measures[0]!))]
  const passing = [...breaches].map((way) => way.join(' ')).join(', with ')
  const advice = [...breaches.values()].includes(undefined) ? NO_LIMIT_PASSES : `Nearest limit that passes: ${passing}`
  const message = paragraphs(
    `${broke.join('; ')}: ${account.summary}`,
    worst.length > 0 && firstOf(worst, (shown) => table(header, shown.map(row), account.widest ?? 50), account.shown),
    [...(account.details ?? []), advice].flatMap((line) => (line ? `  ${line}` : [])),
  )
  return { ...found, message }
}

/** A kind's `view` of the verdicts that `explain` made for it: a plot for each limit, and what `more` adds. */
export function explainedView<Found extends ExplainedVerdict<string>>(
  kind: string,
  more: (verdict: Found) => View = () => [],
): (verdict: Verdict) => View {
  return (verdict) => ((verdict as Found).kind === kind ? [spreadView(verdict), ...more(verdict as Found)] : [])
}
