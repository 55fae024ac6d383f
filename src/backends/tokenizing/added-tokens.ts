import { type Aligned, part } from './aligned.ts'
import { WORD_CHARACTER } from './pre-tokenizers.ts'

export interface AddedToken {
  id: number
  content: string
  special?: boolean
  normalized?: boolean
  single_word?: boolean
  lstrip?: boolean
  rstrip?: boolean
}

/** A stretch of text, with an `id` when it is an added token. */
export type Stretch = Aligned & { id?: number }

const ENDS_IN_WORD = new RegExp(`[${WORD_CHARACTER}]$`, 'u')
const STARTS_IN_WORD = new RegExp(`^[${WORD_CHARACTER}]`, 'u')
const isSpace = (character = ''): boolean => /\p{White_Space}/u.test(character)

/** Cuts these tokens out of a text: the leftmost first, and of those the longest. */
export function addedTokenSplitter(tokens: AddedToken[]): (source: Aligned) => Stretch[] {
  const byContent = new Map(tokens.filter(({ content }) => content).map((token) => [token.content, token]))
  if (byContent.size === 0) return (source) => [source]
  const longestFirst = [...byContent.keys()].sort((one, other) => other.length - one.length)
  const pattern = new RegExp(longestFirst.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|'), 'g')

  return (source) => {
    const { text } = source
    const stretches: Stretch[] = []
    let done = 0
    for (const { index, 0: content } of text.matchAll(pattern)) {
      const { id, single_word, lstrip, rstrip } = byContent.get(content)!
      let [start, end] = [index, index + content.length]
      const [before, after] = [text.slice(Math.max(0, start - 2), start), text.slice(end, end + 2)]
      if (single_word && (ENDS_IN_WORD.test(before) || STARTS_IN_WORD.test(after))) continue
      if (lstrip) while (start > done && isSpace(text[start - 1])) start--
      if (rstrip) while (isSpace(text[end])) end++
      if (start > done) stretches.push(part(source, done, start))
      stretches.push({ ...part(source, start, end), id })
      done = end
    }
    return done < text.length ? [...stretches, part(source, done)] : stretches
  }
}
