import { arrayKind, type NumberArray, patternTable, tensorNumbers } from '../../base/tensor.ts'
import type { TypedTensor } from './operand.ts'

/** Tensors are compared a block at a time, so that no copy grows with them and each block stays in the cache. */
export const BLOCK = 8192

/** Copies `count` values from `start`, as numbers, to the front of `target`. */
export function readValues(
  { data, type }: TypedTensor,
  start: number,
  count: number,
  target: Float32Array | Float64Array,
): void {
  const table = patternTable({ data, type })
  if (table) for (let at = 0; at < count; at++) target[at] = table[data[start + at] as number]!
  else if (typeof data[0] === 'bigint') for (let at = 0; at < count; at++) target[at] = Number(data[start + at])
  else target.set((data as NumberArray).subarray(start, start + count))
}

/** One value. A 64-bit integer stays exact. */
export function valueAt(tensor: TypedTensor, index: number): number | bigint {
  const stored = tensor.data[index]!
  if (typeof stored === 'bigint') return stored
  return tensorNumbers({ ...tensor, data: tensor.data.subarray(index, index + 1) })[0]!
}

export function fitsFloat32({ data }: TypedTensor): boolean {
  return data.BYTES_PER_ELEMENT <= 2 || arrayKind(data) === 'Float32Array'
}

/** The shortest decimal that is the same float32: 0.1, not 0.10000000149011612. */
export function shortestFloat32(value: number): number {
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits))
    if (Math.fround(short) === value) return short
  }
  return value
}
