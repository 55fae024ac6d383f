import { GateInputError } from '../../../base/errors.ts'
import { sum } from '../../../base/statistics.ts'
import { formatCount, plural } from '../../../base/text.ts'
import { CountedText, type Tokenizing } from './counted-text.ts'
import type { Filler } from './filler.ts'
import type { NeedleTask } from './task.ts'

/** What stands between the document, or the part of it that a system keeps, and the question. */
export const BEFORE_QUESTION = '\n\n'

export interface BuiltDocument {
  text: string
  tokens: readonly number[]
  /** The tokens of the needle that holds the answer. */
  target: { start: number; end: number } | null
}

export interface DocumentPlan {
  task: Pick<NeedleTask, 'needles' | 'question'>
  /** The tokens of the document and the question together. */
  length: number
  filler: Filler
  /** Moves the needle onto a multiple of this, where one is near its depth. */
  straddle?: number | undefined
  /** Called between blocks of a long document. */
  pause(): Promise<void>
}

/** How far a needle may move to reach a chunk boundary, as a part of the document. */
const MAX_SHIFT = 0.05
const BLOCK_CHARACTERS = 1 << 15
// Room for the tokens that joining a needle to its neighbours can add.
const JOIN_TOKENS = 2
const PADDING = [' and', '.', ' .', ' a', ' ', '\n', 'a']

/** Filler with the needles in it, such that the document and the question are exactly `length` tokens. */
export async function buildDocument(tokenizer: Tokenizing, plan: DocumentPlan): Promise<BuiltDocument> {
  const { task, length, straddle } = plan
  const writer = new Writer(tokenizer, plan)
  const ending = BEFORE_QUESTION + task.question
  const count = async (text: string): Promise<number> => (await tokenizer.tokenize(text)).length
  const sizes: number[] = []
  for (const { text } of task.needles) sizes.push((await count(`\n${text}\n`)) + JOIN_TOKENS)
  const room = length - (await count(ending))
  const spare = room - sum(sizes)
  if (spare < 0) {
    throw new GateInputError(
      `recall: ${plural(length, 'token')} are too few for this task: its needles and question take ${formatCount(length - spare)}`,
    )
  }

  let target: BuiltDocument['target'] = null
  for (const [index, needle] of task.needles.entries()) {
    const size = sizes[index]!
    const before = sum(sizes.slice(0, index))
    let start = before + Math.round(needle.depth * spare)
    if (needle.target && straddle) {
      const half = (size - JOIN_TOKENS) >> 1
      const moved = Math.max(1, Math.round((start + half) / straddle)) * straddle - half
      const fits = moved >= writer.tokens.length && moved <= before + spare
      if (fits && Math.abs(moved - start) <= MAX_SHIFT * room) start = moved
    }
    // A needle has a line of its own, since the filler before it may stop in the middle of a sentence.
    await writer.fill(start, '')
    if (writer.tokens.length > 0) await writer.append('\n')
    start = writer.tokens.length
    await writer.append(needle.text)
    if (needle.target) target = { start, end: writer.tokens.length }
    await writer.append('\n')
  }

  await writer.fill(length, ending)
  await writer.pad(length, ending)
  return { text: writer.text, tokens: writer.tokens, target }
}

class Writer extends CountedText {
  readonly #plan: DocumentPlan
  /** Filler that was drawn and did not fit. It comes next, so that the user's text stays in order. */
  #waiting: string[] = []
  #charactersPerToken = 1
  #charactersWithoutTokens = 0

  constructor(tokenizer: Tokenizing, plan: DocumentPlan) {
    super(tokenizer)
    this.#plan = plan
  }

  /** Adds filler, to the last word that keeps the text and `ending` within `limit` tokens. */
  async fill(limit: number, ending: string): Promise<void> {
    const bulkLimit = limit - ((await this.countWith(ending)) - this.tokens.length) - 2 * JOIN_TOKENS
    // Whole sentences first, in blocks that shrink as the limit nears.
    for (let most = BLOCK_CHARACTERS; ;) {
      const before = this.tokens.length
      const block = this.#draw(Math.min(most, 0.9 * (bulkLimit - before) * this.#charactersPerToken))
      const text = block.join('')
      if (await this.append(text, bulkLimit)) {
        this.#learnRatio(text, this.tokens.length - before)
        await this.#plan.pause()
        continue
      }
      this.#waiting = block.concat(this.#waiting)
      if (block.length === 1) break
      most = Math.min(most, text.length) / 2
    }

    const words = this.#draw(0)[0]!.match(/\s*(?:[A-Za-z0-9]{1,30}|\S)/gu) ?? []
    let [low, high] = [0, words.length]
    while (low < high) {
      const middle = (low + high + 1) >> 1
      if ((await this.countWith(words.slice(0, middle).join('') + ending)) <= limit) low = middle
      else high = middle - 1
    }
    await this.append(words.slice(0, low).join(''))
  }

  /** Adds the last few tokens, which no word of the filler happened to make. */
  async pad(length: number, ending: string): Promise<void> {
    let padding = ''
    let count = await this.countWith(ending)
    while (count !== length) {
      const before = count
      // Where a token is several characters whatever they are, one more character may add none.
      for (const more of [...PADDING, ...PADDING.map((one) => one.repeat(2))]) {
        const next = await this.countWith(padding + more + ending)
        if (next <= count || next > length) continue
        padding += more
        count = next
        break
      }
      if (count === before) {
        throw new Error(`cannot build a prompt of exactly ${plural(length, 'token')}: tokenize() stops at ${count}`)
      }
    }
    await this.append(padding)
  }

  #draw(characters: number): string[] {
    const block: string[] = []
    let size = 0
    do {
      block.push(this.#waiting.shift() ?? this.#plan.filler())
      size += block.at(-1)!.length
    } while (size < characters)
    return block
  }

  #learnRatio(text: string, tokens: number): void {
    if (tokens > 0) this.#charactersPerToken = text.length / tokens
    else if ((this.#charactersWithoutTokens += text.length) > BLOCK_CHARACTERS) {
      throw new Error(
        `tokenize() stops at ${plural(this.tokens.length, 'token')}, however long the text. Turn its truncation off.`,
      )
    }
  }
}
