import { isRecord } from '../../base/errors.ts'
import { isTypedArray } from '../../base/tensor.ts'
import { describeValue, formatNumber, plural } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'

/** A part of one position's logits. No token that is left out is likelier than one that is listed, but for those of `also`. */
export interface TopRow {
  /** Token ids, in any order. */
  tokens: ArrayLike<number>
  /** One for each token, before any sampling. */
  logits: ArrayLike<number>
  /** The logarithm of the sum of `exp(logit)` over the whole vocabulary. It is 0 when `logits` are log-probabilities. */
  logSum: number
  /** How many tokens the model has, if that is known. */
  vocabulary?: number | undefined
}

/** Servers round each log-probability. */
const SUM_TOLERANCE = 0.01

const isList = (value: unknown): value is ArrayLike<number> => Array.isArray(value) || isTypedArray(value)

/** A copy, with the likeliest token first. Of equals the lowest id comes first, as it is chosen from a whole row. */
export function readTopRow(raw: unknown): TopRow | Flaw {
  if (!isRecord(raw) || !isList(raw.tokens) || !isList(raw.logits))
    return { flaw: `is ${describeValue(raw)}, not { tokens, logits, logSum }` }
  const { tokens, logits, logSum, vocabulary } = raw as unknown as TopRow
  if (tokens.length === 0 || tokens.length !== logits.length)
    return { flaw: `has ${plural(logits.length, 'logit')} for ${plural(tokens.length, 'token')}` }
  if (vocabulary !== undefined && !Number.isInteger(vocabulary))
    return { flaw: `has ${describeValue(vocabulary)} as the size of its vocabulary` }

  const seen = new Set<number>()
  let listed = 0
  for (let at = 0; at < tokens.length; at++) {
    const [token, logit] = [tokens[at]!, logits[at]!]
    if (!Number.isInteger(token) || token < 0 || token >= (vocabulary ?? 2 ** 32))
      return { flaw: `has ${describeValue(token)} as a token id` }
    if (seen.add(token).size === at) return { flaw: `lists token ${token} twice` }
    if (typeof logit !== 'number' || !(logit < Infinity))
      return { flaw: `has ${describeValue(logit)} at token ${token}` }
    listed += Math.exp(logit - logSum)
  }
  if (!Number.isFinite(logSum)) return { flaw: `has no softmax: its logSum is ${describeValue(logSum)}` }
  if (!(listed > 0 && listed <= 1 + SUM_TOLERANCE))
    return { flaw: `gives its top tokens a probability of ${formatNumber(listed, 4)} in all` }

  const order = Array.from(tokens, (_, at) => at).sort((a, b) => logits[b]! - logits[a]! || tokens[a]! - tokens[b]!)
  return { tokens: order.map((at) => tokens[at]!), logits: order.map((at) => logits[at]!), logSum, vocabulary }
}

/** The `count` likeliest tokens of a whole row, and those of `also`. A NaN anywhere in it shows in `logSum`. */
export function topOf(row: ArrayLike<number>, count: number, also: ArrayLike<number> = []): TopRow {
  let kept: number[] = []
  let floor = -Infinity
  const trim = (): void => {
    kept = kept.sort((a, b) => row[b]! - row[a]! || a - b).slice(0, count)
    floor = row[kept.at(-1)!]!
  }
  for (let token = 0; token < row.length; token++) {
    if ((row[token]! > floor || token < count) && kept.push(token) >= 2 * count) trim()
  }
  trim()
  const tokens = [...new Set([...kept, ...Array.from(also).filter((token) => token < row.length)])]
  return { tokens, logits: tokens.map((token) => row[token]!), logSum: logSumOf(row), vocabulary: row.length }
}

export function logSumOf(logits: ArrayLike<number>): number {
  let top = -Infinity
  for (let at = 0; at < logits.length; at++) if (logits[at]! > top) top = logits[at]!
  let total = 0
  for (let at = 0; at < logits.length; at++) total += Math.exp(logits[at]! - top)
  return top + Math.log(total)
}
