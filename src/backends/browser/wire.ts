// Values between Node and the page. JSON would lose NaN, and Playwright's own channel is slow for tensors.
import { GateInputError } from '../../base/errors.ts'
import { arrayKind, isTypedArray, type TypedArray } from '../../base/tensor.ts'

type Packed =
  | string
  | number
  | boolean
  | null
  | ['undefined']
  | ['number' | 'bigint', string]
  | ['array', Packed[]]
  | ['object', [string, Packed][]]
  | ['bytes', kind: string, start: number, length: number]

/** The parts of one message: the length of its outline, the outline as JSON, and the bytes of its typed arrays. */
export function toWire(message: unknown): Uint8Array[] {
  const arrays: Uint8Array[] = []
  let size = 0
  function pack(value: unknown, name: string): Packed {
    if (value === undefined) return ['undefined']
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value
    if (typeof value === 'bigint') return ['bigint', String(value)]
    if (Object.is(value, -0)) return ['number', '-0']
    if (typeof value === 'number') return Number.isFinite(value) ? value : ['number', String(value)]
    if (Array.isArray(value)) return ['array', value.map((one) => pack(one, name))]
    if (isTypedArray(value)) {
      arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength))
      return ['bytes', arrayKind(value), (size += value.byteLength) - value.byteLength, value.byteLength]
    }
    if (arrayKind(value) !== 'Object')
      throw new GateInputError(`${name} is a ${arrayKind(value)}, which cannot be sent to a browser's page`)
    return ['object', Object.entries(value).map(([key, one]) => [key, pack(one, key)])]
  }
  const outline = new TextEncoder().encode(JSON.stringify(pack(message, 'a value')))
  return [new Uint8Array(Uint32Array.of(outline.length).buffer), outline, ...arrays]
}

export function fromWire(bytes: Uint8Array): unknown {
  // A copy, since a typed array must be aligned.
  const copy = (start: number, length: number): ArrayBuffer =>
    new Uint8Array(bytes.subarray(start, start + length)).buffer
  const end = 4 + new Uint32Array(copy(0, 4))[0]!
  function unpack(value: Packed): unknown {
    if (!Array.isArray(value)) return value
    switch (value[0]) {
      case 'undefined':
        return undefined
      case 'number':
        return Number(value[1])
      case 'bigint':
        return BigInt(value[1])
      case 'array':
        return value[1].map(unpack)
      case 'object':
        return Object.fromEntries(value[1].map(([key, one]) => [key, unpack(one)]))
      case 'bytes': {
        const Storage = Reflect.get(globalThis, value[1]) as new (buffer: ArrayBuffer) => TypedArray
        return new Storage(copy(end + value[2], value[3]))
      }
    }
  }
  return unpack(JSON.parse(new TextDecoder().decode(bytes.subarray(4, end))) as Packed)
}
