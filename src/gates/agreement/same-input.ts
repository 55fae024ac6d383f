// Whether the two sides were fed the same tokens for a case, and whether either cut it.
import type { InputTokens } from '../../backends/backend.ts'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { countOf, formatCount, plural, printable } from '../../base/text.ts'
import { describeOtherTokens } from '../../tasks/other-tokens.ts'
import type { BySide } from '../../tasks/task.ts'

/** What a case's row keeps of its tokens. */
export interface Fed {
  /** On a case that the two sides read differently: how. */
  mismatch?: string
  /** Their vocabularies differ in size, so other ids are to be expected. */
  otherVocabulary?: true
  /** A side cut the input. */
  cut?: true
  /** Under `truncate`: a side cannot say whether it did. */
  cutUnknown?: true
}

type FedRow = Fed & { suite: string; index: number | string; skipped?: string }

/** A side that cannot show its tokens has `undefined`. */
export function compareFed(fed: BySide<unknown>, truncate: boolean): Fed {
  const [reference, candidate] = (['reference', 'candidate'] as const).map((side) => {
    const tokens = fed[side]
    if (tokens == null) return undefined
    if (isRecord(tokens) && Array.isArray(tokens.sequences) && tokens.sequences.every(Array.isArray))
      return tokens as unknown as InputTokens
    throw new GateInputError(`the ${side}'s inputTokens must give { sequences, cut, vocabulary }`)
  })
  const found: Fed = {
    ...((reference?.cut || candidate?.cut) && { cut: true }),
    ...(truncate && !(reference && candidate) && { cutUnknown: true }),
  }
  const mismatch = reference && candidate && findMismatch(candidate, reference)
  if (!mismatch) return found
  return { ...found, mismatch, ...(reference.vocabulary !== candidate.vocabulary && { otherVocabulary: true }) }
}

function findMismatch(candidate: InputTokens, reference: InputTokens): string | undefined {
  const { length } = reference.sequences
  if (candidate.sequences.length !== length)
    return `reads ${plural(candidate.sequences.length, 'sequence')}, and the reference ${formatCount(length)}`
  for (const [at, theirs] of reference.sequences.entries()) {
    const ours = candidate.sequences[at]!
    const difference = describeOtherTokens(ours, theirs)
    if (!difference) continue
    if ((candidate.cut || reference.cut) && ours.length !== theirs.length)
      return `reads ${plural(ours.length, 'token')}, and the reference ${formatCount(theirs.length)}, after a cut`
    return length > 1 ? `${difference}, in pair ${at}` : difference
  }
  return undefined
}

const MISMATCHES_SHOWN = 3

/** The lines that lead a failure. `fails` when the difference is a failure by itself. */
export function otherTokens(rows: FedRow[], sameTokens: boolean): { lines: string[]; fails: boolean } {
  const differing = rows.filter(({ mismatch }) => mismatch)
  if (differing.length === 0) return { lines: [], fails: false }
  const fails = sameTokens && differing.some(({ otherVocabulary }) => !otherVocabulary)
  const lines = [
    `the two sides read other tokens in ${countOf(differing.length, rows.length, 'case')}`,
    ...differing
      .slice(0, MISMATCHES_SHOWN)
      .map(({ suite, index, mismatch }) => `  on ${printable(`${suite}/${index}`)}, the candidate ${mismatch}`),
    `  Compare their tokenizer files, prompts and lengths.${fails ? ' If the difference is meant, set sameTokens: false.' : ''}`,
  ]
  return { lines, fails }
}

export function fedNotes(rows: FedRow[], sameTokens: boolean): string[] {
  const share = (has: keyof Fed): string | undefined => {
    const { length } = rows.filter((row) => row[has])
    return length > 0 ? countOf(length, rows.length, 'case') : undefined
  }
  const [cut, unknown, other] = [share('cut'), share('cutUnknown'), share('mismatch')]
  const why = sameTokens ? 'their vocabularies differ' : 'sameTokens is false'
  return [
    cut && `${cut} cut to fit the model, so the rest of their text was not read`,
    unknown && `in ${unknown} a side could not show its tokens, so its cuts were not counted`,
    other && !otherTokens(rows, sameTokens).fails && `the two sides read other tokens in ${other}, and ${why}`,
  ].flatMap((note) => note || [])
}
