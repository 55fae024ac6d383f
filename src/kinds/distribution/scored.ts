// A pipeline's list of { label, score } holds only its `top_k` best. With `top_k: 1`, a batch comes as one such list too.
import { sum } from '../../base/statistics.ts'
import { distinctNames, printable } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'

/** What this file needs of a row. */
interface ScoredRow {
  labels?: readonly string[]
  values: ArrayLike<unknown>
  scored?: true
}

export const TOP_K_HINT = 'If it comes from a pipeline, call that with top_k: null.'

export const ONLY_MULTI_LABEL = 'independent: true is only for one input of a multi-label model.'

export const ONE_LABEL: Flaw = {
  flaw: "has only the score 1, as a pipeline gives for every input of a model with one label. Compare the model's logits",
}

/** Rounding may put a sum this far from 1. */
export const SUM_TOLERANCE = 0.02

export const totalOf = ({ values }: ScoredRow): number => sum(Array.from(values as ArrayLike<number>))

export function scoredRow(items: { label: string; score: unknown }[]): ScoredRow | Flaw {
  const [labels, values] = [items.map(({ label }) => label), items.map(({ score }) => score as number)]
  if (items.every(({ label, score }) => label === 'LABEL_0' && score === 1)) return ONE_LABEL
  const twice = labels.find((label, at) => labels.indexOf(label) < at)
  if (twice === undefined) return { labels, values, scored: true }
  // ImageNet has two classes named "crane". They go by their rank.
  const isRanked = values.every((score, at) => at === 0 || score <= values[at - 1]!)
  if (new Set(labels).size > 2 && isRanked && totalOf({ values }) <= 1 + SUM_TOLERANCE)
    return { labels: distinctNames(labels), values, scored: true }
  const hint =
    totalOf({ values }) > 1 + SUM_TOLERANCE ? `, as the top label of each of several inputs may. ${TOP_K_HINT}` : ''
  return { flaw: `has the label "${printable(twice)}" twice${hint}` }
}

/** It leaves out some classes. A lone score is a `top_k` of 1, even at 0.999. */
export const isTopOnly = (row: ScoredRow): boolean =>
  row.scored === true && (row.values.length === 1 || totalOf(row) < 1 - SUM_TOLERANCE)

/** Two inputs that traded their top labels would pass for one input with a yes for each label. */
export function findTradedLabels(candidate: ScoredRow, reference: ScoredRow): Flaw | undefined {
  const mayBeBatch = (row: ScoredRow): boolean =>
    row.scored === true && totalOf(row) > 1 + SUM_TOLERANCE && Array.from(row.values).every((one) => Number(one) >= 0.5)
  if (!mayBeBatch(candidate) || !mayBeBatch(reference)) return undefined
  if (candidate.labels!.every((label, at) => label === reference.labels![at])) return undefined
  return {
    flaw: `has its labels in another order, and they may be the top label of each of several inputs. ${TOP_K_HINT} ${ONLY_MULTI_LABEL}`,
  }
}
