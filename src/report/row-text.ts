// The words of a row, which are the same in every form. They are raw: each form makes them harmless.
import { formatFigure, formatLimit } from '../base/figures.ts'
import type { GateRow, RowFigure } from '../base/row.ts'
import { plural } from '../base/text.ts'
import { tiles, type Tiles } from '../base/view.ts'
import type { GateFacts } from './report.ts'
import { rowOf } from './row.ts'

export interface RowText {
  /** "Q8_0 against F16", or the matchers that a test called. */
  models: string
  /** "211 positions". */
  checked: string
  figures: RowFigure[]
  /** What the figures do not say: why it did not run, or the checks that failed under no limit. */
  remark: string
}

type RowSource = Pick<GateFacts, 'result' | 'matchers'> & Partial<Pick<GateFacts, 'failures' | 'skip_reason'>>

const MOST_FIGURES = 12
const MOST_UNLIMITED = 3

export function rowText(gate: RowSource): RowText {
  const row = rowOf(gate)
  const figures = shownFigures(row)
  const checked = row.checked.filter(({ count }) => count > 0).map(({ count, unit }) => plural(count, unit))
  const remarks = [
    gate.skip_reason,
    !figures.some(({ broke }) => broke) && failedChecks(gate),
    figures.length > MOST_FIGURES && `and ${plural(figures.length - MOST_FIGURES, 'more figure')}`,
  ]
  return {
    models: modelsOf(row, gate),
    checked: checked.join(', '),
    figures:
      figures.length > MOST_FIGURES
        ? figures.toSorted((a, b) => Number(b.broke) - Number(a.broke)).slice(0, MOST_FIGURES)
        : figures,
    remark: remarks.filter(Boolean).join('; '),
  }
}

function modelsOf({ candidate, reference }: GateRow, { matchers }: RowSource): string {
  const called = new Set(matchers.map(({ matcher, negated }) => `${negated ? 'not.' : ''}${matcher}`))
  return [candidate ?? [...called].join(', '), reference].filter(Boolean).join(' against ')
}

/** Those under a limit. A gate with no limit, as on a ratio, shows its first few. */
function shownFigures({ figures }: GateRow): RowFigure[] {
  const measured = figures.filter(({ name, value }) => value !== null && !(name === 'maxSkipRate' && value === 0))
  const limited = measured.filter(({ limit }) => limit !== false)
  return limited.length > 0 ? limited : measured.slice(0, MOST_UNLIMITED)
}

function failedChecks({ result, matchers, failures = [] }: RowSource): string | false {
  const names = (result?.checks ?? []).filter(({ status }) => status === 'failed').map(({ name }) => name)
  if (names.length > 0)
    return `failed: ${names[0]}${names.length > 1 ? `, and ${plural(names.length - 1, 'other check')}` : ''}`
  if (failures.length === 0) return false
  return matchers.some(({ verdict }) => !verdict.compared) ? 'could not be compared' : 'failed, and no limit broke'
}

/** "mean KL", or "ratio (zstd)". */
export const figureName = ({ label, of }: RowFigure): string => (of === undefined ? label : `${label} (${of})`)

/** What follows the value: " of 0.005" under a largest value, and ", needs 0.999" under a smallest. */
export function figureLimit({ name, limit, bound }: RowFigure): string {
  if (typeof limit !== 'number') return limit === false ? ', no limit' : ''
  return `${bound === 'max' ? ' of' : ', needs'} ${formatLimit(limit, name)}`
}

/** "mean KL 0.0042 of 0.005". */
export const figureText = (figure: RowFigure): string =>
  `${figureName(figure)} ${formatFigure(figure)}${figureLimit(figure)}`

/** The figures that were measured under no limit, and that the row leaves out. */
export function unlimitedTiles(gate: RowSource): Tiles | false {
  const row = rowOf(gate)
  const shown = shownFigures(row)
  const rest = row.figures.filter((one) => one.limit === false && one.value !== null && !one.of && !shown.includes(one))
  return rest.length > 0 && tiles(Object.fromEntries(rest.map((one) => [`${one.label} (no limit)`, formatFigure(one)])))
}
