import { join } from 'node:path'
import type { Device } from '../backends/device.ts'
import { isRecord } from '../base/errors.ts'
import type { Verdict } from '../base/verdict.ts'
import type { GateKind, GateResult, Shard } from '../gates/engine/result.ts'
import type { GateTerms, ModelTerms } from '../gates/engine/terms.ts'
import type { BaseComparison } from './compare/comparison.ts'
import type { MatcherTerms } from './matcher-terms.ts'
import type { Exception, Policy } from './policy.ts'

export const REPORT_FORMAT = 'model-gates-report'
export const DEFAULT_REPORT_DIR = 'model-gates-report'

/** `report.json`. Keep report.schema.json in step with it. */
export interface Report extends Run {
  format: typeof REPORT_FORMAT
  format_version: 1
  created_at: string
  /** `unchecked`: nothing failed, and no gate ran. `partial`: a part in which nothing failed; the merge decides. */
  verdict: 'passed' | 'failed' | 'unchecked' | 'partial'
  counts: Record<GateStatus, number>
  /** Those about the whole run. Each gate has its own. */
  findings: Finding[]
  gates: GateEntry[]
  /** Under `MODEL_GATES_BASE`, in a whole run or a merge. It never changes the verdict. */
  comparison?: BaseComparison
}

/** What happened in a run, before it is judged. */
export interface Run {
  release: boolean
  /** `files` is from `--shard`, and `cases` from `MODEL_GATES_SHARD`. `null` for a whole run. */
  part: { files?: Shard; cases?: Shard } | null
  /** Only in a part, and only where it is known. */
  commit?: string | undefined
  policy: Policy
  /** What failed outside any gate: another test, a file that did not load, a missing part. */
  errors: string[]
  /** Worth knowing, and never a failure. */
  notices: string[]
  gates: GateFacts[]
}

export interface GateFacts {
  name: string
  /** With the names of the `describe` blocks around it, joined by " > ". */
  full_name: string
  file: string
  project: string
  kind: GateKind | 'matcher'
  gpu: boolean
  /** Where the code under test ran. */
  devices: Device[]
  duration_ms: number
  /** A shell command that runs it again. */
  replay: string
  /** Why Vitest failed it. */
  failures: Failure[]
  /** Why it failed without failing its test: `test.fails`, or a caught error. */
  expected_failures: Failure[]
  /** The failures that a retry replaced. */
  retried_failures: Failure[]
  /** Why none of it ran. */
  skip_reason: string | null
  /** It is a call of `runX` that failed, and that no assertion looked at. */
  unasserted?: true
  /** A suite's result. */
  result: GateResult | null
  /** A test's calls of matchers, in its last attempt. */
  matchers: MatcherCall[]
  /** The rest is for a comparison of two runs, and an earlier release's report lacks it. In a merge, this lists each part's. */
  processors?: string[] | undefined
  /** What a suite was held to. */
  terms?: GateTerms | undefined
  /** What a test's matchers were held to. */
  matcher_terms?: MatcherTerms[] | undefined
  /** The models that a test opened with the `model` fixture, or named in `madeBy`. */
  models?: ModelTerms[] | undefined
  /** By name, the SHA-256 of each baseline and reference image that the test read. `null` for one that was not found. */
  reference_files?: Record<string, string | null> | undefined
}

export interface GateEntry extends GateFacts {
  status: GateStatus
  findings: Finding[]
}

/** `measured` occurs only in a part, on a gate whose cases are split. */
export type GateStatus = 'passed' | 'failed' | 'flaky' | 'skipped' | 'measured'

export interface Failure {
  check: string | null
  message: string
}

export interface MatcherCall {
  matcher: string
  negated: boolean
  verdict: Verdict
  /** How many later calls ended the same way, and were only counted. */
  omitted: number
}

/** Something that blocks a release unless it is allowed. Outside release mode it is only reported. */
export interface Finding {
  kind: Exception | 'noGates' | 'required'
  check: string | null
  message: string
  allowed: boolean
}

/** "part 2 of 8", "shard 1 of 2", or both. */
export function partName({ files, cases }: NonNullable<Run['part']>): string {
  const names = [cases && `part ${cases.index} of ${cases.count}`, files && `shard ${files.index} of ${files.count}`]
  return names.filter(Boolean).join(', ')
}

/** A folder for each part, so that parts can be gathered in one place and are never taken for the whole. */
export function folderOf(reportDir: string, part: Run['part']): string {
  return part ? join(reportDir, partName(part).replace(/\W+/g, '-')) : reportDir
}

export function isReport(json: unknown): json is Report {
  return isRecord(json) && json.format === REPORT_FORMAT
}
