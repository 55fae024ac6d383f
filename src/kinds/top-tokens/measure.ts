// Where a side does not list a token, its probability there is unknown, but no higher than that of its least listed one.
// The KL and the error are the least that any two whole rows with these tops can have.
import { sum } from '../../base/statistics.ts'
import { ROUNDING } from '../../base/verdict.ts'
import type { CaseMeasure } from '../distribution/measure.ts'
import type { TopRow } from './row.ts'

/** One side's log-probabilities. */
interface Listed {
  logs: Map<number, number>
  choice: number
  /** No token outside `logs` is above this. */
  ceiling: number
  /** The probability of those tokens together. */
  rest: number
}

/** The rest is 1 less a sum that a runtime may have made in float32, so anything under this is rounding. */
const LEAST_REST = 1e-6

/** Both rows are as `readTopRow` gives them. */
export function measureTops(candidate: TopRow, reference: TopRow): Omit<CaseMeasure, 'id'> {
  const [p, q] = [listedIn(reference), listedIn(candidate)]
  let worst = { option: String(p.choice), reference: NaN, candidate: NaN, error: -1 }
  for (const token of new Set([...p.logs.keys(), ...q.logs.keys()])) {
    const [ours, theirs] = [nearest(q, p, token), nearest(p, q, token)]
    const error = Math.abs(ours - theirs)
    if (error > worst.error) worst = { option: String(token), reference: theirs, candidate: ours, error }
  }
  // An unlisted token counts as 0 here, so that no flip passes for a nearer tie than it is.
  const chances = (side: Listed, other: Listed): [number, number] => [
    Math.exp(side.logs.get(side.choice)!),
    Math.exp(side.logs.get(other.choice) ?? -Infinity),
  ]
  const split = {
    referenceChoice: String(p.choice),
    candidateChoice: String(q.choice),
    reference: chances(p, q),
    candidate: chances(q, p),
  }
  const splits = p.choice === q.choice ? [] : [split]
  return { ...worst, kl: leastKl(p, q), decisions: 1, splits, rounding: ROUNDING.float32 }
}

function listedIn({ tokens, logits, logSum }: TopRow): Listed {
  const logs = Array.from(logits, (logit) => logit - logSum)
  return {
    logs: new Map(logs.map((log, at) => [tokens[at]!, log])),
    choice: tokens[0]!,
    ceiling: logs.at(-1)!,
    rest: Math.max(0, 1 - sum(logs.map(Math.exp))),
  }
}

/** A side's probability of a token. If it is unlisted: the nearest to the other side's that it can be. */
function nearest(side: Listed, other: Listed, token: number): number {
  return Math.exp(side.logs.get(token) ?? Math.min(side.ceiling, other.logs.get(token)!))
}

/**
 * The KL is least when all that is unknown has one ratio of p to q, as far as the ceilings allow. So a candidate that
 * gathers the rest on one token shows, though the two rests are equal. The sum is the problem's Lagrange dual, which
 * is a lower bound at any ratio.
 */
function leastKl(p: Listed, q: Listed): number {
  const alone = (side: Listed, other: Listed): number[] =>
    [...side.logs].filter(([token]) => !other.logs.has(token)).map(([, log]) => log)
  const [onlyP, onlyQ] = [alone(p, q), alone(q, p)]
  const guessP = (logQ: number, logRatio: number): number => Math.min(p.ceiling, logQ + logRatio)
  const guessQ = (logP: number, logRatio: number): number => Math.min(q.ceiling, logP - logRatio)
  const rests = (logRatio: number): [number, number] => [
    onlyQ.reduce((rest, log) => rest - Math.exp(guessP(log, logRatio)), p.rest),
    onlyP.reduce((rest, log) => rest - Math.exp(guessQ(log, logRatio)), q.rest),
  ]

  let [low, high] = [Math.log(LEAST_REST), -Math.log(LEAST_REST)]
  while (high - low > 1e-7) {
    const middle = (low + high) / 2
    const [restP, restQ] = rests(middle)
    if (restP + LEAST_REST >= Math.exp(middle) * (restQ + LEAST_REST)) low = middle
    else high = middle
  }
  const [restP, restQ] = rests(low)
  let kl = restP * low - restQ * Math.expm1(low)
  for (const [token, log] of p.logs) kl += term(log, q.logs.get(token) ?? guessQ(log, low))
  for (const log of onlyQ) kl += term(guessP(log, low), log)
  return Math.max(kl, 0)
}

/** `p log(p / q) - p + q`, from the logarithms, since a probability that underflows would make it infinite. */
function term(logP: number, logQ: number): number {
  const p = Math.exp(logP)
  return (p > 0 ? p * (logP - logQ) : 0) + (Math.exp(logQ) - p)
}
