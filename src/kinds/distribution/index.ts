import { GateInputError } from '../../base/errors.ts'
import { sum } from '../../base/statistics.ts'
import { elementCount, isTypedArray } from '../../base/tensor.ts'
import type { BrokenVerdict } from '../../base/verdict.ts'
import { compare, measureAll } from '../compare.ts'
import { flawError, isFlaw } from '../flaw.ts'
import { judge } from '../judge.ts'
import type { Compared, Kind } from '../kind.ts'
import { limitsFor } from '../limits.ts'
import { refuseSameBuffer } from '../same-buffer.ts'
import { looksActivated } from './check-row.ts'
import { choice, type ChoiceOptions, type ChoiceVerdict } from './choice.ts'
import { distributionFaults } from './faults.ts'
import { asStated, measureWithBehind } from './measure-behind.ts'
import type { CaseMeasure } from './measure.ts'
import { isIndependent, type Limits, type Reading, READING_RULES } from './options.ts'
import { probability, type ProbabilityOptions, type ProbabilityVerdict } from './probability.ts'
import { settleFlips } from './settle-flips.ts'
import { type Distributions, readRows, type Row, type Rows } from './shapes.ts'
import { probabilityView } from './view.ts'

/** What only this package sets. `whole`: every row must be able to choose, whatever the limits. */
type Internal = { whole?: boolean; choiceOnly?: boolean }

// A plot of fewer cases says less than their message.
const FEWEST_PLOTTED = 5

/** Probabilities over options. */
export const kind: Kind<Row, CaseMeasure, Limits & Reading> = {
  criteria: [choice, probability],
  reading: READING_RULES,
  read(raw) {
    const [row, ...more] = readRows(raw).values()
    return more.length > 0 ? { flaw: `is a batch of ${more.length + 1}, not one distribution` } : row!
  },
  readCases(raw, reading, side) {
    const { activation, dims } = reading
    if (activation && !dims && isTypedArray(raw)) {
      throw new GateInputError(
        'a bare typed array of logits needs dims, since it may be a flat batch: pass dims: [cases, options]',
      )
    }
    const rows = readRows(raw, dims)
    if (dims && side === 'reference') checkDims(rows, dims)
    return rows
  },
  measure(candidate, reference, options: Limits & Reading & Internal) {
    const { activation, maxFlipRate, maxMeanKl, whole, choiceOnly } = options
    const needs = whole || maxFlipRate !== false ? 'choice' : maxMeanKl === false ? 'values' : 'kl'
    const stated = asStated(reference, options)
    const found = measureWithBehind(asStated(candidate, options), stated, {
      activation,
      independent: isIndependent(options),
      needs,
      choiceOnly,
    })
    const twice = activation ? looksActivated(stated.values, activation) : reference.activatedTwice
    return twice && !isFlaw(found) ? { ...found, activatedTwice: twice } : found
  },
  // A second activation squeezes every difference, and a sigmoid of probabilities always says yes.
  refuse: (cases) =>
    isActivatedTwice(cases) &&
    "the reference's values are probabilities already, and an activation would hide changes in them. Remove activation.",
  faults: distributionFaults,
  nonFinite: ['kl'],
  view: (verdict) =>
    'points' in verdict && Array.isArray(verdict.points) && verdict.points.length >= FEWEST_PLOTTED
      ? probabilityView(verdict as ProbabilityVerdict)
      : [],
}

export const comparisons = { toAgreeOnChoice: compareChoice, toBeWithinProbability: compareProbability }

/** Does the candidate choose what the reference chooses? This is `toAgreeOnChoice` without a test runner. */
export function compareChoice(
  candidate: unknown,
  reference: Distributions,
  options: ChoiceOptions = {},
): ChoiceVerdict | BrokenVerdict {
  const limits = limitsFor(kind, choice, options)
  const measure = (choiceOnly: boolean): Compared[] =>
    measureAll(kind, candidate, reference, { ...options, choiceOnly }, limits)
  // A choice needs probabilities only where it differs, or for the message about a broken case.
  const quick = measure(true)
  if (quick.some(isFlaw)) return judge(kind, choice, measure(false), limits) as BrokenVerdict
  settleFlips(quick as CaseMeasure[], limits as Required<Limits>)
  return refuseSameBuffer(judge(kind, choice, quick, limits), candidate, reference) as ChoiceVerdict | BrokenVerdict
}

/** Are the candidate's probabilities near the reference's? This is `toBeWithinProbability` without a test runner. */
export function compareProbability(
  candidate: unknown,
  reference: Distributions,
  maxErrorOrOptions: number | ProbabilityOptions = {},
): ProbabilityVerdict | BrokenVerdict {
  const options = typeof maxErrorOrOptions === 'number' ? { maxError: maxErrorOrOptions } : maxErrorOrOptions
  return compare(kind, candidate, reference, options, probability)
}

function isActivatedTwice(cases: CaseMeasure[]): boolean {
  if (cases.filter(({ activatedTwice }) => activatedTwice === true).length > cases.length / 2) return true
  // One or two logits may well lie in 0..1.
  return cases.every(({ activatedTwice }) => activatedTwice) && sum(cases.map(({ decisions }) => decisions)) >= 3
}

function checkDims(rows: Rows, dims: readonly number[]): void {
  const widths = [...rows.values()].map((row) => (isFlaw(row) ? undefined : row.values.length))
  if (widths.includes(undefined)) return
  if (widths.length !== elementCount(dims.slice(0, -1)) || widths.some((width) => width !== dims.at(-1))) {
    throw flawError('the reference', {
      lead: `dims is [${dims.join(', ')}], but `,
      flaw: 'has another shape of its own',
    })
  }
}
