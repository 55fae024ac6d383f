import { hash } from 'node:crypto'
import { GateInputError } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import type { GenerationRow, RowKey } from '../../formats/generations/rows.ts'

/** What is kept of a row. A digest is NaN for an absent field, so that it equals nothing, not even another absent one. */
export interface RowSummary {
  line: number
  text: number
  visibleIds: number
  allIds: number
  exactMatch: boolean
}

export const EMPTY_TEXT = digest('')

/** One backend's rows. Each takes a key and five numbers, however long its generation is. */
export class BackendRows {
  readonly name: string
  readonly #offsets = new Map<string, number>()
  readonly #numbers: number[] = []

  constructor(name: string) {
    this.name = name
  }

  add(key: RowKey, line: number, row: GenerationRow): void {
    // `join` gives a flat string, where JSON.stringify alone can leave a tree of pieces behind.
    const id = key.map((part) => JSON.stringify(part)).join()
    const earlier = this.get(id)
    if (earlier) {
      throw new GateInputError(`${row.place} repeats line ${earlier.line}: ${printable(this.name)}, ${showKey(key)}`)
    }
    this.#offsets.set(id, this.#numbers.length)
    const [visible, all] = [row.tokenIds('generated_token_ids_visible'), row.tokenIds('generated_token_ids_all')]
    this.#numbers.push(line, digest(row.text), digest(visible), digest(all), Number(row.exactMatch))
  }

  get size(): number {
    return this.#offsets.size
  }

  ids(): Iterable<string> {
    return this.#offsets.keys()
  }

  get(id: string): RowSummary | undefined {
    const offset = this.#offsets.get(id)
    if (offset === undefined) return undefined
    const at = (index: number): number => this.#numbers[offset + index]!
    return { line: at(0), text: at(1), visibleIds: at(2), allIds: at(3), exactMatch: at(4) === 1 }
  }
}

/** Counts keys, and keeps the first 20 in key order. */
export class FirstKeys {
  count = 0
  readonly first: { id: string; key: RowKey }[] = []

  add(id: string): void {
    this.count++
    const key = JSON.parse(`[${id}]`) as RowKey
    if (this.first.length === 20 && byKey(key, this.first.at(-1)!.key) > 0) return
    this.first.push({ id, key })
    this.first.sort((a, b) => byKey(a.key, b.key)).splice(20)
  }
}

export function showKey(key: RowKey): string {
  const names = ['phase', 'run', 'batch', 'example']
  return key.flatMap((part, at) => (part === null ? [] : [`${names[at]} ${printable(String(part), 30)}`])).join(', ')
}

/** Absent parts come first, then numbers, then names. */
function byKey(a: RowKey, b: RowKey): number {
  const at = a.findIndex((part, index) => part !== b[index])
  if (at < 0) return 0
  const rank = (key: RowKey): number => ['object', 'number', 'string'].indexOf(typeof key[at])
  return rank(a) - rank(b) || (a[at]! < b[at]! ? -1 : 1)
}

/** 52 bits: two different values are taken for equal once in 4 × 10^15 pairs. */
function digest(value: string | number[] | null): number {
  return value === null ? NaN : parseInt(hash('sha256', JSON.stringify(value)).slice(0, 13), 16)
}
