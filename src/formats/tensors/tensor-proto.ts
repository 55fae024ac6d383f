import type { Reader } from 'protobufjs/minimal.js'
import type { TypedTensor } from '../../kinds/tensor/operand.ts'
import { type ElementType, fromBytes, STORAGE, unreadable, unsupportedType } from './elements.ts'

// By TensorProto.DataType.
const TYPES = (
  'undefined float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 uint32 uint64 complex64 ' +
  'complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz uint4 int4 float4e2m1 float8e8m0 uint2 int2'
).split(' ')

const FIELD = { dims: 1, type: 2, name: 8, raw: 9, location: 14 }
const WIRE = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 }

function readLong(value: { low: number; high: number } | number): bigint {
  return typeof value === 'number' ? BigInt(value) : (BigInt(value.high) << 32n) | BigInt(value.low >>> 0)
}

/** The repeated fields, each with the wire type of one unpacked item. */
const LISTS: Record<number, [wire: number, read: (reader: Reader) => number | bigint]> = {
  [FIELD.dims]: [WIRE.varint, (reader) => Number(readLong(reader.int64()))],
  4: [WIRE.fixed32, (reader) => reader.float()],
  5: [WIRE.varint, (reader) => reader.int32()],
  7: [WIRE.varint, (reader) => readLong(reader.int64())],
  10: [WIRE.fixed64, (reader) => reader.double()],
  11: [WIRE.varint, (reader) => readLong(reader.int64())],
}

interface Fields {
  name?: string
  type?: number
  raw?: Uint8Array
  external?: boolean
  dims: number[]
  values: (number | bigint)[]
}

/** The name is empty when the file gives none. */
export async function decodeTensorProto(place: string, bytes: Uint8Array): Promise<[string, TypedTensor]> {
  const { default: protobuf } = await import('protobufjs/minimal.js')
  let fields: Fields
  try {
    fields = readFields(new protobuf.Reader(bytes))
  } catch {
    throw unreadable(place, 'it is not an ONNX TensorProto, or it is cut short')
  }
  const { name = '', raw, dims, values } = fields
  if (!fields.type || dims.some((size) => size < 0)) throw unreadable(place, 'it is not an ONNX TensorProto')
  const type = (TYPES[fields.type] ?? `ONNX type ${fields.type}`) as ElementType
  if (!(type in STORAGE)) throw unsupportedType(place, `${type} values`)
  if (fields.external) throw unreadable(place, 'its values are in another file. Save the tensor with its data inside')
  if (raw) return [name, fromBytes(place, raw, { type, dims })]

  const stored = new STORAGE[type](values.length)
  for (const [index, value] of values.entries()) {
    if (!type.endsWith('int64')) stored[index] = Number(value)
    else if (typeof value === 'bigint') stored[index] = value
    else throw unreadable(place, `its ${type} values are in the field of another type`)
  }
  return [name, fromBytes(place, new Uint8Array(stored.buffer), { type, dims })]
}

function readFields(reader: Reader): Fields {
  const fields: Fields = { dims: [], values: [] }
  while (reader.pos < reader.len) {
    const tag = reader.uint32()
    const [field, wire] = [tag >>> 3, tag & 7]
    const expect = (wanted: number): Reader => {
      if (wire !== wanted) throw new Error('another message')
      return reader
    }
    const list = LISTS[field]
    if (list) {
      const [itemWire, read] = list
      const target = field === FIELD.dims ? (fields.dims as (number | bigint)[]) : fields.values
      if (wire !== WIRE.bytes) target.push(read(expect(itemWire)))
      else for (const end = reader.uint32() + reader.pos; reader.pos < end;) target.push(read(reader))
    } else if (field === FIELD.type) fields.type = expect(WIRE.varint).int32()
    else if (field === FIELD.name) fields.name = expect(WIRE.bytes).string()
    else if (field === FIELD.raw) fields.raw = expect(WIRE.bytes).bytes()
    else if (field === FIELD.location) fields.external = expect(WIRE.varint).int32() === 1
    else reader.skipType(wire)
  }
  return fields
}
