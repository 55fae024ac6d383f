import type { Device } from '../backends/device.ts'
import type { Verdict } from '../base/verdict.ts'
import type { GateKind, GateResult } from '../gates/engine/result.ts'
import type { GateTerms, ModelTerms } from '../gates/engine/terms.ts'
import type { TestTerms } from './matcher-terms.ts'

/** What a test or a suite leaves in `task.meta.modelGates`. It is plain JSON, so it survives `--shard` and `--merge-reports`. */
export type GateRecord = SuiteRecord | MatcherRecord

export interface SuiteRecord {
  formatVersion: 1
  type: 'suite'
  gate: GateKind
  gpu: boolean
  /** Absent when none of its tests ran. */
  result?: GateResult
  terms?: GateTerms
  /** The failures that a retry replaced. */
  retried?: { check: string; message: string }[]
}

export interface MatcherRecord {
  formatVersion: 1
  type: 'matcher'
  matcher: string
  negated: boolean
  retryCount: number
  /** Under `expect.poll`, which retries by itself. */
  polled?: true
  verdict: Verdict
  /** How many later calls ended the same way, and were only counted. */
  omitted?: number
}

/** A call of `runX` that was red, and that no assertion looked at. */
export interface UnassertedRun {
  gate: GateKind
  /** Absent outside a test. */
  test?: string | undefined
  /** `null` when it was still running at the end of its file. */
  result: GateResult | null
}

/** The members of `task.meta` that are ours. */
export interface GateMeta {
  modelGates?: GateRecord[]
  /** On a test that calls matchers. */
  modelGatesTerms?: TestTerms
  /** Likewise: the models that it opened with the `model` fixture, or named in `madeBy`. */
  modelGatesModels?: ModelTerms[]
  /** Left by the `gpu` fixture. */
  modelGatesDevice?: Device
  /** On a file. */
  modelGatesUnasserted?: UnassertedRun[]
}

/** What the plugin provides to test files, so that they can tell that it is there. */
export const HAS_PLUGIN = 'modelGatesPlugin'

export const NOTHING_CHECKED = 'Nothing was checked: no test of this gate passed on real outputs.'

// A matcher in a loop must not fill the channel to the reporter.
const MAX_RECORDS_ALIKE = 20

/** The assertion passed: the verdict, turned round by `.not`. */
export function assertionPassed({ negated, verdict }: Pick<MatcherRecord, 'negated' | 'verdict'>): boolean {
  return verdict.compared && verdict.pass !== negated
}

export function addRecord(task: { meta: object }, record: GateRecord): void {
  const meta: GateMeta = task.meta
  const records = meta.modelGates ?? []
  // Every use of a baseline is kept, or its file would be taken for obsolete.
  if (record.type === 'matcher' && !('baseline' in record.verdict)) {
    const alike = records.filter(
      (one): one is MatcherRecord =>
        one.type === 'matcher' &&
        one.retryCount === record.retryCount &&
        assertionPassed(one) === assertionPassed(record),
    )
    const last = alike[MAX_RECORDS_ALIKE - 1]
    if (last) {
      last.omitted = (last.omitted ?? 0) + 1
      return
    }
  }
  meta.modelGates = [...records, record]
}
