import type { BrokenVerdict } from '../../base/verdict.ts'
import { byCase, compare } from '../compare.ts'
import { type FoundLimits, type FoundVerdict, judgingFound } from '../found/criterion.ts'
import { foundFaults } from '../found/faults.ts'
import { type FoundMeasure, isOneList } from '../found/measure.ts'
import type { Kind } from '../kind.ts'
import { measureSpans } from './measure.ts'
import { type ReadSpan, readSpans, type Spans } from './read.ts'

export type SpanLimits = FoundLimits
export type SpanVerdict = FoundVerdict

/** Labelled stretches of a text, such as named entities. */
export const kind: Kind<ReadSpan[], FoundMeasure, SpanLimits> = {
  ...judgingFound({
    kind: 'spans',
    matcher: 'toAgreeOnSpans',
    check: 'agrees on spans',
    one: 'span',
    many: 'spans',
    // A tag that holds more than half cannot be overtaken.
    threshold: () => 0.5,
  }),
  read: readSpans,
  readCases: (raw) => byCase(raw, isOneList(raw), readSpans),
  measure: measureSpans,
  faults: () => ({
    ...foundFaults<ReadSpan>(),
    'bounds off by one': (spans) => spans.map((span) => ({ ...span, start: span.start + 1, end: span.end + 1 })),
  }),
}

export const comparisons = { toAgreeOnSpans: compareSpans }

/** Does the candidate find the reference's spans, and no others? This is `toAgreeOnSpans` without a test runner. */
export function compareSpans(
  candidate: unknown,
  reference: Spans,
  limits: SpanLimits = {},
): SpanVerdict | BrokenVerdict {
  return compare(kind, candidate, reference, limits)
}
