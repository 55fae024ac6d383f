import { HOW_TO_APPROVE } from '../../../backends/approved/answers.ts'
import type { Written } from '../../../backends/approved/approval.ts'
import { isRecord } from '../../../base/errors.ts'
import { formatCount, MAX_MESSAGE_LINES, plural, printable, shorten } from '../../../base/text.ts'
import type { Findings, Outcome } from '../../engine/result.ts'

/** What a run learnt of its approved answers. A part keeps it in its data, as `approval`. */
export interface Told {
  file: string
  /** What has changed since they were approved. Absent until they have been opened. */
  changes?: string[]
  written?: Written
}

const CHANGES_SHOWN = 4

export function withChanges(outcome: Outcome, { file, changes, written }: Told): Outcome {
  if (outcome.status !== 'failed' || !changes || written) return outcome
  const rest = changes.slice(CHANGES_SHOWN).join('; ')
  const shown = [...changes.slice(0, CHANGES_SHOWN), ...(rest ? [printable(rest, 400)] : [])]
  const unchanged =
    "no change shows in the candidate's runtime, files, settings or processor. Look at the code or the server around its model"
  return withFooter(outcome, [
    ...(shown.length > 0 ? shown : [unchanged]).map((change) => `  Since the approval, ${change}`),
    `  Approved answers: ${file}. If the change is meant, ${HOW_TO_APPROVE}.`,
  ])
}

export function withFooter(outcome: Outcome, footer: string[]): Outcome {
  const message = [shorten(outcome.message, MAX_MESSAGE_LINES - footer.length - 1), '', ...footer].join('\n')
  return { ...outcome, message }
}

export function notesOf({ file, changes = [], written }: Told): string[] {
  if (!written) return changes.map((change) => `since the approval, ${change}`)
  const { added, changed, same, others, refused, retokenized = 0 } = written
  const counts = `${plural(added, 'new answer')}, ${formatCount(changed)} changed, ${formatCount(same)} as before`
  const kept = `${file} keeps ${plural(others, 'answer')} that this run did not ask for. To drop those, delete it and approve again`
  const lost = `the candidate now refuses ${plural(refused, 'input')} that had an approved answer. Once ${file} is committed, no run checks those`
  return [
    `${file} was written (${counts}), so nothing was checked. Review it, and commit it`,
    ...(retokenized > 0 ? [`the approved tokens of ${plural(retokenized, 'input')} were rewritten`] : []),
    ...(refused > 0 ? [lost] : []),
    ...(others > 0 ? [kept] : []),
  ]
}

export function withTold<Figures>(findings: Findings<Figures>, told: Told): Findings<Figures> {
  const { shard, notes = [] } = findings
  return {
    ...findings,
    notes: [...notesOf(told), ...notes],
    ...(isRecord(shard?.data) && { shard: { ...shard, data: { ...shard.data, approval: told } } }),
  }
}
