import type { WithAbilities } from '../../backends/open.ts'
import { GateInputError } from '../../base/errors.ts'
import { formatCount, plural, printable } from '../../base/text.ts'
import { OutputFaults } from '../../kinds/distribution/faults.ts'
import { isMeasured, type Measure, measureCase } from '../../kinds/distribution/measure.ts'
import { readRow } from '../../kinds/distribution/shapes.ts'
import { firstDifference } from '../../kinds/generation/split.ts'
import type { Session } from '../engine/session.ts'
import type { ForcedText } from './options.ts'
import { type AgreementRow, type BySide, callSide, orSkipped, type Side, Skip } from './row.ts'

export type Scorers = BySide<WithAbilities<'tokenize' | 'scoreTokens'>>

export interface PlacedText {
  position: number
  name: string
  text: ForcedText
}

export interface TextRun {
  session: Session
  sides: Scorers
  fromPosition: number
  plantFaults: boolean
}

const LOGITS = { activation: 'softmax', independent: false, needs: 'choice' } as const

/** Forces the reference's tokens through both sides, and compares the logits after each as they arrive. */
export async function measureTexts(texts: PlacedText[], run: TextRun): Promise<AgreementRow[]> {
  const rows: AgreementRow[] = []
  for (const one of texts) {
    const index = /^\d+$/.test(one.name) ? Number(one.name) : one.name
    rows.push(await orSkipped({ position: one.position, suite: 'texts', index }, () => measureText(one, run)))
  }
  return rows
}

async function measureText(
  { name, text }: PlacedText,
  { session, sides, fromPosition, plantFaults }: TextRun,
): Promise<Pick<AgreementRow, 'measures' | 'tokenFault' | 'planted'>> {
  const id = `text ${name}`
  const tokens =
    typeof text === 'string' ? await callSide('reference', id, () => sides.reference.tokenize(text)) : [...text]
  if (tokens.length <= fromPosition)
    throw new Skip(`it has ${plural(tokens.length, 'token')}, and none from position ${fromPosition}`)
  const mismatch = await findMismatch(sides, id, text, tokens)
  if (mismatch?.fatal) return { measures: [{ id: name, fault: mismatch.text }], tokenFault: mismatch.text }

  const spell = speller(sides.reference)
  const faults = plantFaults ? new OutputFaults('logits') : undefined
  const measures: Measure[] = []
  const planted: Record<string, Measure[]> = {}
  let tokenFault = mismatch?.text
  const [references, candidates] = [stream('reference', sides, id, tokens), stream('candidate', sides, id, tokens)]
  try {
    for (let at = 0; at <= tokens.length; at++) {
      session.signal.throwIfAborted()
      session.progress(`${printable(id)}, token ${formatCount(at)} of ${formatCount(tokens.length)}`)
      const reference = await references.next()
      const candidate = await candidates.next()
      const rowCount = `${at < tokens.length ? plural(at, 'row') : 'more rows'} of logits for ${plural(tokens.length, 'token')}`
      const shouldEnd = at === tokens.length
      if (Boolean(reference.done) !== shouldEnd)
        throw new GateInputError(`the reference gave ${rowCount} of ${printable(id)}`)
      if (Boolean(candidate.done) !== shouldEnd) measures.push({ id: name, fault: `has ${rowCount}` })
      if (reference.done || candidate.done) break
      if (at < fromPosition) continue

      const place = `${name}@${at} after ${await spell(String(tokens[at]))}`
      const [p, q] = [reference.value, candidate.value].map((row) => readRow(row) ?? 'is not a row of logits')
      if (typeof p === 'object' && typeof q === 'object' && p.values.length !== q.values.length) {
        tokenFault = `has ${formatCount(q.values.length)} tokens in its vocabulary, and the reference ${formatCount(p.values.length)}`
        measures.push({ id: name, fault: tokenFault })
        break
      }
      const measure = measureCase(place, q!, p!, LOGITS)
      measures.push(await withTokenNames(measure, spell))
      const faulty = isMeasured(measure)
        ? faults?.plant(candidate.value, (values) => measureCase(place, { values }, p!, LOGITS))
        : []
      for (const [fault, one] of faulty ?? []) (planted[fault] ??= []).push(one)
    }
  } finally {
    await Promise.allSettled([references.return(undefined), candidates.return(undefined)])
  }
  return { measures, ...(tokenFault && { tokenFault }), ...(faults && { planted }) }
}

async function* stream(side: Side, sides: Scorers, id: string, tokens: number[]): AsyncGenerator<Float32Array> {
  const rows = (async function* () {
    yield* sides[side].scoreTokens([...tokens])
  })()
  try {
    for (;;) {
      const next = await callSide(side, id, () => rows.next())
      if (next.done) return
      // The reference's row waits while the candidate runs, and the two may share a buffer.
      yield side === 'reference' && next.value instanceof Float32Array ? next.value.slice() : next.value
    }
  } finally {
    await rows.return()
  }
}

/** `fatal` when the same ids mean other text, so that their logits cannot be compared. */
async function findMismatch(
  { reference, candidate }: Scorers,
  id: string,
  text: ForcedText,
  tokens: number[],
): Promise<{ text: string; fatal: boolean } | undefined> {
  const canSpell = reference.detokenize !== undefined && candidate.detokenize !== undefined
  if (canSpell) {
    const ours = await callSide('reference', id, () => reference.detokenize!(tokens))
    const theirs = await callSide('candidate', id, () => candidate.detokenize!(tokens))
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
  const theirs = await callSide('candidate', id, () => candidate.tokenize(text))
  const at = firstDifference(tokens, theirs)
  if (at === undefined) return undefined
  const from = (ids: number[]): string => `[${ids.slice(at, at + 4).join(', ')}]`
  return {
    text: `gets other tokens from position ${at}: ${from(theirs)}, against the reference's ${from(tokens)}`,
    fatal: !canSpell,
  }
}

type Spell = (token: string) => Promise<string>

function speller(reference: Scorers['reference']): Spell {
  const known = new Map<string, string>()
  return async (token) => {
    if (!known.has(token)) {
      // A padded vocabulary has rows that no token spells.
      const text = await (async () => reference.detokenize?.([Number(token)]))().catch(() => undefined)
      known.set(token, text && !text.includes('\ufffd') ? `"${text}"` : `#${token}`)
    }
    return known.get(token)!
  }
}

async function withTokenNames(measure: Measure, spell: Spell): Promise<Measure> {
  if (!isMeasured(measure)) return measure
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
