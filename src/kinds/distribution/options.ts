import { GateInputError } from '../../base/errors.ts'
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

/** How to read the numbers. It is stated, never guessed, because a wrong guess passes quietly. */
export interface Reading {
  /** The values are logits, and this turns them into probabilities. */
  activation?: 'softmax' | 'sigmoid'
  /** The shape of a flat array. Its last axis holds the options. */
  dims?: readonly number[]
  /** Each value is its own yes or no, chosen at 0.5. `sigmoid` implies it. */
  independent?: boolean
}

export const READING_RULES: Rules<Reading> = {
  activation: is.oneOf('softmax', 'sigmoid'),
  dims: is.listOf(is.positiveCount),
  independent: is.boolean,
}

export function isIndependent({ activation, independent }: Reading): boolean {
  if (activation && independent !== undefined && independent !== (activation === 'sigmoid')) {
    throw new GateInputError(`activation: '${activation}' contradicts independent: ${independent}. Remove one.`)
  }
  return independent ?? activation === 'sigmoid'
}

export type LimitName = Exclude<keyof Limits, 'tieMargin'>
