// Which of a row's fields stands for what.
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, given, is } from '../../base/options.ts'
import { listNames, printable } from '../../base/text.ts'
import type { Holds } from './case.ts'

/** The fields that hold each part of a case, where they have other names. `false` leaves a usual one unread. */
export interface Columns {
  /** Several are joined by a blank line. */
  state?: string | readonly string[]
  expected?: string | false
  /** Of several, each is one option: its name is the key, and its value the description. */
  options?: string | readonly string[] | false
  images?: string | readonly string[] | false
  /** For the task `rank`. */
  query?: string
  documents?: string | readonly string[]
  suite?: string | false
  index?: string | false
}

export type Role = keyof Columns

/** For each role that a task has, the usual names of its field. The first that a row has counts. */
export type Roles = Partial<Record<Role, string[]>>

const STATE_ROLES: Record<Holds | 'any', Roles> = {
  any: { state: ['state', 'text'], images: ['images', 'image'] },
  text: { state: ['state', 'text'] },
  image: { state: ['state', 'image', 'text'] },
  audio: { state: ['state', 'audio', 'text'] },
  ranking: { state: ['state'], query: ['query'], documents: ['documents'] },
  tensors: { state: ['state'] },
  chat: { state: ['state', 'body', 'request', 'messages', 'text', 'prompt'], index: ['index', 'custom_id', 'id'] },
}

export const rolesOf = (holds: Holds | undefined, own: Roles = {}): Roles => ({
  ...STATE_ROLES[holds ?? 'any'],
  suite: ['suite'],
  index: STATE_ROLES[holds ?? 'any'].index ?? ['index'],
  ...own,
})

export function checkColumns(columns: Columns, roles: Roles): void {
  const [several, unread] = [is.listOf(is.text), is.oneOf(false)]
  const stray = Object.keys(given(columns)).find((role) => !Object.hasOwn(roles, role))
  if (stray !== undefined)
    throw new GateInputError(
      `columns: this task's cases have no "${printable(stray)}". They have ${Object.keys(roles).join(', ')}.`,
    )
  checkOptions('columns', given(columns), {
    state: is.either(is.text, several),
    expected: is.either(is.text, unread),
    options: is.either(is.text, several, unread),
    images: is.either(is.text, several, unread),
    query: is.text,
    documents: is.either(is.text, several),
    suite: is.either(is.text, unread),
    index: is.either(is.text, unread),
  })
}

export const foldName = (name: string): string => name.trim().toLowerCase().normalize('NFKC')

/**
 * The folded names of fields that are input to a model, so that a row which fills one must not pass with it unread. A user
 * who names the fields to read has decided on the others.
 */
export function inputFields({ state, query, images }: Columns): string[] {
  if (state !== undefined || query !== undefined) return []
  return ['messages', 'tools', ...(images === undefined ? ['images', 'image'] : [])]
}

/** The folded names that a table's reader looks for: those that can hold a state, and all that are read. */
export interface Wanted {
  state: Set<string>
  all: Set<string>
  /** Any field may be read, as an input of a graph or a member of a request. */
  everything: boolean
  /** A file of tensors is a case. */
  tensors: boolean
}

export function wantedBy(roles: Roles, columns: Columns, holds: Holds | undefined): Wanted {
  const names = (role: Role): string[] =>
    [columns[role] ?? roles[role] ?? []].flat().flatMap((name) => (name ? foldName(name) : []))
  return {
    state: new Set((['state', 'images', 'query'] as const).flatMap(names)),
    all: new Set([...(Object.keys(roles) as Role[]).flatMap(names), ...inputFields(columns)]),
    everything: holds === 'tensors' || holds === 'chat',
    tensors: holds === 'tensors',
  }
}

/** The field of each role in rows with these keys. A list stands for a list in `columns`. */
export type FieldsByRole = Partial<Record<Role, string | string[]>>

export function layoutOf(
  keys: string[],
  roles: Roles,
  columns: Columns,
  place: string,
  untyped: boolean,
): FieldsByRole {
  // A manifest in the product's own terms means its other fields as comments, whatever their names.
  const native = keys.includes('state') && columns.state === undefined
  const find = (name: string, exactFirst: boolean, among = keys): string | undefined => {
    if (exactFirst && among.includes(name)) return name
    const found = among.filter((key) => foldName(key) === foldName(name))
    if (found.length < 2) return found[0]
    throw new GateInputError(
      `${place}: both ${listNames(found)} could be meant. Name one in columns. Its fields are ${listNames(keys, 12)}.`,
    )
  }

  // In a sheet, a column "state" is as likely a ticket's or an address's.
  const rivals =
    untyped && columns.state === undefined ? keys.filter((key) => /^(state|text)$/.test(foldName(key))) : []
  if (roles.state?.includes('text') && new Set(rivals.map(foldName)).size > 1) {
    throw new GateInputError(
      `${place}: both ${listNames(rivals)} could be what the models read. Name one with columns: { state: 'NAME' }, or --columns state=NAME.`,
    )
  }

  const layout: FieldsByRole = {}
  for (const [role, named] of Object.entries(columns) as [Role, Columns[Role]][]) {
    const found = [named || []].flat().flatMap((name) => find(name, true) ?? [])
    if (found.length > 0) layout[role] = typeof named === 'string' ? found[0] : found
  }
  const taken = Object.values(layout).flat()
  const free = keys.filter((key) => !taken.includes(key))
  for (const [role, usual] of Object.entries(roles) as [Role, string[]][]) {
    if (columns[role] !== undefined) continue
    for (const name of native ? usual.slice(0, 1) : usual)
      layout[role] ??= native && !untyped ? free.find((key) => key === name) : find(name, false, free)
  }
  return given(layout)
}
