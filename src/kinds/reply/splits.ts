// Free text with no model to score it. Two greedy replies say nothing of each other once they part, so what is counted
// is how often they part: splits for each word up to there.
import { resampledInterval, sum } from '../../base/statistics.ts'
import { printable } from '../../base/text.ts'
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
  replies: { candidate: string; reference: string }
}

/** Scripts that put no space between words count by character. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`
const WORD = new RegExp(String.raw`[${UNSPACED}]|[^\s${UNSPACED}]+`, 'gu')

/** The candidate's rate is as noisy as the reference's own, so it is held to the far end of a wide interval. */
const CONFIDENCE = 0.998
/** Honest replies part at their first word up to so many times as often as at any other. */
const FIRST_WORD = 3

export function measureText(candidate: string, references: string[]): TextMeasure {
  const pairs = references.flatMap((one, at) => references.slice(at + 1).map((other) => [one, other] as const))
  const across = splitsOf(references.map((one) => [candidate, one]))
  const replies = { candidate, reference: references[0]! }
  return { across, replies, ...(pairs.length > 0 && { within: splitsOf(pairs) }) }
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

const partsAtOnce = ({ across }: TextMeasure): boolean => across.splits === across.words

/**
 * NaN for no text. A reply that is wholly another adds only one word to the count, and sound ones would swamp it. So the
 * share of such replies bounds the rate from below, and a stray reply makes it 1.
 */
export function splitRate(texts: TextMeasure[], own = ownRate(texts)): number {
  if (straysIn(texts).length > 0) return 1
  const atOnce = texts.filter(partsAtOnce).length / texts.length
  return Math.max(0, Math.max(rateOf(texts.map(({ across }) => across)), atOnce / FIRST_WORD) - own)
}

/** Replies that no rounding explains: one text for several cases, such as a gateway's error, or another case's reply. */
function straysIn(texts: TextMeasure[]): string[] {
  const references = new Set(texts.map(({ replies }) => replies.reference))
  const inPlaceOf = new Map<string, Set<string>>()
  for (const { candidate, reference } of texts.filter(partsAtOnce).map(({ replies }) => replies))
    inPlaceOf.set(candidate, (inPlaceOf.get(candidate) ?? new Set()).add(reference))
  // Short replies, such as a label, recur by chance.
  const isStray = (text: string, cases: number, words = text.match(WORD)?.length ?? 0): boolean =>
    references.has(text) ? words >= 5 : words >= 2 && cases > 1
  return [...inPlaceOf].flatMap(([text, replaced]) => (isStray(text, replaced.size) ? text : []))
}

export function sayStrays(texts: TextMeasure[]): string | false {
  const [first] = straysIn(texts)
  return (
    first !== undefined &&
    `"${printable(first, 40)}" answers several cases, or another one than its own. Look for an error or a cache in between.`
  )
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
