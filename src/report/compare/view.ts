import { formatFigure, formatLimit, labelOf } from '../../base/figures.ts'
import { firstOf, formatCount, listNames, plural, printable, table } from '../../base/text.ts'
import { type Table, tableOf, type View } from '../../base/view.ts'
import type { BaseComparison, FigureChange, FigureSide, ChangeWeight } from './comparison.ts'

const MOST_ROWS = 50

/** The gravest first. */
const GROUPS: Record<ChangeWeight, { title: string; count(of: number): string }> = {
  regression: { title: 'Passed in the base, and not now', count: (of) => plural(of, 'regression') },
  weakening: { title: 'Weakened, or checking something else', count: (of) => `${plural(of, 'change')} to review` },
  broken: { title: 'Newly broken', count: (of) => `${formatCount(of)} newly broken` },
  unknown: { title: 'Cannot be told', count: (of) => `${plural(of, 'thing')} that cannot be told` },
  other: { title: 'Other changes', count: (of) => plural(of, 'other change') },
}
const WEIGHTS = Object.keys(GROUPS) as ChangeWeight[]

/** One raw line. */
export function comparisonHeadline(comparison: BaseComparison): string {
  if (comparison.base_created_at === null) return 'Against the base: nothing was compared'
  const moved = shownFigures(comparison).filter(hasMoved).length
  const counts = [
    ...WEIGHTS.flatMap((weight) => {
      const { length } = rowsOf(comparison, weight)
      return length > 0 ? GROUPS[weight].count(length) : []
    }),
    ...(moved > 0 ? [`${plural(moved, 'figure')} moved`] : []),
  ]
  const unseen = comparison.figures.filter(({ base, now }) => base?.value !== now?.value).length
  if (counts.length === 0 && unseen > 0) counts.push(`${plural(unseen, 'figure')} moved, as report.json shows`)
  return `Against the base: ${counts.join(', ') || `no change in ${plural(comparison.compared, 'gate')}`}`
}

/** Tables of raw text. The last column of all but the figures holds a sentence. */
export function comparisonView(comparison: BaseComparison): View {
  const changes = WEIGHTS.map((weight) => capped(GROUPS[weight].title, ['gate', 'what'], rowsOf(comparison, weight)))
  const figures = shownFigures(comparison).toSorted((a, b) => Number(hasMoved(b)) - Number(hasMoved(a)))
  return [...changes, capped('Figures, in the base and now', FIGURE_HEADER, figures.map(figureRow), 2)]
}

/** For a terminal, with the headline. Beside a run's own summary, only figures that moved are listed. */
export function comparisonLines(comparison: BaseComparison, { whole = false } = {}): string[] {
  const most = whole ? Infinity : 8
  const changes = WEIGHTS.flatMap((weight) => {
    const lines = (rows: string[][]): string[] =>
      rows.map(([gate, what]) => `    ${printable(gate!, 120)}: ${printable(what!, 400)}`)
    const rows = rowsOf(comparison, weight)
    return rows.length > 0 ? [`  ${GROUPS[weight].title}`, ...firstOf(rows, lines, most)] : []
  })
  const figures = shownFigures(comparison).filter((one) => whole || hasMoved(one))
  const rows = firstOf(figures, (some) => table(FIGURE_HEADER, some.map(figureRow), 60), most)
  return [comparisonHeadline(comparison), ...changes, ...(figures.length > 0 ? rows : [])]
}

/** What is said alike of several gates is one row, unless it needs a reviewer's eye on each. */
function rowsOf({ changes }: BaseComparison, weight: ChangeWeight): string[][] {
  const rows = new Map<unknown, { gates: string[]; message: string }>()
  for (const change of changes.filter((one) => one.weight === weight)) {
    const key = weight === 'unknown' || weight === 'other' ? change.message : change
    if (!rows.has(key)) rows.set(key, { gates: [], message: change.message })
    rows.get(key)!.gates.push(change.gate ?? 'the run')
  }
  return Array.from(rows.values(), ({ gates, message }) => [
    gates.length > 1 ? listNames(gates, 2) : gates[0]!,
    message,
  ])
}

function capped(title: string, header: string[], rows: string[][], firstFigure?: number): Table | false {
  const cut =
    rows.length > MOST_ROWS ? `: the first ${MOST_ROWS} of ${formatCount(rows.length)}, and report.json has all` : ''
  return tableOf(title + cut, header, rows.slice(0, MOST_ROWS), firstFigure)
}

const FIGURE_HEADER = ['gate', 'figure', 'base', 'now', 'limit']

/** A figure with no limit in either run is shown where its gate has no other, and a skip rate where it is not 0. */
function shownFigures({ figures }: BaseComparison): FigureChange[] {
  const isHeld = ({ base, now }: FigureChange): boolean => [base, now].some((side) => typeof side?.limit === 'number')
  const withLimits = new Set(figures.filter(isHeld).map(({ gate }) => gate))
  return figures
    .filter((one) => isHeld(one) || !withLimits.has(one.gate))
    .filter(({ name, base, now }) => name !== 'maxSkipRate' || base?.value || now?.value)
}

function valueOf(name: string, side: FigureSide | null): string {
  return side ? formatFigure({ ...side, name, value: Number(side.value ?? NaN) }) : '–'
}

const hasMoved = ({ name, base, now }: FigureChange): boolean =>
  Boolean(base && now) &&
  valueOf(name, base && { ...base, limit: null }) !== valueOf(name, now && { ...now, limit: null })

function figureRow({ gate, name, of, base, now }: FigureChange): string[] {
  const [before, after] = [base, now].map((side) =>
    typeof side?.limit === 'number' ? formatLimit(side.limit) : side?.limit === null ? 'not stored' : side && 'none',
  )
  const limit = before && after && before !== after ? `${before} → ${after}` : (after ?? before)!
  return [gate, labelOf(name) + (of ? ` (${of})` : ''), valueOf(name, base), valueOf(name, now), limit]
}
