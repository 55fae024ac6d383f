import { GateInputError } from '../../base/errors.ts'
import { checkOptions } from '../../base/options.ts'
import { rateUpperBound, sum } from '../../base/statistics.ts'
import { formatCount, formatNumber, plural, roundUp, table } from '../../base/text.ts'
import { atMost, type BrokenVerdict, type Verdict } from '../../base/verdict.ts'
import { judgeBroken, WORST_SHOWN } from './broken-cases.ts'
import { CHOICE_LIMIT_RULES, type ChoiceLimits, PROBABILITY_LIMIT_RULES, withDefaultLimits } from './limits.ts'
import { type CaseMeasure, isMeasured, type Measure, measureAll, type Split } from './measure.ts'
import { type Reading, READING_RULES, refuseLimitsOf } from './reading.ts'
import type { Distributions } from './shapes.ts'

export interface ChoiceOptions extends ChoiceLimits, Reading {}

export interface Flip extends Split {
  id: string
  /** The smallest `tieMargin` that makes it a near-tie. */
  margin: number
}

export interface ChoiceVerdict extends Verdict {
  compared: true
  limits: { maxFlipRate: number; tieMargin: number }
  /** The cases, or the values when each is its own yes or no. */
  decisions: number
  same: number
  nearTies: number
  flipped: number
  flipRate: number
  /** The true rate is below this, with 95% confidence, if the cases are independent draws. */
  flipRateBound: number
  /** The most decided flips first. */
  worst: Flip[]
}

/** Does the candidate choose what the reference chooses? This is `toAgreeOnChoice` without a test runner. */
export function compareChoice(
  candidate: unknown,
  reference: Distributions,
  options: ChoiceOptions = {},
): ChoiceVerdict | BrokenVerdict {
  refuseLimitsOf('toBeWithinProbability', PROBABILITY_LIMIT_RULES, options)
  checkOptions('toAgreeOnChoice', options, { ...CHOICE_LIMIT_RULES, ...READING_RULES })
  const { maxFlipRate, tieMargin } = withDefaultLimits(options)
  if (maxFlipRate === false) throw new GateInputError('toAgreeOnChoice: maxFlipRate: false leaves nothing to check')
  return judgeChoice(measureAll(candidate, reference, options, 'choice'), { maxFlipRate, tieMargin })
}

export function marginOf({ reference, candidate }: Split): number {
  return Math.max(reference[0] - reference[1], candidate[0] - candidate[1])
}

/** The decisions of a case that differ by more than a near-tie. */
export function flipsOf({ id, splits, rounding }: CaseMeasure, tieMargin: number): Flip[] {
  return splits
    .map((split) => ({ id, ...split, margin: marginOf(split) }))
    .filter(({ margin }) => !atMost(margin, tieMargin, rounding))
}

export function judgeChoice(
  measures: readonly Measure[],
  limits: ChoiceVerdict['limits'],
): ChoiceVerdict | BrokenVerdict {
  const broken = judgeBroken(measures)
  if (broken) return broken
  const cases = measures.filter(isMeasured)
  const flips = cases.flatMap((one) => flipsOf(one, limits.tieMargin)).sort((a, b) => b.margin - a.margin)
  const decisions = sum(cases.map((one) => one.decisions))
  const differing = sum(cases.map((one) => one.splits.length))
  const flipRate = flips.length / decisions
  const verdict = {
    pass: atMost(flipRate, limits.maxFlipRate),
    compared: true as const,
    limits,
    decisions,
    same: decisions - differing,
    nearTies: differing - flips.length,
    flipped: flips.length,
    flipRate,
    flipRateBound: rateUpperBound(flips.length, decisions),
    worst: flips.slice(0, WORST_SHOWN),
  }
  return { ...verdict, message: describe(verdict, flips) }
}

function describe(verdict: Omit<ChoiceVerdict, 'message'>, flips: Flip[]): string {
  const { pass, limits, decisions, nearTies, flipRate, flipRateBound, worst } = verdict
  const bound = flipRateBound < 0.995 ? `; true rate below ${formatNumber(flipRateBound * 100)}% (95%)` : ''
  const ties = nearTies > 0 ? `; ${plural(nearTies, 'near-tie')} within ${limits.tieMargin}` : ''
  const headline = `${formatCount(flips.length)} of ${formatCount(decisions)} flipped${bound}${ties}`
  if (pass) return headline

  const side = (choice: string, [own, other]: [number, number]): string[] => [
    choice,
    `${own.toFixed(4)} / ${other.toFixed(4)}`,
  ]
  const rows = worst.map((flip) => [
    flip.id,
    ...side(flip.referenceChoice, flip.reference),
    ...side(flip.candidateChoice, flip.candidate),
    String(roundUp(flip.margin, 3)),
  ])
  // The flips that the rate allows may stay, so the margin only has to cover the next one.
  const covered = flips.find((_, index) => !atMost((index + 1) / decisions, limits.maxFlipRate))!
  return [
    headline,
    '',
    ...table(['case', 'reference', 'own / other', 'candidate', 'own / other', 'margin'], rows),
    ...(flips.length > worst.length ? [`  and ${formatCount(flips.length - worst.length)} more`] : []),
    '',
    `  maxFlipRate is ${limits.maxFlipRate}. Smallest limit that passes: maxFlipRate ${roundUp(flipRate)}, or tieMargin ${Math.min(1, roundUp(covered.margin))}`,
  ].join('\n')
}
