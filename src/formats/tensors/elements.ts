import { endianness } from 'node:os'
import { GateInputError } from '../../base/errors.ts'
import { elementCount, tensorNumbers } from '../../base/tensor.ts'
import { formatCount } from '../../base/text.ts'
import { showDims, type TypedTensor } from '../../kinds/tensor/operand.ts'

/** How each type that can be read is stored. */
export const STORAGE = {
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  bool: Uint8Array,
}

export type ElementType = keyof typeof STORAGE

/** `place` names the file and, within it, the tensor. */
export function unreadable(place: string, cause: string): GateInputError {
  return new GateInputError(`cannot read ${place}: ${cause}`)
}

export function unsupportedType(place: string, name: string): GateInputError {
  return unreadable(place, `it holds ${name}. Save it as floats of 16 to 64 bits, integers or booleans`)
}

/** Takes over `bytes`. 16-bit floats are widened to float32, and keep their type's name. */
export function fromBytes(
  place: string,
  bytes: Uint8Array,
  { type, dims, order = 'LE' }: { type: ElementType; dims: number[]; order?: 'LE' | 'BE' },
): TypedTensor {
  const size = STORAGE[type].BYTES_PER_ELEMENT
  const expected = elementCount(dims) * size
  if (bytes.length !== expected) {
    const sizes = `${type} ${showDims(dims)} takes ${formatCount(expected)} bytes, and there are ${formatCount(bytes.length)}`
    throw unreadable(place, `${bytes.length < expected ? 'it is cut short' : 'it has bytes left over'}: ${sizes}`)
  }

  const { buffer, byteOffset } = bytes.byteOffset % size === 0 ? bytes : new Uint8Array(bytes)
  if (order !== endianness() && size > 1)
    Buffer.from(buffer, byteOffset, expected)[`swap${(8 * size) as 16 | 32 | 64}`]()
  const stored = { data: new STORAGE[type](buffer as ArrayBuffer, byteOffset, expected / size), dims, type }
  return type.endsWith('float16') ? { ...stored, data: tensorNumbers(stored) as Float32Array } : stored
}
