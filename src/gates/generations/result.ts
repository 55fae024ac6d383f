import type { Measured } from '../../base/verdict.ts'
import type { KeyPart, RowKey } from '../../formats/generations/rows.ts'

export interface GenerationsOptions {
  /** The path of a JSON Lines file that holds both backends' rows. */
  generations: string
  backendA: string
  backendB: string
  /** Compare only the rows of this phase, or of this run. Default: all of them. */
  phase?: 'warmup' | 'timed' | undefined
  runIdx?: number | undefined
  /** The share of pairs whose text must match, of those that have any. Default 1. */
  minMatchRate?: number | undefined
  signal?: AbortSignal
}

export interface SampleDifference {
  key: RowKey
  example_index: KeyPart
  batch_id: KeyPart
  /** Trimmed, or `null` when the row has no text. */
  text_a: string | null
  text_b: string | null
  exact_match_a: boolean
  exact_match_b: boolean
}

export type MatchName = 'text' | 'visible_token_id' | 'all_token_id' | 'backend_a_exact' | 'backend_b_exact'

/** Each `_match_rate` is its count as a share of `overlapping_examples`. */
export interface GenerationsResult extends Record<`${MatchName}_match_${'count' | 'rate'}`, number> {
  format_version: 1
  pass: boolean
  message: string
  measured: Measured<'minMatchRate'>
  /** What was left uncompared. */
  notes: string[]
  backend_a: string
  backend_b: string
  phase: string | null
  run_idx: number | null
  min_match_rate: number
  overlapping_examples: number
  num_differing_text_examples: number
  /** Pairs whose text is empty or absent on both sides. */
  num_empty_text_examples: number
  num_only_in_a: number
  num_only_in_b: number
  /** Each list holds the first 20, in key order. */
  sample_differences: SampleDifference[]
  only_in_a: RowKey[]
  only_in_b: RowKey[]
}
