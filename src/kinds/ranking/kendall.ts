import { countBelow } from '../../base/statistics.ts'

/**
 * Tau-b, and how many pairs were excused: one that is near on both sides counts in the reference's order. A candidate that
 * ties everything scores 0. Only near pairs are visited, and the others are counted by rank.
 */
export function kendall(
  candidate: number[],
  reference: number[],
  areNear: (one: number, other: number) => boolean,
): { tau: number | null; excused: number } {
  const order = [...reference.keys()].sort((a, b) => reference[a]! - reference[b]!)
  const [ours, theirs] = [order.map((at) => candidate[at]!), order.map((at) => reference[at]!)]
  const sorted = Float64Array.from(ours).sort()
  const ranks = ours.map((score) => countBelow(sorted, score))
  // The candidate's ranks of the first `lower` documents, which the reference puts below the current one.
  const tally = new Tally(order.length)
  let [lower, agreement, ourPairs, theirPairs, excused] = [0, 0, 0, 0, 0]

  for (const [at, rank] of ranks.entries()) {
    while (theirs[lower]! < theirs[at]!) tally.add(ranks[lower++]!)
    agreement += tally.below(rank) - (lower - tally.below(rank + 1))
    ourPairs += rank
    theirPairs += lower

    for (let other = at - 1; other >= 0 && areNear(theirs[at]!, theirs[other]!); other--) {
      const [ourSign, theirSign] = [Math.sign(ours[at]! - ours[other]!), other < lower ? 1 : 0]
      if (ourSign === theirSign || !areNear(ours[at]!, ours[other]!)) continue
      excused++
      agreement += (theirSign - ourSign) * theirSign
      ourPairs += theirSign - Math.abs(ourSign)
    }
  }
  return { tau: theirPairs === 0 ? null : ourPairs && agreement / Math.sqrt(ourPairs * theirPairs), excused }
}

/** A Fenwick tree of ranks. */
class Tally {
  readonly #counts: Uint32Array

  constructor(size: number) {
    this.#counts = new Uint32Array(size + 1)
  }

  add(rank: number): void {
    for (let at = rank + 1; at < this.#counts.length; at += at & -at) this.#counts[at]!++
  }

  below(rank: number): number {
    let count = 0
    for (let at = rank; at > 0; at -= at & -at) count += this.#counts[at]!
    return count
  }
}
