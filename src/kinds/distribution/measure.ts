import { arrayKind, isTypedArray } from '../../base/tensor.ts'
import { formatCount, listNames, plural } from '../../base/text.ts'
import { ROUNDING } from '../../base/verdict.ts'
import { type Flaw, isFlaw } from '../flaw.ts'
import type { Measure } from '../kind.ts'
import { findRowFlaw, findSumFlaw, optionName, type RowReading } from './check-row.ts'
import { chooseRoughly } from './fast-logits.ts'
import { klTerm, measureLogits, measureProbabilities, sigmoid } from './measure-row.ts'
import type { Choices, RowMeasure } from './row-measure.ts'
import { findTradedLabels, isTopOnly, TOP_K_HINT } from './scored.ts'
import type { Activated, Row } from './shapes.ts'

/** A decision that the two sides make differently. */
export interface Split {
  referenceChoice: string
  candidateChoice: string
  /** Each side's probability of its own choice, and of the other's. */
  reference: [own: number, other: number]
  candidate: [own: number, other: number]
}

export interface CaseMeasure extends Measure {
  id: string
  /** The option with the largest error, and both sides' probabilities of it. */
  option: string
  reference: number
  candidate: number
  error: number
  /** `null` when the rows are not whole distributions. */
  kl: number | null
  /** 1, or the number of values when each is its own yes or no. */
  decisions: number
  splits: Split[]
  /** The reference's values, given as logits, look like probabilities. */
  activatedTwice?: Activated
  /** The options held little of a language model's probability. */
  lowMass?: true
  /** Only one side showed what lay behind its row. */
  oneSided?: true
  /** Only one side has names for its classes, or ends in an activation. */
  oneUnnamed?: true
  oneApplied?: true
  /** The reference lists only its likeliest labels. */
  topOnly?: true
  rounding: number
  /** The split's probabilities may be up to `slack` times too high, and `splits` measures them. */
  rough?: { slack: number; splits(): Split[] }
}

type UnnamedCase = Omit<CaseMeasure, 'id'>

/** For a choice alone, wide rows that choose alike need no probabilities. */
const SAME_CHOICE: UnnamedCase = {
  option: '',
  reference: NaN,
  candidate: NaN,
  error: NaN,
  kl: NaN,
  decisions: 1,
  splits: [],
  rounding: 0,
}

export function measureRows(candidate: Row, reference: Row, reading: RowReading): UnnamedCase | Flaw {
  // Wide rows of logits are read once: they are searched for a flaw only when they prove to have no softmax.
  const unchecked = reading.activation === 'softmax' && isBareLogits(reference) && isBareLogits(candidate)
  if (unchecked && reference.values.length === candidate.values.length) {
    const quick = reading.choiceOnly && measureChoice([reference, candidate])
    if (quick) return quick
    const measure = measureLogits(reference.values, candidate.values)
    if (measure) return toCase(measure, [reference, candidate], true)
  }

  const theirs = findRowFlaw(reference, reading)
  if (theirs) return { flaw: theirs.hint ? `${theirs.flaw}. ${theirs.hint}` : theirs.flaw, inReference: true }
  const rows = align(reference, candidate)
  if (isFlaw(rows)) return rows
  const ours = findRowFlaw(candidate, reading)
  if (ours) return { flaw: ours.flaw }

  const [p, q] = rows
  if (reading.independent) return measureIndependent(rows, reading.activation === 'sigmoid')
  if (reading.activation) return toCase(measureLogits(p.values, q.values)!, rows, true)
  const traded = findTradedLabels(candidate, reference)
  if (traded) return traded
  const whole = reading.needs !== 'values' || (!findSumFlaw(reference) && !findSumFlaw(candidate))
  const found = toCase(measureProbabilities(p.values, q.values), rows, whole)
  return isTopOnly(reference) ? { ...found, topOnly: true } : found
}

interface NumberRow extends Row {
  values: ArrayLike<number>
  /** The values were float32 before they were put in order. */
  single?: boolean
}
type AlignedRows = [reference: NumberRow, candidate: NumberRow]

function isBareLogits(row: Row): row is NumberRow {
  return !row.labels && isTypedArray(row.values) && row.values.length > 1
}

// Labelled options are put in the order of their names, so that not even a tie depends on the order they came in.
function align(reference: Row, candidate: Row): AlignedRows | Flaw {
  if (!reference.labels && !candidate.labels) {
    if (reference.values.length === candidate.values.length) return [reference, candidate] as AlignedRows
    return {
      flaw: `has ${plural(candidate.values.length, 'option')}, and the reference ${formatCount(reference.values.length)}`,
    }
  }
  const [p, q] = [reference, candidate].map(
    (row) => new Map(Array.from(row.values, (value, at) => [optionName(row, at), value as number])),
  ) as [Map<string, number>, Map<string, number>]
  const missing = [...p.keys()].filter((label) => !q.has(label))
  const extra = [...q.keys()].filter((label) => !p.has(label))
  if (missing.length + extra.length > 0) {
    const lacks = missing.length > 0 ? [`lacks ${listNames(missing, 3)}`] : []
    const adds = extra.length > 0 ? [`adds ${listNames(extra, 3)}`] : []
    // A list of the best few may sum to nearly 1, and so look whole.
    const hint = reference.scored || candidate.scored ? `. ${TOP_K_HINT}` : ''
    return { flaw: `has other labels: it ${[...lacks, ...adds].join(' and ')}${hint}` }
  }
  const labels = [...p.keys()].sort()
  return [
    { labels, values: labels.map((label) => p.get(label)!), single: isSingle(reference as NumberRow) },
    { labels, values: labels.map((label) => q.get(label)!), single: isSingle(candidate as NumberRow) },
  ]
}

function isSingle(row: NumberRow): boolean {
  return row.single ?? arrayKind(row.values) === 'Float32Array'
}

function roundingOf(pair: AlignedRows): number {
  return pair.some(isSingle) ? ROUNDING.float32 : ROUNDING.float64
}

function measureChoice(pair: AlignedRows): UnnamedCase | undefined {
  const [p, q] = [pair[0].values, pair[1].values]
  const choices = chooseRoughly(p, q)
  if (!choices || choices === 'same') return choices && SAME_CHOICE
  const rough = { slack: choices.slack, splits: () => splitsOf(measureLogits(p, q)!, pair) }
  return { ...SAME_CHOICE, splits: splitsOf(choices, pair), rounding: roundingOf(pair), rough }
}

function splitsOf(choices: Choices, [row]: AlignedRows): Split[] {
  if (choices.referenceChoice === choices.candidateChoice) return []
  return [
    {
      referenceChoice: optionName(row, choices.referenceChoice),
      candidateChoice: optionName(row, choices.candidateChoice),
      reference: [choices.referenceTop, choices.referenceOther],
      candidate: [choices.candidateTop, choices.candidateOther],
    },
  ]
}

function toCase(measure: RowMeasure, pair: AlignedRows, whole: boolean): UnnamedCase {
  return {
    option: optionName(pair[0], measure.errorAt),
    reference: measure.referenceAtError,
    candidate: measure.candidateAtError,
    error: measure.error,
    kl: whole ? measure.kl : null,
    decisions: 1,
    splits: splitsOf(measure, pair),
    rounding: roundingOf(pair),
  }
}

function measureIndependent(pair: AlignedRows, logits: boolean): UnnamedCase {
  const [reference, candidate] = pair
  const chance = (value: number): number => (logits ? sigmoid(value) : value)
  // Not 1 - chance: that is 0 for any logit above 37, and would make the KL infinite.
  const opposite = (value: number): number => (logits ? chance(-value) : 1 - value)
  const decisions = reference.values.length
  const splits: Split[] = []
  let worst = { at: 0, error: -1 }
  let kl = 0

  for (let at = 0; at < decisions; at++) {
    const [a, b] = [reference.values[at]!, candidate.values[at]!]
    const [p, notP, q, notQ] = [chance(a), opposite(a), chance(b), opposite(b)]
    kl += klTerm(p, q) + klTerm(notP, notQ)
    if (Math.abs(p - q) > worst.error) worst = { at, error: Math.abs(p - q) }
    const yes = p >= 0.5
    if (yes === q >= 0.5) continue
    const name = optionName(reference, at)
    splits.push({
      referenceChoice: `${name}: ${yes ? 'yes' : 'no'}`,
      candidateChoice: `${name}: ${yes ? 'no' : 'yes'}`,
      reference: yes ? [p, notP] : [notP, p],
      candidate: yes ? [notQ, q] : [q, notQ],
    })
  }
  return {
    option: optionName(reference, worst.at),
    reference: chance(reference.values[worst.at]!),
    candidate: chance(candidate.values[worst.at]!),
    error: worst.error,
    kl: Math.max(kl, 0) / decisions,
    decisions,
    splits,
    rounding: roundingOf(pair),
  }
}
