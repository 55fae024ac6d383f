import { isRecord } from '../../base/errors.ts'
import { isTensor, isTypedArray, type NumberArray, type RuntimeTensor, tensorNumbers } from '../../base/tensor.ts'
import { describeValue } from '../../base/text.ts'
import { ONE_LABEL } from '../distribution/scored.ts'
import type { Flaw } from '../flaw.ts'

/** A score for each document, in the documents' order. A tensor has the shape [documents] or [documents, 1]. */
export type Ranking = readonly number[] | NumberArray | RuntimeTensor | readonly { label: string; score: number }[]

/** One query's scores, or an array of those, or an object of them by case id. */
export type Rankings = Ranking | readonly Ranking[] | Readonly<Record<string, Ranking>> | ReadonlyMap<string, Ranking>

export function isOneRanking(raw: unknown): boolean {
  const isList = (item: unknown): boolean => Array.isArray(item) || isTypedArray(item) || isTensor(item)
  return Array.isArray(raw) ? !raw.some(isList) : isList(raw)
}

export function readScores(raw: unknown): number[] | Flaw {
  if (isTensor(raw)) {
    const scores = tensorNumbers(raw)
    if (raw.dims[0] === scores.length) return readScores(Array.from(scores))
    return { flaw: `is a tensor of shape [${raw.dims.join(', ')}], not of one score for each document` }
  }
  if (isTypedArray(raw)) return readScores(Array.from(tensorNumbers({ data: raw, dims: [] })))
  if (!Array.isArray(raw)) return { flaw: `is ${describeValue(raw)}, not a list of scores` }
  if (raw.length === 0) return { flaw: 'is empty' }
  // A pipeline names its one label beside each score.
  if (raw.every((one) => isRecord(one) && typeof one.label === 'string' && one.label === raw[0].label)) {
    const scores = raw.map(({ score }) => score as unknown)
    return scores.every((score) => score === 1) ? ONE_LABEL : readScores(scores)
  }
  const stray = raw.findIndex((score) => !Number.isFinite(score))
  return stray < 0
    ? (raw.slice() as number[])
    : { flaw: `has ${describeValue(raw[stray])} as the score of document ${stray}` }
}
