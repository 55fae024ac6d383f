// Some servers list log-probabilities from after their sampler, which can hide a change in the model's own.
import { sum } from '../../base/statistics.ts'
import { formatNumber, plural } from '../../base/text.ts'
import type { Client } from './client.ts'
import type { TopToken } from './sampler.ts'

/** No model puts its second token this far below certainty, and float32 could not hold it. */
const RULED_OUT = -100
/** No model's list falls from a likelier token than this straight to nothing. */
const CLIFF = -15
/** A lead over the second token, in nats, that may come from a small temperature which a server takes in place of 0. */
const SHARP = 20
/** What rounding may add to a sum of probabilities, or take from it. */
const ROUNDING = 0.01
const FILTERS = ['top_p', 'top_k', 'min_p']
const CURE = "Have it report the model's own (vLLM: --logprobs-mode raw_logprobs)"

/** Members under which a sampler leaves the probabilities as they are. */
export const UNSAMPLED: object = { temperature: 1, ...Object.fromEntries(FILTERS.map((name) => [name, undefined])) }

const isRuledOut = (logprob: unknown): boolean => typeof logprob === 'number' && logprob <= RULED_OUT
const massOf = (logprobs: number[]): number => sum(logprobs.map((logprob) => Math.exp(logprob)))

/** Throws if in every row one token has all the probability, as after greedy sampling. */
export function refuseGreedy(client: Client, rows: number[][], cure = ''): void {
  if (!rows.every((row) => row.length > 1 && row.filter(isRuledOut).length >= row.length - 1)) return
  throw client.error(
    `gave one token all the probability, so these log-probabilities are those after sampling, and would hide any change. ${CURE}${cure}.`,
  )
}

/** Throws if in every row a few tokens share all the probability and the others are ruled out, as after top-k or top-p. */
export function refuseFiltered(client: Client, rows: number[][]): void {
  const keptIn = (row: number[]): number[] => row.filter((logprob) => !isRuledOut(logprob))
  const isFiltered = (row: number[]): boolean => {
    const kept = keptIn(row)
    return kept.length < row.length && kept.every((one) => one > CLIFF) && Math.abs(massOf(kept) - 1) < ROUNDING
  }
  if (rows.every(isFiltered)) throw filteredError(client, keptIn(rows[0]!).length)
}

function filteredError(client: Client, kept: number): Error {
  return client.error(
    `gave ${plural(kept, 'token')} all the probability, so these log-probabilities are those after top-k, top-p or a grammar, and could hide a change. ${CURE}, or turn those off.`,
  )
}

/** Whether a request with these members could have shaped this list. Only asking again with `UNSAMPLED` can tell. */
export function mayBeSampled(members: Record<string, unknown>, top: TopToken[]): boolean {
  if (members.temperature !== 0) return members.temperature !== 1 || FILTERS.some((name) => members[name] !== undefined)
  const [first = 0, second = first] = top.map(({ logprob }) => logprob).sort((a, b) => b - a)
  return first - second > SHARP
}

/** Throws if `top` is `unsampled` at this temperature, or after a filter. A server's noise does neither. */
export function refuseSampled(client: Client, temperature: unknown, top: TopToken[], unsampled: TopToken[]): void {
  const logprobsIn = (list: TopToken[]): Map<string, number> =>
    new Map(
      list
        .filter(({ logprob }) => logprob > RULED_OUT)
        .map(({ token, logprob }) => [token, logprob] as const)
        // Of two tokens with one spelling, the likelier counts.
        .sort(([, a], [, b]) => a - b),
    )
  const [asked, own] = [logprobsIn(top), logprobsIn(unsampled)]
  const shared = [...asked.keys()].filter((token) => own.has(token))
  const [ours, theirs] = [shared.map((token) => asked.get(token)!), shared.map((token) => own.get(token)!)]
  const spreadOf = (logprobs: number[]): number => logprobs.length * Math.max(...logprobs) - sum(logprobs)

  // A temperature divides every gap between two tokens. Half of that effect is taken as proof.
  const expected = typeof temperature === 'number' && temperature > 0 ? Math.abs(Math.log(temperature)) : Math.log(2)
  const stretch = spreadOf(ours) / spreadOf(theirs)
  if (temperature !== 1 && spreadOf(theirs) > 0.1 && Math.abs(Math.log(stretch)) > Math.max(expected / 2, 0.05)) {
    throw client.error(
      `puts its log-probabilities ${formatNumber(stretch)} times as far apart as at temperature 1, so they are those after sampling, and could hide a change. ${CURE}, or give extraBody: { temperature: 1 }.`,
    )
  }
  if (asked.size < own.size && massOf(ours) > 1 - ROUNDING / 10 && massOf(theirs) < 1 - ROUNDING)
    throw filteredError(client, asked.size)
}
