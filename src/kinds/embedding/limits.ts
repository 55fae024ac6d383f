import { is, rule } from '../../base/options.ts'
import { largest } from '../../base/statistics.ts'
import { atMost, type FullVerdict, ROUNDING } from '../../base/verdict.ts'
import type { Limit } from '../kind.ts'
import { normErrorOf, type VectorMeasure } from './measure.ts'

export interface EmbeddingLimits {
  /** The lowest cosine between a vector and the reference's, of the worst row. Default 0.999. */
  minCosine?: number | false
  /** The largest change in a vector's length, as a share of the reference's. Default 0.01. */
  maxNormError?: number | false
  /** With queries: the mean share of the reference's top `k` that is in the candidate's. Default 0.95. */
  minOverlap?: number | false
  /** The same, when the candidate's queries search the reference's documents. Default 0.95. */
  minOldIndexOverlap?: number | false
  /** With queries: a lost result does not count if the reference's cosine of one that took its place is this near. Default 0. */
  tieMargin?: number
}

export interface EmbeddingOptions extends EmbeddingLimits {
  /** With queries: how many of the best documents an overlap counts. Default 10, or all of them if fewer. */
  k?: number
  /** What vectors of bytes hold: eight packed `bits` in each, as from `quantize: true`, or quantized `numbers`. */
  bytes?: 'bits' | 'numbers'
}

export interface SearchFigures {
  /** As it was used: no more than `documents`. */
  k: number
  queries: number
  documents: number
  /** The queries that lost a result on either index. */
  changed: number
  /** The lost results that a tie excused, on both indexes together. */
  excused: number
  /** Up to ten queries. `lost` is the id of the best result that each lost. */
  worst: { id: string; overlap: number; oldIndexOverlap: number; lost: string }[]
}

export interface EmbeddingVerdict extends FullVerdict<Exclude<keyof EmbeddingLimits, 'tieMargin'>> {
  compared: true
  kind: 'embedding'
  /** Documents and queries together. */
  vectors: number
  width: number
  limits: EmbeddingLimits
  meanCosine: number
  /** From the lowest up. Of more than 1,000, those at even steps of rank. */
  cosines: number[]
  /** Up to ten rows: those that break a limit, or else those that differ most. */
  worst: { id: string; cosine: number; referenceNorm: number; candidateNorm: number }[]
  /** Only with queries. */
  search?: SearchFigures
}

export const keepsNorm = (error: number, limit: number): boolean => atMost(error, limit, ROUNDING.float32)

export const VECTOR_LIMITS: Record<string, Limit<VectorMeasure, EmbeddingLimits>> = {
  minCosine: {
    bound: 'min',
    default: 0.999,
    range: rule('a number above -1 and at most 1', (value) => typeof value === 'number' && value > -1 && value <= 1),
    help: "The lowest cosine of an output, or with embed of the worst vector (embed's default 0.999)",
    of: (measures) => -largest(measures, ({ cosine }) => -cosine),
    each: { unit: 'vector', of: ({ cosine }) => cosine },
    noiseFloor: 1e-4,
    catches: ['rotated vectors', 'swapped rows', 'noise'],
  },
  maxNormError: {
    bound: 'max',
    default: 0.01,
    range: is.nonNegative,
    help: "The largest change in a vector's length, as a share of it (default 0.01)",
    of: (measures) => largest(measures, normErrorOf),
    each: { unit: 'vector', of: normErrorOf },
    passes: (_, limit, error) => keepsNorm(error, limit),
    catches: ['lost normalisation'],
  },
}
