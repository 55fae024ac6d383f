import { median, rateInterval } from '../../base/statistics.ts'
import { atLeast } from '../../base/verdict.ts'
import { COST_NOTE, NO_COSTS } from './costs.ts'
import type { Costs, CurvePoint, RecallFigures, RecallRow, ServiceCurve } from './result.ts'
import type { RecallSettings } from './settings.ts'

/** The part of the short-context score that an effective length must keep. */
export const KEPT_SCORE = 0.85

/** What the backend said of itself. */
export type ModelFacts = Pick<RecallFigures, 'quantization' | 'gpu_memory_cap_gb'>

/** The same rows give the same figures, in whatever order they were measured. */
export function figuresOf(settings: RecallSettings, facts: ModelFacts, measured: readonly RecallRow[]): RecallFigures {
  const rows = inOrder(measured)
  const bySystem = <T>(value: (name: string) => T): Record<string, T> =>
    Object.fromEntries(settings.systems.map((name) => [name, value(name)]))
  return {
    benchmark: 'long_context_recall',
    model: settings.model,
    memory_model: settings.memoryModel ?? settings.model,
    ...facts,
    task: settings.task,
    language: settings.language,
    seed: settings.seed,
    lengths: settings.lengths,
    depths: settings.depths,
    trials: settings.trials,
    hot_window: settings.hotWindow,
    chunk_tokens: settings.chunkTokens,
    rag_top_k: settings.topK,
    memory_top_k_records: settings.memoryTopKRecords,
    max_new_tokens: settings.maxNewTokens,
    gpu_hourly_cost: settings.gpuHourlyCost,
    cost_note: COST_NOTE,
    systems: bySystem((name) => rowsOf(rows, name)),
    controls: rows.filter(({ control }) => control),
    curves: bySystem((name) => curveOf(settings, rows, name)),
  }
}

export function inOrder(rows: readonly RecallRow[]): RecallRow[] {
  return rows.toSorted((a, b) => a.context_tokens - b.context_tokens || a.depth - b.depth || a.trial - b.trial)
}

/** A system's rows, without the controls. */
export function rowsOf(rows: readonly RecallRow[], system: string, length?: number): RecallRow[] {
  return rows.filter((row) => !row.control && row.system === system && (!length || row.context_tokens === length))
}

export function shortRows(rows: readonly RecallRow[], system: string): RecallRow[] {
  return rows.filter((row) => row.control === 'short' && row.system === system)
}

export function curveOf(settings: RecallSettings, rows: readonly RecallRow[], system: string): ServiceCurve {
  const points = settings.lengths
    .map((length) => rowsOf(rows, system, length))
    .filter((some) => some.length > 0)
    .map(pointOf)
  const short = shortRows(rows, settings.controlOf[system]!)
  const short_recall = short.length > 0 ? pointOf(short).recall : null

  let effective_length: number | null = null
  if (short_recall && points.length > 0) {
    effective_length = 0
    for (const [index, { context_tokens, status, recall }] of points.entries()) {
      if (context_tokens !== settings.lengths[index]) break
      if (status !== 'ok' || !atLeast(recall!, KEPT_SCORE * short_recall)) break
      effective_length = context_tokens
    }
  }
  const min_recall = Object.hasOwn(settings.minRecall, system) ? settings.minRecall[system]! : null
  return { min_recall, short_recall, effective_length, points }
}

export function pointOf(rows: readonly RecallRow[]): CurvePoint {
  const scored = rows.filter(({ status }) => status === 'ok')
  const found = scored.filter(({ quality_pass }) => quality_pass).length
  const costs = { ...NO_COSTS }
  for (const name of Object.keys(costs) as (keyof Costs)[]) {
    const values = scored.map((row) => row[name]).filter((value) => value !== null)
    if (values.length > 0) costs[name] = name.startsWith('peak_') ? Math.max(...values) : median(values)
  }
  return {
    context_tokens: rows[0]!.context_tokens,
    status: rows.find(({ status }) => status !== 'ok')?.status ?? 'ok',
    rows: rows.length,
    scored: scored.length,
    found,
    recall: scored.length > 0 ? found / scored.length : null,
    recall_interval: scored.length > 0 ? rateInterval(found, scored.length) : null,
    ...costs,
  }
}
