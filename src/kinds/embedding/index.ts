import type { BrokenVerdict } from '../../base/verdict.ts'
import { compare } from '../compare.ts'
import type { Kind } from '../kind.ts'
import { embeddingFaults } from './faults.ts'
import { type EmbeddingLimits, type EmbeddingVerdict, VECTOR_LIMITS } from './limits.ts'
import { measureVector, type VectorMeasure } from './measure.ts'
import { describeVectors } from './message.ts'
import { refuseReference } from './patterns.ts'
import { type Embedding, type Embeddings, readEmbedding, readEmbeddings } from './read.ts'
import { keepSample } from './sample.ts'

/** A vector for each text. */
export const kind: Kind<Embedding, VectorMeasure, EmbeddingLimits> = {
  criteria: [
    { matcher: 'toAgreeOnEmbeddings', check: 'keeps the vectors', limits: VECTOR_LIMITS, describe: describeVectors },
  ],
  read: readEmbedding,
  readCases: readEmbeddings,
  measure: measureVector,
  across: keepSample,
  refuse: refuseReference,
  faults: embeddingFaults,
}

export const comparisons = { toAgreeOnEmbeddings: compareEmbeddings }

/** The comparison behind `toAgreeOnEmbeddings`. */
export function compareEmbeddings(
  candidate: unknown,
  reference: Embeddings,
  limits: EmbeddingLimits = {},
): EmbeddingVerdict | BrokenVerdict {
  return compare(kind, candidate, reference, limits)
}
