import { worstFigures } from '../../base/figures.ts'
import type { StoredFigure, StoredRow } from '../../base/row.ts'
import { storedFigure } from '../../kinds/row.ts'
import type { GateResult } from '../engine/result.ts'
import type { LimitsByType } from './limits.ts'
import type { SharedDocumentFigures } from './result.ts'

// A result from the first release has no replies.
type StoredSharedDocument = Omit<SharedDocumentFigures, 'replies'> &
  Partial<Pick<SharedDocumentFigures, 'replies'>> &
  GateResult

export function sharedDocumentRow(result: StoredSharedDocument): StoredRow {
  const { scenarios, backends, replies = [] } = result
  const name = backends[0]?.name
  const counts = { question: scenarios.flatMap(({ questions }) => questions).length, 'warm reply': replies.length }
  return {
    reference: name === undefined ? null : 'itself with no cache',
    candidate: name ?? null,
    checked: Object.entries(counts).flatMap(([unit, count]) => (count > 0 ? { count, unit } : [])),
    figures: result.judged ?? worstFigures(earlierFigures(result)),
  }
}

/** What a figure is of, where the types of question do not all have the same limits. */
export function typesLike(type: keyof LimitsByType, limits: LimitsByType): string | undefined {
  const alike = Object.entries(limits).filter(([, own]) => JSON.stringify(own) === JSON.stringify(limits[type]))
  return alike.length < Object.keys(limits).length ? alike.map(([name]) => name).join(' and ') : undefined
}

function earlierFigures({ scenarios, limits, replies = [], reply_limits, pass }: StoredSharedDocument): StoredFigure[] {
  const answers = scenarios.flatMap(({ questions }) =>
    questions.map(({ type, probability_delta }) => {
      const { characterisation, maxError } = limits[type]
      const of = typesLike(type, limits)
      return { ...storedFigure('maxError', probability_delta, characterisation ?? maxError, pass), ...(of && { of }) }
    }),
  )
  const warm = replies
    .filter(({ flaw }) => flaw === null)
    .map(({ regret, split_rate }) => {
      const name = regret === null ? 'maxSplitRate' : 'maxRegret'
      return storedFigure(name, regret ?? split_rate, reply_limits[name], pass)
    })
  return [...answers, ...warm]
}
