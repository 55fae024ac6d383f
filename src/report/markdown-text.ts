// Raw text as GitHub's Markdown, in which nothing comes alive.
import { plural, printable, printableLines } from '../base/text.ts'
import type { Section } from '../base/view.ts'
import { shownTiles } from './views.ts'

const MAX_TABLE_ROWS = 50
const MAX_TABLE_LENGTH = 6000

// Backslashes would stop markup, but only code also stops GitHub's links, @mentions and :emoji:.
export function code(text: string, max = 160): string {
  const line = printable(text, max)
  const ticks = backticks(line, 1)
  return ticks.length > 1 || line === '' ? `${ticks} ${line} ${ticks}` : `\`${line}\``
}

export function fence(text: string, language: string): string {
  const lines = printableLines(text)
  const ticks = backticks(lines, 3)
  return `${ticks}${language}\n${lines}\n${ticks}`
}

/** A run of backticks that is longer than any in the text. */
function backticks(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)))
}

// A table is split at its bars before code spans are read.
export const codeCell = (text: string, max?: number): string =>
  text === '' ? '' : code(text.replaceAll('\\|', '\\ |'), max).replaceAll('|', '\\|')

/** Words and numbers, with nothing that GitHub would take for markup, an address, an issue or a commit. */
export function isPlain(text: string): boolean {
  return (
    /^[A-Za-z\d ,.;%()'×–→≤≥±+/-]{0,400}$/.test(text) && !/[a-z]\.\w|\.[a-z]|\D\/|gh-|(?<![\d.])[\da-f]{7}/i.test(text)
  )
}

const inline = (text: string, max?: number): string => (isPlain(text) ? text : code(text, max))

/** The cells are Markdown already. */
export function markdownTable(header: string[], rows: string[][], firstFigure = Infinity): string {
  const rule = header.map((_, column) => (column >= firstFigure ? '--:' : '---'))
  return [header, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

/** The summary is ours, and holds no text of a user's. */
export const folded = (summary: string, blocks: string[]): string =>
  [`<details><summary>${summary}</summary>`, ...blocks, '</details>'].join('\n\n')

/** Tiles and tables. Only the page has plots and images. */
export function markdownSection(section: Section, room: number = MAX_TABLE_LENGTH): string[] {
  if (section.type === 'tiles') {
    const shown = shownTiles(section)
    return shown.length > 0
      ? [
          rawTable(
            shown.map(([name]) => name),
            [shown.map(([, value]) => value)],
          ),
        ]
      : []
  }
  if (section.type !== 'table') return []
  const { title, header, rows, firstFigure } = section
  const [head, rule, ...lines] = rawTable(header, rows.slice(0, MAX_TABLE_ROWS), firstFigure).split('\n')
  const shown = lines.filter((line) => (room -= line.length + 1) >= 0)
  return [
    `**${inline(title.trim())}**`,
    [head, rule, ...shown].join('\n'),
    ...leftOut(rows.length - shown.length, 'row'),
  ]
}

export const leftOut = (count: number, noun: string): string[] =>
  count > 0 ? [`Left out for length: ${plural(count, noun)}. See index.html and report.json.`] : []

/** A column is code as a whole, or not at all. */
function rawTable(header: string[], rows: string[][], firstFigure?: number): string {
  const plain = header.map((_, column) => rows.every((row) => isPlain(row[column] ?? '')))
  return markdownTable(
    header.map((cell) => (isPlain(cell) ? cell : codeCell(cell))),
    rows.map((row) =>
      header.map((_, column) => (plain[column] ? (row[column] ?? '') : codeCell(row[column] ?? '', 400))),
    ),
    firstFigure,
  )
}
