import { formatFigure } from '../../base/figures.ts'
import { firstOf, formatCount, printable, roundDown, roundUp, table } from '../../base/text.ts'
import type { CurvePoint, RecallRow } from './result.ts'

/** As in "4 of 5, recall 0.8 (95% interval 0.28 to 1)". Recall is rounded down, so that a miss never prints as its limit. */
export function describeRecall({ found, scored, recall, recall_interval }: CurvePoint): string {
  const [low, high] = recall_interval!
  const interval = `95% interval ${roundDown(low)} to ${roundUp(high)}`
  return `${formatCount(found)} of ${formatCount(scored)}, recall ${formatFigure({ name: 'minRecall', value: recall })} (${interval})`
}

/** Rows that gave a wrong answer, with why where that is known. */
export function answerTable(rows: readonly RecallRow[]): string[] {
  const where = (row: RecallRow): string => {
    if (row.control === 'no_needle') return 'none planted'
    if (!row.target_reachable) return 'outside the window'
    return row.target_retrieved === null ? 'planted' : row.target_retrieved ? 'in the prompt' : 'not retrieved'
  }
  return rowTable(rows, ['needle', 'expected', 'answer'], (row) => [
    where(row),
    row.expected,
    `"${printable(row.response!.trim(), 50)}"`,
  ])
}

/** Rows that are not `ok`, and their distinct errors in full. */
export function statusTable(rows: readonly RecallRow[]): string[] {
  const errors = [...new Set(rows.map(({ error }) => error))].slice(0, 3)
  return [
    ...rowTable(rows, ['status'], ({ status }) => [status]),
    '',
    ...errors.map((error) => `  ${printable(error!, 400)}`),
  ]
}

function rowTable(rows: readonly RecallRow[], header: string[], cells: (row: RecallRow) => string[]): string[] {
  const line = (row: RecallRow): string[] => [
    row.system,
    formatCount(row.context_tokens),
    `${row.depth}`,
    `${row.trial}`,
    ...cells(row),
  ]
  return firstOf(rows, (first) => table(['system', 'tokens', 'depth', 'trial', ...header], first.map(line), 52))
}
