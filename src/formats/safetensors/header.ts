import { isUtf8 } from 'node:buffer'
import { isRecord } from '../../base/errors.ts'
import { elementCount } from '../../base/tensor.ts'
import { describeValue, formatCount, plural, printable } from '../../base/text.ts'
import { type OpenFile, readRange } from '../model/bytes.ts'
import { byPosition, checkRanges, malformed, type Model, type ModelTensor, showTensor } from '../model/model.ts'
import { DTYPE_BITS } from './dtypes.ts'
import { MAX_JSON_BYTES, parseStrictObject } from './json.ts'

/** One safetensors file, which may be a shard. */
export async function readSafetensorsHeader(file: OpenFile): Promise<Model> {
  const { path, byteLength } = file
  const length = headerLength(file)
  const bytes = await readRange(path, 8, length)
  if (!isUtf8(bytes)) throw malformed(path, 'its header is not UTF-8')
  const { __metadata__: metadata, ...entries } = parseStrictObject(new TextDecoder().decode(bytes), path, 'its header')
  if (metadata != null && !isRecord(metadata)) throw malformed(path, '__metadata__ is not an object')

  const dataStart = 8 + length
  const tensors = Object.entries(entries)
    .map(([name, entry]) => toTensor(name, entry, path, dataStart))
    .sort(byPosition)
  checkRanges(tensors, byteLength)

  let covered = dataStart
  for (const next of [...tensors, { offset: byteLength, byteLength: 0 }]) {
    if (next.offset > covered) {
      throw malformed(
        path,
        `no tensor covers the ${plural(next.offset - covered, 'byte')} from byte ${formatCount(covered)}`,
      )
    }
    covered = Math.max(covered, next.offset + next.byteLength)
  }
  const files = [{ path, byteLength }]
  return {
    format: 'safetensors',
    byteOrder: 'little',
    files,
    metadata: new Map(Object.entries(metadata ?? {})),
    tensors,
  }
}

function headerLength({ path, start, byteLength }: OpenFile): number {
  if (start.length < 10) throw malformed(path, `it is cut short: it has only ${plural(byteLength, 'byte')}`)
  if (start.toString('latin1', 8, 9) !== '{') throw malformed(path, 'it does not start with a safetensors header')
  const length = start.readBigUInt64LE(0)
  const claim = `it claims a header of ${length.toLocaleString('en-US')} bytes`
  if (length > MAX_JSON_BYTES) throw malformed(path, `${claim}, and the limit is ${formatCount(MAX_JSON_BYTES)}`)
  if (length > byteLength - 8)
    throw malformed(path, `it is cut short: ${claim}, and has ${formatCount(byteLength)} in all`)
  return Number(length)
}

function toTensor(name: string, entry: unknown, path: string, dataStart: number): ModelTensor {
  const malformedAs = (cause: string): Error => malformed(path, `${showTensor(name)} ${cause}`)
  if (!isRecord(entry)) throw malformedAs(`is ${describeValue(entry)}, not an object`)
  const { dtype: type, shape: dims, data_offsets: range } = entry
  if (typeof type !== 'string' || !DTYPE_BITS.has(type))
    throw malformedAs(`has the unknown dtype ${describeValue(type)}`)
  if (!isCounts(dims)) throw malformedAs('has a shape that is not a list of sizes')
  if (!isCounts(range) || range.length !== 2 || range[0]! > range[1]!) {
    throw malformedAs('has data_offsets that are not a start and an end')
  }

  const byteLength = range[1]! - range[0]!
  const needed = dims.includes(0) ? 0 : (elementCount(dims) * DTYPE_BITS.get(type)!) / 8
  if (needed !== byteLength) {
    throw malformedAs(
      `has ${plural(byteLength, 'byte')}, and ${type} of shape [${printable(dims.join(', '))}] takes ${needed}`,
    )
  }
  return { name, type, dims, path, offset: dataStart + range[0]!, byteLength }
}

function isCounts(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((item) => Number.isSafeInteger(item) && item >= 0)
}
