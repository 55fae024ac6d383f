export interface Paired<T> {
  /** Each with the place, among the keys, of the one that paired it. */
  pairs: [then: T, now: T, by: number][]
  gone: T[]
  added: T[]
}

/** Pairs items that have the same key, in order, and what is left by the next key. An item without a key waits. */
export function pairUp<T>(then: T[], now: T[], keys: ((item: T) => string | undefined)[]): Paired<T> {
  const pairs: Paired<T>['pairs'] = []
  const added = new Set(now)
  let gone = then
  for (const [by, keyOf] of keys.entries()) {
    const waiting = new Map<string | undefined, T[]>()
    for (const item of [...added].reverse()) {
      const key = keyOf(item)
      if (key !== undefined) (waiting.get(key) ?? waiting.set(key, []).get(key)!).push(item)
    }
    gone = gone.filter((item) => {
      const other = waiting.get(keyOf(item))?.pop()
      if (other === undefined) return true
      pairs.push([item, other, by])
      return !added.delete(other)
    })
  }
  return { pairs, gone, added: [...added] }
}
