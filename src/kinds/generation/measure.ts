import { GateInputError } from '../../base/errors.ts'
import { listNames, plural, printable } from '../../base/text.ts'
import { atMost } from '../../base/verdict.ts'
import { EMPTY_REFERENCE, type Flaw } from '../flaw.ts'
import type { Measure, Side } from '../kind.ts'
import { textAround, tokensAround } from './excerpt.ts'
import { isEmpty, type ReadBatch, type ReadGeneration } from './generation.ts'
import { type Drift, findDrift, findSplit, type Parting } from './split.ts'

/** One generation, compared. `error` is 1 when the two sides part, and else the drift. */
export interface GenerationMeasure extends Measure {
  split?: Parting | undefined
  drift?: Drift | undefined
  /** Each side around the split, the reference first. */
  excerpts: string[]
  empty: Side[]
  /** Only one side has log-probabilities. */
  oneSided: boolean
}

export function measureBatch(
  candidates: ReadBatch,
  references: ReadBatch,
  needsScores: boolean,
): GenerationMeasure[] | Flaw {
  if ([...references.values()].every(isEmpty)) return EMPTY_REFERENCE
  const flaw = caseFlaw(candidates, references)
  if (flaw) return { flaw }

  const cases = [...references].map(([id, reference]) => ({
    id,
    reference,
    candidate: comparable(id, candidates.get(id)!, reference),
  }))
  const unscored = cases.find(
    ({ candidate, reference }) => !isEmpty(reference) && !(candidate.logprobs && reference.logprobs),
  )
  if (unscored && needsScores) {
    const flaw = `${inCase(unscored.id)} has no logprobs`.trim()
    return { lead: 'maxError is set, but ', flaw, ...(!unscored.reference.logprobs && { inReference: true }) }
  }
  return cases.map(({ id, ...sides }) => {
    const { candidate, reference } = sides
    const split = findSplit(candidate, reference)
    const drift = findDrift(candidate, reference, split)
    const around = ({ text, tokens }: ReadGeneration): string =>
      split!.character === undefined ? tokensAround(tokens!, split!.token!) : textAround(text!, split!.character)
    return {
      id,
      error: split ? 1 : (drift?.error ?? 0),
      split,
      drift,
      excerpts: split ? [around(reference), around(candidate)] : [],
      empty: (['reference', 'candidate'] as const).filter((side) => isEmpty(sides[side])),
      oneSided: !candidate.logprobs !== !reference.logprobs,
    }
  })
}

/** It has no split, or parts at a near-tie. */
export function agrees({ split, empty }: GenerationMeasure, tieMargin: number): boolean {
  return !split || (split.margin !== undefined && !empty.includes('candidate') && atMost(split.margin, tieMargin))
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

/** What of the candidate can be held to the reference. */
function comparable(id: string | undefined, given: ReadGeneration, reference: ReadGeneration): ReadGeneration {
  const types = [given, reference].map(({ tokens }) => tokens?.length && typeof tokens[0])
  // Ids on one side and spellings on the other say nothing about each other, which leaves the text.
  const candidate: ReadGeneration = types.every(Boolean) && types[0] !== types[1] ? { text: given.text } : given
  if ((['text', 'tokens'] as const).some((field) => candidate[field] !== undefined && reference[field] !== undefined))
    return candidate
  throw new GateInputError(
    `the two sides${inCase(id)} have nothing in common: give both text, or both the same kind of tokens`,
  )
}

function inCase(id: string | undefined): string {
  return id === undefined ? '' : ` in case ${printable(id)}`
}
