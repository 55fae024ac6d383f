import { GateInputError } from '../../base/errors.ts'
import { arrayKind, elementCount, isTypedArray } from '../../base/tensor.ts'
import { formatCount, listNames, plural } from '../../base/text.ts'
import { ROUNDING } from '../../base/verdict.ts'
import { checkReference, findFault, findSumFault, optionName, type RowReading } from './check-row.ts'
import { haveSameChoice } from './fast-logits.ts'
import { klTerm, measureLogits, measureProbabilities, type RowMeasure } from './measure-row.ts'
import { isIndependent, type Reading } from './reading.ts'
import { readRows, type Row, type Rows } from './shapes.ts'

/** A decision that the two sides make differently. */
export interface Split {
  referenceChoice: string
  candidateChoice: string
  /** Each side's probability of its own choice, and of the other's. */
  reference: [own: number, other: number]
  candidate: [own: number, other: number]
}

/** One case, compared. It holds all that any limit needs, so cases can be measured apart and judged together. */
export interface CaseMeasure {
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
  /** How far binary rounding can have moved `error`. */
  rounding: number
}

/** A case in which the candidate gave nothing to compare. `fault` is as in "has NaN at option 1". */
export interface BrokenCase {
  id: string
  fault: string
}

export type Measure = CaseMeasure | BrokenCase

export function isMeasured(measure: Measure): measure is CaseMeasure {
  return !('fault' in measure)
}

/** Pairs the cases by id and the options by label. A broken reference throws. */
export function measureAll(
  candidate: unknown,
  reference: unknown,
  reading: Reading,
  needs: RowReading['needs'],
): Measure[] {
  const { activation, dims } = reading
  if (activation && !dims && (isTypedArray(reference) || isTypedArray(candidate))) {
    throw new GateInputError(
      'a bare typed array of logits needs dims, since it may be a flat batch: pass dims: [cases, options]',
    )
  }
  const rowReading = { activation, independent: isIndependent(reading), needs }
  const references = readRows(reference, dims)
  const candidates = readRows(candidate, dims)
  if (dims) checkDims(references, dims)

  const measure = (shortcut: boolean): Measure[] => {
    const measures = Array.from(references, ([id, row]) => {
      const other = candidates.get(id) ?? 'is missing'
      const settled = shortcut && isBareLogits(row) && isBareLogits(other) && haveSameChoice(row.values, other.values)
      return settled ? { ...SAME_CHOICE, id } : measureCase(id, other, row, rowReading)
    })
    for (const id of candidates.keys()) if (!references.has(id)) measures.push({ id, fault: 'is not in the reference' })
    return measures
  }
  // A choice needs probabilities only where it differs, or for the message about a broken case.
  const quick = needs === 'choice' && activation === 'softmax' ? measure(true) : undefined
  return quick?.every(isMeasured) ? quick : measure(false)
}

const SAME_CHOICE = {
  option: '',
  reference: NaN,
  candidate: NaN,
  error: NaN,
  kl: null,
  decisions: 1,
  splits: [],
  rounding: 0,
}

function checkDims(references: Rows, dims: readonly number[]): void {
  const rows = [...references.values()].filter((row) => typeof row !== 'string')
  if (rows.length < references.size) return
  if (rows.length !== elementCount(dims.slice(0, -1)) || rows.some(({ values }) => values.length !== dims.at(-1))) {
    throw new GateInputError(`dims is [${dims.join(', ')}], but the reference has another shape of its own`)
  }
}

export function measureCase(
  id: string,
  candidate: Row | string,
  reference: Row | string,
  reading: RowReading,
): Measure {
  // Wide rows of logits are read once: they are searched for a fault only when they prove to have no softmax.
  const unchecked = reading.activation === 'softmax' && isBareLogits(reference) && isBareLogits(candidate)
  if (unchecked && reference.values.length === candidate.values.length) {
    const measure = measureLogits(reference.values, candidate.values)
    if (measure) return toCase(id, measure, [reference, candidate], true)
  }

  checkReference(id, reference, reading)
  if (typeof candidate === 'string') return { id, fault: candidate }
  const pair = align(reference, candidate)
  if (typeof pair === 'string') return { id, fault: pair }
  const fault = findFault(candidate, reading)
  if (fault) return { id, fault: fault.text }

  const [p, q] = pair
  if (reading.independent) return measureIndependent(id, pair, reading.activation === 'sigmoid')
  if (reading.activation) return toCase(id, measureLogits(p.values, q.values)!, pair, true)
  const whole = reading.needs !== 'values' || (!findSumFault(reference) && !findSumFault(candidate))
  return toCase(id, measureProbabilities(p.values, q.values), pair, whole)
}

interface NumberRow extends Row {
  values: ArrayLike<number>
  /** The values were float32 before they were put in order. */
  single?: boolean
}
type Pair = [reference: NumberRow, candidate: NumberRow]

function isBareLogits(row: Row | string): row is NumberRow {
  return typeof row !== 'string' && !row.labels && isTypedArray(row.values) && row.values.length > 1
}

// Labelled options are put in the order of their names, so that not even a tie depends on the order they came in.
function align(reference: Row, candidate: Row): Pair | string {
  if (!reference.labels && !candidate.labels) {
    if (reference.values.length === candidate.values.length) return [reference, candidate] as Pair
    return `has ${plural(candidate.values.length, 'option')}, and the reference ${formatCount(reference.values.length)}`
  }
  const [p, q] = [reference, candidate].map(
    (row) => new Map(Array.from(row.values, (value, at) => [optionName(row, at), value as number])),
  ) as [Map<string, number>, Map<string, number>]
  const missing = [...p.keys()].filter((label) => !q.has(label))
  const extra = [...q.keys()].filter((label) => !p.has(label))
  if (missing.length + extra.length > 0) {
    const lacks = missing.length > 0 ? [`lacks ${listNames(missing, 3)}`] : []
    const adds = extra.length > 0 ? [`adds ${listNames(extra, 3)}`] : []
    return `has other labels: it ${[...lacks, ...adds].join(' and ')}`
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

function roundingOf(pair: Pair): number {
  return pair.some(isSingle) ? ROUNDING.float32 : ROUNDING.float64
}

function toCase(id: string, measure: RowMeasure, pair: Pair, whole: boolean): CaseMeasure {
  const name = (at: number): string => optionName(pair[0], at)
  const split = (): Split => ({
    referenceChoice: name(measure.referenceChoice),
    candidateChoice: name(measure.candidateChoice),
    reference: [measure.referenceTop, measure.referenceOther],
    candidate: [measure.candidateTop, measure.candidateOther],
  })
  return {
    id,
    option: name(measure.errorAt),
    reference: measure.referenceAtError,
    candidate: measure.candidateAtError,
    error: measure.error,
    kl: whole ? measure.kl : null,
    decisions: 1,
    splits: measure.referenceChoice === measure.candidateChoice ? [] : [split()],
    rounding: roundingOf(pair),
  }
}

function measureIndependent(id: string, pair: Pair, logits: boolean): CaseMeasure {
  const [reference, candidate] = pair
  const chance = (value: number): number => (logits ? 1 / (1 + Math.exp(-value)) : value)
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
    id,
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
