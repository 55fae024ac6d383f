export interface Random {
  /** Uniform in [0, 1). */
  next(): number
  /** A whole number from 0 to `bound - 1`. */
  below(bound: number): number
  pick<T>(items: readonly T[]): T
  shuffled<T>(items: readonly T[]): T[]
}

/** The same parts give the same sequence on every platform. Pass a seed, and whatever tells this stream from others. */
export function seededRandom(...parts: readonly (number | string)[]): Random {
  let state = 0x811c9dc5
  for (const character of parts.join('\0')) state = Math.imul(state ^ character.codePointAt(0)!, 0x01000193)

  // A Weyl sequence through MurmurHash3's finaliser.
  const next = (): number => {
    state = (state + 0x9e3779b9) | 0
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b)
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35)
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32
  }
  const below = (bound: number): number => Math.floor(next() * bound)

  return {
    next,
    below,
    pick: (items) => items[below(items.length)]!,
    shuffled(items) {
      const result = [...items]
      for (let last = result.length - 1; last > 0; last--) {
        const other = below(last + 1)
        ;[result[last], result[other]] = [result[other]!, result[last]!]
      }
      return result
    },
  }
}
