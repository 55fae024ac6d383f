import { createWriteStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { createAtomically, fileError } from '../files.ts'

interface Scalars {
  u8: number
  i8: number
  u16: number
  i16: number
  u32: number
  i32: number
  f32: number
  bool: boolean
  string: string
  u64: number | bigint
  i64: number | bigint
  f64: number
}

/** A metadata value with its type, such as `['u32', 128]`. A list, as in `['string', ['a', 'b']]`, is a GGUF array. */
export type GgufEntry = {
  [Type in keyof Scalars]: readonly [Type, Scalars[Type] | readonly Scalars[Type][]]
}[keyof Scalars]

export interface GgufTensorSource {
  name: string
  /** The ggml type id: 0 is F32. */
  type: number
  /** Innermost first, as GGUF stores them. */
  dims: readonly number[]
  /** With a function, only one tensor is in memory at a time. */
  bytes: Uint8Array | { length: number; read(): Uint8Array | Promise<Uint8Array> }
}

const VERSION = 3
const ARRAY_TYPE = 9

const fixed = (size: number, fill: (buffer: Buffer) => unknown): Buffer => {
  const buffer = Buffer.alloc(size)
  fill(buffer)
  return buffer
}
const u32 = (value: number): Buffer => fixed(4, (buffer) => buffer.writeUInt32LE(value))
const u64 = (value: number | bigint): Buffer => fixed(8, (buffer) => buffer.writeBigUInt64LE(BigInt(value)))
const string = (value: string): Buffer => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)])

const ENCODINGS: { [Type in keyof Scalars]: [id: number, encode: (value: Scalars[Type]) => Buffer] } = {
  u8: [0, (value) => fixed(1, (buffer) => buffer.writeUInt8(value))],
  i8: [1, (value) => fixed(1, (buffer) => buffer.writeInt8(value))],
  u16: [2, (value) => fixed(2, (buffer) => buffer.writeUInt16LE(value))],
  i16: [3, (value) => fixed(2, (buffer) => buffer.writeInt16LE(value))],
  u32: [4, u32],
  i32: [5, (value) => fixed(4, (buffer) => buffer.writeInt32LE(value))],
  f32: [6, (value) => fixed(4, (buffer) => buffer.writeFloatLE(value))],
  bool: [7, (value) => Buffer.of(Number(value))],
  string: [8, string],
  u64: [10, u64],
  i64: [11, (value) => fixed(8, (buffer) => buffer.writeBigInt64LE(BigInt(value)))],
  f64: [12, (value) => fixed(8, (buffer) => buffer.writeDoubleLE(value))],
}

function encodeEntry([type, value]: GgufEntry): Buffer {
  const [id, encode] = ENCODINGS[type] as [number, (value: unknown) => Buffer]
  if (!Array.isArray(value)) return Buffer.concat([u32(id), encode(value)])
  return Buffer.concat([u32(ARRAY_TYPE), u32(id), u64(value.length), ...value.map(encode)])
}

/**
 * Writes a little-endian GGUF of version 3, atomically. It honours `general.alignment`. An entry that is bytes holds a
 * type and a value, as another file has them.
 */
export async function writeGguf(
  path: string,
  metadata: Readonly<Record<string, GgufEntry | Uint8Array>>,
  tensors: readonly GgufTensorSource[],
): Promise<void> {
  const stated = metadata['general.alignment']
  const alignment = stated instanceof Uint8Array ? Buffer.from(stated).readUInt32LE(4) : Number(stated?.[1] ?? 32)
  const padding = (length: number): number => (alignment - (length % alignment)) % alignment

  const entries = Object.entries(metadata)
  const parts: Uint8Array[] = [Buffer.from('GGUF'), u32(VERSION), u64(tensors.length), u64(entries.length)]
  for (const [key, entry] of entries) parts.push(string(key), entry instanceof Uint8Array ? entry : encodeEntry(entry))
  let offset = 0
  for (const { name, type, dims, bytes } of tensors) {
    parts.push(string(name), u32(dims.length), ...dims.map(u64), u32(type), u64(offset))
    offset += bytes.length + padding(bytes.length)
  }
  const header = Buffer.concat(parts)

  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield header
    yield Buffer.alloc(padding(header.length))
    for (const { name, bytes } of tensors) {
      const data = 'read' in bytes ? await bytes.read() : bytes
      if (data.length !== bytes.length) throw new Error(`${name} has ${data.length} bytes, not ${bytes.length}`)
      yield data
      yield Buffer.alloc(padding(data.length))
    }
  }

  try {
    await createAtomically(path, (temporary) => pipeline(chunks, createWriteStream(temporary)))
  } catch (error) {
    throw fileError('write', path, error)
  }
}
