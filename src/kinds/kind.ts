import type { Rule } from '../base/options.ts'
import type { Measured, Verdict } from '../base/verdict.ts'
import type { View } from '../base/view.ts'
import type { Flaw } from './flaw.ts'

/** What an output is. `Value` is one case's output, `M` what comparing two gives, and `Options` what a user may set. */
export interface Kind<Value = unknown, M extends Measure = Measure, Options extends object = object> {
  /** From the coarsest to the finest. */
  criteria: Criterion<M, Options>[]
  /** The options that say how to read an output, and bound nothing. */
  reading?: Record<string, Rule>
  read(raw: unknown, options: Options): Value | Flaw
  /** What a matcher was given, by case id. Without it, all of that is one output. */
  readCases?(raw: unknown, options: Options, side: Side): Map<string, Value | Flaw>
  /** An output that has parts, such as named tensors, gives a measure for each, with the part's name as its `id`. */
  measure(candidate: Value, reference: Value, options: Options): Unnamed<M> | Unnamed<M>[] | Flaw
  /** For what one case alone cannot show. Each run of cases gets a new one. */
  across?(options: Options): Across<Value, M>
  /** One measure, from those that several shards made of the same case. */
  join?(parts: M[]): M
  /** The kind that judges what a matcher was given, where that holds more than this one has limits for. */
  variantFor?(raw: unknown): Kind | undefined
  /** Misuse that shows only in the cases taken together. */
  refuse?(measures: M[], limits: Options): string | false
  /** Known ways to be wrong. Each is given a run's healthy outputs in turn, and must leave them as they are. */
  faults(options: Options): Record<string, Fault<Value>>
  /** The members of a measure that may be NaN or infinite, which JSON carries as strings. */
  nonFinite?: string[]
  /** What a baseline keeps of a sound output. Default: all of it. */
  keep?(raw: unknown): unknown
  /** The report offers it every verdict, of any kind. */
  view?(verdict: Verdict): View
}

/** Sees a run's sound outputs in order, and adds to their measures what it finds among them. */
export interface Across<Value = unknown, M = Measure> {
  /** `position` is the case's place among all the cases, those of other shards too. */
  add(measure: M, candidate: Value, reference: Value, position: number): void
  finish(): void
}

export type Side = 'reference' | 'candidate'

/** One case, compared. It is plain JSON and holds all that any limit needs, so cases are measured apart and judged together. */
export interface Measure {
  /** Absent on a matcher's lone output. */
  id?: string | undefined
  /** How far apart the two sides are: 0 when they are equal. It puts the worst cases first. */
  error: number
  /** How far binary rounding can have moved `error`. */
  rounding?: number
}

type Unnamed<M> = Omit<M, 'id'> & Pick<Measure, 'id'>

/** A case's measure, or why its candidate gave nothing to compare. */
export type Compared<M = Measure> = M | (Flaw & Pick<Measure, 'id'>)

// A method's type, so that a kind of any value is a `Kind`.
export type Fault<Value> = { plant(healthy: Value): Value }['plant']

/** Limits that are judged together: one matcher, and one test of a gate. */
export interface Criterion<M extends Measure = Measure, Options extends object = object> {
  matcher: string
  /** The test's name. */
  check: string
  limits: Record<string, Limit<M, Options>>
  /** Options that shape the limits' figures, such as what counts as a tie. */
  settings?: Record<string, Setting>
  /** Ties limits to each other, before their defaults are filled in. It throws on a contradiction. */
  resolve?(where: string, limits: Options): Options
  /** What misuse says when every limit is lifted. */
  whenLifted?: string
  /** The message, and the verdict's own figures. `worstCases` makes one. */
  describe(judged: Judged<M, Options>): Description
}

export interface Setting {
  /** `undefined` when it depends on the outputs. */
  default: number | boolean | undefined
  /** The values that it takes, apart from `false`. */
  range: Rule
  /** At this value nothing can fail, so it counts as lifted and is never advised. */
  loosest?: number
  /** On a setting: the one limit that its `loosest` lifts. Default: all of its criterion's. */
  lifts?: string
  /** With this, the command has a flag for it: by default its own name, as in `--max-mean-kl`. */
  help?: string
  flag?: string
  /** What calibration proposes, from the largest noise under each limit. Without it, the default. */
  propose?(noise: Measured): number | undefined
}

export interface Limit<M = Measure, Options = object> extends Setting {
  /** As its name starts. A `min` limit bounds a score whose best is 1. */
  bound: 'max' | 'min'
  /** `false` does not lift it. */
  required?: true
  /** It does not apply to cases that cannot give its figure, as one on tool calls where there are none. */
  whereMeasured?: true
  /** The figure that it bounds. NaN when these cases do not give it, which fails the limit if that is set. */
  of(measures: M[], limits: Options): number
  /**
   * One case's own share in that figure, for a plot. `unit` is what the cases that give one are called.
   * With `scaled`, the figure is the largest of these, on a scale that only all cases together give.
   */
  each?: { of(measure: M, limits: Options): number | undefined; unit?: string; scaled?: true }
  /** In place of holding that figure to `limit`, as where each case has a rounding of its own. */
  passes?(measures: M[], limit: number, figure: number): boolean
  /** The figure as a limit that passes, where the usual rounding does not suit. */
  round?(figure: number): number
  /**
   * Calibration puts it between the noise and the smallest fault. A quiet run does not prove that every machine is
   * quiet, so the noise is taken as at least this share of that fault. Default 0.01.
   */
  noiseFloor?: number
  /** The faults that calibration places it against, where other limits are there for the rest. Default: all. */
  catches?: string[]
}

export interface Judged<M, Options> {
  measures: M[]
  /** With their defaults. */
  limits: Options
  measured: Measured
  /** What a measure is of: a case, or a position in a text. */
  unit: string
  /** The limits that broke, by name, each with the nearest value that passes. It has none where that could not fail. */
  breaches: Map<string, number | undefined>
}

export interface Description {
  message: string
  notes?: string[]
  /** The outputs were measured, and proved too broken to count. */
  broken?: boolean
  /** No case gave these limits anything to judge, so a gate's check counts as not run. */
  idle?: boolean
  figures?: object
  /** The limits that were used, where their defaults depend on the outputs. */
  limits?: object
}
