// Free text with no model to score it. Two greedy replies say nothing of each other once they part, so what is counted
// is how often they part: splits for each word up to there.
import { resampledInterval, sum } from '../../base/statistics.ts'
import { textAround } from '../generation/excerpt.ts'
import { firstDifference } from '../generation/split.ts'

export interface Splits {
  splits: number
  /** The words in common, and one more for the split or the end. */
  words: number
}

/** One case: the candidate against each of the reference's replies, and those against each other. */
export interface TextMeasure {
  across: Splits
  within?: Splits
}

/** Scripts that put no space between words count by character. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`
const WORD = new RegExp(String.raw`[${UNSPACED}]|[^\s${UNSPACED}]+`, 'gu')

/** The candidate's rate is as noisy as the reference's own, so it is held to the far end of a wide interval. */
const CONFIDENCE = 0.998

export function measureText(candidate: string, references: string[]): TextMeasure {
  const pairs = references.flatMap((one, at) => references.slice(at + 1).map((other) => [one, other] as const))
  const across = splitsOf(references.map((one) => [candidate, one]))
  return pairs.length > 0 ? { across, within: splitsOf(pairs) } : { across }
}

function splitsOf(pairs: (readonly [string, string])[]): Splits {
  const found = pairs.map(([one, other]) => {
    const at = firstDifference(one, other)
    const common = at === undefined ? one : one.slice(0, at).replace(/[\p{sc=Latin}\d]+$/u, '')
    return { splits: Number(at !== undefined), words: (common.match(WORD)?.length ?? 0) + 1 }
  })
  return { splits: sum(found.map(({ splits }) => splits)), words: sum(found.map(({ words }) => words)) }
}

export const rateOf = (all: Splits[]): number =>
  sum(all.map(({ splits }) => splits)) / sum(all.map(({ words }) => words))

/** The highest rate at which the reference may part from itself. It is 0 when every repeat was the same. */
export function ownRate(texts: TextMeasure[]): number {
  const own = texts.flatMap(({ within }) => within ?? [])
  return own.some(({ splits }) => splits > 0) ? resampledInterval(own, rateOf, CONFIDENCE)[1] : 0
}

/** NaN for no text. */
export function splitRate(texts: TextMeasure[]): number {
  return Math.max(0, rateOf(texts.map(({ across }) => across)) - ownRate(texts))
}

/** Both texts around the place where they part. */
export function excerptsOf(
  candidate: string,
  reference: string,
  around?: number,
): { candidate: string; reference: string } | undefined {
  const at = firstDifference(candidate, reference)
  return at === undefined
    ? undefined
    : { candidate: textAround(candidate, at, around), reference: textAround(reference, at, around) }
}
