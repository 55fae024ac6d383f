import { wideLimitNotes, worstFigures } from '../../base/figures.ts'
import { printable } from '../../base/text.ts'
import type { JudgedFigure, Verdict } from '../../base/verdict.ts'
import { toPlainJson } from '../../formats/plain-json.ts'
import type { BackendFacts } from './backend-facts.ts'
import { backendBlockers, type Blocker } from './blockers.ts'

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
  /** Nor do parts that differ in this. One from an older release lacks it, and so does one that failed early. */
  identity?: Record<string, string> | undefined
  /** All that `Gate.join` needs, as plain JSON: the settings, and this part's rows. `null` when measuring failed. */
  data: Data | null
}

export type GateKind = 'agreement' | 'shared-document' | 'compression' | 'recall' | 'contract'

export interface Outcome {
  status: 'passed' | 'failed' | 'not-run'
  message: string
  /** On a check that did not run: the user asked for it, so a release counts it as skipped. */
  requested?: boolean
  /** On a check that passed under a looser characterisation bound: by how much it missed the strict limit. */
  strict_limit_missed_by?: number
  /** The result gathers these from all of its checks. */
  judged?: JudgedFigure[] | undefined
}

export interface Check extends Omit<Outcome, 'judged'> {
  name: string
}

/** What `runX` resolves to: plain JSON. Each gate adds its figures. */
export interface GateResult {
  format_version: 1
  gate: GateKind
  /** No check failed, and at least one passed on real outputs. */
  pass: boolean
  checks: Check[]
  backends: BackendFacts[]
  /** What the run left out or could not verify. Only a result from an older release lacks it. */
  notes?: string[]
  /** For each limit that a check applied, the worst figure under it. Only a result from an older release lacks it. */
  judged?: JudgedFigure[]
  /** The notes that block a release. Absent when there are none. */
  blockers?: Blocker[] | undefined
  /** Under `MODEL_GATES_SHARD`: this is one part. One of several is never a pass by itself. */
  shard?: Part
  /** Under `MODEL_GATES_FAULTS=1`: what the gate did with faults planted in its candidate. */
  strength?: Strength
}

/** A result of this release, with a gate's own figures. */
export type ResultWith<Figures> = GateResult & { notes: string[] } & Figures

export interface Strength {
  /** The gate would let at least one planted fault through. */
  weak: boolean
  /** `not-run`: the fault would change none of this gate's outputs, or could not be planted. */
  faults: { name: string; status: 'caught' | 'missed' | 'not-run'; message: string }[]
}

/** The message of a check that a filter kept from running. */
export const LEFT_OUT = 'left out of this run'

export const passed = (message: string): Outcome => ({ status: 'passed', message })
export const failed = (message: string): Outcome => ({ status: 'failed', message })
export const notRun = (message: string): Outcome => ({ status: 'not-run', message })
export const fromVerdict = ({ pass, message, judged }: Verdict): Outcome => ({
  ...(pass ? passed : failed)(message),
  ...(judged && { judged }),
})

/** The outcome, with its figures under another limit's name or as those of one part. */
export function relabelled(outcome: Outcome, label: Partial<Pick<JudgedFigure, 'name' | 'of'>>): Outcome {
  return { ...outcome, judged: outcome.judged?.map((one) => ({ ...one, ...label })) }
}

/** A check, and whether passing it proves nothing about the outputs. */
export type JudgedCheck = Check & Outcome & { preparatory?: boolean | undefined }

/** What a gate found, apart from its checks. */
export interface Findings<Figures> {
  figures: Figures
  notes?: string[]
  /** Each becomes a note too. A merge takes them from `Gate.join`, not from the parts. */
  blockers?: Blocker[]
  shard?: Part | undefined
}

/** The one place where a result is put together, for a run and for a merge. */
export function resultOf<Figures extends object>(
  gate: GateKind,
  checks: JudgedCheck[],
  backends: BackendFacts[],
  { figures, notes = [], blockers = [], shard, strength }: Findings<Figures> & Pick<GateResult, 'strength'>,
): ResultWith<Figures> {
  const replays = backends.flatMap(({ role, replayed, unverified = [] }) =>
    replayed ? [`the ${role} answered through a recording`, ...unverified] : [],
  )
  const devices = backends.flatMap(({ role, device }) =>
    typeof device?.note === 'string' ? [`the ${role}'s device: ${printable(device.note, 600)}`] : [],
  )
  const blocking = new Map([...blockers, ...backendBlockers(backends)].map((one) => [one.message, one]))
  const judged = worstFigures(checks.flatMap((check) => check.judged ?? []))
  const wide = wideLimitNotes(judged.filter(({ value }) => value !== null))
  const own = {
    format_version: 1,
    gate,
    pass: gatePasses(checks),
    checks: checks.map((check) => ({ ...check, preparatory: undefined, judged: undefined })),
    backends,
    notes: [...new Set([...notes, ...wide, ...replays, ...devices, ...blocking.keys()])],
    judged,
    blockers: blocking.size > 0 ? [...blocking.values()] : undefined,
    shard,
    strength,
  } satisfies Record<keyof GateResult, unknown> & GateResult
  // They come first, and they win: a figure may be named by a user, as a codec's is.
  return toPlainJson(Object.assign({ ...own }, figures, own))
}

/** No check failed, and at least one passed on real outputs. */
function gatePasses(checks: readonly JudgedCheck[]): boolean {
  const proven = checks.some(({ status, preparatory }) => status === 'passed' && !preparatory)
  return proven && checks.every(({ status }) => status !== 'failed')
}
