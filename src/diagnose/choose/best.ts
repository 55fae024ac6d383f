import type { AgreementResult } from '../../gates/agreement/gate.ts'
import { distanceOf, leadingLimit } from '../figure.ts'
import type { ChoiceRow } from './result.ts'

/** A file this much larger is as good as equal, where the smaller one differs beyond quantization. */
const ABOUT_EQUAL = 1.01

/** A release blocker that comes from what the candidate did, and not from the cases or from how it was given. */
export function ownBlocker({ blockers = [] }: AgreementResult): string | null {
  const own = blockers.find(
    ({ kind, message }) =>
      kind === 'refusedCases' || (kind === 'constantOutputs' && message.startsWith('the candidate')),
  )
  return own?.message ?? null
}

export function bestOf(rows: ChoiceRow[]): ChoiceRow | undefined {
  const fit = rows.filter(({ pass, blocked }) => pass && !blocked)
  const limit = fit[0] && leadingLimit(fit[0].result)
  const sizeOf = ({ bytes }: ChoiceRow): number => bytes ?? Number.MAX_VALUE
  const errorOf = ({ bytes, measured }: ChoiceRow): number =>
    limit && bytes !== null ? distanceOf(limit, measured[limit.name]) : 0
  const ranked = fit.toSorted((a, b) => sizeOf(a) - sizeOf(b) || errorOf(a) - errorOf(b))
  const smallest = ranked.filter((row) => sizeOf(row) <= ABOUT_EQUAL * sizeOf(ranked[0]!))
  return smallest.find(({ differences }) => differences.length === 0) ?? ranked[0]
}
