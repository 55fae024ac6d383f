import { is, type Rules } from '../../base/options.ts'

/** Giving one limit never lifts another; only `false` does. Every limit is inclusive. */
export interface Limits extends ChoiceLimits, ProbabilityLimits {}

export interface ChoiceLimits {
  /** The share of cases that may choose another option. Default 0. */
  maxFlipRate?: number | false
  /** Another choice is a near-tie, not a flip, when each side ranks the other's within this of its own top. Default 0. */
  tieMargin?: number
}

export interface ProbabilityLimits {
  /** The largest absolute difference in any probability. Default 0.02. */
  maxError?: number | false
  /** The 99th percentile of each case's largest difference. */
  maxP99Error?: number | false
  /** The mean over cases of KL(reference ‖ candidate), in nats. */
  maxMeanKl?: number | false
}

const lifted = is.oneOf(false)

export const CHOICE_LIMIT_RULES: Rules<ChoiceLimits> = {
  maxFlipRate: is.either(is.fraction, lifted),
  tieMargin: is.fraction,
}

export const PROBABILITY_LIMIT_RULES: Rules<ProbabilityLimits> = {
  maxError: is.either(is.fraction, lifted),
  maxP99Error: is.either(is.fraction, lifted),
  maxMeanKl: is.either(is.nonNegative, lifted),
}

export const LIMIT_RULES: Rules<Limits> = { ...CHOICE_LIMIT_RULES, ...PROBABILITY_LIMIT_RULES }

export function withDefaultLimits(limits: Limits, defaultMaxError = 0.02): Required<Limits> {
  return {
    maxFlipRate: limits.maxFlipRate ?? 0,
    tieMargin: limits.tieMargin ?? 0,
    maxError: limits.maxError ?? defaultMaxError,
    maxP99Error: limits.maxP99Error ?? false,
    maxMeanKl: limits.maxMeanKl ?? false,
  }
}

export function hasProbabilityLimit(limits: Required<ProbabilityLimits>): boolean {
  return limits.maxError !== false || limits.maxP99Error !== false || limits.maxMeanKl !== false
}
