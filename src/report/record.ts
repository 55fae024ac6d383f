import type { Verdict } from '../compare/verdict.ts'
import type { GateKind, GateResult } from '../gates/gate.ts'

/** What a test or a suite leaves in `task.meta.modelGates`. It is plain JSON, so it survives `--shard` and `--merge-reports`. */
export type GateRecord = SuiteRecord | MatcherRecord

export interface SuiteRecord {
  formatVersion: 1
  type: 'suite'
  gate: GateKind
  gpu: boolean
  /** Absent when none of its tests ran. */
  result?: GateResult
}

export interface MatcherRecord {
  formatVersion: 1
  type: 'matcher'
  matcher: string
  negated: boolean
  retryCount: number
  verdict: Verdict
}

export function addRecord(task: { meta: object }, record: GateRecord): void {
  const meta: { modelGates?: GateRecord[] } = task.meta
  meta.modelGates = [...(meta.modelGates ?? []), record]
}
