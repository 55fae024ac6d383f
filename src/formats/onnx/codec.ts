import type { Root } from 'protobufjs/light.js'
import { type GraphProto, MESSAGES, type ModelProto, type NodeProto, type TensorProto } from './schema.ts'

interface Messages {
  ModelProto: ModelProto
  GraphProto: GraphProto
  NodeProto: NodeProto
  TensorProto: TensorProto
}

export type OnnxMessage = Record<string, unknown>

export interface OnnxCodec {
  /** Plain objects. Fields that the schema lacks ride along as `$unknowns`, also through a spread. */
  decode<Name extends keyof Messages>(type: Name, bytes: Uint8Array): Messages[Name]
  encode(type: string, message: object): Uint8Array
}

/** Not ONNX's: the reader puts it in the place of values that it leaves on disk. It is never written. */
export const LEFT_ON_DISK = 2 ** 29 - 1

let loaded: Promise<OnnxCodec> | undefined

export function onnxCodec(): Promise<OnnxCodec> {
  return (loaded ??= import('protobufjs/light.js').then(({ default: protobuf }) => {
    const root: Root = protobuf.Root.fromJSON({ nested: descriptors() })
    return {
      decode<Name extends keyof Messages>(type: Name, bytes: Uint8Array) {
        const reader = protobuf.Reader.create(bytes)
        reader.discardUnknown = false
        return plain(type, root.lookupType(type).decode(reader) as unknown as OnnxMessage) as unknown as Messages[Name]
      },
      encode: (type, message) => root.lookupType(type).encode(message).finish(),
    }
  }))
}

function descriptors(): Record<string, { edition: string; fields: Record<string, { id: number; type: string }> }> {
  return Object.fromEntries(
    Object.entries(MESSAGES).map(([name, message]) => {
      const fields = Object.entries(message).map(([field, [id, type, list]]) => [
        field,
        { id, type, ...(list && { rule: 'repeated', options: { packed: list === 'packed' } }) },
      ])
      if (name === 'TensorProto') fields.push(['leftOnDisk', { id: LEFT_ON_DISK, type: 'string' }])
      return [name, { edition: 'proto2', fields: Object.fromEntries(fields) as never }]
    }),
  )
}

function plain(type: string, decoded: OnnxMessage): OnnxMessage {
  const message: OnnxMessage = { ...decoded }
  if (decoded.$unknowns) message.$unknowns = decoded.$unknowns
  for (const [name, value] of Object.entries(message)) {
    const [, inner = '', list] = MESSAGES[type]![name] ?? []
    const convert =
      inner in MESSAGES ? (one: unknown) => plain(inner, one as OnnxMessage) : inner.endsWith('64') && int64
    if (convert) message[name] = list ? (value as unknown[]).map((one) => convert(one)) : convert(value)
  }
  return message
}

function int64(long: unknown): number | string {
  const digits = String(long)
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : digits
}

/** The messages within which a tensor can lie. */
export const TENSOR_HOLDERS = new Set(['TensorProto'])
for (let size = 0; size < TENSOR_HOLDERS.size;) {
  size = TENSOR_HOLDERS.size
  for (const [name, fields] of Object.entries(MESSAGES))
    if (Object.values(fields).some(([, type]) => TENSOR_HOLDERS.has(type))) TENSOR_HOLDERS.add(name)
}

/** Every tensor of a message: initialisers and constants, in subgraphs and functions too. */
export function* tensorsIn(type: string, message: object): Generator<TensorProto> {
  if (type === 'TensorProto') return yield message as TensorProto
  for (const [name, [, inner]] of Object.entries(MESSAGES[type]!)) {
    const value = TENSOR_HOLDERS.has(inner) && (message as OnnxMessage)[name]
    if (value) for (const one of [value].flat()) yield* tensorsIn(inner, one as object)
  }
}

/** The start of a field of `length` bytes. */
export function fieldHeader(id: number, length: number): Uint8Array {
  const bytes: number[] = []
  for (let value of [id * 8 + 2, length]) {
    for (; value >= 128; value = Math.floor(value / 128)) bytes.push((value % 128) + 128)
    bytes.push(value)
  }
  return Uint8Array.from(bytes)
}
