import type { ResultWith } from '../engine/result.ts'

/** Sizes, ratios and speeds are `null` unless `verified`: a codec that loses bytes has no ratio. */
export interface CodecFigures {
  name: string
  /** Every frame and every edge input came back. */
  verified: boolean
  compressed_payload_bytes: number | null
  external_profile_bytes: number | null
  /** The payload and the profile. */
  compressed_bytes: number | null
  ratio: number | null
  /** MiB of input a second, on one thread. */
  compress_MBps: number | null
  decompress_MBps: number | null
  /** Without the profile, which belongs to no one type. */
  ratio_by_type: Record<string, number> | null
}

export interface TypeFigures {
  /** `header` stands for a whole file's headers and padding. */
  type: string
  n_tensors: number
  input_bytes: number
  entropy_bound_ratio: number | null
}

export interface CompressionFigures {
  /** `null` in the self-test. */
  model: string | null
  seed: number
  input_bytes: number
  n_tensors: number
  /** Each element of a type that is not quantized is a block. */
  n_blocks: number
  /** What an ideal coder of each field's frequencies would reach. `null` when it was not measured, or has no limit. */
  entropy_bound_ratio: number | null
  /** The largest first. */
  types: TypeFigures[]
  /** Those that ran. Each also stands at the top level under its name, unless that is a field's. */
  codecs: CodecFigures[]
}

export type CompressionResult = ResultWith<CompressionFigures> & Record<string, unknown>

/** Names that are refused. A codec named after a later field, such as `notes`, still runs, and is found under `codecs`. */
export const RESULT_KEYS: readonly string[] = [
  'format_version',
  'gate',
  'pass',
  'checks',
  'backends',
  'shard',
  'strength',
  'model',
  'seed',
  'input_bytes',
  'n_tensors',
  'n_blocks',
  'entropy_bound_ratio',
  'types',
  'codecs',
] satisfies (keyof ResultWith<CompressionFigures>)[]
