import type { FullVerdict } from '../../base/verdict.ts'

/** Giving one limit never lifts another. Every limit is inclusive. */
export interface GenerationLimits {
  /** The share of cases that must agree, of those that are not empty on both sides or tied at their first token. Default 1. */
  minMatchRate?: number
  /**
   * With top log-probabilities on both sides, a split agrees when each side gives the other's token a probability within
   * this of its own top. Default 0.02.
   */
  tieMargin?: number
  /** With log-probabilities on both sides, the largest change in a token's probability up to the split. Default 0.02. */
  maxError?: number | false
}

export interface GenerationVerdict extends FullVerdict<'minMatchRate' | 'maxError'> {
  compared: true
  cases: number
  /** The cases that agree, those that part at a near-tie included. */
  matches: number
  nearTies: number
  /** Of all the cases. `measured.minMatchRate` leaves out those that show nothing. */
  matchRate: number
  /** Absent without log-probabilities on both sides. */
  maxError?: number
}
