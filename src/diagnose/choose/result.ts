import type { Measured } from '../../base/verdict.ts'
import type { ModelDifference } from '../../formats/diff/difference.ts'
import type { AgreementResult } from '../../gates/agreement/gate.ts'
import type { FigureInterval } from './intervals.ts'

export interface ChoiceRow {
  name: string
  /** Of its weights on disk. `null` for a backend that names no file, such as a server. */
  bytes: number | null
  /** The verdict of its agreement gate. */
  pass: boolean
  /** Why it cannot be `best` even if it passes: it refused cases that the reference answers, or ignored its input. */
  blocked: string | null
  measured: Measured
  /** For each figure that varies between cases. */
  intervals: Record<string, FigureInterval>
  /** For one `unit`: a call's median, or the mean where the task streams. `null` when it was not timed. */
  ms: number | null
  /** What `diffModels` finds between the reference's files and its own, where they have one format. */
  differences: ModelDifference[]
  /** All that the gate found, with its checks and their messages. */
  result: AgreementResult
}

export interface ChoiceResult {
  /** The name of the smallest candidate that passes, and is not blocked. */
  best: string | null
  /** In the order in which the candidates were given. */
  rows: ChoiceRow[]
  reference: Pick<ChoiceRow, 'name' | 'bytes' | 'ms'>
  unit: AgreementResult['unit']
  /** The limits that were set, under the names that `measured` uses. */
  limits: Measured
  /** Of the intervals. */
  seed: number
  notes: string[]
}
