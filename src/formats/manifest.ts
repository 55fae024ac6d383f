import { dirname, resolve } from 'node:path'
import { GateInputError, isRecord } from '../base/errors.ts'
import { checkValue, is, rule, unknownName } from '../base/options.ts'
import { describeValue, printable } from '../base/text.ts'
import { showPath } from './files.ts'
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

/** Checks rows that were given in code. */
export function casesFromRows<Own>(rows: readonly unknown[], readOwn: ReadOwn<Own>): (Case & Own)[] {
  return toCases(
    Array.from(rows, (row, position) => ({ row, place: `cases[${position}]` })),
    readOwn,
  )
}

/** Reads JSON Lines, or one JSON array. An image's path is taken from the manifest's folder. */
export async function readManifest<Own>(path: string, readOwn: ReadOwn<Own>): Promise<(Case & Own)[]> {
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
  return toCases(rows, readOwn).map((one) => {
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

function toCases<Own>(rows: PlacedRow[], readOwn: ReadOwn<Own>): (Case & Own)[] {
  const seen = new Map<string, string>()
  return rows.map(({ row, place }, position) => {
    checkValue(place, row, is.object)
    const fields = row as Record<string, unknown>
    const one = { ...toCase(fields, place, position), ...readOwn(fields, place) }
    if (seen.has(one.id))
      throw new GateInputError(`${place} repeats the case ${printable(one.id)} of ${seen.get(one.id)}`)
    seen.set(one.id, place)
    return one
  })
}

function toCase(row: Record<string, unknown>, place: string, position: number): Case {
  const { suite = 'cases', index: given = position, state } = row
  checkValue(`${place}: suite`, suite, isKey)
  checkValue(`${place}: index`, given, isKey)
  if (state == null) throw new GateInputError(`${place} has no state`)
  const index = typeof given === 'string' && /^\d{1,15}$/.test(given) ? Number(given) : (given as number | string)
  return { id: `${suite as string}/${index}`, suite: String(suite), index, state }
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
