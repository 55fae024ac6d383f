/** `text.slice(start, end)` is its text. */
export interface Span {
  label: string
  start: number
  end: number
  score?: number
}
