import type { Verdict } from '../../base/verdict.ts'
import type { Limits } from '../../kinds/distribution/limits.ts'
import type { MachineFacts } from './machine.ts'
import { type AgreementRow, reviveRow } from './row.ts'

/** What the checks are judged by. Every part of a split gate has the same. */
export interface Settings {
  reference: string
  candidate: string
  manifest: string | null
  unit: 'case' | 'position'
  limits: Required<Limits>
  maxSkipRate: number
  batchSize: number | null
  maxLatencyRatio: number | null
}

/** All that a run measured, as plain JSON. */
export interface Findings {
  settings: Settings
  rows: AgreementRow[]
  latency: Verdict | null
  machine: MachineFacts | null
  computeUnits: string | null
  loadMs: { reference: number | null; candidate: number | null }
}

export function joinFindings(parts: Findings[]): Findings {
  const latencies = parts.flatMap(({ latency }) => latency ?? [])
  return {
    ...parts[0]!,
    rows: parts.flatMap(({ rows }) => rows.map(reviveRow)).sort((a, b) => a.position - b.position),
    // Timings from different machines do not pool, so every part must hold the limit.
    latency: latencies.find(({ pass }) => !pass) ?? latencies[0] ?? null,
  }
}
