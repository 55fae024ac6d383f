import { formatCount, printable, printableLines } from '../base/text.ts'
import { distinctFailures, firstLine, type Item, outline, placeOf, statusLabel } from './outline.ts'
import type { GateEntry, Report } from './report.ts'
import { terminalView } from './terminal.ts'
import { sectionsOf } from './views.ts'

// GitHub drops a step's summary that is over 1 MiB.
const MAX_FAILED = 15
const MAX_ROWS = 100
const MAX_FIGURES_LENGTH = 100_000

const VERDICT_MARKS = { passed: '✅', failed: '❌', unchecked: '⚠️', partial: '⏳' }
const STATUS_MARKS = { passed: '✅', failed: '❌', flaky: '⚠️', skipped: '⏭️', measured: '⏳' }

/** `summary.md`, in GitHub's Markdown. */
export async function markdownSummary(report: Report): Promise<string> {
  const { headline, tally, failed, errors, notRun, notApplicable, exceptions, weak, notes } = outline(report)
  const finding = (item: Item): string => {
    const effect = item.allowed ? '**Allowed:** ' : report.release ? '**Blocks the release:** ' : ''
    return `- ${effect}${describe(item)}`
  }
  const plain = (item: Item): string => `- ${describe(item)}`
  const blocks = [
    `## ${VERDICT_MARKS[report.verdict]} Model gates: ${headline}`,
    `${tally}.`,
    ...section('Did not run', notRun, finding),
    ...section('Failed gates', failed, failure, MAX_FAILED),
    ...section('Other failures', errors, plain),
    ...section('Exceptions', exceptions, finding),
    ...section('Weak gates', weak, plain),
    ...section('Notes', notes, plain),
    ...section('Checks that do not apply', notApplicable, plain),
    ...section('Gates', report.gates, row, MAX_ROWS, '| Status | Gate | Kind | File |\n| --- | --- | --- | --- |\n'),
    ...(await figures(report.gates.filter(({ result }) => result))),
  ]
  return `${blocks.join('\n\n')}\n`
}

function section<T>(title: string, items: T[], show: (item: T) => string, max = MAX_ROWS, head = ''): string[] {
  if (items.length === 0) return []
  const rest = items.length > max ? [`And ${formatCount(items.length - max)} more in report.json.`] : []
  return [`### ${title}`, head + items.slice(0, max).map(show).join('\n'), ...rest]
}

function describe(item: Item): string {
  return `${item.gate ? `${code(placeOf(item))}: ` : ''}${code(firstLine(item.text), 240)}`
}

function failure(gate: GateEntry): string {
  const messages = distinctFailures(gate)
    .slice(0, 3)
    .map(({ check, message }) => `${check === null ? '' : `${code(check)}\n\n`}${fence(message, 'text')}`)
  return [`#### ${code(gate.full_name)}`, ...messages, fence(gate.replay, 'sh'), ''].join('\n\n').slice(0, -1)
}

function row(gate: GateEntry): string {
  return `| ${STATUS_MARKS[gate.status]} ${statusLabel(gate)} | ${cell(gate.full_name)} | ${gate.kind} | ${cell(gate.file)} |`
}

// A table is split at its bars before code spans are read.
const cell = (text: string): string => code(text.replaceAll('\\|', '\\ |')).replaceAll('|', '\\|')

/** Each gate's tiles and tables, as a terminal shows them, for as long as there is room. */
async function figures(gates: GateEntry[]): Promise<string[]> {
  const blocks: string[] = []
  let room = MAX_FIGURES_LENGTH
  for (const gate of gates) {
    // The page says why a result could not be drawn.
    const text = terminalView(await sectionsOf(gate).catch(() => []))
    if (text) blocks.push(`#### ${code(gate.full_name)}\n\n${fence(text, 'text', MAX_ROWS)}`)
    if ((room -= text.length) < 0) break
  }
  return blocks.length > 0 ? ['### Figures', ...blocks, ...(room < 0 ? ['Any others are in index.html.'] : [])] : []
}

// Backslashes would stop markup, but only code also stops GitHub's links, @mentions and :emoji:.
function code(text: string, max = 160): string {
  const line = printable(text, max)
  const ticks = backticks(line, 1)
  return ticks.length > 1 || line === '' ? `${ticks} ${line} ${ticks}` : `\`${line}\``
}

function fence(text: string, language: string, maxLines?: number): string {
  const lines = printableLines(text, maxLines)
  const ticks = backticks(lines, 3)
  return `${ticks}${language}\n${lines}\n${ticks}`
}

/** A run of backticks that is longer than any in the text. */
function backticks(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)))
}
