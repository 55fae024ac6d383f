import { isRecord } from '../../base/errors.ts'
import {
  arrayKind,
  elementCount,
  isTensor,
  isTypedArray,
  type NumberArray,
  type RuntimeTensor,
  type Tensor,
  tensorNumbers,
} from '../../base/tensor.ts'
import { describeValue, formatCount, plural, printable } from '../../base/text.ts'
import { type Flaw, isFlaw } from '../flaw.ts'
import { type Behind, behindOf } from './behind.ts'
import { scoredRow } from './scored.ts'

/** Any one distribution over options. */
export type Distribution =
  | readonly number[]
  | NumberArray
  | Readonly<Record<string, number>>
  | ReadonlyMap<string, number>
  | readonly { label: string; score: number }[]
  | { probabilities: readonly number[] | NumberArray | Readonly<Record<string, number>> | ReadonlyMap<string, number> }
  | { sequence: string; labels: readonly string[]; scores: readonly number[] }
  | { noul: number }
  | { type: 'noul'; value: number }

/** One distribution, an array or object of them, or a tensor whose last axis holds the options. */
export type Distributions =
  | Distribution
  | RuntimeTensor
  | readonly (Distribution | RuntimeTensor)[]
  | readonly (readonly Distribution[])[]
  | Readonly<Record<string, Distribution | RuntimeTensor>>
  | ReadonlyMap<string, Distribution | RuntimeTensor>

/** One case's values, not yet checked. Without `labels`, the options are known by position. */
export interface Row {
  labels?: readonly string[]
  values: ArrayLike<unknown>
  /** An activation has been applied to values that were a distribution already. */
  activatedTwice?: Activated | undefined
  behind?: Behind | undefined
  /** It came as a list of { label, score }. */
  scored?: true
}

/** Values that were given as logits: they sum to 1, or they only lie in 0..1, as independent probabilities do. */
export type Activated = true | 'in range'

/** By case id. */
export type Rows = Map<string, Row | Flaw>

const EMPTY: Flaw = { flaw: 'is empty' }

/** Finds the cases in any shape. A nested batch gives ids such as `logits/3`, and a lone distribution is case `0`. */
export function readRows(value: unknown, dims?: readonly number[]): Rows {
  const rows: Rows = new Map()
  collect(rows, dims && isFlat(value) ? { data: value, dims } : value, undefined)
  return rows
}

function isFlat(value: unknown): value is ArrayLike<unknown> {
  return isTypedArray(value) || (Array.isArray(value) && !value.some(isContainer))
}

function isContainer(value: unknown): boolean {
  return typeof value === 'object' && value !== null
}

function collect(rows: Rows, value: unknown, id: string | undefined): void {
  if (isTensor(value)) return collectTensor(rows, value, id)
  const row = readRow(value)
  if (row !== undefined) return add(rows, id, row)
  for (const [key, member] of entriesOf(value)) collect(rows, member, childId(id, key))
}

function add(rows: Rows, id = '0', row: Row | Flaw): void {
  rows.set(id, rows.has(id) ? { flaw: 'is given twice' } : row)
}

function childId(id: string | undefined, key: string | number): string {
  return id === undefined ? String(key) : `${id}/${key}`
}

function collectTensor(rows: Rows, tensor: Tensor, id: string | undefined): void {
  const { dims } = tensor
  const data = tensorNumbers(tensor)
  if (data.length === 0) return add(rows, id, EMPTY)
  if (!dims.every((size) => Number.isInteger(size) && size > 0) || elementCount(dims) !== data.length) {
    return add(rows, id, {
      flaw: `has ${formatCount(data.length)} values, which do not fill dims [${printable(dims.join(', '))}]`,
    })
  }
  const width = dims.at(-1) ?? 1
  let start = 0
  const walk = (axis: number, at: string | undefined): void => {
    if (axis < dims.length - 1) {
      for (let index = 0; index < dims[axis]!; index++) walk(axis + 1, childId(at, index))
      return
    }
    add(rows, at, {
      values: isTypedArray(data) ? data.subarray(start, start + width) : data.slice(start, start + width),
    })
    start += width
  }
  walk(0, id)
}

/** One distribution, what is wrong with it, or `undefined` for a batch. */
export function readRow(value: unknown): Row | Flaw | undefined {
  const [row, behind] = [readValues(value), behindOf(value)]
  return behind && row && !isFlaw(row) ? { ...row, behind } : row
}

function readValues(value: unknown): Row | Flaw | undefined {
  if (isFlat(value)) {
    return value.length === 0
      ? EMPTY
      : { values: isTypedArray(value) ? tensorNumbers({ data: value, dims: [] }) : value }
  }
  if (Array.isArray(value)) return value.some(isLabelledScore) ? readScores(value) : undefined
  if (!isRecord(value)) return { flaw: `is ${describeValue(value)}, not a distribution` }
  if (typeof value.then === 'function') return { flaw: 'is a promise: put await before it' }

  const answer = readAnswer(value) ?? readZeroShot(value)
  if (answer !== undefined) return answer
  const entries = entriesOf(value)
  if (entries.length === 0) return EMPTY
  if (entries.some(([, member]) => isContainer(member))) return undefined
  return labelled(entries)
}

function isLabelledScore(item: unknown): item is { label: string; score: unknown } {
  return isRecord(item) && typeof item.label === 'string' && 'score' in item
}

function readScores(items: unknown[]): Row | Flaw {
  const stray = items.findIndex((item) => !isLabelledScore(item))
  if (stray >= 0) return { flaw: `has ${describeValue(items[stray])} at ${stray}, among its { label, score } items` }
  return scoredRow(items.filter(isLabelledScore))
}

/** As a zero-shot pipeline gives it. */
function readZeroShot({ sequence, labels, scores }: Record<string, unknown>): Row | Flaw | undefined {
  if (typeof sequence !== 'string' || !Array.isArray(labels) || !Array.isArray(scores)) return undefined
  if (labels.length !== scores.length)
    return { flaw: `has ${plural(labels.length, 'label')} and ${plural(scores.length, 'score')}` }
  return labels.length === 0 ? EMPTY : labelled(labels.map((label, at) => [String(label), scores[at]]))
}

function readAnswer(value: Record<string, unknown>): Row | Flaw | undefined {
  if (!('probabilities' in value || 'noul' in value || value.type === 'noul')) return undefined
  const typed = typeof value.type === 'string'
  const { probabilities, noul, ...others } = value
  const isNoul = value.type === 'noul' || ('noul' in value && !isContainer(noul) && Object.keys(others).length === 0)
  if (isNoul && ('noul' in value || 'value' in value)) {
    const yes = 'noul' in value ? noul : value.value
    const also = isRecord(probabilities) && 'yes' in probabilities ? probabilities.yes : yes
    if (
      typeof yes === 'number' &&
      Number.isFinite(yes) &&
      !(typeof also === 'number' && Math.abs(also - yes) <= 0.01)
    ) {
      return { flaw: `contradicts itself: noul is ${yes}, and probabilities.yes is ${describeValue(also)}` }
    }
    return { labels: ['yes', 'no'], values: [yes, typeof yes === 'number' ? 1 - yes : yes] }
  }
  // Beside another distribution, `probabilities` is a case's name, and neither may be dropped.
  const alone = typed || !Object.entries(others).some(([name, member]) => name !== 'legend' && isContainer(member))
  return isContainer(probabilities) && alone && !isTensor(probabilities) ? readRow(probabilities) : undefined
}

function labelled(entries: [string, unknown][]): Row | Flaw {
  const seen = new Set<string>()
  for (const [label] of entries) {
    if (seen.has(label)) return { flaw: `has the label "${printable(label)}" twice` }
    seen.add(label)
  }
  return { labels: [...seen], values: entries.map(([, value]) => value) }
}

function entriesOf(value: unknown): [string, unknown][] {
  if (Array.isArray(value)) return Array.from(value, (member, index) => [String(index), member])
  // On an object of many keys, this is a few times as fast as `Object.entries`.
  if (arrayKind(value as object) !== 'Map')
    return Object.keys(value as object).map((key) => [key, (value as Record<string, unknown>)[key]])
  return Array.from(value as Map<unknown, unknown>, ([key, member]) => [String(key), member])
}

/** The row's values in the order of `keys`, or `undefined` when it has other options. */
export function inOrderOf(keys: readonly string[], { labels, values }: Row): number[] | undefined {
  if (values.length !== keys.length) return undefined
  if (!labels) return Array.from(values as ArrayLike<number>)
  const byLabel = new Map(labels.map((label, at) => [label, values[at] as number]))
  return keys.every((key) => byLabel.has(key)) ? keys.map((key) => byLabel.get(key)!) : undefined
}
