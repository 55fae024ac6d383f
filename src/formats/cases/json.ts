import { randomUUID } from 'node:crypto'
import { dirname } from 'node:path'
import { inOrder } from '../../base/copy.ts'
import { GateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { listNames } from '../../base/text.ts'
import { showPath } from '../files.ts'
import { parsePythonJson } from '../python-json.ts'
import { readLines, readText } from '../text-file.ts'
import type { CaseRows } from './case.ts'

/** JSON Lines, or one JSON value: an array of rows, an object around such an array, or a lone row. */
export async function readJsonRows(path: string): Promise<CaseRows> {
  const name = showPath(path)
  const source = { name, folder: dirname(path) }
  const whole = (value: unknown): CaseRows => ({
    ...source,
    ...unwrap(name, value),
    place: (at) => `${name} row ${at + 1}`,
  })
  const [rows, lines]: [unknown[], number[]] = [[], []]
  for await (const { number, text } of readLines(path)) {
    if (rows.length === 0 && (text.startsWith('[') || text === '{'))
      return whole(parseExactly(await readText(path), name))
    try {
      rows.push(parseExactly(text, `${name} line ${number}`))
    } catch (error) {
      if (rows.length > 0 || /\.(nd)?jsonl?$/i.test(path)) throw error
      throw new GateInputError(`${messageOf(error)}. A table's name must end in .csv, .tsv or .parquet.`)
    }
    lines.push(number)
  }
  if (rows.length === 1 && wrapperOf(rows[0])) return whole(rows[0])
  return { ...source, rows, place: (at) => `${name} line ${lines[at]}`, notes: [] }
}

const WRAPPERS = ['cases', 'queries', 'data', 'rows', 'records', 'items', 'examples']

function wrapperOf(value: unknown): string | undefined {
  if (!isRecord(value) || 'state' in value || 'text' in value) return undefined
  const isRow = (row: unknown): boolean => isRecord(row) || typeof row === 'string'
  const lists = WRAPPERS.filter((name) => Array.isArray(value[name]) && value[name].every(isRow))
  return lists.length === 1 ? lists[0] : undefined
}

function unwrap(name: string, value: unknown): Pick<CaseRows, 'rows' | 'notes'> {
  const wrapper = wrapperOf(value)
  if (!wrapper) return { rows: Array.isArray(value) ? value : [value], notes: [] }
  const { [wrapper]: rows, ...rest } = value as Record<string, unknown[]>
  const others = Object.keys(rest)
  return { rows: rows!, notes: others.length > 0 ? [`${name}: not read, beside ${wrapper}: ${listNames(others)}`] : [] }
}

const AT_RISK = /\d{16}|"\d+"\s*:/
const STRING_OR_NUMBER = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*/g
const MARK = randomUUID()

/** `JSON.parse` rounds long integers, and sorts keys that look like integers. Here they are bigints, and keep their order. */
export function parseExactly(text: string, place: string): unknown {
  const parsed = parsePythonJson(text, place)
  if (!AT_RISK.test(text)) return parsed
  const marked = text.replace(STRING_OR_NUMBER, (token, string?: string, colon?: string) => {
    if (string) return colon && /^"\d+"$/.test(string) ? `"${MARK}${token.slice(1)}` : token
    return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token
  })
  return marked === text ? parsed : unmark(parsePythonJson(marked, place))
}

function unmark(value: unknown): unknown {
  if (typeof value === 'string') return value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value
  if (Array.isArray(value)) return value.map(unmark)
  if (!isRecord(value)) return value
  return inOrder(Object.entries(value).map(([key, member]) => [key.replace(MARK, ''), unmark(member)]))
}

const PYTHON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|'([^'\\]*(?:\\.[^'\\]*)*)'|None/g

/** The list or object that a sheet's cell spells, in JSON or as pandas writes it. Any other cell is left as it is. */
export function parseCell(cell: unknown, place: string): unknown {
  if (typeof cell !== 'string' || !/^\s*(\[.*\]|\{.*\})\s*$/s.test(cell)) return cell
  const json = cell.replace(PYTHON_TOKEN, (token, single?: string) => {
    if (token === 'None') return 'null'
    const escape = (part: string): string => ({ '"': '\\"', "\\'": "'", '\\x': '\\u00' })[part] ?? part
    return `"${(single ?? token.slice(1, -1)).replace(/\\.|"/g, escape)}"`
  })
  return parseExactly(json, place)
}
