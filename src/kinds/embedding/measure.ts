import type { NumberArray } from '../../base/tensor.ts'
import { formatCount } from '../../base/text.ts'
import { ROUNDING } from '../../base/verdict.ts'
import type { Flaw } from '../flaw.ts'
import type { Measure, Side } from '../kind.ts'
import { centredCosine, mayBeBits } from './bytes.ts'
import type { Embedding } from './read.ts'

/** Its `error` is the distance between the two vectors, as a share of the reference's length. */
export interface VectorMeasure extends Measure {
  cosine: number
  norms: Record<Side, number>
  width: number
  query?: true
  /** Its bytes differ, and were taken for numbers by their spread. */
  asNumbers?: true
  /** On the few documents whose vectors are kept: each at unit length, as float32 in base64, and a digest of the text. */
  kept?: Record<Side, string> & { text?: number }
}

const MAY_BE_BITS: Flaw = {
  flaw: "has other bytes, which may be packed bits. Give a matcher bytes: 'bits' or 'numbers', and a gate a Float32Array",
}

export function measureVector(
  { values: candidate, bytes: ours }: Embedding,
  { values: reference, bytes: theirs, query }: Embedding,
): VectorMeasure | Flaw {
  const width = reference.length
  if (candidate.length !== width)
    return { flaw: `has a width of ${formatCount(candidate.length)}, and the reference's is ${formatCount(width)}` }

  let product = 0
  let ofReference = 0
  let ofCandidate = 0
  let ofDifference = 0
  for (let at = 0; at < width; at++) {
    const r = reference[at]!
    const c = candidate[at]!
    product += r * c
    ofReference += r * r
    ofCandidate += c * c
    ofDifference += (c - r) * (c - r)
  }
  if (!hasDirection(ofReference)) return { ...whyNoDirection(reference), inReference: true }
  if (!hasDirection(ofCandidate)) return whyNoDirection(candidate)
  const bytes = ours && theirs
  if (bytes && ours.signed !== bytes.signed && bytes.reading !== 'numbers')
    return {
      flaw: `has ${ours.signed ? 'signed' : 'unsigned'} bytes, and the reference ${bytes.signed ? 'signed' : 'unsigned'} ones`,
    }
  const isGuessed = bytes && !bytes.reading && ofDifference > 0
  if (isGuessed && mayBeBits(reference, bytes)) return MAY_BE_BITS
  const isUnsigned = bytes && !bytes.signed && bytes.reading !== 'bits'
  const highest = isUnsigned ? Math.min(1, centredCosine(candidate, reference)) : 1
  return {
    error: Math.sqrt(ofDifference / ofReference),
    rounding: ROUNDING.float32,
    // One root of the product, so that equal vectors give exactly 1.
    cosine: Math.max(-1, Math.min(highest, product / Math.sqrt(ofReference * ofCandidate))),
    norms: { reference: Math.sqrt(ofReference), candidate: Math.sqrt(ofCandidate) },
    width,
    ...(query && { query }),
    ...(isGuessed && { asNumbers: true }),
  }
}

export function normErrorOf({ norms }: VectorMeasure): number {
  return Math.abs(norms.candidate - norms.reference) / norms.reference
}

export function dot(a: NumberArray, b: NumberArray): number {
  let total = 0
  for (let at = 0; at < a.length; at++) total += a[at]! * b[at]!
  return total
}

/** Within these bounds, a vector and the factor that scales it both fit float32, as the search needs. */
const hasDirection = (squares: number): boolean => squares > 1e-60 && squares < 1e60

function whyNoDirection(values: NumberArray): Flaw {
  const at = values.findIndex((value) => !Number.isFinite(value))
  if (at >= 0) return { flaw: `has ${values[at]} at dimension ${at}` }
  if (values.every((value) => value === 0)) return { flaw: 'is all zeros, so no search can find it' }
  return { flaw: 'has a length that is too far from 1 to measure' }
}
