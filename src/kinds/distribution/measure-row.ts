import { measureLogitsFast } from './fast-logits.ts'
import type { RowMeasure } from './row-measure.ts'

/**
 * Measures two rows of logits of one length, through a softmax. `undefined` when a row has none: it holds NaN or
 * +Infinity, or only -Infinity. The caller then finds the value to blame.
 */
export function measureLogits(reference: ArrayLike<number>, candidate: ArrayLike<number>): RowMeasure | undefined {
  return measureLogitsFast(reference, candidate) ?? measureLogitsPlainly(reference, candidate)
}

/** The plain float64 measurement: the standard that the SIMD kernel is held to. */
export function measureLogitsPlainly(
  reference: ArrayLike<number>,
  candidate: ArrayLike<number>,
): RowMeasure | undefined {
  const p = softmax(reference)
  const q = softmax(candidate)
  if (!p || !q) return undefined
  // From the logits, since a probability that underflows to 0 would make it infinite.
  let kl = 0
  for (let at = 0; at < reference.length; at++) {
    const weight = p.values[at]!
    if (weight > 0) kl += weight * (reference[at]! - p.max - (candidate[at]! - q.max) + (q.logSum - p.logSum))
  }
  return measure(p.values, q.values, argmax(reference), argmax(candidate), kl)
}

/** Measures two rows of valid probabilities of one length. */
export function measureProbabilities(reference: ArrayLike<number>, candidate: ArrayLike<number>): RowMeasure {
  let kl = 0
  for (let at = 0; at < reference.length; at++) kl += klTerm(reference[at]!, candidate[at]!)
  return measure(reference, candidate, argmax(reference), argmax(candidate), kl)
}

/** `q - p` cancels over rows that sum to 1. It keeps the sum from going negative on top-k or rounded rows. */
export function klTerm(p: number, q: number): number {
  return p > 0 ? (q > 0 ? p * (Math.log(p) - Math.log(q)) + q - p : Infinity) : Math.max(q, 0)
}

export function argmax(values: ArrayLike<number>): number {
  let best = 0
  for (let at = 1; at < values.length; at++) if (values[at]! > values[best]!) best = at
  return best
}

export function softmax(logits: ArrayLike<number>): { values: Float64Array; max: number; logSum: number } | undefined {
  const max = logits[argmax(logits)]!
  const values = new Float64Array(logits.length)
  let sum = 0
  for (let at = 0; at < values.length; at++) sum += values[at] = Math.exp(logits[at]! - max)
  if (Number.isNaN(sum)) return undefined
  for (let at = 0; at < values.length; at++) values[at]! /= sum
  return { values, max, logSum: Math.log(sum) }
}

function measure(
  p: ArrayLike<number>,
  q: ArrayLike<number>,
  referenceChoice: number,
  candidateChoice: number,
  kl: number,
): RowMeasure {
  let error = 0
  let errorAt = referenceChoice
  for (let at = 0; at < p.length; at++) {
    const difference = Math.abs(p[at]! - q[at]!)
    if (difference > error) {
      error = difference
      errorAt = at
    }
  }
  return {
    error,
    errorAt,
    referenceAtError: p[errorAt]!,
    candidateAtError: q[errorAt]!,
    kl: Math.max(kl, 0),
    referenceChoice,
    candidateChoice,
    referenceTop: p[referenceChoice]!,
    referenceOther: p[candidateChoice]!,
    candidateTop: q[candidateChoice]!,
    candidateOther: q[referenceChoice]!,
  }
}

/** A softmax that lets NaN through, so that a gate reports the case in which a model overflowed. */
export function probabilitiesOf(logits: readonly number[]): number[] {
  return Array.from(softmax(logits)?.values ?? logits.map(() => NaN))
}

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit))
