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
}

export interface EmbeddingVerdict extends FullVerdict<'minCosine' | 'maxNormError'> {
  compared: true
  /** Documents and queries together. */
  vectors: number
  width: number
  limits: EmbeddingLimits
  meanCosine: number
  /** From the lowest up. Of more than 1,000, those at even steps of rank. */
  cosines: number[]
  /** Up to ten rows: those that break a limit, or else those that differ most. */
  worst: { id: string; cosine: number; referenceNorm: number; candidateNorm: number }[]
}

export const keepsNorm = (error: number, limit: number): boolean => atMost(error, limit, ROUNDING.float32)

export const VECTOR_LIMITS: Record<string, Limit<VectorMeasure, EmbeddingLimits>> = {
  minCosine: {
    bound: 'min',
    default: 0.999,
    range: rule('a number above -1 and at most 1', (value) => typeof value === 'number' && value > -1 && value <= 1),
    help: "The lowest cosine of an output, or with embed of the worst vector (embed's default 0.999)",
    of: (measures) => -largest(measures, ({ cosine }) => -cosine),
    noiseFloor: 1e-4,
    catches: ['rotated vectors', 'swapped rows', 'noise'],
  },
  maxNormError: {
    bound: 'max',
    default: 0.01,
    range: is.nonNegative,
    help: "The largest change in a vector's length, as a share of it (default 0.01)",
    of: (measures) => largest(measures, normErrorOf),
    passes: (_, limit, error) => keepsNorm(error, limit),
    catches: ['lost normalisation'],
  },
}
