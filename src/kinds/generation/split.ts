import type { ReadGeneration } from './generation.ts'

/** The largest difference in a token's probability while the two sides had the same history. */
export interface Drift {
  error: number
  position: number
  token: string
  /** Absent on the side whose top list leaves the token out. */
  reference: number | undefined
  candidate: number | undefined
}

export interface Parting {
  /** The index of the first differing token, and of the first differing UTF-16 unit of the text. */
  token: number | undefined
  character: number | undefined
  /** The side that stops where the other goes on. */
  endsEarly: 'candidate' | 'reference' | undefined
  /** The larger of the gaps by which each side prefers its own token to the other's. Infinite when one is not listed. */
  margin: number | undefined
  /** The tool calls differ, which no tie excuses. `character` is then a place in those. */
  inCalls?: true
}

/** Where two generations first part, in the fields that both have. */
export function findSplit(candidate: ReadGeneration, reference: ReadGeneration): Parting | undefined {
  const token = firstDifference(candidate.tokens, reference.tokens)
  const character = firstDifference(candidate.text, reference.text)
  if (token === undefined && character === undefined) return undefined

  const endsAt = ({ tokens, text }: ReadGeneration): boolean =>
    token === undefined ? text!.length === character : tokens!.length === token
  const endsEarly = endsAt(candidate) ? 'candidate' : endsAt(reference) ? 'reference' : undefined
  const hasTop = ({ logprobs }: ReadGeneration): boolean => (logprobs?.[token!]?.size ?? 0) > 1
  if (token === undefined || !hasTop(candidate) || !hasTop(reference)) {
    return { token, character, endsEarly, margin: undefined }
  }

  const gap = (own: ReadGeneration, other: ReadGeneration): number => {
    const listed = own.logprobs![token]!
    const [ours, theirs] = [own, other].map(({ tokens }) => listed.get(String(tokens![token])))
    if (theirs === undefined) return Infinity
    // Measured from the top, so that two unlikely samples of similar probability are no tie.
    return Math.exp(extreme(listed, Math.max)) - Math.exp(Math.min(ours!, theirs))
  }
  return { token, character, endsEarly, margin: Math.max(gap(candidate, reference), gap(reference, candidate)) }
}

/** Compares the probabilities up to and including the split, after which the two histories differ. */
export function findDrift(candidate: ReadGeneration, reference: ReadGeneration, split?: Parting): Drift | undefined {
  if (!candidate.logprobs || !reference.logprobs) return undefined
  const end = Math.min(candidate.logprobs.length, reference.logprobs.length, (split?.token ?? Infinity) + 1)
  let worst: Drift | undefined

  for (let position = 0; position < end; position++) {
    const sides = [reference.logprobs[position]!, candidate.logprobs[position]!]
    // A token that a top list leaves out is at most as likely as that list's last one.
    const ceilings = sides.map((listed) => (listed.size > 1 ? Math.exp(extreme(listed, Math.min)) : 1))
    for (const token of new Set(sides.flatMap((listed) => [...listed.keys()]))) {
      const [ours, theirs] = sides.map((listed) => (listed.has(token) ? Math.exp(listed.get(token)!) : undefined))
      const error =
        ours === undefined
          ? theirs! - ceilings[0]!
          : theirs === undefined
            ? ours - ceilings[1]!
            : Math.abs(ours - theirs)
      if (error > (worst?.error ?? -Number.MIN_VALUE)) {
        worst = { error, position, token, reference: ours, candidate: theirs }
      }
    }
  }
  return worst
}

function extreme(listed: Map<string, number>, pick: (a: number, b: number) => number): number {
  return [...listed.values()].reduce((a, b) => pick(a, b))
}

export function firstDifference(
  a: ArrayLike<unknown> | undefined,
  b: ArrayLike<unknown> | undefined,
): number | undefined {
  if (a === undefined || b === undefined) return undefined
  let index = 0
  while (index < a.length && index < b.length && a[index] === b[index]) index++
  return index === a.length && index === b.length ? undefined : index
}
