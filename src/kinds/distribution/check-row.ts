import { describeValue, formatNumber, printable } from '../../base/text.ts'
import { atMost, ROUNDING } from '../../base/verdict.ts'
import type { Flaw } from '../flaw.ts'
import { ONLY_MULTI_LABEL, SUM_TOLERANCE, TOP_K_HINT } from './scored.ts'
import type { Activated, Row } from './shapes.ts'

/** How a comparison reads its rows. */
export interface RowReading {
  activation?: 'softmax' | 'sigmoid' | undefined
  independent: boolean
  /** What the comparison needs beyond values in 0..1. A choice and a KL both need whole distributions. */
  needs: 'choice' | 'kl' | 'values'
  choiceOnly?: boolean | undefined
}

export interface RowFlaw extends Flaw {
  /** How to state the reading, when that is the likely cause. */
  hint?: string
}

// A float32 softmax can land just past 1.
const RANGE_SLACK = 1e-6
const ACTIVATION_HINT = "If these are logits, pass activation: 'softmax' or 'sigmoid'."
const READING_HINT =
  "Say how to read it: activation ('softmax' or 'sigmoid') for logits, dims for a flat batch, or independent: true when each value is its own yes or no."

export function optionName({ labels }: Pick<Row, 'labels'>, at: number): string {
  return labels?.[at] ?? String(at)
}

/** What keeps a row from being compared, as in "has NaN at option 1". */
export function findRowFlaw(row: Row, reading: RowReading): RowFlaw | undefined {
  const { activation, independent, needs } = reading
  const { values } = row
  let finite = false
  for (let at = 0; at < values.length; at++) {
    const value = values[at]
    const has = (): string => `has ${describeValue(value)} at option ${printable(optionName(row, at))}`
    if (typeof value !== 'number' || Number.isNaN(value)) return { flaw: has() }
    if (activation === 'softmax' && value === Infinity) return { flaw: has() }
    if (!activation && (value < -RANGE_SLACK || value > 1 + RANGE_SLACK)) {
      return { flaw: `${has()}, which is outside 0..1`, hint: ACTIVATION_HINT }
    }
    finite ||= value > -Infinity
  }
  if (independent) return undefined
  if (values.length === 1 && (activation || needs === 'choice')) {
    return {
      flaw: `has a single column, so ${activation ? 'its softmax is always 1' : 'it cannot choose'}`,
      hint: row.scored ? TOP_K_HINT : READING_HINT,
    }
  }
  if (activation) return finite ? undefined : { flaw: 'has only -Infinity' }
  return needs === 'values' ? undefined : findSumFlaw(row)
}

export function findSumFlaw({ labels, values, scored }: Row): RowFlaw | undefined {
  let total = 0
  for (let at = 0; at < values.length; at++) total += values[at] as number
  const isTopK = labels !== undefined && total > 0 && total < 1
  if (isTopK || atMost(Math.abs(total - 1), SUM_TOLERANCE, ROUNDING.float32)) return undefined
  return {
    flaw: `sums to ${formatNumber(total, 4)}, not 1`,
    hint: scored ? `${TOP_K_HINT} ${ONLY_MULTI_LABEL}` : READING_HINT,
  }
}

/** Why these values look like probabilities, not logits. Made-up whole numbers never do. */
export function looksActivated(values: ArrayLike<unknown>, activation: 'softmax' | 'sigmoid'): Activated | undefined {
  let total = 0
  for (let at = 0; at < values.length; at++) {
    const value = values[at] as number
    if (!(value >= 0 && value <= 1 + RANGE_SLACK)) return undefined
    total += value
  }
  if (Array.from(values).every(Number.isInteger)) return undefined
  // Rows that were rounded for a file sum to 1 only roughly.
  return Math.abs(total - 1) <= 0.01 ? true : activation === 'sigmoid' ? 'in range' : undefined
}
