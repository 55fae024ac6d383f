import type { Awaitable } from '../../../backends/backend.ts'

export interface Tokenizing {
  tokenize(text: string): Awaitable<number[]>
  detokenize(tokens: number[]): Awaitable<string>
}

type Counter = Pick<Tokenizing, 'tokenize'>

/** What adding some text does: it may change the last tokens, so it drops those and adds its own. */
interface Change {
  kept: number
  added: number[]
}

const LEAD_CHARACTERS = 256
const TOKENS_THAT_MUST_AGREE = 8
const BLOCK_CHARACTERS = 1 << 15

/**
 * A growing text and its tokens. Tokenising millions of characters in one call is slow and takes much memory, and
 * pieces tokenised apart do not add up, since tokens form across the joins. So each piece is tokenised together with
 * the end of the text before it.
 */
export class CountedText {
  readonly tokens: number[] = []
  readonly #tokenizer: Counter
  readonly #pieces: string[] = []
  #lead = ''
  #leadTokens: number[] = []

  constructor(tokenizer: Counter) {
    this.#tokenizer = tokenizer
  }

  get text(): string {
    return this.#pieces.join('')
  }

  /** How many tokens there would be with `text` added. */
  async countWith(text: string): Promise<number> {
    const { kept, added } = await this.#change(text)
    return kept + added.length
  }

  /** Adds `text`, unless that would make more than `limit` tokens. */
  async append(text: string, limit = Infinity): Promise<boolean> {
    const { kept, added } = await this.#change(text)
    if (kept + added.length > limit) return false
    this.tokens.length = kept
    for (const token of added) this.tokens.push(token)
    this.#pieces.push(text)

    const end = this.#lead + text
    this.#lead = end.slice(wholeCharacter(end, Math.max(0, end.length - LEAD_CHARACTERS)))
    this.#leadTokens = await this.#tokenizer.tokenize(this.#lead)
    // Where the tokens at the end depend on text further back, only the whole text will do.
    const agrees = (token: number, index: number, last: number[]): boolean =>
      token === this.tokens.at(index - last.length)
    if (!this.#leadTokens.slice(-TOKENS_THAT_MUST_AGREE).every(agrees)) {
      this.#lead = this.text
      this.#leadTokens = [...this.tokens]
    }
    return true
  }

  async #change(text: string): Promise<Change> {
    const joined = await this.#tokenizer.tokenize(this.#lead + text)
    let same = 0
    while (same < this.#leadTokens.length && joined[same] === this.#leadTokens[same]) same++
    return { kept: this.tokens.length - (this.#leadTokens.length - same), added: joined.slice(same) }
  }
}

/** The tokens of a text of any length. */
export async function tokenizeLong(tokenizer: Counter, text: string): Promise<number[]> {
  if (text.length <= 8 * BLOCK_CHARACTERS) return tokenizer.tokenize(text)
  const counted = new CountedText(tokenizer)
  for (let start = 0; start < text.length; start += BLOCK_CHARACTERS) {
    await counted.append(text.slice(wholeCharacter(text, start), wholeCharacter(text, start + BLOCK_CHARACTERS)))
  }
  return counted.tokens
}

/** Steps back from the middle of a surrogate pair. */
function wholeCharacter(text: string, index: number): number {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00 && index > 0 ? index - 1 : index
}
