import { isDeepStrictEqual } from 'node:util'

// By length. Common words, so that the count of tokens changes little.
const WORDS = ['a', 'so', 'sun', 'calm', 'river', 'garden', 'morning', 'pleasant', 'beautiful', 'afternoons']

/** Other words and digits, with every length and all punctuation kept. */
function reword(text: string): string {
  return text
    .replace(/\p{L}+/gu, (word) => {
      const other = WORDS[word.length - 1] ?? ''.padEnd(word.length, 'landscape')
      return other === word ? 'x'.repeat(word.length) : other
    })
    .replace(/\d/g, (digit) => String((Number(digit) % 9) + 1))
}

type Leaf = string | number | boolean

function mapLeaves(state: unknown, change: (leaf: Leaf) => Leaf): unknown {
  return JSON.parse(JSON.stringify(state), (_key, value: unknown) =>
    typeof value === 'object' ? value : change(value as Leaf),
  )
}

/**
 * The state with the middle third of its values changed. Its start, its end, its keys and its length stay, since those
 * are what a careless cache goes by. `undefined` when there is nothing to change.
 */
export function changeMiddle(state: unknown): unknown {
  let total = 0
  const original = mapLeaves(state, (leaf) => {
    total += Array.from(String(leaf)).length
    return leaf
  })
  const [from, to] = [Math.ceil(total / 3), Math.floor((2 * total) / 3)]

  let offset = 0
  const changed = mapLeaves(state, (leaf) => {
    const characters = Array.from(String(leaf))
    const [start, end] = [Math.max(0, from - offset), Math.min(characters.length, to - offset)]
    offset += characters.length
    if (start >= end) return leaf
    if (typeof leaf === 'boolean') return !leaf
    if (typeof leaf === 'number') return Number(String(leaf).replace(/\d/, reword))
    const part = (first: number, last?: number): string => characters.slice(first, last).join('')
    return part(0, start) + reword(part(start, end)) + part(end)
  })
  return isDeepStrictEqual(changed, original) ? undefined : changed
}
