import { plural } from '../base/text.ts'
import type { BaseComparison } from './compare/comparison.ts'
import { comparisonHeadline, comparisonView } from './compare/view.ts'
import { code, codeCell, fence, folded, isPlain, leftOut, markdownSection, markdownTable } from './markdown-text.ts'
import { distinctFailures, firstLine, type Item, outline, placeOf, statusLabel } from './outline.ts'
import type { GateEntry, Report } from './report.ts'
import { figureText, rowText } from './row-text.ts'
import { sectionsOf } from './views.ts'

// GitHub refuses a comment of over 65,536 characters, and a workflow adds a few of its own.
const MAX_LENGTH = 58_000
/** What a section may take, so that none crowds out those after it. The failures and the tables share what is left. */
const ROOM = { rows: 14_000, comparison: 20_000, notes: 8000, list: 2500 }
const MAX_ITEMS = 100

const VERDICT_MARKS = { passed: '✅', failed: '❌', unchecked: '⚠️', partial: '⏳' }
const STATUS_MARKS = { passed: '✅', failed: '❌', flaky: '⚠️', skipped: '⏭️', measured: '⏳' }

/** `summary.md`, in GitHub's Markdown. It fits in a comment, and says what it leaves out for that. */
export async function markdownSummary(report: Report): Promise<string> {
  const { headline, tally, gates, failed, errors, notRun, notApplicable, exceptions, weak, notes } = outline(report)
  const { comparison } = report
  const finding = (item: Item): string => {
    const effect = item.allowed ? '**Allowed:** ' : report.release ? '**Blocks the release:** ' : ''
    return `- ${effect}${describe(item)}`
  }
  const plain = (item: Item): string => `- ${describe(item)}`
  const blocks = [
    `## ${VERDICT_MARKS[report.verdict]} Model gates: ${headline}`,
    `${tally}.${comparison ? ` **${comparisonHeadline(comparison)}.**` : ''}`,
    ...rows(gates),
    ...(comparison ? againstBase(comparison) : []),
    ...list('Did not run', notRun, finding),
    ...list('Exceptions', exceptions, finding),
    ...list('Weak gates', weak, plain),
    ...list('Notes', [...notes, ...notApplicable], plain, ROOM.notes),
    ...list('Other failures', errors, plain),
  ]
  const room = (): number => MAX_LENGTH - blocks.join('\n\n').length
  blocks.push(...titled('Failed gates', ...fitting(failed, failure, room() - 500, 'failed gate')))
  blocks.push(...(await details(gates, room() - 200)))
  return `${blocks.join('\n\n')}\n`
}

/** As many as there is room for, and a sentence on the rest. */
function fitting<T>(
  items: T[],
  show: (item: T) => string,
  room: number,
  noun: string,
): [shown: string[], cut: string[]] {
  const shown: string[] = []
  for (const item of items.slice(0, MAX_ITEMS)) {
    const text = show(item)
    if ((room -= text.length + 2) < 0) break
    shown.push(text)
  }
  return [shown, leftOut(items.length - shown.length, noun)]
}

function titled(title: string, shown: string[], cut: string[]): string[] {
  return shown.length + cut.length > 0 ? [`### ${title}`, ...shown, ...cut] : []
}

function list(title: string, items: Item[], show: (item: Item) => string, room = ROOM.list): string[] {
  const [shown, cut] = fitting(items, show, room, 'line')
  return titled(title, shown.length > 0 ? [shown.join('\n')] : [], cut)
}

function describe(item: Item): string {
  return `${item.gate ? `${code(placeOf(item))}: ` : ''}${code(firstLine(item.text), 400)}`
}

function rows(gates: GateEntry[]): string[] {
  if (gates.length === 0) return []
  const [shown, cut] = fitting(gates, row, ROOM.rows, 'gate')
  return [
    [markdownTable(['Status', 'Gate', 'Models', 'Checked', 'Figures and their limits'], []), ...shown].join('\n'),
    ...cut,
  ]
}

function row(gate: GateEntry): string {
  const { models, checked, figures, remark } = rowText(gate)
  const cell = (text: string): string => (isPlain(text) ? text : codeCell(text))
  const shown = figures.map((one) => (one.broke ? `❌ **${cell(figureText(one))}**` : cell(figureText(one))))
  const status = `${STATUS_MARKS[gate.status]} ${statusLabel(gate)}`
  const last = [...shown, codeCell(remark)].filter(Boolean).join(' · ')
  return `| ${[status, codeCell(gate.full_name), codeCell(models, 240), cell(checked), last].join(' | ')} |`
}

/** The gravest table comes first, and each leaves half of the room to those after it. */
function againstBase(comparison: BaseComparison): string[] {
  let room = ROOM.comparison
  const blocks = comparisonView(comparison).flatMap((section, at, all) => {
    const own = section ? markdownSection(section, all.slice(at + 1).some(Boolean) ? room / 2 : room) : []
    room -= own.join('\n\n').length
    return own
  })
  return titled('Against the base', blocks, [])
}

function failure(gate: GateEntry): string {
  const all = distinctFailures(gate)
  const shown = all.slice(0, 3)
  const lines = shown.map(
    ({ check, message }) => `- ${check === null ? '' : `${code(check)}: `}${code(firstLine(message), 400)}`,
  )
  if (all.length > shown.length)
    lines.push(`- And ${plural(all.length - shown.length, 'other failure')} in index.html.`)
  const whole = [...shown.map(({ message }) => fence(message, 'text')), fence(gate.replay, 'sh')]
  return [
    `#### ${code(gate.full_name)}`,
    lines.join('\n'),
    folded('In full, and the command that runs it again', whole),
  ].join('\n\n')
}

/** Each gate's tiles and tables. */
async function details(gates: GateEntry[], room: number): Promise<string[]> {
  const views: string[] = []
  for (const gate of gates.filter(({ result }) => result)) {
    // The page says why a result could not be drawn.
    const blocks = (await sectionsOf(gate).catch(() => [])).flatMap((section) => markdownSection(section))
    if (blocks.length > 0) views.push([`#### ${code(gate.full_name)}`, ...blocks].join('\n\n'))
  }
  const [shown, cut] = fitting(views, (view) => view, room - 100, 'gate')
  return titled('Figures', shown.length > 0 ? [folded("Each gate's tables", shown)] : [], cut)
}
