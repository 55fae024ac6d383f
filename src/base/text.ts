// Control characters, line separators and the marks that reorder text.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu
// The first character of what a CI runner would obey in a log, such as `::error::` or `##vso[`.
const LOG_COMMAND = /:(?<=^\s*:)(?=:[a-z][\w-]*(?: |::))|#(?=#(?:vso)?\[)/gi
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }

const escaped = (one: string): string => SHORT_ESCAPES[one] ?? `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`

/** The most lines that a message may have, whatever the size of the input. */
export const MAX_MESSAGE_LINES = 25

/** A user's or a model's text as one harmless line, of at most `max` characters. */
export function printable(text: string, max = 60): string {
  const characters = Array.from(
    text
      .slice(0, 2 * max + 2)
      .replace(UNPRINTABLE, escaped)
      .replace(LOG_COMMAND, escaped),
  )
  return characters.length > max ? `${characters.slice(0, max - 1).join('')}…` : characters.join('')
}

/** Text of several lines, such as another program's error, made harmless. A long one keeps its start and its end. */
export function printableLines(text: string, maxLines = MAX_MESSAGE_LINES): string {
  const lines = text.trimEnd().split(/\r?\n/)
  const tail = Math.floor((maxLines * 2) / 3)
  const kept = lines.length > maxLines ? [...lines.slice(0, maxLines - tail - 1), '…', ...lines.slice(-tail)] : lines
  return kept.map((line) => printable(line, 500)).join('\n')
}

/** Keeps a long message's start and its last lines, which hold the limit that would pass. */
export function shorten(message: string, maxLines = MAX_MESSAGE_LINES): string {
  const lines = message.split('\n')
  return lines.length <= maxLines ? message : [...lines.slice(0, maxLines - 3), '  …', ...lines.slice(-2)].join('\n')
}

/** The groups of lines that are not empty, with a blank line between them. */
export function paragraphs(...groups: (string | string[] | false | undefined)[]): string {
  return groups.flatMap((lines) => (lines && lines.length > 0 ? [lines].flat().join('\n') : [])).join('\n\n')
}

/** How many cases a message lists. */
export const WORST_SHOWN = 10

/** The lines that `show` gives for the first `max` items, and a count of the rest. */
export function firstOf<T>(items: readonly T[], show: (first: T[]) => string[], max = WORST_SHOWN): string[] {
  return [
    ...show(items.slice(0, max)),
    ...(items.length > max ? [`  and ${formatCount(items.length - max)} more`] : []),
  ]
}

/** A short name for any value, for "must be X, not Y". */
export function describeValue(value: unknown): string {
  if (typeof value === 'string') return `"${printable(value)}"`
  if (typeof value === 'function') return 'a function'
  if (typeof value === 'bigint') return `${value}n`
  if (typeof value !== 'object' || value === null) return String(value)
  if (Array.isArray(value)) return value.length === 0 ? 'an empty array' : `an array of ${value.length}`
  const tag = Object.prototype.toString.call(value).slice(8, -1)
  return tag === 'Object' ? 'an object' : `${/^[AEIO]/.test(tag) ? 'an' : 'a'} ${tag}`
}

/** Up to `max` names, and a count of the rest. */
export function listNames(names: readonly string[], max = 5): string {
  const shown = names.slice(0, max).map((name) => printable(name))
  return shown.join(', ') + (names.length > max ? ` and ${formatCount(names.length - max)} more` : '')
}

/** Names that can serve as keys: the second `crane` becomes `crane (2)`. */
export function distinctNames(names: readonly string[]): string[] {
  const taken = new Set(names)
  const seen = new Set<string>()
  return names.map((name) => {
    let distinct = name
    for (let count = 2; seen.has(name) && taken.has(distinct); count++) distinct = `${name} (${count})`
    seen.add(name)
    taken.add(distinct)
    return distinct
  })
}

/** Left-aligned columns, indented by two spaces. Cells are made printable. */
export function table(header: readonly string[], rows: readonly (readonly string[])[], maxCell = 40): string[] {
  const cells = [header, ...rows].map((row) => row.map((cell) => printable(cell, maxCell)))
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)))
  return cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd())
}

/** 1234567 as "1,234,567". */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',')
}

/** "1 case", "2 cases". */
export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${count === 1 ? noun : `${noun.replace(/(?<=[^aeiou])y$/, 'ie')}s`}`
}

/** "3 of 200 cases". */
export function countOf(count: number, total: number, noun: string): string {
  return `${formatCount(count)} of ${plural(total, noun)}`
}

/** To `digits` significant digits, with no trailing zeros. */
export function formatNumber(value: number, digits = 2): string {
  return String(Number(value.toPrecision(digits)))
}

/** Rounded up, so that a value over an upper limit never prints as equal to it, and the result passes as a limit. */
export function roundUp(value: number, digits = 2): number {
  return roundToward(1, value, digits)
}

/** Rounded down: the twin of `roundUp` for a lower limit. */
export function roundDown(value: number, digits = 2): number {
  return roundToward(-1, value, digits)
}

/** What matters in a score is its distance from 1, so that keeps two digits, within nine in all. */
export function roundScore(score: number, digits = 2): number {
  return roundDown(score, Math.min(9, Math.max(digits, digits - 1 - Math.floor(Math.log10(Math.abs(1 - score))))))
}

function roundToward(direction: 1 | -1, value: number, digits: number): number {
  if (value === 0 || !Number.isFinite(value)) return value
  const nearest = Number(value.toPrecision(digits))
  // 0.52 - 0.5 is 0.02 and a hair; that hair is not worth a whole step.
  if ((value - nearest) * direction <= Math.min(Math.abs(value) * 1e-12, 2 ** -51 * Math.max(1, Math.abs(value)))) {
    return nearest
  }
  const step = 10 ** (Math.floor(Math.log10(Math.abs(value))) - digits + 1)
  return Number((nearest + direction * step).toPrecision(digits))
}
