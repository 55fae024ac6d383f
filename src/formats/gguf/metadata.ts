import { isDeepStrictEqual } from 'node:util'
import { formatCount, printable } from '../../base/text.ts'
import type { Cursor } from './cursor.ts'

export const MAX_NAME_BYTES = 65_535
/** In all of a file's arrays together. The largest vocabularies have about a million, with their merges and scores. */
const MAX_ARRAY_ITEMS = 8_000_000
const MAX_ARRAY_DEPTH = 8

const STRING = 8
const ARRAY = 9
const SCALARS: Record<number, [bytes: number, get: (view: DataView, at: number, little: boolean) => unknown]> = {
  0: [1, (view, at) => view.getUint8(at)],
  1: [1, (view, at) => view.getInt8(at)],
  2: [2, (view, at, little) => view.getUint16(at, little)],
  3: [2, (view, at, little) => view.getInt16(at, little)],
  4: [4, (view, at, little) => view.getUint32(at, little)],
  5: [4, (view, at, little) => view.getInt32(at, little)],
  6: [4, (view, at, little) => view.getFloat32(at, little)],
  7: [1, (view, at) => view.getUint8(at) !== 0],
  10: [8, (view, at, little) => view.getBigUint64(at, little)],
  11: [8, (view, at, little) => view.getBigInt64(at, little)],
  12: [8, (view, at, little) => view.getFloat64(at, little)],
}

/** Where each key's type and value lie in the file. */
export type ValueSpans = Map<string, { offset: number; length: number }>

export function readMetadata(cursor: Cursor, keyCount: number, spans?: ValueSpans): Map<string, unknown> {
  let items = 0

  function readValue(key: string, type: number, depth: number): unknown {
    const scalar = SCALARS[type]
    if (scalar) return cursor.read(scalar[0], scalar[1])
    if (type === STRING) return cursor.string()
    if (type !== ARRAY) cursor.fail(`key "${printable(key)}" has the unknown value type ${type}`)
    if (depth === MAX_ARRAY_DEPTH) cursor.fail(`key "${printable(key)}" nests arrays more than ${depth} deep`)

    const itemType = cursor.u32()
    const length = cursor.count('array items', SCALARS[itemType]?.[0] ?? 8, MAX_ARRAY_ITEMS)
    items += length
    if (items > MAX_ARRAY_ITEMS) cursor.fail(`its arrays are over the limit of ${formatCount(MAX_ARRAY_ITEMS)} items`)
    return Array.from({ length }, () => readValue(key, itemType, depth + 1))
  }

  const metadata = new Map<string, unknown>()
  for (let index = 0; index < keyCount; index++) {
    const key = cursor.string(MAX_NAME_BYTES)
    const offset = cursor.position
    const value = readValue(key, cursor.u32(), 0)
    spans?.set(key, { offset, length: cursor.position - offset })
    // Some writers give a key twice. That is harmless until the two differ.
    if (metadata.has(key) && !isDeepStrictEqual(metadata.get(key), value)) {
      cursor.fail(`key "${printable(key)}" is repeated, with another value`)
    }
    metadata.set(key, value)
  }
  return metadata
}
