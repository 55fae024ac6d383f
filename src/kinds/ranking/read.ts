import { isTensor, isTypedArray, type NumberArray, type RuntimeTensor, tensorNumbers } from '../../base/tensor.ts'
import { describeValue } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'

/** A score for each document, in the documents' order. A tensor has the shape [documents] or [documents, 1]. */
export type Ranking = readonly number[] | NumberArray | RuntimeTensor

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
  const stray = raw.findIndex((score) => !Number.isFinite(score))
  return stray < 0
    ? (raw.slice() as number[])
    : { flaw: `has ${describeValue(raw[stray])} as the score of document ${stray}` }
}
