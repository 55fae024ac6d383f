import type { StoredRow } from '../../base/row.ts'
import type { GateResult } from '../engine/result.ts'

export function contractRow({ backends, checks }: GateResult): StoredRow {
  const count = checks.filter(({ status }) => status !== 'not-run').length
  return { reference: null, candidate: backends[0]?.name ?? null, checked: [{ count, unit: 'check' }], figures: [] }
}
