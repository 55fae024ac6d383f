import { formatNumber, listNames, paragraphs, plural, printable, shorten, table } from '../../base/text.ts'
import { figure } from '../../base/view.ts'
import { differenceLine } from '../../formats/diff/difference.ts'
import { showPath } from '../../formats/files.ts'
import { leadingLimit, showFigure } from '../figure.ts'
import { failedChecks, failureOf, LATENCY_CHECK } from '../trial.ts'
import type { RepairResult } from './result.ts'

export interface RepairFacts {
  /** How many parts the two files differ in. */
  parts: number
  /** The gate is red with all of them restored. */
  isBeyondFiles: boolean
}

const DIFFERENCES_SHOWN = 3

const megabytes = (bytes: number): string => figure(bytes / 1e6)

export function repairMessage(result: Omit<RepairResult, 'message'>, facts: RepairFacts): string {
  const { pass, restored, evaluations, heldOut, gate, sizes, recipe, notes, cases } = result
  const limit = leadingLimit(gate ?? heldOut)
  const rows = Object.entries(sizes).map(([role, { bytes, ms, measured }]) => [
    role,
    megabytes(bytes),
    figure(ms),
    limit && measured[limit.name] !== undefined ? showFigure(limit, measured[limit.name]) : '',
  ])
  const unseen = limit
    ? `, with ${showFigure(limit, heldOut.measured[limit.name])} against ${formatNumber(limit.limit, 7)}`
    : ''
  return shorten(
    paragraphs(
      pass ? [...success(result), ...stillDiffering(result)] : failure(result, facts),
      table(['', 'MB', `ms a ${heldOut.unit}`, 'on all the cases'], rows),
      [
        `Searched on ${plural(cases.search.length, heldOut.unit === 'position' && !heldOut.task ? 'text' : 'case')}, in ${plural(evaluations, 'evaluation')}. On the other ${cases.heldOut.length} it is ${heldOut.pass ? 'green' : 'red'}${unseen}.`,
        ...(restored.length > 0 ? [`Restored ${restored.length} of ${facts.parts}: ${listNames(restored, 3)}`] : []),
      ],
      pass && recipe.values.length > 0 && ['For your own quantizer:', `  ${printable(recipe.text, Infinity)}`],
      notes.map((note) => `! ${printable(note, 400)}`),
    ),
  )
}

function success({ out, restored, nearReference, bytes, sizes }: Omit<RepairResult, 'message'>): string[] {
  if (restored.length === 0) return [`The candidate passes as it is. Wrote a copy to ${showPath(out!)}`]
  const share = Math.round((100 * bytes) / sizes.reference.bytes)
  const plainly = `Nothing much smaller than the reference was found to pass: this mix has ${share}% of its size. Try a finer quantization, or wider limits.`
  return [...(nearReference ? [plainly] : []), `Wrote a mix that passes to ${showPath(out!)}`]
}

function stillDiffering({ differences }: Omit<RepairResult, 'message'>): string[] {
  if (differences.length === 0) return []
  return [
    `But it still has ${plural(differences.length, 'difference')} beyond quantization (reference → mix), which other inputs may show:`,
    ...differences.slice(0, DIFFERENCES_SHOWN).map(differenceLine),
  ]
}

function failure({ heldOut, gate }: Omit<RepairResult, 'message'>, { isBeyondFiles }: RepairFacts): string[] {
  const red = gate ?? heldOut
  const advice =
    failedChecks(red).join() === LATENCY_CHECK
      ? 'It agrees with the reference, and is too slow. The search looks for the smallest mix, not the fastest.'
      : isBeyondFiles
        ? "It is red with all of the reference's weights, so the cause lies elsewhere. model-gates explain looks for it."
        : 'It did not carry over from the cases that were searched. Give more cases, or a larger margin.'
  return [
    'No mix was found to pass, and nothing was written.',
    `  On ${gate ? 'all the cases' : 'the cases held out'}: ${printable(failureOf(red), 300)}`,
    `  ${advice}`,
  ]
}
