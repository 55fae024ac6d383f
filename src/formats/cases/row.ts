import { GateInputError, isRecord } from '../../base/errors.ts'
import { arrayKind } from '../../base/tensor.ts'
import { listNames, plural, printable } from '../../base/text.ts'
import { type CaseRows, isEmpty } from './case.ts'
import { type Columns, foldName, type FieldsByRole, inputFields, layoutOf, type Role, type Roles } from './fields.ts'
import { parseCell } from './json.ts'

/** Rows that have the same keys. */
interface Shape {
  keys: string[]
  layout: FieldsByRole
  unread: string[]
  /** Those of them that are input to a model. */
  unsent: string[]
}

/** Gives a source's rows by role, and keeps track of what was not read. */
export class RowReader {
  readonly source: CaseRows
  readonly #roles: Roles
  readonly #columns: Columns
  readonly #shapes = new Map<string, Shape>()
  readonly #noted = new Map<string, { count: number; first: string }>()
  #last: Shape | undefined

  constructor(source: CaseRows, roles: Roles, columns: Columns) {
    this.source = source
    this.#roles = roles
    this.#columns = columns
  }

  row(at: number): SourceRow {
    const given = this.source.rows[at]
    const bare = typeof given === 'string' || arrayKind(given as object) === 'Uint8Array'
    const fields = bare ? { state: given } : (given as Record<string, unknown>)
    return new SourceRow(this, at, fields, this.#shapeOf(Object.keys(fields), at))
  }

  takes(role: Role): boolean {
    return role in this.#roles
  }

  isNamed(role: Role): boolean {
    return this.#columns[role] !== undefined
  }

  /** Counts a row under `what`, which follows "3 cases". */
  note(what: string, place: string): void {
    const noted = this.#noted.get(what)
    if (noted) noted.count++
    else this.#noted.set(what, { count: 1, first: place })
  }

  /** Once every row is read. It refuses a column that no row has. */
  notes(): string[] {
    const shapes = [...this.#shapes.values()]
    const { name, notes } = this.source
    const keys = [...new Set(shapes.flatMap((shape) => shape.keys))]
    const absent = Object.values<Columns[Role]>({ ...this.#columns })
      .flat()
      .find((field) => field && !keys.some((key) => foldName(key) === foldName(field)))
    if (absent)
      throw new GateInputError(
        `columns names ${listNames([absent])}, and the fields of ${name} are ${listNames(keys, 12)}`,
      )
    const unread = [...new Set(shapes.flatMap((shape) => shape.unread))]
    return [
      ...notes,
      ...(unread.length > 0 ? [`${name}: ${plural(unread.length, 'field')} not read: ${listNames(unread, 12)}`] : []),
      ...Array.from(
        this.#noted,
        ([what, { count, first }]) => `${plural(count, 'case')} ${what} (${count > 1 ? 'first in ' : ''}${first})`,
      ),
    ]
  }

  #shapeOf(keys: string[], at: number): Shape {
    const last = this.#last
    if (last?.keys.length === keys.length && last.keys.every((key, place) => key === keys[place])) return last
    const signature = JSON.stringify(keys)
    if (!this.#shapes.has(signature)) {
      const layout = layoutOf(keys, this.#roles, this.#columns, this.source.place(at), this.source.untyped === true)
      const read = new Set(Object.values(layout).flat())
      const unread = keys.filter((key) => !read.has(key))
      const unsent = unread.filter((key) => inputFields(this.#columns).includes(foldName(key)))
      this.#shapes.set(signature, { keys, layout, unread, unsent })
    }
    return (this.#last = this.#shapes.get(signature)!)
  }
}

export class SourceRow {
  readonly place: string
  readonly folder: string | undefined
  readonly untyped: boolean
  readonly layout: FieldsByRole
  readonly #reader: RowReader
  readonly #fields: Record<string, unknown>
  readonly #shape: Shape

  constructor(reader: RowReader, at: number, fields: Record<string, unknown>, shape: Shape) {
    const { source } = reader
    this.place = source.place(at)
    this.folder = source.folder
    this.untyped = source.untyped === true
    this.layout = shape.layout
    this.#reader = reader
    this.#fields = fields
    this.#shape = shape
  }

  /** As the source has it. Several fields give a list. */
  raw(role: Role): unknown {
    const field = this.layout[role]
    return Array.isArray(field)
      ? field.map((one) => this.#fields[one])
      : field === undefined
        ? undefined
        : this.#fields[field]
  }

  /** From a file, a JSON value. */
  value(role: Role): unknown {
    return this.#plain(this.raw(role), role)
  }

  /** As `value` or `raw`, with the list or object that a sheet's cell spells. */
  list(role: Role, raw = false): unknown {
    const given = this.raw(role)
    const parsed = this.untyped && given !== undefined ? parseCell(given, `${this.place}: ${role}`) : given
    return raw ? parsed : this.#plain(parsed, role)
  }

  /** Every field but those that name the case. */
  takeRest(): [string, unknown][] {
    Object.assign(this.#shape, { unread: [], unsent: [] })
    const { suite, index } = this.layout
    return Object.entries(this.#fields).filter(
      ([key, value]) => (key !== suite && key !== index) || (typeof value === 'object' && value !== null),
    )
  }

  /** Whether `columns` names the role's field. */
  isNamed(role: Role): boolean {
    return this.#reader.isNamed(role)
  }

  note(what: string): void {
    this.#reader.note(what, this.place)
  }

  /** Once its state is read. */
  refuseUnsent(): void {
    const field = this.#shape.unsent.find((key) => !isEmpty(this.#fields[key]))
    if (field === undefined) return
    const role = this.layout.state === undefined ? 'query' : 'state'
    const named = printable(String(this.layout[role] ?? 'NAME'))
    const advice =
      this.#reader.takes('images') && foldName(field).startsWith('image')
        ? `Send it with columns: { images: '${printable(field)}' }, or leave it out with images: false`
        : `To leave it out, name the field to read: columns: { ${role}: '${named}' }, or --columns ${role}=${named}`
    throw new GateInputError(`${this.place} has ${printable(field)}, which would not reach the models. ${advice}`)
  }

  refuseNoState(role: Role = 'state'): never {
    const field = this.layout[role]
    if (field !== undefined)
      throw new GateInputError(`${this.place} has no ${role}: ${listNames([field].flat())} is empty`)
    const { keys } = this.#shape
    const fields =
      keys.length > 0
        ? `. Its fields are ${listNames(keys, 12)}. Name one with columns: { ${role}: 'NAME' }, or --columns ${role}=NAME`
        : ''
    throw new GateInputError(`${this.place} has no ${role}${fields}`)
  }

  #plain(value: unknown, role: Role): unknown {
    if (this.folder === undefined || typeof value === 'string' || value == null) return value
    if (typeof value === 'bigint') {
      if (Number.isSafeInteger(Number(value))) return Number(value)
      if (role === 'state')
        this.note('with a whole number that JavaScript would round, given as a string of its digits')
      return String(value)
    }
    if (typeof value === 'number' && !Number.isFinite(value) && role === 'state' && !Array.isArray(this.layout.state))
      throw new GateInputError(`${this.place} has ${value} in its state, which is no JSON value`)
    if (arrayKind(value) === 'Uint8Array') return this.#decode(value as Uint8Array, role)
    if (Array.isArray(value) || ArrayBuffer.isView(value))
      return Array.from(value as unknown[], (one) => this.#plain(one, role))
    // In place, since a copy would sort keys that look like integers.
    if (isRecord(value)) for (const key of Object.keys(value)) value[key] = this.#plain(value[key], role)
    return value
  }

  // Some writers of Parquet do not mark their strings as such.
  #decode(bytes: Uint8Array, role: Role): string {
    try {
      return UTF8.decode(bytes)
    } catch {
      throw new GateInputError(
        `${this.place} has bytes that are not UTF-8 text in its ${role}. For an image, give columns: { images: 'NAME' }.`,
      )
    }
  }
}

const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })
