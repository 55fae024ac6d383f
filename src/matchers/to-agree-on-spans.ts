import { compareSpans, type SpanLimits } from '../kinds/spans/index.ts'
import type { Spans } from '../kinds/spans/read.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

declare module 'vitest' {
  interface Matchers {
    /**
     * The received value, the candidate, has the spans of `reference`, with the same labels and bounds, and no others.
     *
     * @example
     * expect(await int8.tag(text)).toAgreeOnSpans(await fp32.tag(text))
     */
    toAgreeOnSpans(reference: Spans, options?: SpanLimits): Returned<this>
  }
}

export const toAgreeOnSpans = defineMatcher('toAgreeOnSpans', compareSpans)
