import { GateInputError } from '../../base/errors.ts'
import { checkOptions, is, rule, type Rules } from '../../base/options.ts'
import { describeValue, listNames, plural, printable } from '../../base/text.ts'
import { atLeast, atMost, broken, type BrokenVerdict, type Verdict } from '../../base/verdict.ts'
import { casesOf, type Generations, isEmpty, readBatch, type ReadBatch, type ReadGeneration } from './generation.ts'
import { type ComparedCase, describeFindings } from './message.ts'
import { findDrift, findSplit } from './split.ts'

/** Giving one limit never lifts another. Every limit is inclusive. */
export interface GenerationLimits {
  /** The share of cases that must agree. Default 1. */
  minMatchRate?: number
  /**
   * With top log-probabilities on both sides, a split agrees when each side gives the other's token a probability within
   * this of its own top. Default 0.02.
   */
  tieMargin?: number
  /** With log-probabilities on both sides, the largest change in a token's probability up to the split. Default 0.02. */
  maxError?: number | false
}

export interface GenerationVerdict extends Verdict {
  compared: true
  cases: number
  /** The cases that agree, those that part at a near-tie included. */
  matches: number
  nearTies: number
  matchRate: number
  /** Absent without log-probabilities on both sides. */
  maxError?: number
}

export const GENERATION_RULES: Rules<GenerationLimits> = {
  minMatchRate: rule('a number above 0 and at most 1', (value) => value !== 0 && is.fraction(value) === undefined),
  tieMargin: is.fraction,
  maxError: is.either(is.fraction, is.oneOf(false)),
}

/** The comparison behind `toAgreeOnGeneration`. */
export function compareGenerationOutputs(
  candidate: Generations,
  reference: Generations,
  given: GenerationLimits = {},
): GenerationVerdict | BrokenVerdict {
  checkOptions('toAgreeOnGeneration', given, GENERATION_RULES)
  const { minMatchRate = 1, tieMargin = 0.02, maxError = 0.02 } = given

  const references = readBatch('reference', checkedCases('reference', reference))
  if ('flaw' in references) throw new GateInputError(references.flaw)
  if ([...references.values()].every(isEmpty)) {
    throw new GateInputError('the reference is empty, so there is nothing to compare')
  }
  const candidates = readBatch('candidate', checkedCases('candidate', candidate))
  if ('flaw' in candidates) return broken(candidates.flaw)
  const flaw = caseFlaw(candidates, references)
  if (flaw) return broken(flaw)

  const cases = [...references].map(([id, one]) => compareCase(id, candidates.get(id)!, one, tieMargin))
  const unscored = cases.find((one) => !isEmpty(one.reference) && !(one.candidate.logprobs && one.reference.logprobs))
  if (unscored && typeof given.maxError === 'number') {
    if (unscored.reference.logprobs)
      return broken(`maxError is set, but the candidate${inCase(unscored.id)} has no logprobs`)
    throw new GateInputError(`maxError is set, but the reference${inCase(unscored.id)} has no logprobs`)
  }

  const earliness = ({ split }: ComparedCase): number => split!.token ?? split!.character!
  const parted = cases.filter(({ split, nearTie }) => split && !nearTie).sort((a, b) => earliness(a) - earliness(b))
  const scored = cases.filter(({ drift }) => drift).sort((a, b) => b.drift!.error - a.drift!.error)
  const drifted = scored.filter(({ drift }) => maxError !== false && !atMost(drift!.error, maxError))
  const matches = cases.length - parted.length
  const ratePass = atLeast(matches / cases.length, minMatchRate)
  const message = describeFindings({ cases, parted, drifted, ratePass, limits: { minMatchRate, tieMargin, maxError } })

  return {
    pass: ratePass && drifted.length === 0,
    compared: true,
    message,
    cases: cases.length,
    matches,
    nearTies: cases.filter(({ nearTie }) => nearTie).length,
    matchRate: matches / cases.length,
    ...(scored[0] && { maxError: scored[0].drift!.error }),
  }
}

function checkedCases(side: string, value: unknown): Map<string | undefined, unknown> {
  const cases = casesOf(value)
  if (cases) return cases
  const expected = 'text, token ids, { text, tokens, logprobs } or a batch of them'
  throw new GateInputError(`the ${side} must be ${expected}, not ${describeValue(value)}`)
}

function caseFlaw(candidates: ReadBatch, references: ReadBatch): string | undefined {
  if ([...candidates.values()].every(isEmpty)) return 'the candidate is empty'
  const size = (batch: ReadBatch): string => (batch.has(undefined) ? 'one generation' : `a batch of ${batch.size}`)
  if (candidates.has(undefined) !== references.has(undefined)) {
    return `the candidate is ${size(candidates)}, and the reference ${size(references)}`
  }
  const only = (batch: ReadBatch, other: ReadBatch, verb: string): string[] => {
    const ids = [...batch.keys()].filter((id) => !other.has(id)) as string[]
    return ids.length > 0 ? [`${verb} ${plural(ids.length, 'case')} (${listNames(ids)})`] : []
  }
  const faults = [...only(references, candidates, 'lacks'), ...only(candidates, references, 'also has')]
  return faults.length > 0 ? `the candidate ${faults.join(', and ')}` : undefined
}

function compareCase(
  id: string | undefined,
  candidate: ReadGeneration,
  reference: ReadGeneration,
  tieMargin: number,
): ComparedCase {
  const kinds = [candidate, reference].map(({ tokens }) => tokens?.length && typeof tokens[0])
  // Ids on one side and spellings on the other say nothing about each other, which leaves the text.
  if (kinds.every(Boolean) && kinds[0] !== kinds[1]) candidate = { text: candidate.text }
  const shared = (['text', 'tokens'] as const).some(
    (field) => candidate[field] !== undefined && reference[field] !== undefined,
  )
  if (!shared) {
    throw new GateInputError(
      `the two sides${inCase(id)} have nothing in common: give both text, or both the same kind of tokens`,
    )
  }
  const split = findSplit(candidate, reference)
  const nearTie = split?.margin !== undefined && !isEmpty(candidate) && atMost(split.margin, tieMargin)
  return { id, candidate, reference, split, nearTie, drift: findDrift(candidate, reference, split) }
}

function inCase(id: string | undefined): string {
  return id === undefined ? '' : ` in case ${printable(id)}`
}
