import { formatFigure } from '../../base/figures.ts'
import { atLeast, atMost } from '../../base/verdict.ts'
import { figure, type NamedPoint, type Plot, tableOf, type View } from '../../base/view.ts'
import { listNames, printable } from '../../base/text.ts'
import type { ChoiceResult, ChoiceRow } from './result.ts'

const megabytes = (bytes: number | null): number | null => (bytes === null ? null : bytes / 1e6)
const isScore = (limit: string): boolean => limit.startsWith('min')
const demand = (name: string, limit: number): string => `${name} ${isScore(name) ? '≥' : '≤'} ${limit}`

const shown = (name: string, value: number | undefined): string =>
  typeof value === 'number' ? formatFigure({ name, value }) : figure(value)

function cell({ measured, intervals }: ChoiceRow, limit: string): string {
  const [low, high] = (intervals[limit] ?? []).map((bound) => (bound === null ? null : shown(limit, bound)))
  const range = low === null ? `${high} or less` : high === null ? `${low} or more` : low && `${low} to ${high}`
  return shown(limit, measured[limit]) + (range ? ` (${range})` : '')
}

function verdictOf({ name, pass, blocked, differences }: ChoiceRow, best: string | null): string {
  const words = [name === best && 'best', blocked && 'blocked', differences.length > 0 && 'files differ']
  return pass ? `✓ ${words.filter(Boolean).join(', ')}`.trim() : '✗'
}

/** The choice in one line. */
export function choiceHeadline({ best, rows }: ChoiceResult): string {
  const row = rows.find(({ name }) => name === best)
  if (!row) return rows.some(({ pass }) => pass) ? 'Every candidate that passes is blocked' : 'No candidate passes'
  const places = row.differences.map(({ where }) => where)
  const but = places.length > 0 ? `, but its files differ beyond quantization, in ${listNames(places, 3)}` : ''
  return `The smallest that passes is ${printable(row.name, 200)}${but}`
}

/** The names without the folder that they all share. */
function shortNames(names: string[]): (name: string) => string {
  const [first = ''] = names
  let end = first.lastIndexOf('/')
  while (end > 0 && !names.every((name) => name.startsWith(first.slice(0, end + 1))))
    end = first.lastIndexOf('/', end - 1)
  const folder = end > 0 ? first.slice(0, end + 1) : ''
  return (name) => {
    const short = name.startsWith(folder) ? name.slice(folder.length) : name
    return short.length > 40 ? `…${short.slice(-39)}` : short
  }
}

/** A table from the smallest candidate up, and a plot of each limit's figure, and of the time, against the size. */
export function choiceView({ best, rows: given, reference, unit, limits }: ChoiceResult): View {
  const rows = given.toSorted((a, b) => (a.bytes ?? Number.MAX_VALUE) - (b.bytes ?? Number.MAX_VALUE))
  const short = shortNames(rows.map(({ name }) => name))
  const set = Object.entries(limits) as [string, number][]
  const time = `ms a ${unit}`
  const header = ['', 'model', 'MB', time, ...set.map(([name, limit]) => demand(name, limit))]
  const start = (verdict: string, { name, bytes, ms }: ChoiceResult['reference']): string[] => [
    verdict,
    short(name),
    figure(megabytes(bytes)),
    figure(ms),
  ]
  const lines = rows.map((row) => [...start(verdictOf(row, best), row), ...set.map(([name]) => cell(row, name))])

  // Without sizes, as between servers, the time is what there is to save.
  const bySize = rows.some(({ bytes }) => bytes !== null)
  const x = { label: bySize ? 'MB' : time }
  const point = (row: ChoiceResult['reference'], y: number | null | undefined, pass?: boolean): NamedPoint => ({
    at: [(bySize ? megabytes(row.bytes) : row.ms) ?? NaN, y ?? NaN],
    label: short(row.name),
    tone: pass === undefined ? undefined : pass ? 'good' : 'bad',
  })
  const plots = set.map(([name, limit]): Plot => {
    const points = rows.map((row): NamedPoint => {
      const value = row.measured[name] ?? NaN
      const [low, high] = row.intervals[name] ?? []
      const holds = (isScore(name) ? atLeast : atMost)(value, limit)
      return { ...point(row, value, holds), interval: [low ?? value, high ?? value] }
    })
    // The title names the line, since the names of the candidates that matter lie close to it.
    const levels = [{ value: limit, label: '' }]
    return { type: 'points', title: demand(name, limit), points, joined: false, levels, x, y: { label: name } }
  })
  if (bySize) {
    const points = [...rows.map((row) => point(row, row.ms, row.pass)), point(reference, reference.ms)]
    plots.push({ type: 'points', title: 'Time', points, joined: false, levels: [], x, y: { label: time } })
  }
  const referenceLine = [...start('reference', reference), ...set.map(() => '')]
  return [tableOf('Candidates, with 95% intervals', header, [...lines, referenceLine], 2), { type: 'plots', plots }]
}
