import { describeValue } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'
import { readFound } from '../found/measure.ts'

/** `text.slice(start, end)` is its text. */
export interface Span {
  label: string
  start: number
  end: number
  score?: number
  /** The word that users get in place of that text. Two spans that both have one match only if it is the same. */
  spelled?: string
}

/** As a Transformers pipeline gives it. That of Transformers.js has its word, and no bounds. */
type PipelineSpan = (Omit<Span, 'label'> | { word: string; score?: number; index?: number }) &
  ({ entity_group: string } | { entity: string })
type SpanList = readonly (Span | PipelineSpan)[]

/** One text's spans, or an array of those, or an object of them by case id. */
export type Spans = SpanList | readonly SpanList[] | Readonly<Record<string, SpanList>> | ReadonlyMap<string, SpanList>

export interface ReadSpan extends Span {
  /** What it covers, where that is known. It is compared only in the place of bounds. */
  text?: string
  /** It came without bounds. `token` is the place of a single token. */
  unplaced?: { token?: number | undefined }
}

export function readSpans(raw: unknown): ReadSpan[] | Flaw {
  return readFound<ReadSpan>(raw, 'span', (item) => {
    const { start, end, score, spelled, text = item.word } = item
    const label = item.label ?? item.entity_group ?? item.entity
    const rest = {
      label,
      ...(score != null && { score }),
      ...(typeof text === 'string' && { text }),
      ...(typeof spelled === 'string' && { spelled }),
    }
    if (start == null && end == null && typeof item.word === 'string') {
      const unplaced = Number.isSafeInteger(item.index) ? { token: item.index } : {}
      return { ...rest, start: 0, end: 0, unplaced } as ReadSpan
    }
    if (
      !Number.isSafeInteger(start) ||
      !Number.isSafeInteger(end) ||
      !(0 <= Number(start) && Number(start) < Number(end))
    )
      return { flaw: `goes from ${describeValue(start)} to ${describeValue(end)}` }
    return { label, start, end, ...(rest as object) } as ReadSpan
  })
}
