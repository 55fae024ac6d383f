import { boundOf, labelOf } from './figures.ts'
import type { JudgedFigure } from './verdict.ts'

/** What a reviewer is told first of a gate, or of a test's matchers. The text is raw. */
export interface GateRow {
  /** `null` where there is none, as in the contract, or where a matcher was given outputs with no name. */
  reference: string | null
  candidate: string | null
  /** How much was compared. `unit` is a noun in the singular, such as "position". */
  checked: Checked[]
  /** No two have the same `name` and `of`. */
  figures: RowFigure[]
}

export interface Checked {
  count: number
  unit: string
}

export interface RowFigure extends Omit<JudgedFigure, 'limit'> {
  label: string
  bound: 'max' | 'min'
  /** `false`: it is lifted, so the figure was only measured. `null`: an earlier release did not store it. */
  limit: number | false | null
}

export type StoredFigure = Omit<RowFigure, 'label' | 'bound'>

/** A row as a gate or a verdict describes it, from what it stored. */
export type StoredRow = Omit<GateRow, 'figures'> & { figures: StoredFigure[] }

/** JSON carries an infinite value as a string. */
export function rowFigure(figure: StoredFigure): RowFigure {
  const value = Number(figure.value ?? NaN)
  return {
    ...figure,
    label: labelOf(figure.name),
    bound: boundOf(figure.name),
    value: Number.isNaN(value) ? null : value,
  }
}
