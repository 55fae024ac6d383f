import { isRecord } from '../base/errors.ts'
import { arrayKind, isTensor, isTypedArray, type TypedArray } from '../base/tensor.ts'
import { shortestFloat32 } from '../kinds/tensor/values.ts'
import { fromBase64, toBase64 } from './raw-bytes.ts'

// What JSON cannot hold is written as an object with a `$` key. A user's own key that starts with `$` gains a second one.

const ARRAYS = {
  Float32Array,
  Float64Array,
  Int8Array,
  Int16Array,
  Int32Array,
  Uint8Array,
  Uint8ClampedArray,
  Uint16Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
}
/** Short arrays are listed, so that a change can be read in a diff. Longer ones are their bytes in base64. */
const MAX_LISTED = 256

/** Plain JSON from which `fromExactJson` brings back typed arrays, Maps, bigints, NaN and the infinities. */
export function toExactJson(value: unknown): unknown {
  if (typeof value === 'bigint') return { $bigint: String(value) }
  if (typeof value === 'number') return Number.isFinite(value) ? value : { $number: String(value) }
  if (isTypedArray(value)) return writeArray(value)
  if (Array.isArray(value)) return Array.from(value, toExactJson)
  if (!isRecord(value)) return value
  if (arrayKind(value) === 'Map') return { $map: toExactJson([...(value as unknown as Map<unknown, unknown>)]) }
  // A runtime's tensor keeps these behind getters, beside members of its own.
  const isRuntimeTensor = isTensor(value) && !Object.hasOwn(value, 'data')
  if (!isRuntimeTensor && typeof value.toJSON === 'function') return toExactJson(value.toJSON())
  const members = isRuntimeTensor ? { type: value.type, dims: value.dims, data: value.data } : value
  return mapEntries(members, (key) => key.replace(/^\$/, '$$$$'), toExactJson)
}

/** Throws on a value that `toExactJson` cannot have written. */
export function fromExactJson(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(fromExactJson)
  if (!isRecord(value)) return value
  if ('$bigint' in value) return BigInt(value.$bigint as string)
  if ('$number' in value) return Number(value.$number)
  if ('$map' in value) return new Map(fromExactJson(value.$map) as [unknown, unknown][])
  if ('$array' in value) return readArray(value)
  return mapEntries(value, (key) => key.replace(/^\$/, ''), fromExactJson)
}

function mapEntries(record: object, rename: (key: string) => string, convert: (value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(record).map(([key, member]) => [rename(key), convert(member)]))
}

function writeArray(array: TypedArray): object {
  const kind = arrayKind(array)
  // Float16Array is missing from older versions of Node, which must read the file too.
  if (!(kind in ARRAYS)) return writeArray(new Float32Array(array as Float32Array))
  if (array.length > MAX_LISTED) return { $array: kind, base64: toBase64(array) }
  const listed = (item: number | bigint): number | string =>
    typeof item === 'bigint' || !Number.isFinite(item)
      ? String(item)
      : kind === 'Float32Array'
        ? shortestFloat32(item)
        : item
  return { $array: kind, values: Array.from<number | bigint, number | string>(array, listed) }
}

function readArray({ $array: kind, values, base64 }: Record<string, unknown>): TypedArray {
  if (typeof kind !== 'string' || !Object.hasOwn(ARRAYS, kind)) throw new Error('an array has an unknown type')
  const Kind = ARRAYS[kind as keyof typeof ARRAYS]
  if (typeof base64 === 'string') return new Kind(fromBase64(base64).buffer)
  const isListed = (item: unknown): boolean => typeof item === 'number' || typeof item === 'string'
  if (!Array.isArray(values) || !values.every(isListed)) throw new Error('an array holds something other than numbers')
  return new (Kind as Float32ArrayConstructor)(values as number[])
}
