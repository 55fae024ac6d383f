// A row over a case's options can stay as it was while what the model gave behind it changes.
import { countOf, formatNumber } from '../../base/text.ts'
import { type Flaw, isFlaw } from '../flaw.ts'
import type { Behind } from './behind.ts'
import type { RowReading } from './check-row.ts'
import { probabilitiesOf, sigmoid } from './measure-row.ts'
import { type CaseMeasure, measureRows } from './measure.ts'
import { isIndependent, type Reading } from './options.ts'
import type { Row } from './shapes.ts'

type Found = Omit<CaseMeasure, 'id'>

/** With less of a language model's probability than this, the options are not what it would answer. */
const LOW_MASS = 0.05
const REST = '(no option)'

/** A reading that the user states starts from the model's logits, and not from a softmax that a backend took. */
export function asStated(row: Row, reading: Reading): Row {
  const { activation, independent } = reading
  if (!row.behind?.logits || (activation === undefined && independent === undefined)) return row
  const { logits, classes, outside, scores, independent: was = false, ...rest } = row.behind
  const each = isIndependent(reading)
  const values = activation ? logits : each ? logits.map(sigmoid) : probabilitiesOf(logits)
  return { ...row, values, behind: { ...rest, ...(each === was && { classes, outside }), ...(!each && { scores }) } }
}

/** `measureRows`, with the larger error and KL of the row and of what lies behind it. */
export function measureWithBehind(candidate: Row, reference: Row, reading: RowReading): Found | Flaw {
  const [ours, theirs] = [candidate.behind, reference.behind]
  if (!ours && !theirs) return measureRows(candidate, reference, reading)

  const independent = reading.independent || Boolean(ours?.independent || theirs?.independent)
  if (ours && theirs && !reading.independent && ours.independent !== theirs.independent) {
    const [each, one] = ['a yes or no for each class', 'one choice among its classes']
    const flaw = `gives ${ours.independent ? each : one}, and the reference ${ours.independent ? one : each}. Compare their problem_type.`
    return { flaw }
  }
  if ((ours?.unnamed && theirs?.reordered) || (ours?.reordered && theirs?.unnamed)) {
    const [named, other] = ours.unnamed ? ['reference', 'candidate'] : ['candidate', 'reference']
    return {
      flaw: `cannot be matched by position: the ${other}'s classes have no names, and the ${named} has them in another order than the options. Give the ${other} labels.`,
    }
  }
  const shares = measureRows(candidate, reference, { ...reading, independent, choiceOnly: false })
  if (isFlaw(shares)) return shares
  const found: Found = {
    ...shares,
    ...(ours && theirs && ours.unnamed !== theirs.unnamed && { oneUnnamed: true }),
    ...(ours && theirs && ours.applied !== theirs.applied && { oneApplied: true }),
  }

  const [p = NaN, q = NaN] = [theirs?.optionMass, ours?.optionMass]
  if (p >= LOW_MASS && q < p / 10)
    return { flaw: `gives the options ${formatNumber(q)} of its probability, and the reference ${formatNumber(p)}` }

  let widest: Found = p < LOW_MASS || q < LOW_MASS ? { ...found, lowMass: true } : found
  for (const [name, rowOf] of Object.entries(WIDER_ROWS)) {
    const [a, b] = [ours && rowOf(ours), theirs && rowOf(theirs)]
    if (!a !== !b) widest = { ...widest, oneSided: true }
    if (!a || !b) continue
    const wider = measureRows(rowFrom(a), rowFrom(b), {
      independent: independent || name !== 'classes',
      needs: 'values',
    })
    if (isFlaw(wider)) return wider
    // Nobody knows where a user cuts a score or a mass, so only the classes decide anything.
    const decides = name === 'classes' && (independent || widest.splits.length === 0)
    const { option, reference, candidate, error } = wider.error > widest.error ? wider : widest
    const kl = widest.kl === null ? null : Math.max(widest.kl, wider.kl ?? 0)
    widest = {
      ...widest,
      option,
      reference,
      candidate,
      error,
      kl,
      ...(decides && { splits: wider.splits, decisions: wider.decisions }),
    }
  }
  return widest
}

const WIDER_ROWS: Record<string, (behind: Behind) => Record<string, number> | undefined> = {
  classes: ({ classes }) => classes,
  scores: ({ scores }) => scores,
  // Rounding can put a sum past 1, and a rest of 0 would make the KL infinite.
  optionMass: ({ optionMass }) => (optionMass === undefined ? undefined : { [REST]: Math.max(1e-6, 1 - optionMass) }),
}

const rowFrom = (byName: Record<string, number>): Row => ({
  labels: Object.keys(byName),
  values: Object.values(byName),
})

export function behindNotes(cases: CaseMeasure[]): string[] {
  const share = (has: 'lowMass' | 'oneSided' | 'oneUnnamed' | 'oneApplied' | 'topOnly'): string | false => {
    const { length } = cases.filter((one) => one[has])
    return length > 0 && countOf(length, cases.length, 'case')
  }
  const [low, oneSided] = [share('lowMass'), share('oneSided')]
  return [
    low &&
      `in ${low} the options held under ${LOW_MASS * 100}% of a model's probability, so it would answer something else`,
    oneSided && `in ${oneSided} only one side showed what lay outside the options, so only their shares were compared`,
    share('topOnly') &&
      `in ${share('topOnly')} only the likeliest labels were given, so the others were not compared. A pipeline gives all with top_k: null`,
    share('oneUnnamed') &&
      'only one side has names for its classes, so they were matched by position. Check that your application has the names',
    share('oneApplied') &&
      'only one side ends in a softmax or a sigmoid of its own. Check that your application then adds no second one',
  ].filter((note) => note !== false)
}
