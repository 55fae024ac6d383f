import { isRecord } from '../../base/errors.ts'
import { formatCount, plural } from '../../base/text.ts'
import type { ModelDifference } from './difference.ts'

export const UNSET = 'not set'
const EXCERPT = 48
/** A list or an object with more members than this is one difference, however many of them differ. */
const MOST_MEMBERS = 64

export type ValueDifference = Omit<ModelDifference, 'area'>

/** The members in which two settings differ, by value. `null` counts as not set. */
export function diffValues(where: string, reference: unknown, candidate: unknown): ValueDifference[] {
  if (isSame(reference, candidate)) return []
  if (typeof reference === 'string' && typeof candidate === 'string')
    return [{ where, ...excerpts(reference, candidate) }]
  if (Array.isArray(reference) && Array.isArray(candidate)) return diffLists(where, reference, candidate)
  if (!isRecord(reference) || !isRecord(candidate))
    return [{ where, reference: show(reference), candidate: show(candidate) }]

  const keys = [...new Set([...Object.keys(reference), ...Object.keys(candidate)])]
  const differing = keys.filter((key) => !isSame(own(reference, key), own(candidate, key)))
  const at = (key: string): ValueDifference[] =>
    diffValues(where === '' ? key : `${where}.${key}`, own(reference, key), own(candidate, key))
  if (where === '' || (keys.length <= MOST_MEMBERS && differing.length <= 8)) return differing.flatMap(at)
  return [withCount(at(differing[0]!)[0]!, differing.length)]
}

const own = (record: Record<string, unknown>, key: string): unknown =>
  Object.hasOwn(record, key) ? record[key] : undefined

function diffLists(where: string, reference: unknown[], candidate: unknown[]): ValueDifference[] {
  const [ours, theirs] = [show(reference), show(candidate)]
  if (ours.startsWith('[') && theirs.startsWith('[')) return [{ where, reference: ours, candidate: theirs }]
  let [first, count] = [-1, 0]
  for (let at = 0; at < Math.max(reference.length, candidate.length); at++) {
    if (isSame(reference[at], candidate[at])) continue
    if (count++ === 0) first = at
  }
  return [withCount(diffValues(`${where}[${first}]`, reference[first], candidate[first])[0]!, count)]
}

function withCount(first: ValueDifference, count: number): ValueDifference {
  return count === 1 ? first : { ...first, candidate: `${first.candidate} (and ${formatCount(count - 1)} more differ)` }
}

const isNumber = (value: unknown): value is number | bigint => typeof value === 'number' || typeof value === 'bigint'

function isSame(a: unknown, b: unknown): boolean {
  if (a === b || (a == null && b == null)) return true
  if (isNumber(a) && isNumber(b)) {
    const [x, y] = [Number(a), Number(b)]
    // One file may hold as float32 what the other holds as float64.
    const isRounded = !Number.isSafeInteger(x) && (Math.fround(x) === y || Math.fround(y) === x)
    return x === y || Object.is(x, y) || isRounded
  }
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]))
  if (!isRecord(a) || !isRecord(b)) return false
  for (const key in a) if (!isSame(a[key], own(b, key))) return false
  for (const key in b) if (!Object.hasOwn(a, key) && b[key] != null) return false
  return true
}

function show(value: unknown): string {
  if (value == null) return UNSET
  if (typeof value === 'string') return excerpt(value, 0)
  const text = JSON.stringify(value, (_, one: unknown) => (isNumber(one) ? shortest(Number(one)) : one))
  if (isNumber(value)) return Number.isFinite(Number(value)) ? text : String(value)
  if (text.length <= 2 * EXCERPT) return text
  return Array.isArray(value) ? plural(value.length, 'item') : `${text.slice(0, 2 * EXCERPT)}…`
}

/** A float32 with the fewest digits that give it back. */
function shortest(value: number): number {
  if (Number.isSafeInteger(value) || Math.fround(value) !== value) return value
  for (let digits = 1; digits < 9; digits++) {
    const rounded = Number(value.toPrecision(digits))
    if (Math.fround(rounded) === value) return rounded
  }
  return value
}

function excerpt(text: string, start: number): string {
  const shown = JSON.stringify(text.slice(start, start + EXCERPT))
  return `${start > 0 ? '…' : ''}${shown}${start + EXCERPT < text.length ? '…' : ''}`
}

/** Long texts are shown from just before where they part. */
function excerpts(reference: string, candidate: string): Omit<ValueDifference, 'where'> {
  let at = 0
  while (reference[at] === candidate[at]) at++
  const start = Math.max(reference.length, candidate.length) > EXCERPT ? Math.max(0, at - 12) : 0
  return { reference: excerpt(reference, start), candidate: excerpt(candidate, start) }
}
