import { dirname } from 'node:path'
import {
  asyncBufferFromFile,
  type Compressors,
  type FileMetaData,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
  type SchemaTree,
} from 'hyparquet'
import { compressors as decoders } from 'hyparquet-compressors'
import { inOrder } from '../../base/copy.ts'
import { GateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { fileError, showPath } from '../files.ts'
import type { CaseRows } from './case.ts'
import { foldName, type Wanted } from './fields.ts'

// The library's LZ4 throws on an empty block, which is the dictionary of a column that holds only nulls.
const compressors: Compressors = {
  ...decoders,
  LZ4_RAW: (input, length) => (length === 0 ? new Uint8Array() : decoders.LZ4_RAW!(input, length)),
}

/** A Parquet file. Its 64-bit integers come as bigints, and binary values as bytes. */
export async function readParquet(path: string, wanted: Wanted): Promise<CaseRows> {
  const name = showPath(path)
  const file = await asyncBufferFromFile(path).catch((error: unknown) => Promise.reject(fileError('read', path, error)))
  const refuse = (error: unknown): never => {
    throw new GateInputError(`${name} cannot be read as Parquet: ${printable(messageOf(error), 160)}`)
  }
  const metadata = await parquetMetadataAsync(file).catch(refuse)
  const fields = parquetSchema(metadata).children
  const read = fields.filter(({ element }) => wanted.everything || wanted.all.has(foldName(element.name)))
  const long = read.find(({ element }) => element.converted_type === 'DECIMAL' && element.precision! > 15)
  if (long) refuse(`${long.element.name} holds decimals of over 15 digits, which would be rounded. Save it as text.`)

  const ordered = read.flatMap((field) => keepOrder(field) ?? [])
  const columns = read.map(({ element }) => element.name)
  // With no field to read, one row is enough for the refusal to list those that it has.
  const rows =
    read.length === 0
      ? [{}]
      : await parquetReadObjects({ file, metadata, columns, compressors, utf8: false, parsers }).catch(refuse)
  for (const row of rows as Record<string, unknown>[]) {
    for (const { name, restore } of ordered) if (isRecord(row[name])) row[name] = restore(row[name])
    // The other fields are not decoded. Their names are kept, for notes and refusals.
    for (const { element } of fields) row[element.name] ??= null
  }
  return {
    name,
    rows,
    place: (at) => `${name} row ${at + 1}`,
    folder: dirname(path),
    classNames: classNamesOf(metadata),
    notes: [],
  }
}

/** A `Date` would drop what is below a millisecond. */
function timestamp(count: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits)
  const fraction = ((count % perSecond) + perSecond) % perSecond
  const seconds = new Date(Number((count - fraction) / perSecond) * 1000).toISOString().slice(0, -5)
  return `${seconds}.${String(fraction).padStart(digits, '0')}Z`
}

const parsers = {
  timestampFromMilliseconds: (count: bigint) => timestamp(count, 3),
  timestampFromMicroseconds: (count: bigint) => timestamp(count, 6),
  timestampFromNanoseconds: (count: bigint) => timestamp(count, 9),
  dateFromDays: (days: number) => new Date(days * 86_400_000).toISOString().slice(0, -14),
}

type Restore = (value: Record<string, unknown>) => object

/** A map or a struct is read into a plain object, which sorts keys that look like integers. */
function keepOrder({ element, children }: SchemaTree): { name: string; restore: Restore } | undefined {
  const { name, converted_type: type } = element
  const keys = children.map((child) => child.element.name)
  if (type !== 'MAP') {
    if (!keys.some((key) => /^\d+$/.test(key))) return undefined
    return { name, restore: (struct) => inOrder(keys.map((key) => [key, struct[key]])) }
  }
  // Without its annotation, a map is read as the list of pairs that it is stored as.
  delete element.converted_type
  const pairsOf = (map: Record<string, unknown>): { key: string; value: unknown }[] => (map[keys[0]!] ?? []) as never
  return { name, restore: (map) => inOrder(pairsOf(map).map(({ key, value }) => [String(key), value])) }
}

/** Hugging Face's `datasets` stores a class as a number, and the names in the file's metadata. */
function classNamesOf({ key_value_metadata: pairs = [] }: FileMetaData): Record<string, string[]> {
  try {
    const { info } = JSON.parse(pairs.find(({ key }) => key === 'huggingface')?.value ?? '{}')
    const features = Object.entries<{ names?: unknown; feature?: { names?: unknown } }>(info?.features ?? {})
    const named = features.map(([field, { feature, names = feature?.names }]) => [field, names])
    return Object.fromEntries(named.filter(([, names]) => Array.isArray(names)))
  } catch {
    return {}
  }
}
