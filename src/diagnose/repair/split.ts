import { GateInputError } from '../../base/errors.ts'
import { seededRandom } from '../../base/random.ts'
import { plural } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import { fingerprintOf } from '../../gates/engine/fingerprint.ts'
import { errorOf, type GateTrial } from '../trial.ts'

/** The ids of the cases on which a mix is chosen, and of those on which it is judged. */
export type CaseSplit = Record<'search' | 'heldOut', Set<string>>

/**
 * Deals the cases out from the candidate's worst down, so that the two halves are about as hard. Copies of a case stay
 * together, or the verdict would rest on what the search has seen. Skipped cases go to neither half.
 */
export function splitCases({ cases, rows }: GateTrial, seed: number): CaseSplit {
  const split: CaseSplit = { search: new Set(), heldOut: new Set() }
  const errors = cases.flatMap((one, at) => {
    const row = rows[at]
    return row?.skipped ? [] : { one, error: row ? errorOf(row) : 0 }
  })
  const worstFirst = seededRandom(seed, 'split')
    .shuffled(errors)
    .sort((a, b) => b.error - a.error)

  for (const isQuery of new Set([false, ...cases.map(({ role }) => role === 'query')])) {
    const copies = new Map<string, Case[]>()
    for (const { one } of worstFirst.filter(({ one }) => (one.role === 'query') === isQuery)) {
      const { digest } = fingerprintOf({ ...one, id: 0, suite: 0, index: 0, expected: 0 })
      copies.set(digest, [...(copies.get(digest) ?? []), one])
    }
    if (copies.size < 2) {
      const noun = isQuery ? 'query' : 'case'
      throw new GateInputError(
        `repair: it searches on half of the cases or texts and is judged on the others, and has ${plural(copies.size, `distinct ${noun}`)} that both sides answer. Give more.`,
      )
    }
    // In the order 1 2 2 1, so that neither half always gets the worse of two.
    for (const [at, same] of [...copies.values()].entries())
      for (const { id } of same) split[at % 4 === 0 || at % 4 === 3 ? 'search' : 'heldOut'].add(id)
  }
  return split
}
