import type { GenerateReply } from '../../backends/backend.ts'
import type { Costs } from './result.ts'

export const GIB = 2 ** 30

export const COST_NOTE =
  "Seconds per million output tokens are a request's total latency (retrieval, prefill and decoding, at batch size 1) " +
  'over its generated tokens, on the device that ran it. Ingestion is not in them: see ingest_ms. Dollars are those ' +
  'seconds at gpu_hourly_cost.'

export const NO_COSTS: Costs = {
  hot_kv_tokens: null,
  ingest_ms: null,
  first_token_latency_s: null,
  total_latency_s: null,
  decode_tok_s: null,
  reader_ms: null,
  gpu_seconds_per_million_output_tokens: null,
  usd_per_million_output_tokens: null,
  peak_ram_gb: null,
  peak_vram_gb: null,
  peak_reserved_gb: null,
}

export interface Timing {
  /** From the question's arrival to the start of generation, from which the reply's timestamps count. */
  beforeMs: number
  totalMs: number
}

export function requestCosts(
  { tokenTimesMs: times = [], peakVramBytes = NaN, peakReservedBytes = NaN }: GenerateReply,
  generated: number,
  { beforeMs, totalMs }: Timing,
  hourlyCost: number | null,
): Partial<Costs> {
  const [first = NaN, last = NaN] = [times[0], times.at(-1)]
  const secondsPerMillion = (totalMs * 1000) / generated
  return {
    first_token_latency_s: orNull((beforeMs + first) / 1000),
    total_latency_s: totalMs / 1000,
    decode_tok_s: last > first ? ((times.length - 1) * 1000) / (last - first) : null,
    gpu_seconds_per_million_output_tokens: orNull(secondsPerMillion),
    usd_per_million_output_tokens: orNull((secondsPerMillion / 3600) * (hourlyCost ?? NaN)),
    peak_vram_gb: orNull(peakVramBytes / GIB),
    peak_reserved_gb: orNull(peakReservedBytes / GIB),
  }
}

function orNull(value: number): number | null {
  return Number.isFinite(value) ? value : null
}
