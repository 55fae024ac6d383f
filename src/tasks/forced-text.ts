import { deepCopy } from '../base/copy.ts'
import { GateInputError } from '../base/errors.ts'
import { is } from '../base/options.ts'
import { formatCount, plural, printable } from '../base/text.ts'
import type { Case } from '../formats/manifest.ts'
import { kind } from '../kinds/distribution/index.ts'
import type { CaseMeasure } from '../kinds/distribution/measure.ts'
import { readRow, type Row } from '../kinds/distribution/shapes.ts'
import { type Flaw, isFlaw } from '../kinds/flaw.ts'
import { firstDifference } from '../kinds/generation/split.ts'
import type { Side } from '../kinds/kind.ts'
import { kind as topKind } from '../kinds/top-tokens/index.ts'
import type { TopRow } from '../kinds/top-tokens/row.ts'
import { describeOtherTokens } from './other-tokens.ts'
import { compareSettings, isSettings, type ModelSetting } from './settings/index.ts'
import { type Spell, speller } from './spelling.ts'
import { type BySide, type Mismatch, type Note, type Sides, Skip, type StreamTask } from './task.ts'
import { type Forced, otherVocabulary, topPairs } from './top-pairs.ts'

/** A text, or its tokens. */
export type ForcedText = string | readonly number[]

export interface ForcedTextOptions {
  /** For language models: every position of these is compared. A list, or an object by name. */
  texts?: readonly ForcedText[] | Readonly<Record<string, ForcedText>>
  /** With `texts`: the positions before this one, counted from 0, are only context. Default 0. */
  fromPosition?: number
  /** With `texts`: compare only so many of the reference's likeliest tokens, and the rest as one. The KL is then a lower bound. */
  topTokens?: number
  /** With `texts` and `chat`: the settings that may differ between the two sides. The result notes each change. */
  acceptChanges?: readonly ModelSetting[]
}

const FORCING = {
  options: { fromPosition: is.count, topTokens: is.positiveCount, acceptChanges: isSettings },
  reading: () => ({ activation: 'softmax', whole: true }),
  noun: 'text',
  unit: 'position',
  sameInput: { check: 'reads the same tokens', passed: 'the two sides have the same tokens and vocabulary size' },
  checkNames: { 'agrees on choice': 'agrees on the top token' },
} satisfies Partial<StreamTask<Case, Row, ForcedTextOptions>>

/** Teacher forcing: the reference's tokens go through both sides, and the logits after each are compared. */
export const forcedText: StreamTask<Case, Row, ForcedTextOptions> = {
  ...FORCING,
  kind,
  needs: ['tokenize', 'scoreTokens'],
  pairs: alongText(wholeRows),
}

/** The same with `topTokens`. */
export const forcedTops: StreamTask<Case, TopRow, ForcedTextOptions> = {
  ...FORCING,
  kind: topKind,
  needs: ['tokenize', 'topTokens'],
  bare: ({ tokens, logits, logSum }) => [tokens[0], logits[0], logSum],
  pairs: alongText(topRows),
}

export function casesFromTexts(texts: NonNullable<ForcedTextOptions['texts']>): Case[] {
  return Object.entries(texts).map(([id, state]) => ({
    id,
    suite: 'texts',
    index: /^\d+$/.test(id) ? Number(id) : id,
    state,
  }))
}

/** Both sides' outputs after the token at `at`. */
type Position<Value> = BySide<Value | Flaw> & { at: number }

type Positions<Value> = (
  sides: Sides,
  id: string,
  forced: Forced,
  options: ForcedTextOptions,
) => AsyncIterable<Position<Value> | Note | Flaw | (Mismatch & Flaw)>

/** Checks that both sides read a text alike, and names each of its positions. */
function alongText<Value>(positions: Positions<Value>): StreamTask<Case, Value, ForcedTextOptions>['pairs'] {
  type Pairs = StreamTask<Case, Value, ForcedTextOptions>['pairs']

  const pairs: Pairs = async function* (one, sides, options) {
    const { fromPosition: from = 0 } = options
    const text = one.state as ForcedText
    // Each text carries these, so that no shard or skip can lose them.
    yield* await compareSettings(sides, options.acceptChanges)
    // Until its tokens are known, its characters stand for them.
    let outputs = text.length
    try {
      const tokens = Array.from(
        typeof text === 'string'
          ? await sides.call('reference', `text ${one.id}`, () => sides.reference.tokenize!(text))
          : text,
      )
      outputs = Math.max(0, tokens.length - from)
      if (outputs === 0) throw new Skip(`it has ${plural(tokens.length, 'token')}, and none from position ${from}`)
      yield* along(one, { tokens, from }, sides, options)
    } catch (error) {
      throw error instanceof Skip ? new Skip(error.message, { by: error.by, outputs }) : error
    }
    if (from > 0) yield { note: `fromPosition left the first ${plural(from, 'position')} of each text uncompared` }
  }

  async function* along(
    { id: name, state }: Case,
    { tokens, from }: Forced,
    sides: Sides,
    options: ForcedTextOptions,
  ): ReturnType<Pairs> {
    const [id, text] = [`text ${name}`, state as ForcedText]
    const mismatch = await findMismatch(sides, id, text, tokens)
    if (mismatch) yield { mismatch: mismatch.text }
    if (mismatch?.fatal) return yield { id: name, flaw: mismatch.text }

    const spell = speller(sides)
    for await (const found of positions(sides, id, { tokens, from }, options)) {
      if ('mismatch' in found) yield { mismatch: found.mismatch }
      if ('note' in found) yield found
      else if (isFlaw(found)) yield { id: name, flaw: found.flaw }
      else {
        const { at, ...pair } = found
        const place = `${name}@${at} after ${await spell(String(tokens[at]))}`
        yield { id: place, ...pair, name: (measure: CaseMeasure) => withTokenNames(measure, spell) }
      }
    }
  }
  return pairs
}

async function* topRows(
  sides: Sides,
  id: string,
  forced: Forced,
  { topTokens }: ForcedTextOptions,
): ReturnType<Positions<TopRow>> {
  for await (const found of topPairs(sides, id, { reference: forced, candidate: forced }, topTokens!))
    yield 'at' in found ? { ...found, at: forced.from + found.at } : found
}

async function* wholeRows(sides: Sides, id: string, { tokens, from }: Forced): ReturnType<Positions<Row>> {
  const [references, candidates] = [stream('reference', sides, id, tokens), stream('candidate', sides, id, tokens)]
  try {
    for (let at = 0; at <= tokens.length; at++) {
      sides.step(`${printable(id)}, token ${formatCount(at)} of ${formatCount(tokens.length)}`)
      const [p, q] = [await references.next(), await candidates.next()]
      const rowCount = `${at < tokens.length ? plural(at, 'row') : 'more rows'} of logits for ${plural(tokens.length, 'token')}`
      const shouldEnd = at === tokens.length
      if (Boolean(p.done) !== shouldEnd) throw new GateInputError(`the reference gave ${rowCount} of ${printable(id)}`)
      if (Boolean(q.done) !== shouldEnd) yield { flaw: `has ${rowCount}` }
      if (p.done || q.done) return
      if (at < from) continue

      const [reference, candidate] = [readLogits(p.value), readLogits(q.value)]
      if (!isFlaw(reference) && !isFlaw(candidate) && reference.values.length !== candidate.values.length)
        return yield otherVocabulary(candidate.values.length, reference.values.length)
      yield { at, reference, candidate }
    }
  } finally {
    await Promise.allSettled([references.return(undefined), candidates.return(undefined)])
  }
}

const readLogits = (row: unknown): Row | Flaw => readRow(row) ?? { flaw: 'is not a row of logits' }

async function* stream(side: Side, sides: Sides, id: string, tokens: number[]): AsyncGenerator<Float32Array> {
  const rows = (async function* () {
    yield* sides[side].scoreTokens!([...tokens])
  })()
  try {
    for (;;) {
      const next = await sides.call(side, id, () => rows.next())
      if (next.done) return
      // The reference's row waits while the candidate runs, and the two may share a buffer.
      yield side === 'reference' ? deepCopy(next.value) : next.value
    }
  } finally {
    await rows.return()
  }
}

/** `fatal` when the same ids mean other text, so that their logits cannot be compared. */
async function findMismatch(
  sides: Sides,
  id: string,
  text: ForcedText,
  tokens: number[],
): Promise<{ text: string; fatal: boolean } | undefined> {
  const { reference, candidate } = sides
  const canSpell = reference.detokenize !== undefined && candidate.detokenize !== undefined
  if (canSpell) {
    const ours = await sides.call('reference', id, () => reference.detokenize!([...tokens]))
    const theirs = await sides.call('candidate', id, () => candidate.detokenize!([...tokens]))
    // Tokenizers differ on whether a first token keeps its leading space.
    const at = firstDifference(ours.trimStart(), theirs.trimStart())
    if (at !== undefined) {
      const around = (spelled: string): string => printable(spelled.trimStart().slice(Math.max(0, at - 10)), 30)
      return {
        text: `has another vocabulary: the reference's tokens for "${around(ours)}" spell "${around(theirs)}"`,
        fatal: true,
      }
    }
  }
  if (typeof text !== 'string') return undefined
  const theirs = await sides.call('candidate', id, () => candidate.tokenize!(text))
  const other = describeOtherTokens(theirs, tokens)
  return other === undefined ? undefined : { text: other, fatal: !canSpell }
}

async function withTokenNames(measure: CaseMeasure, spell: Spell): Promise<CaseMeasure> {
  const splits = []
  for (const split of measure.splits) {
    splits.push({
      ...split,
      referenceChoice: await spell(split.referenceChoice),
      candidateChoice: await spell(split.candidateChoice),
    })
  }
  return { ...measure, option: await spell(measure.option), splits }
}
