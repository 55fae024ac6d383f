import type { Preset } from '../../tasks/presets.ts'

export interface CacheLimits {
  answers: { maxError: number; tieMargin: number }
  replies: { maxRegret: number; maxSplitRate: number }
}

/** Warm and cold share their weights, and 4-bit ones drifted no further than 8-bit ones. */
const QUANTIZED: CacheLimits = {
  answers: { maxError: 0.1, tieMargin: 0.1 },
  replies: { maxRegret: 0.8, maxSplitRate: 0.3 },
}

/** How far two ways of batching may round apart. docs/benchmarks.md has the figures. */
export const CACHE_PRESETS: Record<Preset, CacheLimits> = {
  port: { answers: { maxError: 0.03, tieMargin: 0.03 }, replies: { maxRegret: 0.1, maxSplitRate: 0.05 } },
  '8-bit': QUANTIZED,
  '4-bit': QUANTIZED,
}

export const PRESET_HINT =
  "These are the default limits. A quantized model drifts past them with a sound cache: start from limits: { preset: '8-bit' } or '4-bit'."
