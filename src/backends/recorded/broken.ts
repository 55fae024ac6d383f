import { isTensor, tensorNumbers } from '../../base/tensor.ts'
import { readRow } from '../../kinds/distribution/shapes.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import type { ClassifyInput, RankInput } from '../backend.ts'
import type { Entry } from './answers.ts'
import { hasNaN, loadOutput, type Shelf } from './outputs.ts'

/** Whether an answer is one that a backend gives when something went wrong. Such an answer is not trusted for good. */
export async function looksBroken(shelf: Shelf, entry: Entry, [input]: unknown[]): Promise<boolean> {
  const { call } = entry
  if (entry.does_not_fit !== undefined) return false
  if (call === 'scoreTokens')
    return entry.has_nan === true || entry.bytes !== 4 * entry.width! * (input as number[]).length
  if (call === 'topTokens') return entry.bytes === 0

  const output = await loadOutput(shelf, entry)
  if (output === null) return call !== 'inputTokens'
  if (hasNaN(output)) return true
  if (call === 'rank') return (output as number[]).length !== (input as RankInput).documents.length
  if (call === 'embed') return isTensor(output) && tensorNumbers(output).every((value) => value === 0)
  if (call !== 'classify') return false
  const row = readRow(output)
  return !row || isFlaw(row) || row.values.length !== (input as ClassifyInput).options.length
}
