/** What a comparison found. Each kind of comparison adds its own figures. */
export interface Verdict {
  pass: boolean
  /** False when the candidate was too broken to compare. Such a verdict fails under `.not` too. */
  compared: boolean
  /** At most 25 lines. It says what was checked, passing or failing, and does not name the matcher. */
  message: string
}

export interface BrokenVerdict extends Verdict {
  pass: false
  compared: false
}

export function broken(reason: string): BrokenVerdict {
  return { pass: false, compared: false, message: `nothing was compared: ${reason}` }
}

/** How far binary rounding can move a difference between two values of up to 1. */
export const ROUNDING = { float64: 2 ** -50, float32: 2 ** -23 }

/** A limit is inclusive, also when binary rounding puts the value a hair above it. A limit of 0 is exact, and NaN never passes. */
export function atMost(value: number, limit: number, rounding: number = ROUNDING.float64): boolean {
  const size = Math.abs(limit)
  return value <= limit + Math.min(rounding * Math.max(1, size), size * 1e-3)
}

export function atLeast(value: number, limit: number, rounding: number = ROUNDING.float64): boolean {
  return atMost(-value, -limit, rounding)
}
