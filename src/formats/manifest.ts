import { dirname, resolve } from 'node:path'
import { GateInputError, isRecord } from '../base/errors.ts'
import { checkValue, is, rule, unknownName } from '../base/options.ts'
import { describeValue, printable } from '../base/text.ts'
import { type Holds, STATE_READERS } from './cases/state.ts'
import { showPath } from './files.ts'
import { readTensors } from './tensors/read-tensors.ts'
import { parseJson, readJson, readLines } from './text-file.ts'

/** One line of a manifest. A case is known by its suite and index. */
export interface ManifestRow {
  /** Default `cases`. */
  suite?: string
  /** Default: the row's position, from 0. */
  index?: number | string
  /** Text, any JSON value, or `{ text, images }`. */
  state: unknown
  /** Keys, pairs of a key and its description, or an object of descriptions by key. */
  options: readonly (string | readonly (string | null)[])[] | Readonly<Record<string, string | null>>
  /** The key of the right option. */
  expected?: string | null
}

export interface Case {
  /** `suite/index`. */
  id: string
  suite: string
  index: number | string
  state: unknown
  /** What the right output would choose. */
  expected?: string
  /** Only in a gate with `queries`. */
  role?: 'query' | 'document'
}

export interface CaseWithOptions extends Case {
  /** `label` is the description, or else the key, trimmed. */
  options: { key: string; label: string }[]
}

/** Reads and checks the members of a row that are one task's own. */
export type ReadOwn<Own> = (row: Record<string, unknown>, place: string) => Own

/** A state of exactly `{ text, images }`. */
export function hasImages(state: unknown): state is { text: unknown; images: unknown[] } {
  return isRecord(state) && Object.keys(state).length === 2 && 'text' in state && Array.isArray(state.images)
}

/** How a task reads its rows. */
export interface CaseReading<Own = object> {
  holds?: Holds | undefined
  readCase?: ReadOwn<Own> | undefined
  /** What messages call rows given in code, and their suite. Default `cases`. */
  name?: string
}

/** Rows given in code, or the path of a file of them. */
export type CaseSource = readonly unknown[] | string

export interface LoadedCases<Own = object> {
  cases: (Case & Own)[]
  /** What was in the source, and is not in the cases. */
  notes: string[]
}

export async function readCases<Own>(source: CaseSource, reading: CaseReading<Own>): Promise<LoadedCases<Own>> {
  const cases = typeof source === 'string' ? await readFile(source, reading) : casesFromRows(source, reading)
  for (const one of cases)
    if (reading.holds === 'tensors' && typeof one.state === 'string') one.state = await readTensors(one.state)
  return { cases, notes: [] }
}

/** Checks rows that were given in code. */
export function casesFromRows<Own>(rows: readonly unknown[], reading: CaseReading<Own>): (Case & Own)[] {
  const placed = Array.from(rows, (row, position) => ({ row, place: `${reading.name ?? 'cases'}[${position}]` }))
  return toCases(placed, reading, '.')
}

/** Reads JSON Lines, or one JSON array. An image's path is taken from the manifest's folder. */
async function readFile<Own>(path: string, reading: CaseReading<Own>): Promise<(Case & Own)[]> {
  const name = showPath(path)
  let rows: PlacedRow[] = []
  for await (const { number, text } of readLines(path)) {
    if (rows.length === 0 && text.startsWith('[')) {
      rows = ((await readJson(path)) as unknown[]).map((row, at) => ({ row, place: `${name} row ${at + 1}` }))
      break
    }
    const place = `${name} line ${number}`
    rows.push({ row: parseJson(text, place), place })
  }
  if (rows.length === 0) throw new GateInputError(`${name} holds no case`)

  const locate = (image: unknown): unknown =>
    typeof image === 'string' && !/^(data|https?):/.test(image) ? resolve(dirname(path), image) : image
  return toCases(rows, reading, dirname(path)).map((one) => {
    const { state } = one
    return hasImages(state) ? { ...one, state: { ...state, images: state.images.map(locate) } } : one
  })
}

interface PlacedRow {
  row: unknown
  place: string
}

const isKey = rule(
  'a non-empty string',
  (value) => Number.isFinite(value) || (typeof value === 'string' && value.trim() !== ''),
)

function toCases<Own>(rows: PlacedRow[], reading: CaseReading<Own>, folder: string): (Case & Own)[] {
  const { holds, readCase, name = 'cases' } = reading
  const seen = new Map<string, string>()
  return rows.map(({ row, place }, position) => {
    const bare = typeof row === 'string' || (holds === 'image' && ArrayBuffer.isView(row))
    if (!bare) checkValue(place, row, is.object)
    const fields = bare ? { state: row } : (row as Record<string, unknown>)
    const { suite = name, index: given = position, ...rest } = fields
    checkValue(`${place}: suite`, suite, isKey)
    checkValue(`${place}: index`, given, isKey)
    const state = fields.state ?? (holds === 'ranking' || holds === 'tensors' ? rest : fields.text)
    if (state == null) throw new GateInputError(`${place} has no state`)
    const index = typeof given === 'string' && /^\d{1,15}$/.test(given) ? Number(given) : (given as number | string)
    const one = {
      id: `${suite as string}/${index}`,
      suite: String(suite),
      index,
      state: holds ? STATE_READERS[holds](state, place, folder) : state,
      ...readCase?.(fields, place),
    } as Case & Own
    if (seen.has(one.id))
      throw new GateInputError(`${place} repeats the case ${printable(one.id)} of ${seen.get(one.id)}`)
    seen.set(one.id, place)
    return one
  })
}

/** A classifier's part of a row. */
export function readChoices(
  row: Record<string, unknown>,
  place: string,
): Pick<CaseWithOptions, 'options' | 'expected'> {
  const { expected } = row
  const options = readOptions(row.options, place)
  if (expected == null) return { options }

  checkValue(`${place}: expected`, expected, isKey)
  const [key, keys] = [`${expected as string}`, options.map((option) => option.key)]
  if (!keys.includes(key)) throw unknownName(place, 'expected option', key, keys)
  return { options, expected: key }
}

function readOptions(options: unknown, place: string): CaseWithOptions['options'] {
  const items: unknown = isRecord(options) ? Object.entries(options) : options
  if (!Array.isArray(items) || items.length < 2) {
    throw new GateInputError(
      `${place}: options must be two or more keys or [key, description] pairs, not ${describeValue(options)}`,
    )
  }
  const seen = new Set<string>()
  return items.map((item: unknown, at) => {
    const [given, description = null, ...rest] = (Array.isArray(item) ? item : [item]) as unknown[]
    checkValue(`${place}: the key of option ${at + 1}`, given, isKey)
    const key = String(given)
    if ((description !== null && typeof description !== 'string') || rest.length > 0) {
      throw new GateInputError(`${place}: the option ${printable(key)} must have one description, a string or null`)
    }
    if (seen.has(key)) throw new GateInputError(`${place} has the option ${printable(key)} twice`)
    seen.add(key)
    return { key, label: description?.trim() || key.trim() }
  })
}
