import { styleText } from 'node:util'
import { firstOf, formatCount, paragraphs, printable, table } from '../base/text.ts'
import type { Section, View } from '../base/view.ts'
import { LEFT_OUT } from '../gates/engine/result.ts'
import { comparisonLines } from './compare/view.ts'
import { distinctFailures, firstLine, type Item, outline, placeOf, statusLabel } from './outline.ts'
import type { GateEntry, GateStatus, Report } from './report.ts'
import { figureText, type RowText, rowText } from './row-text.ts'
import { shownTiles } from './views.ts'

type Colour = 'red' | 'green' | 'yellow' | 'dim'

/** For the rows and the failures together, of which each takes two lines or more. */
const MAX_LINES = 44
const MAX_FAILED = 10
const MAX_ITEMS = 8
const MAX_TABLE_ROWS = 60
const VERDICT_COLOURS = { passed: 'green', failed: 'red', unchecked: 'yellow', partial: 'yellow' } as const
const STATUS_MARKS: Record<GateStatus, [Colour, string]> = {
  passed: ['green', '✓'],
  failed: ['red', '✗'],
  flaky: ['yellow', '!'],
  skipped: ['yellow', '↓'],
  measured: ['dim', '·'],
}

/** "Q8_0 against F16 | 211 positions | mean KL 0.0042 of 0.005". */
export function terminalRow(
  { models, checked, figures, remark }: RowText,
  stress = (text: string) => `✗ ${text}`,
): string {
  const shown = figures.map((one) =>
    one.broke ? stress(printable(figureText(one), 100)) : printable(figureText(one), 100),
  )
  return [printable(models, 240), checked, ...shown, printable(remark, 160)].filter(Boolean).join(' | ')
}

/** A few lines to end a run. Vitest has printed each failure in full already. */
export function terminalSummary(report: Report, { colour = false } = {}): string[] {
  const { headline, tally, gates, failed, errors, notRun, notApplicable, exceptions, weak, notes } = outline(report)
  const paint = (style: Colour, text: string): string => (colour ? styleText(style, text) : text)
  const line = (style: Colour, label: string, item: Item): string => {
    const place = item.gate ? `${printable(placeOf(item), 120)}: ` : ''
    return `  ${paint(style, label)} ${place}${printable(firstLine(item.text), 300)}`
  }
  const row = (gate: GateEntry): string[] => {
    const label = statusLabel(gate)
    const status = label === 'passed' || label === 'failed' || label === 'skipped' ? '' : ` (${label})`
    // A failure that its author expects, or that a retry replaced, is not marked as one.
    const isRed = gate.failures.length > 0
    const text = terminalRow(rowText(gate), (broken) => (isRed ? paint('red', `✗ ${broken}`) : broken))
    const mark = STATUS_MARKS[gate.status === 'failed' && !isRed ? 'flaky' : gate.status]
    return [`  ${paint(...mark)} ${printable(gate.full_name, 120)}${status}${text && `: ${text}`}`]
  }
  const failure = (gate: GateEntry): string[] => [
    ...distinctFailures(gate)
      .slice(0, 3)
      .map(({ check, message }) => line('red', '✗ failed ', { gate, check, text: message })),
    paint('dim', `    replay: ${printable(gate.replay, Infinity)}`),
  ]

  // Outside a release, skipping is what filters do, and an expected failure is what its author meant.
  const findings = report.release
    ? [...notRun, ...exceptions]
    : [
        ...notRun.filter(({ check, text }) => check && text !== LEFT_OUT),
        ...exceptions.filter(({ kind }) => kind !== 'expectedFailure'),
      ]
  const blocking = report.release ? findings.filter(({ allowed }) => !allowed) : []
  const others = findings.filter((item) => !blocking.includes(item))
  return [
    `Model gates  ${paint(VERDICT_COLOURS[report.verdict], headline)} (${tally})`,
    ...few(gates, row, MAX_LINES - 2 * Math.min(failed.length, MAX_FAILED)),
    ...(report.comparison ? comparisonLines(report.comparison).map((text) => `  ${text}`) : []),
    ...few(others, (item) => [line('yellow', item.allowed ? '! allowed' : '! note   ', item)]),
    ...few(weak, (item) => [line('yellow', '! weak   ', item)]),
    ...few([...notes, ...notApplicable.filter(({ text }) => !text.includes(LEFT_OUT))], (item) => [
      line('yellow', '! note   ', item),
    ]),
    ...few(blocking, (item) => [line('red', '✗ blocks ', item)]),
    ...few(errors, (item) => [line('red', '✗ error  ', item)]),
    ...few(failed, failure, MAX_FAILED),
  ]
}

function few<T>(items: T[], show: (item: T) => string[], max = MAX_ITEMS): string[] {
  const rest = items.length - max
  return [
    ...items.slice(0, max).flatMap(show),
    ...(rest > 0 ? [`    and ${formatCount(rest)} more in the report`] : []),
  ]
}

/** A view's tiles and tables. */
export function terminalView(view: View): string {
  const draw = (section: Section): string[] => {
    if (section.type === 'tiles')
      return [
        shownTiles(section)
          .map((tile) => printable(tile.join(': '), 100))
          .join(' · '),
      ].filter(Boolean)
    if (section.type !== 'table') return []
    return [
      printable(section.title, 100),
      ...firstOf(section.rows, (rows) => table(section.header, rows), MAX_TABLE_ROWS),
    ]
  }
  return paragraphs(...view.map((section) => section && draw(section)))
}
