import { GateInputError } from '../../base/errors.ts'
import { listNames, plural, printable } from '../../base/text.ts'
import { atMost } from '../../base/verdict.ts'
import { EMPTY_REFERENCE, type Flaw } from '../flaw.ts'
import type { Measure, Side } from '../kind.ts'
import { textAround, tokensAround } from './excerpt.ts'
import { isEmpty, type ReadBatch, type ReadGeneration } from './generation.ts'
import { type Drift, findDrift, findSplit, firstDifference, type Parting } from './split.ts'

/** One generation, compared. `error` is 1 when the two sides part, and else the drift. */
export interface GenerationMeasure extends Measure {
  split?: Parting | undefined
  drift?: Drift | undefined
  /** Each side around the split, the reference first. */
  excerpts: string[]
  empty: Side[]
  /** Only one side has log-probabilities. */
  oneSided: boolean
  /** The members of either side that were not read. */
  unread?: string[]
}

export function measureBatch(
  candidates: ReadBatch,
  references: ReadBatch,
  needsScores: boolean,
): GenerationMeasure[] | Flaw {
  if ([...references.values()].every(isEmpty)) return EMPTY_REFERENCE
  const flaw = caseFlaw(candidates, references)
  if (flaw) return { flaw }

  const cases = [...references].map(([id, reference]) => ({ id, ...comparable(id, candidates.get(id)!, reference) }))
  const unscored = cases.find(
    ({ candidate, reference }) => !isEmpty(reference) && !(candidate.logprobs && reference.logprobs),
  )
  if (unscored && needsScores) {
    const flaw = `${inCase(unscored.id)} has no logprobs`.trim()
    return { lead: 'maxError is set, but ', flaw, ...(!unscored.reference.logprobs && { inReference: true }) }
  }
  return cases.map(({ id, ...sides }) => {
    const { candidate, reference } = sides
    const written = findSplit(candidate, reference)
    const drift = findDrift(candidate, reference, written)
    const character = firstDifference(candidate.calls ?? '', reference.calls ?? '')
    const split: Parting | undefined =
      character === undefined
        ? written
        : { token: undefined, character, endsEarly: undefined, margin: undefined, inCalls: true }
    const around = ({ text, tokens, calls }: ReadGeneration): string => {
      if (split!.inCalls) return calls ? textAround(calls, character!) : 'calls no tool'
      return split!.character === undefined ? tokensAround(tokens!, split!.token!) : textAround(text!, split!.character)
    }
    const unread = [...(reference.unread ?? []), ...(candidate.unread ?? [])]
    return {
      id,
      error: split ? 1 : (drift?.error ?? 0),
      split,
      drift,
      excerpts: split ? [around(reference), around(candidate)] : [],
      empty: (['reference', 'candidate'] as const).filter((side) => isEmpty(sides[side])),
      oneSided: !candidate.logprobs !== !reference.logprobs,
      ...(unread.length > 0 && { unread }),
    }
  })
}

/** It has no split, or parts at a near-tie. */
export function agrees({ split, empty }: GenerationMeasure, tieMargin: number): boolean {
  return !split || (split.margin !== undefined && !empty.includes('candidate') && atMost(split.margin, tieMargin))
}

/** In a batch, a case that agrees without one token in common is no match, and no difference either. */
export function showsNothing(one: GenerationMeasure, tieMargin: number): boolean {
  return one.id !== undefined && agrees(one, tieMargin) && (one.split ? one.split.token === 0 : one.empty.length === 2)
}

/** The share that agree, of the cases that show something. */
export function matchRate(cases: GenerationMeasure[], tieMargin: number): number {
  const telling = cases.filter((one) => !showsNothing(one, tieMargin))
  return telling.length === 0 ? 1 : telling.filter((one) => agrees(one, tieMargin)).length / telling.length
}

/** The cases whose probabilities break `maxError`, worst first. */
export function drifted(cases: GenerationMeasure[], maxError: number | false): GenerationMeasure[] {
  const over = cases.filter(({ drift }) => drift && maxError !== false && !atMost(drift.error, maxError))
  return over.sort((a, b) => b.drift!.error - a.drift!.error)
}

function caseFlaw(candidates: ReadBatch, references: ReadBatch): string | undefined {
  if ([...candidates.values()].every(isEmpty)) return 'is empty'
  const size = (batch: ReadBatch): string => (batch.has(undefined) ? 'one generation' : `a batch of ${batch.size}`)
  if (candidates.has(undefined) !== references.has(undefined))
    return `is ${size(candidates)}, and the reference ${size(references)}`
  const only = (batch: ReadBatch, other: ReadBatch, verb: string): string[] => {
    const ids = [...batch.keys()].filter((id) => !other.has(id)) as string[]
    return ids.length > 0 ? [`${verb} ${plural(ids.length, 'case')} (${listNames(ids)})`] : []
  }
  return [...only(references, candidates, 'lacks'), ...only(candidates, references, 'also has')].join(', and ')
}

/** What of the two sides can be held to each other. */
function comparable(id: string | undefined, ...sides: ReadGeneration[]): Record<Side, ReadGeneration> {
  const byBytes = sides.every(({ spelled }) => spelled)
  const [given, reference] = sides.map((one) => (byBytes ? one : (one.spelled ?? one))) as [
    ReadGeneration,
    ReadGeneration,
  ]
  const types = [given, reference].map(({ tokens }) => tokens?.length && typeof tokens[0])
  // Ids on one side and spellings on the other say nothing about each other, which leaves the text.
  const candidate: ReadGeneration =
    types.every(Boolean) && types[0] !== types[1] ? { ...given, tokens: undefined, logprobs: undefined } : given
  if ((['text', 'tokens'] as const).some((field) => candidate[field] !== undefined && reference[field] !== undefined))
    return { candidate, reference }
  throw new GateInputError(
    `the two sides${inCase(id)} have nothing in common: give both text, or both the same kind of tokens`,
  )
}

function inCase(id: string | undefined): string {
  return id === undefined ? '' : ` in case ${printable(id)}`
}
