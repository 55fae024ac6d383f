import { describeValue } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'
import { readFound } from '../found/measure.ts'

/** `text.slice(start, end)` is its text. */
export interface Span {
  label: string
  start: number
  end: number
  score?: number
}

/** As a Transformers pipeline gives it. */
type PipelineSpan = Omit<Span, 'label'> & ({ entity_group: string } | { entity: string })
type SpanList = readonly (Span | PipelineSpan)[]

/** One text's spans, or an array of those, or an object of them by case id. */
export type Spans = SpanList | readonly SpanList[] | Readonly<Record<string, SpanList>> | ReadonlyMap<string, SpanList>

export interface ReadSpan extends Span {
  /** What it covers, where that is known. It is shown, and never compared. */
  text?: string
}

export function readSpans(raw: unknown): ReadSpan[] | Flaw {
  return readFound<ReadSpan>(raw, 'span', (item) => {
    const { start, end, score, text = item.word } = item
    if (
      !Number.isSafeInteger(start) ||
      !Number.isSafeInteger(end) ||
      !(0 <= Number(start) && Number(start) < Number(end))
    )
      return { flaw: `goes from ${describeValue(start)} to ${describeValue(end)}` }
    const label = item.label ?? item.entity_group ?? item.entity
    return { label, start, end, ...(score != null && { score }), ...(typeof text === 'string' && { text }) } as ReadSpan
  })
}
