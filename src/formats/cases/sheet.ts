import { dirname } from 'node:path'
import { type CsvError, type Options, parse } from 'csv-parse/sync'
import { GateInputError } from '../../base/errors.ts'
import { distinctNames, listNames, plural } from '../../base/text.ts'
import { showPath } from '../files.ts'
import { readText } from '../text-file.ts'
import { isBlank, type CaseRows } from './case.ts'
import { foldName, type Wanted } from './fields.ts'

const DELIMITERS = [',', '\t', ';', '|']
const LINES = { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true } satisfies Options
/** How far down a header is looked for. */
const HEAD = { records: 30, bytes: 2 ** 18 }

interface HeaderRow {
  cells: string[]
  delimiter: string
  /** The rows above it, and the byte at which those below it start. */
  above: string[][]
  end: number
}

/** A CSV or TSV file. Its header is the row that names the fields that are wanted, and that settles its delimiter. */
export async function readSheet(path: string, wanted: Wanted): Promise<CaseRows> {
  const name = showPath(path)
  const bytes = Buffer.from(unfenced(await readText(path)))
  const header = findHeader(bytes, wanted)
  if (!header) throw new GateInputError(`${name} holds no case`)
  const names = namesOf(name, header.cells, wanted)
  const firstRow = header.above.length + 2
  const notes: string[] = []
  const records = parseBody(bytes.subarray(header.end), header, (at) => `${name} row ${firstRow + at}`, notes)

  const read = names.flatMap((field, at) => (wanted.everything || wanted.all.has(foldName(field)) ? at : []))
  const [rows, numbers]: [object[], number[]] = [[], []]
  const [empty, repeats, short]: [number[], number[], number[]] = [[], [], []]
  const width = header.cells.findLastIndex((cell) => !isBlank(cell)) + 1
  const blank = Object.fromEntries(names.map((field) => [field, '']))
  const unnamed = new Set(names.filter((_, at) => isBlank(header.cells[at])))
  for (const [at, cells] of records.entries()) {
    const number = firstRow + at
    if (cells.length > width && !cells.slice(width).every(isBlank)) {
      throw new GateInputError(
        `${name} row ${number} has ${cells.length} cells for the fields ${listNames(names.slice(0, width), 12)}. Put a text that holds ${JSON.stringify(header.delimiter)} in double quotes.`,
      )
    }
    if (read.length > 0 && read.every((column) => isBlank(cells[column]))) empty.push(number)
    else if (width > 1 && cells.every((cell, column) => cell.trim() === header.cells[column]?.trim()))
      repeats.push(number)
    else {
      if (cells.length < width) short.push(number)
      const row = { ...blank }
      for (let column = 0; column < Math.min(cells.length, names.length); column++) row[names[column]!] = cells[column]!
      rows.push(row)
      numbers.push(number)
    }
  }
  for (const field of unnamed) {
    if (rows.every((row) => isBlank(row[field as keyof object])))
      for (const row of rows) delete row[field as keyof object]
  }

  const titles = header.above.flatMap((cells, at) => (cells.every(isBlank) ? [] : at + 1))
  const note = (found: number[], what: string): string[] =>
    found.length > 0 ? [`${name}: ${plural(found.length, 'row')} ${what} (row ${listNames(found.map(String))})`] : []
  notes.push(
    ...note(titles, 'above the header left out'),
    ...note(empty, 'left out as empty'),
    ...note(repeats, 'left out as the header again'),
    ...note(short, 'with fewer cells than the header'),
  )
  return { name, rows, place: (at) => `${name} row ${numbers[at]}`, folder: dirname(path), untyped: true, notes }
}

/** A table copied from a chat comes in a Markdown fence, whose last line would be a case. */
const unfenced = (text: string): string =>
  text.startsWith('```') ? text.replace(/^```\w*/, '').replace(/^```\s*$(?![^])/m, '') : text

function findHeader(bytes: Buffer, wanted: Wanted): HeaderRow | undefined {
  const head = bytes.subarray(0, HEAD.bytes)
  const lenient = { ...LINES, to: HEAD.records, info: true, relax_quotes: true, skip_records_with_error: true }
  const candidates = DELIMITERS.flatMap((delimiter) => {
    const records = parse(head, { ...lenient, delimiter }) as unknown as { record: string[]; info: { bytes: number } }[]
    return records.map(({ record, info }, at) => ({
      // After a space, a quote is still part of the cell.
      cells: record.map((cell) => cell.replace(/^( +)"(.*)" *$/, '$1$2')),
      delimiter,
      above: records.slice(0, at).map((one) => one.record),
      end: info.bytes,
    }))
  })
  const filled = (cells: string[]): number => cells.filter((cell) => !isBlank(cell)).length
  const known = ({ cells }: HeaderRow): number => cells.filter((cell) => wanted.all.has(foldName(cell))).length
  // A lone known name may be a value in a file with no header, unless only titles stand above it.
  const isHeader = (one: HeaderRow): boolean =>
    one.cells.some((cell) => wanted.state.has(foldName(cell))) &&
    (known(one) > 1 || one.above.every((cells) => filled(cells) < Math.max(2, filled(one.cells))))
  const [named] = candidates.filter(isHeader).sort((a, b) => known(b) - known(a) || a.end - b.end)
  if (named) return named
  // The likeliest header, so that the refusal can list its fields.
  const isFirstTableRow = ({ cells, above }: HeaderRow): boolean =>
    filled(cells) > 0 && above.every((one) => filled(one) < 2)
  const isWords = ({ cells }: HeaderRow): boolean => cells.every((cell) => !/^\s/.test(cell))
  const firsts = candidates.filter(isFirstTableRow).sort((a, b) => a.end - b.end || filled(b.cells) - filled(a.cells))
  return firsts.find((one) => filled(one.cells) > 1 && (one.above.length === 0 || isWords(one))) ?? firsts[0]
}

function namesOf(name: string, cells: string[], wanted: Wanted): string[] {
  const names = cells.map((cell, at) => cell.trim() || `column ${at + 1}`)
  const twice = names.find((one, at) => names.indexOf(one) < at && (wanted.everything || wanted.all.has(foldName(one))))
  if (twice === undefined) return distinctNames(names)
  throw new GateInputError(`${name} has the field ${listNames([twice])} twice. Its fields are ${listNames(names, 12)}.`)
}

function parseBody(
  body: Buffer,
  { cells, delimiter }: HeaderRow,
  place: (at: number) => string,
  notes: string[],
): string[][] {
  const options: Options = {
    ...LINES,
    // A sheet of one column is saved with no delimiter, so a comma in it may well be bare.
    delimiter: cells.length === 1 ? '\0' : delimiter,
    // Spaces around the header's names show that those around a value are only layout.
    trim: cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(' ')),
  }
  let records: string[][]
  try {
    records = parse(body, options)
  } catch (error) {
    const { code, records: at } = error as CsvError & { records: number }
    if (delimiter === '\t') {
      // TSV has no quoting of its own, and only some writers add it.
      notes.push(`${place(at)} has a quote that does not enclose a cell, so every quote in the file is read as text`)
      return parse(body, { ...options, quote: false })
    }
    const relaxed =
      code === 'INVALID_OPENING_QUOTE' || code === 'CSV_INVALID_CLOSING_QUOTE' ? parseRelaxed(body, options) : undefined
    if (relaxed) return relaxed
    throw new GateInputError(
      `${place(at)} has a stray quote. Put that cell in double quotes, and double each quote inside it.`,
    )
  }
  const holdsRows = (cell: string): boolean => cell.includes('\n') && cell.split('\t').length >= cells.length
  const joined = delimiter === '\t' ? records.findIndex((record) => record.some(holdsRows)) : -1
  if (joined < 0) return records
  throw new GateInputError(
    `${place(joined)} has a quoted cell with tabs and line breaks, which may be several rows with stray quotes. Save the file as CSV.`,
  )
}

/** Takes a stray quote as text, as in `5" disk`, unless it may have swallowed the rows that follow it, or has a backslash. */
function parseRelaxed(body: Buffer, options: Options): string[][] | undefined {
  try {
    const records = parse(body, { ...options, relax_quotes: true })
    return records.some((record) => record.some((cell) => /^".*([\r\n]|\\")/s.test(cell))) ? undefined : records
  } catch {
    return undefined
  }
}
