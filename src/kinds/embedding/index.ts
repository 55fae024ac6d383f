import { rule } from '../../base/options.ts'
import type { BrokenVerdict } from '../../base/verdict.ts'
import { compare } from '../compare.ts'
import type { Kind, Setting } from '../kind.ts'
import { isByteReading } from './bytes.ts'
import { embeddingFaults } from './faults.ts'
import { type EmbeddingOptions, type EmbeddingVerdict, VECTOR_LIMITS } from './limits.ts'
import { measureVector, type VectorMeasure } from './measure.ts'
import { describeVectors } from './message.ts'
import { refuseReference } from './patterns.ts'
import { type Embedding, type Embeddings, readEmbedding, readEmbeddings, type SearchEmbeddings } from './read.ts'
import { keepSample } from './sample.ts'
import { isSearch, searchKind } from './search/index.ts'
import { embeddingView } from './view.ts'

const LEFT_OUT = 'left out when there are no queries'
const onlyAt = (idle: false | 0): Setting => ({ default: undefined, range: rule(LEFT_OUT, (value) => value === idle) })

/** A vector for each text. */
export const kind: Kind<Embedding, VectorMeasure, EmbeddingOptions> = {
  criteria: [
    {
      matcher: 'toAgreeOnEmbeddings',
      check: 'keeps the vectors',
      limits: VECTOR_LIMITS,
      // A search's, named here so that they are refused for the right reason.
      settings: { minOverlap: onlyAt(false), minOldIndexOverlap: onlyAt(false), tieMargin: onlyAt(0) },
      describe: describeVectors,
    },
  ],
  reading: { k: () => LEFT_OUT, bytes: isByteReading },
  variantFor: (raw) => (isSearch(raw) ? searchKind : undefined),
  read: readEmbedding,
  readCases: (raw, options) => new Map(readEmbeddings(raw, options)),
  measure: measureVector,
  across: keepSample,
  refuse: refuseReference,
  faults: embeddingFaults,
  view: embeddingView,
}

export const comparisons = { toAgreeOnEmbeddings: compareEmbeddings }

/** The comparison behind `toAgreeOnEmbeddings`. */
export function compareEmbeddings(
  candidate: unknown,
  reference: Embeddings | SearchEmbeddings,
  options: EmbeddingOptions = {},
): EmbeddingVerdict | BrokenVerdict {
  return compare([reference, candidate].some(isSearch) ? searchKind : kind, candidate, reference, options)
}
