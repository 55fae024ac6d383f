import { sum } from '../../base/statistics.ts'
import { ROUNDING } from '../../base/verdict.ts'
import { type Flaw, isFlaw } from '../flaw.ts'
import { wantsJson } from '../reply/chat.ts'
import type { ReplyMeasure } from '../reply/limits.ts'
import { excerptsOf, measureText, rateOf } from '../reply/splits.ts'
import { hasValues, jsonIn, otherValue } from '../reply/values.ts'
import { kind as topKind } from '../top-tokens/index.ts'
import type { Answered, ChatMethod, Step } from './answered.ts'
import { type ReplyEnd, measureEnding } from './ends.ts'

/** A sum over the tokens of one reply. */
export interface Total {
  total: number
  tokens: number
}

/** One conversation. Its tokens are summed here, so that intervals resample by conversation. */
export interface ChatMeasure extends ReplyMeasure {
  method: ChatMethod
  kl?: Total
  flips?: Total
  regret?: Total
  /** Beside stored answers: the regret of all of its reply under its own logits. */
  ownRegret?: Total
  /** Only where the request or the candidate has something to validate: `true`, or what is wrong. */
  valid?: true | string
  ending: ReplyEnd
  /** The reference gave other tool calls or JSON when it was asked again. */
  wavers?: true
  /** Neither side wrote anything. */
  silent?: true
}

export const meanOf = (totals: (Total | undefined)[]): number =>
  sum(totals.map((one) => one?.total ?? 0)) / sum(totals.map((one) => one?.tokens ?? 0))

export function measureChat(candidate: Answered, reference: Answered): Omit<ChatMeasure, 'id'> | Flaw {
  const forced = reference.rows && measureRows(candidate, reference)
  if (isFlaw(forced)) return forced
  const { reply } = candidate
  const references = [reference.reply, ...(reference.repeats ?? [])]
  const asked = wantsJson(reference.request)

  const others = references.map((one) => otherValue(reply, one, asked))
  const values = hasValues(reply, reference.reply, asked) && (others.includes(undefined) || others[0]!)
  const wavers = references.some((one) => otherValue(one, reference.reply, asked))
  const isChecked = asked || reply.calls.length > 0 || candidate.invalid !== undefined
  const alsoTheirs = candidate.invalid && reference.invalid ? ". The reference's is invalid too" : ''
  const valid = isChecked && (candidate.invalid ? candidate.invalid + alsoTheirs : true)

  const hasText = (reply.text + reference.reply.text).trim() !== ''
  const isFree = hasText && !asked && jsonIn(reference.reply, false) === undefined
  const texts = references.map(({ text }) => text)
  const text = isFree && !candidate.steps ? measureText(reply.text, texts) : undefined
  const [regret, ownRegret] = [candidate.steps, candidate.ownSteps].map((steps) => steps && regretOf(steps))
  const ending = measureEnding(candidate, reference)

  const isWrong = typeof values === 'string' || typeof valid === 'string' || ending.wrong !== undefined
  const distances = [forced?.kl, regret, ownRegret].map((one) => (one?.tokens ? meanOf([one]) : 0))
  return {
    error: Math.max(Number(isWrong), ...distances, text ? rateOf([text.across]) : 0),
    rounding: ROUNDING.float32,
    method: reference.method,
    ...forced,
    ...(regret && { regret }),
    ...(ownRegret && { ownRegret }),
    ...(values && { values }),
    ...(valid && { valid }),
    ...(text && { text }),
    ...(wavers && { wavers }),
    ...(!hasText && !values && { silent: true }),
    excerpts: excerptsOf(reply.text, reference.reply.text, 18),
    ending,
  }
}

const regretOf = (steps: Step[]): Total => ({ total: sum(steps.map(({ regret }) => regret)), tokens: steps.length })

function measureRows(candidate: Answered, reference: Answered): { kl: Total; flips: Total } | Flaw {
  const tokens = reference.rows!.length
  const [kl, flips] = [0, 0].map((total) => ({ total, tokens })) as [Total, Total]
  for (const [at, row] of reference.rows!.entries()) {
    const found = [topKind.measure(candidate.rows![at]!, row, {})].flat()[0]!
    if (isFlaw(found)) return { ...found, flaw: `${found.flaw}, at token ${at} of the reference's reply` }
    kl.total += found.kl!
    flips.total += found.splits.length
  }
  return { kl, flips }
}
