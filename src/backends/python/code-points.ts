import { isRecord } from '../../base/errors.ts'

/**
 * Python counts a text's code points, and JavaScript its UTF-16 units: an emoji is one of those and two of these. A bound
 * outside the text stays outside, and anything that is no bound is left for the gate to judge.
 */
export function inUtf16<Spans>(text: string, spans: Spans): Spans {
  if (!Array.isArray(spans)) return spans
  const units = [0]
  for (const point of text) units.push(units.at(-1)! + point.length)
  const points = units.length - 1
  const convert = (at: unknown): unknown =>
    typeof at !== 'number' ? at : (units[at] ?? (at > points ? text.length + at - points : at))
  return spans.map((span: unknown) =>
    isRecord(span) ? { ...span, start: convert(span.start), end: convert(span.end) } : span,
  ) as Spans
}
