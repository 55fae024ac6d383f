import type { LibraryModel, TokenizerStage } from './stage.ts'

/** Spells one word as tokens, each with the number of the word's UTF-16 units that it covers. */
export type SpellWord = (word: string) => { id: number; length: number }[]

const BYTE_TOKEN = /^<0x[\dA-F]{2}>$/

/** `library` is the JavaScript library's model, which is used where it agrees with the Rust one. */
export function modelOf(stage: TokenizerStage, library: LibraryModel): SpellWord {
  if (Array.isArray(stage.vocab)) return unigram(stage)
  if (stage.merges && stage.continuing_subword_prefix)
    throw new Error('a BPE model with a continuing_subword_prefix is not supported')

  const ids = library.tokens_to_ids
  const unknown = ids.get(stage.unk_token ?? library.unk_token)
  // Rust drops a character that it cannot spell before it merges, so the neighbours may join.
  const drops = stage.merges && unknown === undefined && !stage.byte_fallback && !stage.end_of_word_suffix
  const prefix: string = stage.continuing_subword_prefix ?? ''

  function bytesOfUnknown(rest: string): number {
    if (!stage.merges) return Buffer.byteLength(rest)
    let bytes = 0
    for (const character of rest) {
      if (bytes > 0 && (!stage.fuse_unk || ids.has(character))) break
      bytes += Buffer.byteLength(character)
    }
    return bytes
  }

  // Rust places a token by the bytes of those before it, so one after a dropped character is placed too early there too.
  return (word) => {
    const known = drops ? word.replace(/[^]/gu, (character) => (ids.has(character) ? character : '')) : word
    let [end, owed] = [0, 0]
    return library([known]).map((token, at) => {
      const [id, start] = [ids.get(token) ?? unknown!, end]
      if (id === unknown) owed += bytesOfUnknown(word.slice(start))
      else if (stage.byte_fallback && BYTE_TOKEN.test(token)) owed += 1
      else owed += Buffer.byteLength(token.slice(at > 0 ? prefix.length : 0))
      while (owed > 0 && end < word.length) {
        const character = String.fromCodePoint(word.codePointAt(end)!)
        end += character.length
        owed -= Buffer.byteLength(character)
      }
      return { id, length: end - start }
    })
  }
}

// Rust's JSON reader rounds the digits and then divides, so it can be one bit off. That bit decides between spellings
// that have the same tokens in another order, as a run of dashes does.
function asRustReads(score: number): number {
  const [whole, fraction = ''] = String(score).split('.')
  return fraction.includes('e') ? score : Number(whole + fraction) / Number(`1e${fraction.length}`)
}

// The JavaScript library's Unigram has other scores for unknown text, and no byte fallback.
function unigram({ vocab, unk_id: unknown, byte_fallback: byBytes }: TokenizerStage): SpellWord {
  const pieces = (vocab as [string, number][]).map(([text, score]) => [text, asRustReads(score)] as const)
  const ids = new Map(pieces.map(([text], id) => [text, id]))
  const longest = pieces.reduce((most, [text]) => Math.max(most, text.length), 0)
  const unknownScore = pieces.reduce((least, [, score]) => Math.min(least, score), Infinity) - 10

  function bestSpelling(word: string): string[] {
    const best = Array.from<{ score: number; start: number; id: number } | undefined>({ length: word.length + 1 })
    let start = 0
    const offer = (end: number, id: number, own: number): void => {
      const score = own + (best[start]?.score ?? 0)
      if (!best[end] || score > best[end].score) best[end] = { score, start, id }
    }
    for (const character of word) {
      for (let end = start + character.length; end <= Math.min(word.length, start + longest); end++) {
        const id = ids.get(word.slice(start, end))
        if (id !== undefined) offer(end, id, pieces[id]![1])
      }
      if (!ids.has(character)) offer(start + character.length, unknown, unknownScore)
      start += character.length
    }

    const spelling: string[] = []
    for (let end = word.length; end > 0; end = start) {
      start = best[end]!.start
      if (best[end]!.id === unknown) while (start > 0 && best[start]!.id === unknown) start = best[start]!.start
      spelling.push(word.slice(start, end))
    }
    return spelling.reverse()
  }

  const byteId = (byte: number): number | undefined =>
    ids.get(`<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`)
  return (word) =>
    bestSpelling(word).flatMap((text) => {
      const bytes = byBytes && !ids.has(text) ? Array.from(Buffer.from(text), byteId) : [undefined]
      const spelled = bytes.includes(undefined) ? [ids.get(text) ?? (unknown as number)] : (bytes as number[])
      return spelled.map((id, at) => ({ id, length: at === 0 ? text.length : 0 }))
    })
}
