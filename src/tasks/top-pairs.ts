import type { TopTokensRequest } from '../backends/backend.ts'
import { topTokensOf } from '../backends/top-tokens.ts'
import { GateInputError } from '../base/errors.ts'
import { formatCount, plural, printable } from '../base/text.ts'
import { type Flaw, isFlaw } from '../kinds/flaw.ts'
import type { Side } from '../kinds/kind.ts'
import { readTopRow, type TopRow } from '../kinds/top-tokens/row.ts'
import type { BySide, Mismatch, Note, Sides } from './task.ts'

/** What a side is forced along. The two may differ before `from`, as under two chat templates, and go on alike. */
export type Forced = Pick<TopTokensRequest, 'tokens' | 'from'>

/** `at` counts from each side's `from`. */
export type TopPair = BySide<TopRow | Flaw> & { at: number }

/**
 * The reference's `count` likeliest tokens at each position, beside the candidate's. The reference runs to its end first, so
 * that the candidate can be asked for the same tokens. It ends after a flaw, which is the candidate's.
 */
export async function* topPairs(
  sides: Sides,
  id: string,
  forced: BySide<Forced>,
  count: number,
): AsyncGenerator<TopPair | Note | Flaw | (Mismatch & Flaw)> {
  const positions = forced.reference.tokens.length - forced.reference.from
  const rowCount = (rows: number): string =>
    `${rows > positions ? 'more rows' : plural(rows, 'row')} of top tokens for ${plural(positions, 'position')}`
  const fewest = { reference: count, candidate: count }

  async function* rowsOf(side: Side, also?: number[][]): AsyncGenerator<TopRow | Flaw> {
    const { tokens, from } = forced[side]
    const rows = topTokensOf(sides[side], { tokens: [...tokens], from, count, ...(also && { also }) })
    try {
      for (let at = 0; at <= positions; at++) {
        sides.step(`${printable(id)}, position ${formatCount(at)} of ${formatCount(positions)} in the ${side}`)
        const next = await sides.call(side, id, () => rows.next())
        if (next.done) return
        const row = readTopRow(next.value)
        if (!isFlaw(row) && row.tokens.length !== row.vocabulary)
          fewest[side] = Math.min(fewest[side], row.tokens.length)
        yield row
      }
    } finally {
      await rows.return(undefined).catch(() => {})
    }
  }

  const references: (TopRow | Flaw)[] = []
  for await (const row of rowsOf('reference')) references.push(isFlaw(row) ? row : firstOf(row, count))
  if (references.length !== positions)
    throw new GateInputError(`the reference gave ${rowCount(references.length)} of ${printable(id)}`)

  let at = 0
  let sized = true
  const also = references.map((row) => (isFlaw(row) ? [] : Array.from(row.tokens)))
  for await (const candidate of rowsOf('candidate', also)) {
    const reference = references[at++]
    if (!reference) break
    if (!isFlaw(reference) && !isFlaw(candidate)) {
      if (candidate.vocabulary === undefined || reference.vocabulary === undefined) sized = false
      else if (candidate.vocabulary !== reference.vocabulary)
        return yield otherVocabulary(candidate.vocabulary, reference.vocabulary)
    }
    yield { at: at - 1, reference, candidate }
  }
  if (at !== positions) yield { flaw: `has ${rowCount(at)}` }

  yield {
    note: `only the top ${plural(count, 'token')} of each position were compared, so the KL and the errors are lower bounds`,
  }
  for (const [side, given] of Object.entries(fewest)) {
    if (given < count)
      yield {
        note: `the ${side} gave only ${formatCount(given)} of the ${formatCount(count)} top tokens that were asked for, and those were used`,
      }
  }
  if (!sized)
    yield {
      note: "the sizes of the two vocabularies were not compared, since a side's topTokens does not give its own",
    }
}

export function otherVocabulary(candidate: number, reference: number): Mismatch & Flaw {
  const flaw = `has ${formatCount(candidate)} tokens in its vocabulary, and the reference ${formatCount(reference)}`
  return { mismatch: flaw, flaw }
}

function firstOf(row: TopRow, count: number): TopRow {
  return { ...row, tokens: Array.from(row.tokens).slice(0, count), logits: Array.from(row.logits).slice(0, count) }
}
