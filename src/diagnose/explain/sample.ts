import { seededRandom } from '../../base/random.ts'
import type { CaseRow } from '../../gates/agreement/pairs.ts'
import { errorOf, type GateTrial } from '../trial.ts'

/** The ids of `size` cases, and of as many queries: the worst few, so that the failure is among them, and others at random. */
export function sampleOf({ cases, rows }: GateTrial, size: number, seed: number): Set<string> {
  const choose = (some: CaseRow[]): CaseRow[] => {
    const byError = some.map((row) => ({ row, error: errorOf(row) })).sort((a, b) => b.error - a.error)
    const worst = byError.splice(0, Math.ceil(size / 12))
    return [...worst, ...seededRandom(seed, 'sample').shuffled(byError)].slice(0, size).map(({ row }) => row)
  }
  const measured = rows.filter(({ measures }) => measures.length > 0)
  const chosen = [true, false].flatMap((isQuery) => choose(measured.filter(({ query = false }) => query === isQuery)))
  return new Set(chosen.map(({ position }) => cases[position]!.id))
}
