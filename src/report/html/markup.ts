import { formatCount, printable, printableLines } from '../../base/text.ts'
import { figure } from '../../base/view.ts'

/** Markup that is safe as it stands. Everything else that goes into `html` is escaped. */
export class Html {
  readonly markup: string

  constructor(markup: string) {
    this.markup = markup
  }
}

export type Content = Html | string | number | false | null | undefined | readonly Content[]

const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' }

/** Not named `html`, since the formatter would then reflow it, and white space matters in `pre`. */
export function markup(strings: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(strings.map((text, index) => text + render(values[index])).join(''))
}

function render(content: Content): string {
  if (content instanceof Html) return content.markup
  if (Array.isArray(content)) return content.map(render).join('')
  if (typeof content === 'number') return String(content)
  return typeof content === 'string' ? escape(printable(content, 500)) : ''
}

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ESCAPES[character]!)
}

/** Text of several lines, as a terminal would show it. */
export function block(text: string, kind = ''): Html {
  return markup`<pre class="${kind}" tabindex="0">${new Html(escape(printableLines(text, 30)))}</pre>`
}

/** A failure, folded to its first line. */
export function foldedFailure(place: string | null, message: string, below?: Content): Html {
  return markup`<details class="card failure"><summary><span>${place && markup`<b>${place}</b>: `}${message.split('\n', 1)}</span></summary><div class="body">${block(message, 'failed')}${below}</div></details>\n`
}

export function pill(kind: string, text: string): Html {
  return markup`<span class="pill ${kind}">${text}</span>`
}

/** The first `max` items, and a count of the rest. */
export function list<T>(items: readonly T[], show: (item: T) => Content, max = 100): Content {
  if (items.length === 0) return false
  const shown = items.slice(0, max).map((item) => markup`<li>${show(item)}</li>`)
  return [markup`<ul>${shown}</ul>`, more(items.length - max)]
}

export function more(count: number): Content {
  return count > 0 && markup`<p class="quiet">And ${formatCount(count)} more in report.json.</p>`
}

/** The columns from `firstFigure` on hold numbers. */
export function htmlTable(caption: string, header: string[], rows: Content[][], firstFigure = Infinity): Content {
  if (rows.length === 0) return false
  const isLong = (cell: Content): boolean => typeof cell === 'string' && cell.length > 16
  const kinds = header.map((_, column) =>
    column >= firstFigure ? 'figure' : rows.some((row) => isLong(row[column])) ? 'long' : '',
  )
  const kind = (column: number): string => kinds[column] ?? ''
  const head = header.map((cell, column) => markup`<th class="${kind(column)}">${cell}</th>`)
  const body = rows
    .slice(0, 60)
    .map((row) => markup`<tr>${row.map((cell, column) => markup`<td class="${kind(column)}">${cell}</td>`)}</tr>`)
  return markup`<h4>${caption}</h4><div class="scroll" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>${more(rows.length - 60)}`
}

export function duration(ms: number): string {
  return ms < 1000 ? `${figure(ms, ms < 10 ? 2 : 3)} ms` : `${figure(ms / 1000)} s`
}
