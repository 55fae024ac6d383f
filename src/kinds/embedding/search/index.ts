import { is, rule } from '../../../base/options.ts'
import { namedEntries } from '../../../base/tensor.ts'
import { describeValue, listNames } from '../../../base/text.ts'
import { type Flaw, flawError, isFlaw } from '../../flaw.ts'
import type { Kind, Limit, Side } from '../../kind.ts'
import { isByteReading } from '../bytes.ts'
import { embeddingFaults } from '../faults.ts'
import { type EmbeddingLimits, type EmbeddingOptions, VECTOR_LIMITS } from '../limits.ts'
import { measureVector } from '../measure.ts'
import { refuseReference } from '../patterns.ts'
import { type Embedding, readEmbedding, readEmbeddings } from '../read.ts'
import { keepSample } from '../sample.ts'
import { describeSearch } from './message.ts'
import { findNearest, joinNearest, type SearchMeasure } from './nearest.ts'
import { type Index, meanOverlap, overlapOf } from './overlap.ts'

const DEFAULT_K = 10

function overlapLimit(index: Index, help: string, catches: string[]): Limit<SearchMeasure, EmbeddingLimits> {
  return {
    bound: 'min',
    default: 0.95,
    range: is.fraction,
    loosest: 0,
    help: `${help} (embed's default 0.95)`,
    of: (measures, { tieMargin = 0 }) => meanOverlap(measures, index, tieMargin),
    each: { unit: 'query', of: (one, { tieMargin = 0 }) => one.top && overlapOf(one, index, tieMargin).share },
    catches,
  }
}

/** Embeddings, of which some are queries that search the rest. */
export const searchKind: Kind<Embedding, SearchMeasure, EmbeddingOptions> = {
  criteria: [
    {
      matcher: 'toAgreeOnEmbeddings',
      check: 'keeps the vectors and the search results',
      limits: {
        ...VECTOR_LIMITS,
        minOverlap: overlapLimit('newIndex', "The mean share of the reference's top k that stays", [
          'swapped rows',
          'noise',
        ]),
        minOldIndexOverlap: overlapLimit('oldIndex', "The same, when new queries search the reference's documents", [
          'rotated vectors',
          'swapped rows',
          'noise',
        ]),
      },
      settings: {
        tieMargin: {
          default: 0,
          range: rule('a number of 0 or more, and below 1', (value) => !is.fraction(value) && value !== 1),
          help: 'A result that gives way to one that the reference scores this near does not count',
        },
      },
      describe: describeSearch,
    },
  ],
  reading: { k: is.positiveCount, bytes: isByteReading },
  read: readEmbedding,
  readCases: readSearch,
  measure: measureVector,
  across({ k = DEFAULT_K }) {
    const [sample, nearest] = [keepSample(), findNearest(k)]
    return {
      add(measure, candidate, reference, position) {
        sample.add(measure, candidate, reference, position)
        nearest.add(measure, candidate, reference, position)
      },
      finish() {
        sample.finish()
        nearest.finish()
      },
    }
  },
  join: joinNearest,
  refuse: refuseReference,
  faults: embeddingFaults,
}

/** `queries` alone decides, so that a misspelt `documents` is refused, and does not end in a pass with no search. */
export function isSearch(raw: unknown): boolean {
  return namedEntries(raw)?.has('queries') ?? false
}

function readSearch(raw: unknown, options: EmbeddingOptions, side: Side): Map<string, Embedding | Flaw> {
  const members = namedEntries(raw)
  if (members?.size !== 2 || !members.has('documents') || !members.has('queries')) {
    const given = members ? `has the members ${listNames([...members.keys()])}` : `is ${describeValue(raw)}`
    throw flawError(`the ${side}`, { flaw: `${given}, and a search takes { documents, queries } on both sides` })
  }
  const cases = new Map<string, Embedding | Flaw>()
  for (const name of ['queries', 'documents']) {
    const { size } = cases
    for (const [id, row] of readEmbeddings(members.get(name), options))
      cases.set(`${name}/${id}`, name === 'queries' && !isFlaw(row) ? { ...row, query: true } : row)
    if (cases.size === size) cases.set(name, { flaw: 'is empty' })
  }
  return cases
}
