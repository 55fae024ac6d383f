/** Under each limit's name, the figure that it bounds. One that could not be measured is absent. */
export type Measured<Name extends string = string> = Partial<Record<Name, number>>

/** A figure, and the limit that it was held to. */
export interface JudgedFigure {
  /** The limit's option, such as `maxMeanKl`. */
  name: string
  /** Where a gate holds several things to this limit: the codec, the system or the types of question. */
  of?: string
  /** `null` when it could not be measured. */
  value: number | null
  /** `false` when it is lifted. */
  limit: number | false
  broke: boolean
  /** The options that shaped the figure, such as `tieMargin`. */
  settings?: Record<string, number>
}

/** What a comparison found. Each kind of comparison adds its own figures. */
export interface Verdict {
  pass: boolean
  /** False when the candidate was too broken to compare. Such a verdict fails under `.not` too. */
  compared: boolean
  /** At most 25 lines. It says what was checked, passing or failing, and does not name the matcher. */
  message: string
  /** Every comparison gives these two. A verdict in an older report, or one of your own, may lack them. */
  measured?: Measured
  /** What the comparison left out. */
  notes?: string[]
  /** Each of its limits, with the figure under it. A broken verdict lacks it, and so does one in an older report. */
  judged?: JudgedFigure[]
}

export interface FullVerdict<Name extends string = string> extends Verdict {
  measured: Measured<Name>
  notes: string[]
}

export interface BrokenVerdict extends FullVerdict {
  pass: false
  compared: false
}

export function broken(reason: string, lead = 'nothing was compared: '): BrokenVerdict {
  return { pass: false, compared: false, message: lead + reason, measured: {}, notes: [] }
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
