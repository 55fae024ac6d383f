import { GateInputError } from '../../base/errors.ts'
import { formatCount, plural, printable, roundUp } from '../../base/text.ts'
import type { BrokenVerdict } from '../../base/verdict.ts'
import { type BrokenCase, isMeasured, type Measure } from './measure.ts'

/** How many cases a message lists. */
export const WORST_SHOWN = 10

/** The verdict when any case could not be compared. It also gives the worst of the rest, which a NaN must not hide. */
export function judgeBroken(measures: readonly Measure[]): BrokenVerdict | undefined {
  if (measures.length === 0) throw new GateInputError('there is no case to compare')
  const faulty = measures.filter((measure): measure is BrokenCase => !isMeasured(measure))
  if (faulty.length === 0) return undefined

  const lines = faulty.slice(0, WORST_SHOWN).map(({ id, fault }) => `  case ${printable(id)} ${printable(fault, 300)}`)
  if (faulty.length > WORST_SHOWN) lines.push(`  and ${formatCount(faulty.length - WORST_SHOWN)} more`)
  const rest = measures.filter(isMeasured)
  if (rest.length > 0) {
    const worst = rest.reduce((one, other) => (other.error > one.error ? other : one))
    lines.push(
      '',
      `  In the other ${plural(rest.length, 'case')}, the largest error is ${roundUp(worst.error, 3)} (case ${printable(worst.id)}).`,
    )
  }
  const message = `the candidate is broken in ${formatCount(faulty.length)} of ${plural(measures.length, 'case')}`
  return { pass: false, compared: false, message: [message, '', ...lines].join('\n') }
}
