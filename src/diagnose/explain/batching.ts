// Why a case's answer depends on its batch. The longest case of a batch has no padding, which tells the two causes apart.
import type { InputTokens } from '../../backends/backend.ts'
import { largest } from '../../base/statistics.ts'
import { formatNumber } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import type { AgreementOptions } from '../../gates/agreement/options.ts'
import type { CaseRow } from '../../gates/agreement/pairs.ts'
import { deal } from '../../gates/agreement/queries.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import type { CallTask, Sides } from '../../tasks/task.ts'
import type { DisagreementCause } from './result.ts'

/** A case with no padding counts as unchanged when its error is under this share of the others'. */
const UNCHANGED = 0.01

export async function batchCause(
  { task, cases, rows, sides }: { task: CallTask; cases: Case[]; rows: CaseRow[]; sides: Sides },
  options: AgreementOptions,
): Promise<DisagreementCause> {
  const [padded, full]: [number[], number[]] = [[], []]
  let batch: { length: number; error: number }[] = []
  for (const { one, position, last } of deal(cases, undefined, options.batchSize)) {
    const { inBatch } = rows[position]!
    if (inBatch) {
      const tokens = (await task.tokens?.(sides.candidate, task.input(one, options))) as InputTokens | undefined
      const length = tokens ? largest(tokens.sequences, (ids) => ids.length) : NaN
      batch.push({ length, error: largest(inBatch, (measure) => (isFlaw(measure) ? Infinity : measure.error)) })
    }
    if (!last) continue
    const longest = Math.max(...batch.map(({ length }) => length))
    for (const { length, error } of batch) (length < longest ? padded : full).push(error)
    batch = []
  }

  const [withPadding, without] = [padded, full].map((errors) => largest([0, ...errors], (error) => error)) as [
    number,
    number,
  ]
  const lead = `in batches of ${options.batchSize}, the candidate differs from itself alone`
  if (withPadding > 0 && without <= UNCHANGED * withPadding) {
    const evidence = `${lead} by up to ${formatNumber(withPadding)} where a case is padded, and ${formatNumber(without)} where it is not. Padding leaks in: check the attention mask and the pooling`
    return { where: 'padding', evidence, stage: 'batching' }
  }
  const mates =
    'also where a case has no padding. Its batch mates change it, as when dynamic quantization takes one scale for a batch'
  const why = padded.length > 0 ? `, ${mates}` : '. No case was seen to be padded'
  return {
    where: 'batching',
    evidence: `${lead} by up to ${formatNumber(Math.max(withPadding, without))}${why}`,
    stage: 'batching',
  }
}
