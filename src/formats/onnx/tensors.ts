import { elementCount } from '../../base/tensor.ts'
import { formatCount } from '../../base/text.ts'
import type { TypedTensor } from '../../kinds/tensor/operand.ts'
import { showPath } from '../files.ts'
import { readRange } from '../model/bytes.ts'
import { showTensor } from '../model/model.ts'
import { type ElementType, fromBytes, STORAGE, unreadable, unsupportedType } from '../tensors/elements.ts'
import { fieldHeader, onnxCodec } from './codec.ts'
import { DATA_TYPES, MESSAGES, type TensorProto } from './schema.ts'
import type { ValueField } from './skim.ts'

/** Bytes of a model's own file, or of its external data. */
export interface StoredValues {
  path: string
  field: ValueField
  offset: number
  length: number
}

export interface OnnxTensor extends TensorProto {
  stored?: StoredValues
}

/** As `dataLocation`. */
export const EXTERNAL = 1

const RENAMED: Record<string, string> = { FLOAT: 'float32', DOUBLE: 'float64' }
const TYPE_NAMES = new Map<number, string>(
  Object.entries(DATA_TYPES).map(([name, id]) => [id, RENAMED[name] ?? name.toLowerCase()]),
)

/** In ONNX Runtime's words: `float32`, `int8`, `uint4`. */
export const typeName = (dataType = 0): string => TYPE_NAMES.get(dataType) ?? `ONNX type ${dataType}`
export const typeId = (name: string): number | undefined => [...TYPE_NAMES].find(([, one]) => one === name)?.[0]
export const dimsOf = ({ dims }: TensorProto): number[] => dims.map(Number)

export function externalEntry({ externalData }: TensorProto, name: string): string | undefined {
  return externalData.find(({ key }) => key === name)?.value
}

export function bitsOf({ dataType }: TensorProto): number | undefined {
  const name = typeName(dataType)
  const bits = name === 'bool' ? '8' : /^[a-z]+(\d+)/.exec(name)?.[1]
  return bits ? Number(bits) : undefined
}

/** What the values take when packed. Strings, and types from a later release, have no such size. */
export function rawByteLength(tensor: TensorProto): number | undefined {
  const bits = bitsOf(tensor)
  return bits && Math.ceil((elementCount(dimsOf(tensor)) * bits) / 8)
}

/** Whether the stored bytes are the packed values. The other fields hold varints. */
export const isPacked = ({ field }: StoredValues): boolean => ['rawData', 'floatData', 'doubleData'].includes(field)

function placeOf({ stored, name = '' }: OnnxTensor): string {
  return `${showTensor(name)}${stored ? ` of ${showPath(stored.path)}` : ''}`
}

/** A tensor's values as `raw_data` holds them, whichever field has them; or the bytes from `start` up to `end`. */
export async function readRawValues(
  tensor: OnnxTensor,
  { start = 0, end = Infinity }: { start?: number; end?: number } = {},
  place = placeOf(tensor),
): Promise<Uint8Array> {
  const { stored } = tensor
  if (stored && isPacked(stored)) {
    const expected = rawByteLength(tensor) ?? stored.length
    if (expected !== stored.length)
      throw unreadable(
        place,
        `its shape takes ${formatCount(expected)} bytes, and there are ${formatCount(stored.length)}`,
      )
    return readRange(stored.path, stored.offset + start, Math.max(0, Math.min(end, stored.length) - start))
  }
  if (tensor.dataLocation === EXTERNAL)
    throw unreadable(place, 'its values are in another file. Save the tensor with its data inside')
  const lists = stored ? { ...(await readVarints(stored, place)), dataType: tensor.dataType } : tensor
  // A copy, which any typed array can view.
  return new Uint8Array((tensor.rawData ?? pack(lists, place)).subarray(start, end))
}

async function readVarints({ path, field, offset, length }: StoredValues, place: string): Promise<TensorProto> {
  const bytes = Buffer.concat([
    fieldHeader(MESSAGES.TensorProto![field]![0], length),
    await readRange(path, offset, length),
  ])
  const codec = await onnxCodec()
  try {
    return codec.decode('TensorProto', bytes)
  } catch {
    throw unreadable(place, 'its values are damaged')
  }
}

function pack(tensor: TensorProto, place: string): Uint8Array {
  const { floatData, doubleData, int32Data, int64Data, uint64Data } = tensor
  const [type, bits] = [typeName(tensor.dataType), bitsOf(tensor)]
  if (!bits) throw unsupportedType(place, `${type} values`)
  const bytesOf = ({ buffer }: { buffer: ArrayBufferLike }): Uint8Array => new Uint8Array(buffer)
  if (type.endsWith('int64')) {
    if (floatData.length + doubleData.length + int32Data.length > 0)
      throw unreadable(place, `its ${type} values are in the field of another type`)
    return bytesOf(BigInt64Array.from(int64Data.concat(uint64Data), BigInt))
  }
  const values = [floatData, doubleData, int32Data, int64Data, uint64Data].find(({ length }) => length > 0) ?? []
  const wide = type === 'complex64' ? Float32Array : type === 'complex128' ? Float64Array : Uint8Array
  // Types of under 8 bits come packed already, a byte to each number.
  const stored = new (STORAGE[type as ElementType] ?? wide)(values.length)
  for (let at = 0; at < values.length; at++) stored[at] = Number(values[at])
  return bytesOf(stored)
}

/** The whole tensor as numbers. 16-bit floats are widened to float32. */
export async function readValues(tensor: OnnxTensor, place = placeOf(tensor)): Promise<TypedTensor> {
  const type = typeName(tensor.dataType) as ElementType
  if (!(type in STORAGE)) throw unsupportedType(place, `${type} values`)
  return fromBytes(place, await readRawValues(tensor, {}, place), { type, dims: dimsOf(tensor) })
}

/** A tensor that holds `rawData`, with what else `like` has. */
export function withRawValues(like: Partial<OnnxTensor>, rawData: Uint8Array | undefined): OnnxTensor {
  const empty = { floatData: [], doubleData: [], int32Data: [], int64Data: [], uint64Data: [], externalData: [] }
  return {
    dims: [],
    stringData: [],
    metadataProps: [],
    ...like,
    ...empty,
    rawData,
    stored: undefined,
    dataLocation: undefined,
  }
}
