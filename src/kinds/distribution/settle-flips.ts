import { largest } from '../../base/statistics.ts'
import { WORST_SHOWN } from '../../base/text.ts'
import { atMost } from '../../base/verdict.ts'
import { marginOf } from './choice.ts'
import type { CaseMeasure } from './measure.ts'
import type { ChoiceLimits } from './options.ts'

/** More than rounding can move a margin. */
const ROUNDING = 1e-12

/**
 * Measures the rough flips that a choice's verdict rests on: the widest, which it shows or takes its advice from, and
 * any that may lie on either side of `tieMargin`. The others are only counted.
 */
export function settleFlips(cases: CaseMeasure[], { maxFlipRate, tieMargin }: Required<ChoiceLimits>): void {
  const margin = ({ splits }: CaseMeasure): number => marginOf(splits[0]!)
  const flips = cases.filter(({ rough }) => rough).sort((a, b) => margin(b) - margin(a))
  const widest = flips.splice(0, Math.max(WORST_SHOWN, Math.ceil((maxFlipRate || 0) * 1.001 * cases.length) + 1))
  for (const one of widest) one.splits = one.rough!.splits()
  const narrowest = -largest(widest, (one) => -margin(one))

  for (const one of flips) {
    const [least, most] = [margin(one) / one.rough!.slack - ROUNDING, margin(one) + ROUNDING]
    const undecided = atMost(least, tieMargin, one.rounding) && !atMost(most, tieMargin, one.rounding)
    if (undecided || most >= narrowest) one.splits = one.rough!.splits()
  }
}
