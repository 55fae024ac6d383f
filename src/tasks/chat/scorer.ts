import type { Abilities } from '../../backends/backend.ts'
import { topTokensOf } from '../../backends/top-tokens.ts'
import { plural } from '../../base/text.ts'
import type { Step } from '../../kinds/chat/answered.ts'
import { isFlaw, sayFlaw } from '../../kinds/flaw.ts'
import type { Side } from '../../kinds/kind.ts'
import { readTopRow, type TopRow } from '../../kinds/top-tokens/row.ts'
import type { Sides } from '../task.ts'

/** No text holds it, and no token joins it to another character. */
const SEPARATOR = '\u0007'

/** A token is among the likely ones within this many logits of the best, and this many places. */
export const [LIKELY_GAP, LIKELY_COUNT] = [4, 24]

/** A likely token at one position, as text. */
export interface Likely {
  token: number
  spelling: string
  regret: number
}

/** A reply's tokens without its end token, and the row before each and after the last. */
export interface Scored {
  tokens: number[]
  rows: TopRow[]
}

/** One side, as the model that scores the replies to one conversation. */
export class Scorer {
  readonly prompt: number[]
  /** The tokens that end the reference's replies. */
  readonly ends: number[]
  readonly #ask: <T>(call: (model: Abilities) => T | Promise<T>) => Promise<T>
  #separator: Promise<number[]> | undefined

  constructor(sides: Sides, side: Side, id: string, prompt: number[], ends: number[]) {
    this.prompt = prompt
    this.ends = ends
    this.#ask = (call) => sides.call(side, id, () => call(sides[side]))
  }

  /** The tokens of a text that follows another, so with no space put in front. */
  async tokenize(text: string): Promise<number[]> {
    const separator = await this.#separatorTokens()
    const tokens = Array.from(await this.#ask((model) => model.tokenize!(SEPARATOR + text)))
    return tokens.slice(separator.every((token, at) => tokens[at] === token) ? separator.length : 0)
  }

  /** The text of each list of tokens, spaces and all. It takes one call, which matters to a server and to a recording. */
  async spell(lists: number[][]): Promise<string[]> {
    const separator = (await this.#separatorTokens()).slice(-1)
    const text = await this.#ask((model) => model.detokenize!(lists.flatMap((list) => [...separator, ...list])))
    const spellings = text.split(SEPARATOR).slice(1)
    if (spellings.length === lists.length) return spellings
    const each: string[] = []
    for (const list of lists) each.push(await this.#ask((model) => model.detokenize!([...list])))
    return each
  }

  async likelyIn(rows: TopRow[]): Promise<Likely[][]> {
    const likely = rows.map(({ tokens, logits }) =>
      Array.from(tokens, (token, at) => ({ token, regret: logits[0]! - logits[at]! }))
        .slice(0, LIKELY_COUNT)
        .filter(({ regret }) => regret <= LIKELY_GAP),
    )
    const tokens = [...new Set(likely.flat().map(({ token }) => token))]
    const spellings = await this.spell(tokens.map((token) => [token]))
    const byToken = new Map(tokens.map((token, at) => [token, spellings[at]!]))
    return likely.map((row) => row.map((one) => ({ ...one, spelling: byToken.get(one.token)! })))
  }

  /** The rows before each of a reply's tokens from `from` on, and the one after its last. */
  rows(reply: number[], from: number, count: number, named: boolean): Promise<TopRow[]> {
    const positions = reply.length + 1 - from
    const also = Array.from({ length: positions }, (_, at) => [...reply.slice(from + at, from + at + 1), ...this.ends])
    const request = { tokens: [...this.prompt, ...reply], from: this.prompt.length - 1 + from, count }
    return this.#ask(async (model) => {
      const rows: TopRow[] = []
      for await (const raw of topTokensOf(model, named ? { ...request, also } : request)) {
        const row = readTopRow(raw)
        if (isFlaw(row)) throw new Error(sayFlaw('a row of top tokens', row))
        if (rows.push(row) > positions) break
      }
      if (rows.length === positions) return rows
      throw new Error(`it gave ${plural(rows.length, 'row')} of top tokens for ${plural(positions, 'position')}`)
    })
  }

  /** With no token, the reply ends here. A token that is not listed counts as the least likely that is. */
  step({ tokens, logits }: TopRow, token?: number): Step {
    const listed = Array.from(tokens)
    const least = logits[Array.from(logits).findLastIndex(Number.isFinite)]!
    const regretOf = (one: number | undefined): number =>
      logits[0]! - Math.max(least, logits[listed.indexOf(one!)] ?? least)
    const toEnd = this.ends.length > 0 ? Math.min(...this.ends.map(regretOf)) : undefined
    const known = { runnerUp: regretOf(listed[1]), toEnd }
    return token === undefined ? { ...known, regret: toEnd ?? 0, ends: true } : { ...known, regret: regretOf(token) }
  }

  #separatorTokens(): Promise<number[]> {
    return (this.#separator ??= this.#ask(async (model) => Array.from(await model.tokenize!(SEPARATOR))))
  }
}
