import type { ResultWith } from '../engine/result.ts'

/** `cuda_oom` stands for any device that ran out of memory. */
export type RowStatus = 'ok' | 'unsupported_by_base_max_position' | 'cuda_oom' | 'error'

/** What one request cost. A figure that could not be measured is `null`. */
export interface Costs {
  /** Every token that the model was fed: `public_input_tokens` and `memory_prefix_tokens`. */
  hot_kv_tokens: number | null
  /** Taking in the document, before the question is known. No latency includes it. */
  ingest_ms: number | null
  /** From the question's arrival, so with the retrieval or the memory's read. */
  first_token_latency_s: number | null
  total_latency_s: number | null
  /** From the first token's timestamp to the last. */
  decode_tok_s: number | null
  /** The memory's one read, or the retriever's search. */
  reader_ms: number | null
  gpu_seconds_per_million_output_tokens: number | null
  usd_per_million_output_tokens: number | null
  /** This process's resident memory, in GiB. A Python worker or a server is not in it. */
  peak_ram_gb: number | null
  peak_vram_gb: number | null
  peak_reserved_gb: number | null
}

/** One system's answer to one prompt. */
export interface RecallRow extends Costs {
  system: string
  /** Only on a control: a short prompt with its needle, or the same question without it. */
  control?: 'short' | 'no_needle'
  /** The whole prompt, document and question, in the backend's tokens. */
  context_tokens: number
  /** As asked for: 0 is the start of the document and 1 its end. */
  depth: number
  trial: number
  /** Where the needle starts in the document, in tokens. */
  needle_token: number | null
  needle_crosses_chunks: boolean
  query: string
  /** The value, or the values joined by commas. */
  expected: string
  status: RowStatus
  error: string | null
  response: string | null
  /** For a window: the needle was among the tokens fed. Always true for the other systems. */
  target_reachable: boolean
  /** The needle reached the prompt. `null` when the system does not show its prompt. */
  target_retrieved: boolean | null
  /** The answer holds every value, and no rival. */
  quality_pass: boolean
  quality_expected: boolean
  quality_correct: boolean
  /** The answer holds a value that its prompt, or its document, did not. */
  leaked: boolean
  generated_tokens: number | null
  prefill_proxy_s: number | null
  batch_size: number
  public_input_tokens: number | null
  memory_prefix_tokens: number | null
  /** What the `reference` backend made of the same prompt. */
  reference?: { status: RowStatus; response: string | null; quality_pass: boolean }
  /** Measured by an earlier, interrupted run. */
  resumed?: true
  /** Each system adds figures of its own. */
  [figure: string]: unknown
}

/** One system at one length. Costs are medians over the `ok` rows, and peaks are their highest. */
export interface CurvePoint extends Costs {
  context_tokens: number
  /** `ok` when every row is, or else the status of the first that is not. */
  status: RowStatus
  rows: number
  /** The `ok` rows. */
  scored: number
  found: number
  /** `found / scored`, or `null` when nothing was scored. */
  recall: number | null
  /** The exact 95% interval. */
  recall_interval: [low: number, high: number] | null
}

export interface ServiceCurve {
  /** `null` for a system that is only measured. */
  min_recall: number | null
  short_recall: number | null
  /** The longest length up to which every length keeps 85% of `short_recall`. 0 when the shortest does not. */
  effective_length: number | null
  /** From the shortest length to the longest. */
  points: CurvePoint[]
}

export interface RecallFigures {
  benchmark: 'long_context_recall'
  model: string
  memory_model: string
  quantization: string | null
  task: string
  language: string
  seed: number
  lengths: number[]
  depths: number[]
  trials: number
  hot_window: number
  chunk_tokens: number
  rag_top_k: number
  memory_top_k_records: number
  max_new_tokens: number
  gpu_hourly_cost: number | null
  gpu_memory_cap_gb: number | null
  cost_note: string
  /** Each system's rows, by length, depth and trial. */
  systems: Record<string, RecallRow[]>
  /** They count toward no system's recall. */
  controls: RecallRow[]
  curves: Record<string, ServiceCurve>
}

export type RecallResult = ResultWith<RecallFigures>
