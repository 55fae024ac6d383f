const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`
const RUNS = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`, 'gu')

/** How often each term occurs. A term is a word, or two neighbouring characters in a script that does not part its words. */
export function countTerms(text: string): Map<string, number> {
  const counts = new Map<string, number>()
  const add = (term: string): void => void counts.set(term, (counts.get(term) ?? 0) + 1)
  const lower = text.toLowerCase()
  // Unicode classes are several times slower, and most text needs none.
  if (!/[^ -~\s]/.test(lower)) {
    lower.match(/[a-z0-9]+/g)?.forEach(add)
    return counts
  }
  for (const [run, unspaced] of lower.matchAll(RUNS)) {
    const characters = unspaced ? Array.from(run) : []
    if (characters.length < 2) add(run)
    for (let at = 1; at < characters.length; at++) add(characters[at - 1]! + characters[at]!)
  }
  return counts
}

/** BM25's weight for a term that `holders` of `total` texts hold. */
export function rarity(holders: number, total: number): number {
  return Math.log(1 + (total - holders + 0.5) / (holders + 0.5))
}
