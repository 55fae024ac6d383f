import { given, is } from '../../base/options.ts'
import { rateUpperBound, sum } from '../../base/statistics.ts'
import {
  countOf,
  firstOf,
  formatCount,
  formatNumber,
  paragraphs,
  plural,
  roundUp,
  table,
  WORST_SHOWN,
} from '../../base/text.ts'
import { atMost, type FullVerdict } from '../../base/verdict.ts'
import { breachOf, NO_LIMIT_PASSES, TIE_WARNING } from '../describe.ts'
import type { Criterion, Description, Judged, Setting } from '../kind.ts'
import { nearestPassing } from '../limits.ts'
import { behindNotes } from './measure-behind.ts'
import type { CaseMeasure, Split } from './measure.ts'
import type { ChoiceLimits, LimitName, Limits, Reading } from './options.ts'

export interface ChoiceOptions extends ChoiceLimits, Reading {}

export interface Flip extends Split {
  id: string
  /** The smallest `tieMargin` that makes it a near-tie. */
  margin: number
}

export interface ChoiceVerdict extends FullVerdict<LimitName> {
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

const tieMargin: Setting = {
  default: 0,
  range: is.fraction,
  loosest: 1,
  help: 'A closer call than this is a near-tie (default 0)',
  // Noise of e in each probability can reverse a lead of 2e, on a case that was not among these.
  propose: ({ maxError }) => Math.min(1, roundUp(2 * maxError!)),
}

export const choice: Criterion<CaseMeasure, Required<Limits>> = {
  matcher: 'toAgreeOnChoice',
  check: 'agrees on choice',
  limits: {
    maxFlipRate: {
      bound: 'max',
      default: 0,
      range: is.fraction,
      loosest: 1,
      help: 'The share of choices that may flip (default 0)',
      // Only a whole distribution chooses.
      of: (cases, limits) =>
        cases.some(({ kl }) => kl === null)
          ? NaN
          : sum(cases.map((one) => flipsOf(one, limits.tieMargin).length)) / sum(cases.map((one) => one.decisions)),
      propose: () => 0,
    },
  },
  settings: { tieMargin },
  whenLifted: 'maxFlipRate: false leaves nothing to check',
  describe,
}

export const marginOf = ({ reference, candidate }: Split): number =>
  Math.max(reference[0] - reference[1], candidate[0] - candidate[1])

/** The decisions of a case that differ by more than a near-tie. */
export function flipsOf({ id, splits, rounding }: CaseMeasure, tieMargin: number): Flip[] {
  if (splits.length === 0) return []
  return splits
    .map((split) => ({ id, ...split, margin: marginOf(split) }))
    .filter(({ margin }) => !atMost(margin, tieMargin, rounding))
}

function describe(judged: Judged<CaseMeasure, Required<Limits>>): Description {
  const { measures: cases, limits: all, breaches, unit } = judged
  const limits = { maxFlipRate: all.maxFlipRate === false ? 1 : all.maxFlipRate, tieMargin: all.tieMargin }
  const flips = cases.flatMap((one) => flipsOf(one, limits.tieMargin)).sort((a, b) => b.margin - a.margin)
  const decisions = sum(cases.map((one) => one.decisions))
  const differing = sum(cases.map((one) => one.splits.length))
  const figures = {
    limits,
    decisions,
    same: decisions - differing,
    nearTies: differing - flips.length,
    flipped: flips.length,
    flipRate: flips.length / decisions,
    flipRateBound: rateUpperBound(flips.length, decisions),
    worst: flips.slice(0, WORST_SHOWN),
  } satisfies Partial<ChoiceVerdict>

  const { nearTies, flipRateBound } = figures
  const bound = flipRateBound < 0.995 && `${formatNumber(flipRateBound * 100)}% (95%)`
  const ties = nearTies > 0 ? `; ${plural(nearTies, 'near-tie')} within ${limits.tieMargin}` : ''
  const flipped = `${formatCount(flips.length)} of ${unit === 'case' ? formatCount(decisions) : plural(decisions, unit)} flipped`
  const notes = behindNotes(cases)
  if (nearTies > 0)
    notes.push(
      `${countOf(nearTies, decisions, 'choice')} changed within tieMargin ${limits.tieMargin}, and did not count`,
    )
  if (breaches.size === 0)
    return { message: `${flipped}${bound ? `; true rate below ${bound}` : ''}${ties}`, notes, figures }

  const side = (name: string, [own, other]: [number, number]): string[] => [
    name,
    `${own.toFixed(4)} / ${other.toFixed(4)}`,
  ]
  const row = (flip: Flip): string[] => [
    flip.id,
    ...side(flip.referenceChoice, flip.reference),
    ...side(flip.candidateChoice, flip.candidate),
    String(roundUp(flip.margin, 3)),
  ]
  const header = [unit, 'reference', 'own / other', 'candidate', 'own / other', 'margin']
  // The flips that the rate allows may stay, so the margin only has to cover the next one.
  const covered = flips.find((_, index) => !atMost((index + 1) / decisions, limits.maxFlipRate))!
  const ways = given({ maxFlipRate: breaches.get('maxFlipRate'), tieMargin: nearestPassing(tieMargin, covered.margin) })
  const passing = Object.entries(ways)
    .map((way) => way.join(' '))
    .join(', or ')
  const advice = `  maxFlipRate is ${limits.maxFlipRate}. ${passing ? `Smallest limit that passes: ${passing}` : NO_LIMIT_PASSES}`
  return {
    message: paragraphs(
      `${flipped}: ${breachOf(judged, 'maxFlipRate')}${ties}`,
      firstOf(flips, (first) => table(header, first.map(row))),
      [
        ...(bound ? [`  The true rate may be up to ${bound}.`] : []),
        ...(ways.tieMargin ? [`  ${TIE_WARNING}`] : []),
        advice,
      ],
    ),
    notes,
    figures,
  }
}
