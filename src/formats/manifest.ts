import { resolve } from 'node:path'
import { GateInputError } from '../base/errors.ts'
import { checkValue, is } from '../base/options.ts'
import { arrayKind } from '../base/tensor.ts'
import { printable } from '../base/text.ts'
import { type Case, type CaseRows, hasLooseImage, type Holds, isBlank, LOOSE_IMAGE } from './cases/case.ts'
import { lacksOptions, type ReadOwn } from './cases/choices.ts'
import type { ExpectedAs } from './cases/expected.ts'
import { checkColumns, type Columns, type Roles, rolesOf, wantedBy } from './cases/fields.ts'
import { MEDIA, readFolder } from './cases/folder.ts'
import { isKey, type Option, type OptionList, readOptions, readOptionsFile } from './cases/options.ts'
import { RowReader, type SourceRow } from './cases/row.ts'
import { isFolder, readRows } from './cases/rows.ts'
import { isFile, STATE_READERS } from './cases/state.ts'
import { readTensors } from './tensors/read-tensors.ts'

export { type Case, hasImages } from './cases/case.ts'
export { type CaseWithOptions, readChoices, type ReadOwn } from './cases/choices.ts'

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

/** What a user says of how to read `cases`. */
export interface CaseSettings {
  /** The fields that hold a case's parts, where they are not `state` or `text`, and `expected` or `label`. */
  columns?: Columns
  /** For a case that has none; also the path of a file of them. Default: the reference's `labels`. */
  options?: OptionList | string
  /** How to read `expected`, where a number could be a key or a position from 0. */
  expectedAs?: ExpectedAs
}

export interface CaseReading<Own = object> extends CaseSettings {
  holds?: Holds | undefined
  readCase?: ReadOwn<Own> | undefined
  /** What messages call rows given in code, and the cases' suite. Default `cases`. */
  name?: string
  /** Usual field names, in place of those that follow from `holds`. */
  roles?: Roles
  /** It opens the reference, so it is called only when the cases leave something to it. */
  reference?(): Promise<ReferenceFacts>
}

export interface ReferenceFacts {
  labels?: string[] | undefined
  vision?: boolean
  readsText?: boolean
}

/** Rows given in code, or the path of a file or a folder. */
export type CaseSource = readonly unknown[] | string

export interface LoadedCases<Own = object> {
  cases: (Case & Own)[]
  /** What was in the source, and is not in the cases. */
  notes: string[]
}

export async function readCases<Own>(given: CaseSource, reading: CaseReading<Own>): Promise<LoadedCases<Own>> {
  const { holds, readCase } = reading
  const reference = async (): Promise<ReferenceFacts> => (await reading.reference?.()) ?? {}
  const { source, columns, isAudio } = await openSource(given, reading)
  const { cases, rows, reader } = readCommon(source, { ...reading, columns }, isAudio ? 'audio' : holds)
  // This refuses a wrong column before a model is opened for its labels.
  reader.notes()

  if (isAudio && !holds && (await reference()).readsText)
    throw new GateInputError(
      `${source.name} holds audio, and the reference reads text: it would be given only the files' paths`,
    )
  const loose = holds ? -1 : cases.findIndex(({ state }) => hasLooseImage(state))
  if (loose >= 0 && (await reference()).vision) throw new GateInputError(`${source.place(loose)} ${LOOSE_IMAGE}`)
  if (!holds && cases.every((one) => namesImage(one, source)) && (await reference()).vision) {
    for (const one of cases) {
      const path = one.state as string
      Object.assign(one, { state: { text: '', images: [resolve(source.folder ?? '.', path)] }, files: [path] })
    }
  }
  if (holds === 'tensors')
    for (const one of cases) if (typeof one.state === 'string') one.state = await readTensors(one.state)

  const needsOptions = readCase?.roles.options !== undefined && rows.some(lacksOptions)
  const options = await sharedOptions(reading.options, async () =>
    needsOptions ? (await reference()).labels : undefined,
  )
  const unused = options && !needsOptions ? ["the gate's options were not used, since every case has its own"] : []
  const own = readCase?.read(rows, { source, options, expectedAs: reading.expectedAs })
  return { cases: cases.map((one, at) => Object.assign(one, own?.[at])), notes: [...reader.notes(), ...unused] }
}

/** The cases of a file that needs nothing from a gate. */
export async function readManifest<Own>(path: string, readCase: ReadOwn<Own>): Promise<(Case & Own)[]> {
  return (await readCases(path, { readCase })).cases
}

/** Checks rows that were given in code, as far as that can be done with no file read and no model open. */
export function casesFromRows<Own>(
  given: readonly unknown[],
  readCase?: ReadOwn<Own>,
  reading: CaseReading<Own> = {},
): (Case & Partial<Own>)[] {
  const source = inCode(given, reading)
  const { cases, rows, reader } = readCommon(source, { ...reading, readCase }, reading.holds)
  reader.notes()
  const options = typeof reading.options === 'object' ? readOptions(reading.options, 'the gate') : undefined
  const own =
    options || !rows.some(lacksOptions)
      ? readCase?.read(rows, { source, options, expectedAs: reading.expectedAs })
      : undefined
  return cases.map((one, at) => Object.assign(one, own?.[at]))
}

export const rolesFor = ({ holds, readCase, roles }: CaseReading<unknown>): Roles =>
  rolesOf(holds, { ...readCase?.roles, ...roles })

function inCode(rows: readonly unknown[], { name = 'cases' }: CaseReading<unknown>): CaseRows {
  return { name, rows: Array.from(rows), place: (at) => `${name}[${at}]`, notes: [] }
}

async function openSource(
  given: CaseSource,
  reading: CaseReading<unknown>,
): Promise<{ source: CaseRows; columns: Columns; isAudio?: boolean }> {
  const { holds, columns = {} } = reading
  const roles = rolesFor(reading)
  checkColumns(columns, roles)
  if (typeof given !== 'string') return { source: inCode(given, reading), columns }
  if (!(await isFolder(given))) return { source: await readRows(given, wantedBy(roles, columns, holds)), columns }

  const { expected, ...others } = columns
  if (expected || Object.values(others).some((field) => field !== undefined))
    throw new GateInputError(
      'a folder has no columns, apart from expected: false, which leaves the names of its subfolders unread',
    )
  const source = readFolder(given, holds, roles.expected !== undefined && expected !== false)
  return { source, columns: {}, isAudio: source.media === 'audio' }
}

/** What a case has in every task: its name and its state. */
function readCommon(
  source: CaseRows,
  reading: CaseReading<unknown>,
  holds: Holds | undefined,
): { cases: Case[]; rows: SourceRow[]; reader: RowReader } {
  if (source.rows.length === 0) throw new GateInputError(`${source.name} holds no case`)
  const reader = new RowReader(source, rolesFor(reading), reading.columns ?? {})
  const readState = STATE_READERS[holds ?? 'any']
  const rows: SourceRow[] = []
  const cases = source.rows.map((given, at): Case => {
    const bare = typeof given === 'string' || (holds === 'image' && arrayKind(given as object) === 'Uint8Array')
    if (!bare && is.object(given)) checkValue(source.place(at), given, is.object)
    const row = reader.row(at)
    rows.push(row)
    const suite = String(nameIn(row, 'suite', holds) ?? reading.name ?? 'cases')
    const named = nameIn(row, 'index', holds) ?? at
    const index = typeof named === 'string' && /^(0|[1-9]\d{0,14})$/.test(named) ? Number(named) : named
    const state = readState(row)
    row.refuseUnsent()
    return { id: `${suite}/${index}`, suite, index, ...state }
  })
  if ((source.untyped || holds === 'text') && cases.every(({ state }) => state === ''))
    throw new GateInputError(`every text of ${source.name} is empty`)
  if (rows.some(({ layout }) => layout.index !== undefined)) refuseRepeats(cases, source)
  return { cases, rows, reader }
}

function nameIn(row: SourceRow, role: 'suite' | 'index', holds: Holds | undefined): string | number | undefined {
  // A graph may have an input of that name.
  if (isBlank(row.raw(role)) || (holds === 'tensors' && typeof row.raw(role) === 'object')) return undefined
  const name = row.value(role)
  checkValue(`${row.place}: ${role}`, name, isKey)
  return name as string | number
}

function refuseRepeats(cases: Case[], source: CaseRows): void {
  const seen = new Map<string, number>()
  for (const [at, { id }] of cases.entries()) {
    if (seen.has(id))
      throw new GateInputError(
        `${source.place(at)} repeats the case ${printable(id)} of ${source.place(seen.get(id)!)}`,
      )
    seen.set(id, at)
  }
}

function namesImage({ state }: Case, { folder = '.' }: CaseRows): boolean {
  return typeof state === 'string' && MEDIA.image.test(state) && isFile(resolve(folder, state))
}

async function sharedOptions(
  given: CaseSettings['options'],
  labels: () => Promise<string[] | undefined>,
): Promise<Option[] | undefined> {
  if (given !== undefined) return typeof given === 'string' ? readOptionsFile(given) : readOptions(given, 'the gate')
  const names = await labels()
  return names && readOptions(names, "the reference's labels")
}
