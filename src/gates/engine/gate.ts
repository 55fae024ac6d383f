import type { Device } from '../../backends/device.ts'
import { is, rule, type Rules } from '../../base/options.ts'
import type { Verdict } from '../../base/verdict.ts'
import type { Session } from './session.ts'

/** `index` counts from 1. */
export interface Shard {
  index: number
  count: number
}

/**
 * What a part leaves in its result's `shard` field. A part measures and does not judge, since a rate or a quantile of
 * some cases says nothing of the whole: each of its checks measures, and then gives `measuredPart`. `Gate.join` judges.
 */
export interface Part<Data = unknown> extends Shard {
  /** From `partKey`. Parts with different keys do not belong together. */
  key: string
  /** All that `Gate.join` needs, as plain JSON: the settings, and this part's rows. `null` when measuring failed. */
  data: Data | null
}

export type GateKind = 'agreement' | 'shared-document' | 'compression' | 'recall' | 'contract'

/** The options that every gate takes. */
export interface GateOptions {
  /** Makes the gate opt-in (`GPU_TEST=1`), and opens its candidate, or its only backend, on the GPU. */
  gpu?: boolean
  /** Fails the gate when that backend's device has another name. */
  requireDevice?: RegExp
  /** How long one check may take, in milliseconds, loading included. Default: 30 minutes in a suite, else no limit. */
  timeout?: number
  signal?: AbortSignal
}

export const GATE_RULES: Rules<GateOptions> = {
  gpu: is.boolean,
  requireDevice: is.regExp,
  timeout: is.positive,
  signal: rule('an AbortSignal', (value) => value instanceof AbortSignal),
}

export interface Outcome {
  status: 'passed' | 'failed' | 'not-run'
  message: string
  /** On a check that did not run: the user asked for it, so a release counts it as skipped. */
  requested?: boolean
  /** On a check that passed under a looser characterisation bound: by how much it missed the strict limit. */
  strict_limit_missed_by?: number
}

export interface Check extends Outcome {
  name: string
}

export interface BackendFacts {
  role: string
  name: string
  /** `null` when the backend reports none. */
  device: Device | null
  load_ms: number
  /** On a backend whose outputs came from a recording: what the replay could not check. */
  replayed?: true
  unverified?: string[]
}

/** What `runX` resolves to: plain JSON. Each gate adds its figures. */
export interface GateResult {
  format_version: 1
  gate: GateKind
  /** No check failed, and at least one passed on real outputs. */
  pass: boolean
  checks: Check[]
  backends: BackendFacts[]
  /** Under `MODEL_GATES_SHARD`: this is one part, and never a pass by itself. */
  shard?: Part
  /** Under `MODEL_GATES_FAULTS=1`: what the gate did with faults planted in its candidate. */
  strength?: Strength
}

export interface Strength {
  /** The gate would let at least one planted fault through. */
  weak: boolean
  /** `not-run`: the fault would change none of this gate's outputs, or could not be planted. */
  faults: { name: string; status: 'caught' | 'missed' | 'not-run'; message: string }[]
}

export interface PlannedCheck {
  name: string
  /** Passing it proves nothing about the outputs, as with opening a backend or tokenising. */
  preparatory?: boolean
  /** It must work when no other check has run, since `-t` can pick it alone. A `GateInputError` is misuse; any other error fails the check. */
  run(): Promise<Outcome>
}

export interface Plan<Figures> {
  checks: PlannedCheck[]
  /** What has been measured so far. It is called after failed and partial runs too. */
  figures(): Figures
  /** Only on a gate that plants faults as it measures. The others are run again for each fault. */
  judgeFaults?(): Strength['faults']
}

/** One experiment. `runX`, `describeX` and the command all run this same plan. */
export interface Gate<Options extends GateOptions, Figures extends object> {
  kind: GateKind
  /** Checks the options and names the checks. It loads nothing: a suite calls it while tests are collected. */
  plan(options: Options, session: Session): Plan<Figures>
  /** Only on a gate that splits its work: from the `shard.data` of every part, in order, what one run would have found. */
  join?(data: unknown[]): { checks: (Check & { preparatory?: boolean | undefined })[] } & Figures
}

export const passed = (message: string): Outcome => ({ status: 'passed', message })
export const failed = (message: string): Outcome => ({ status: 'failed', message })
export const notRun = (message: string): Outcome => ({ status: 'not-run', message })
export const fromVerdict = ({ pass, message }: Verdict): Outcome => (pass ? passed(message) : failed(message))

/** The rule for `pass`: no check failed, and at least one passed on real outputs. */
export function holds(checks: readonly (Outcome & { preparatory?: boolean | undefined })[]): boolean {
  const proven = checks.some(({ status, preparatory }) => status === 'passed' && !preparatory)
  return proven && checks.every(({ status }) => status !== 'failed')
}

/** Runs a measurement at most once, for the checks that share it. A failure is shared too. */
export function once<T>(measure: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined
  return () => (result ??= measure())
}
