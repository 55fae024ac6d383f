import type { View } from '../../base/view.ts'
import type { GateOptions } from './options.ts'
import type { Findings, GateKind, JudgedCheck, Outcome, Strength } from './result.ts'
import type { Session } from './session.ts'
import type { Planting } from './strength.ts'
import type { HeldTo, OwnTerms } from './terms.ts'

export interface PlannedCheck {
  name: string
  /** Passing it proves nothing about the outputs, as with opening a backend or tokenising. */
  preparatory?: boolean
  /** Asked at the end, of a check that did not run: the user asked for it, so a release counts it as skipped. */
  wasRequested?(): boolean
  /** It must work when no other check has run, since `-t` can pick it alone. A `GateInputError` is misuse; any other error fails the check. */
  run(): Promise<Outcome>
}

export interface Plan<Figures> {
  checks: PlannedCheck[]
  /** What has been measured so far. It is called after failed and partial runs too. */
  findings(): Findings<Figures>
  /** Only on a gate that plants faults as it measures. The others have `Gate.plant`. */
  judgeFaults?(): Strength['faults']
  /** Asked at the end of a suite, for a comparison with a later run. */
  terms?(): OwnTerms | Promise<OwnTerms>
}

/** One experiment. `runX`, `describeX` and the command all run this same plan. */
export interface Gate<Options extends GateOptions, Figures extends object> {
  kind: GateKind
  /** Checks the options and names the checks. It loads nothing: a suite calls it while tests are collected. */
  plan(options: Options, session: Session): Plan<Figures>
  /** Only on a gate that splits its work: from the `shard.data` of every part, in order, what one run would have found. */
  join?(data: unknown[]): Findings<Figures> & { checks: JudgedCheck[] }
  /** Only on a gate that is run again for each fault. Its options have been checked. */
  plant?(options: Options): Planting<Options>
  /** Its figures, for the terminal, Markdown and HTML. They may come from an older release's report. */
  view(figures: Figures): View
  /** The limits and cases that its figures show, for a comparison of two runs. They too may be an older release's. */
  heldTo?(figures: Figures): HeldTo
}

/** Runs a measurement at most once, for the checks that share it. A failure is shared too. */
export function once<T>(measure: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined
  return () => (result ??= measure())
}
