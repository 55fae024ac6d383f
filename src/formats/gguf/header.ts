import { describeValue } from '../../base/text.ts'
import type { OpenFile } from '../model/bytes.ts'
import { byPosition, checkRanges, type Model, type ModelTensor, showTensor } from '../model/model.ts'
import { Cursor } from './cursor.ts'
import { MAX_NAME_BYTES, readMetadata, type ValueSpans } from './metadata.ts'
import { ggmlType } from './types.ts'

const MAX_TENSORS = 1_000_000
const MAX_KEYS = 65_536
const MAX_RANK = 4

/** One GGUF file, which may be a part of a split set. */
export function readGgufHeader(file: OpenFile, spans?: ValueSpans): Model {
  const { path, byteLength } = file
  const cursor = new Cursor(file)
  if (file.start.toString('latin1', 0, 4) !== 'GGUF') cursor.fail('it does not start with "GGUF"')
  cursor.position = 4

  // No flag gives the byte order. A version is small, so a big-endian one starts with two zeros.
  const version = cursor.read(4, (view, at) => view.getUint32(at, (cursor.littleEndian = view.getUint16(at) !== 0)))
  if (version !== 2 && version !== 3) cursor.fail(`it is GGUF version ${version}, and only 2 and 3 are supported`)

  const tensorCount = cursor.count('tensors', 24, MAX_TENSORS)
  const metadata = readMetadata(cursor, cursor.count('keys', 13, MAX_KEYS), spans)
  const entries = Array.from({ length: tensorCount }, () => readEntry(cursor, path))

  const stated = metadata.get('general.alignment') ?? 32
  const alignment = typeof stated === 'bigint' || typeof stated === 'number' ? Number(stated) : NaN
  if (!Number.isSafeInteger(alignment) || alignment < 1) cursor.fail(`general.alignment is ${describeValue(stated)}`)

  const dataStart = Math.ceil(cursor.position / alignment) * alignment
  const tensors = entries.map((entry) => ({ ...entry, offset: dataStart + entry.offset })).sort(byPosition)
  for (const [index, tensor] of tensors.entries()) {
    // The size of an unknown type is not stated, so it takes all up to the next tensor, and at least one byte.
    if (tensor.byteLength !== UNKNOWN_SIZE) continue
    tensor.byteLength = Math.max(1, (tensors[index + 1]?.offset ?? byteLength) - tensor.offset)
  }
  checkRanges(tensors, byteLength)

  const byteOrder = cursor.littleEndian ? 'little' : 'big'
  return { format: 'gguf', byteOrder, files: [{ path, byteLength }], metadata, tensors }
}

const UNKNOWN_SIZE = Number.MAX_VALUE

function readEntry(cursor: Cursor, path: string): ModelTensor {
  const name = cursor.string(MAX_NAME_BYTES)
  const rank = cursor.u32()
  if (rank > MAX_RANK) cursor.fail(`${showTensor(name)} has ${rank} dimensions, and GGUF allows ${MAX_RANK}`)
  const sizes = Array.from({ length: rank }, () => cursor.u64())
  const id = cursor.u32()
  const offset = cursor.u64()

  const elements = sizes.reduce((count, size) => count * size, 1n)
  if ([elements, ...sizes].some((count) => count > Number.MAX_SAFE_INTEGER)) {
    cursor.fail(`${showTensor(name)} has the impossible shape ${sizes.join(' x ')}`)
  }
  if (offset > Number.MAX_SAFE_INTEGER) cursor.fail(`${showTensor(name)} has the impossible offset ${offset}`)

  const entry = { name, dims: sizes.map(Number).reverse(), path, offset: Number(offset) }
  const type = ggmlType(id)
  if (!type) return { ...entry, type: `TYPE_${id}`, byteLength: elements === 0n ? 0 : UNKNOWN_SIZE }

  const row = entry.dims.at(-1) ?? 1
  if (row % type.blockElements !== 0) {
    cursor.fail(`${showTensor(name)} has rows of ${row}, and a ${type.name} block holds ${type.blockElements}`)
  }
  return { ...entry, type: type.name, byteLength: (Number(elements) / type.blockElements) * type.blockBytes }
}
