import { isRecord } from './errors.ts'

export type NumberArray =
  | Float32Array
  | Float64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array

export type TypedArray = NumberArray | BigInt64Array | BigUint64Array

/**
 * Row-major values. `ort.Tensor` is one. `type` uses ONNX Runtime's names (`float32`, `int64`, `bool`, ...); the `data`
 * of a `float16` or `bfloat16` tensor may be a `Uint16Array` of bit patterns.
 */
export interface Tensor {
  data: TypedArray | readonly number[]
  dims: readonly number[]
  type?: string
}

/** As a runtime declares its tensors, since they may also hold strings. `ort.Tensor` fits this type, and not `Tensor`. */
export interface RuntimeTensor extends Omit<Tensor, 'data'> {
  data: Tensor['data'] | readonly string[]
}

export function isTypedArray(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && 'length' in value
}

/** "Float32Array" and so on, also for an array from another realm. */
export function arrayKind(value: object): string {
  return Object.prototype.toString.call(value).slice(8, -1)
}

/** The members of an object or a Map, by name. */
export function namedEntries(value: unknown): Map<string, unknown> | undefined {
  if (!isRecord(value) || isTensor(value)) return undefined
  const kind = arrayKind(value)
  if (kind === 'Map') return new Map(Array.from(value as unknown as Map<unknown, unknown>, ([k, v]) => [String(k), v]))
  return kind === 'Object' ? new Map(Object.entries(value)) : undefined
}

export function isTensor(value: unknown): value is Tensor {
  if (typeof value !== 'object' || value === null || !('dims' in value) || !('data' in value)) return false
  return Array.isArray(value.dims) && (isTypedArray(value.data) || Array.isArray(value.data))
}

export function elementCount(dims: readonly number[]): number {
  return dims.reduce((count, size) => count * size, 1)
}

export function halfToFloat(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1
  const exponent = (bits >> 10) & 0x1f
  const mantissa = bits & 0x3ff
  if (exponent === 0x1f) return mantissa === 0 ? sign * Infinity : NaN
  return exponent === 0 ? sign * mantissa * 2 ** -24 : sign * (1024 + mantissa) * 2 ** (exponent - 25)
}

const patternTables: { float16?: Float32Array; bfloat16?: Float32Array } = {}

/** The value of each bit pattern, when the tensor holds 16-bit floats as patterns. */
export function patternTable({ data, type }: Pick<Tensor, 'data' | 'type'>): Float32Array | undefined {
  if ((type !== 'float16' && type !== 'bfloat16') || arrayKind(data) !== 'Uint16Array') return undefined
  const all = { length: 2 ** 16 }
  return (patternTables[type] ??=
    type === 'float16'
      ? Float32Array.from(all, (_, bits) => halfToFloat(bits))
      : new Float32Array(Uint32Array.from(all, (_, bits) => bits << 16).buffer))
}

/** A tensor's values as numbers. Only 16-bit float patterns and 64-bit integers are copied. */
export function tensorNumbers({ data, type }: Tensor): NumberArray | readonly number[] {
  if (arrayKind(data).startsWith('Big')) return Float64Array.from(data as BigInt64Array, Number)
  const table = patternTable({ data, type })
  if (table) {
    const numbers = new Float32Array(data.length)
    for (let at = 0; at < numbers.length; at++) numbers[at] = table[data[at] as number]!
    return numbers
  }
  return data as NumberArray | readonly number[]
}
