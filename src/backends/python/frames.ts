import { isRecord } from '../../base/errors.ts'
import { arrayKind, elementCount, isTensor, isTypedArray, type Tensor, tensorNumbers } from '../../base/tensor.ts'
import { printable } from '../../base/text.ts'
import { STORAGE } from '../../formats/tensors/elements.ts'

export const PROTOCOL_VERSION = 1
/** What a worker writes before its first frame. Anything earlier is stray output. */
export const GREETING = Buffer.from('\0model-gates\0')

const LENGTHS_BYTES = 8

// The protocol has no bfloat16. The types that borrow another's array stand last, so an untyped tensor never gets one.
const { bfloat16: _, float16, bool, ...OWN_ARRAYS } = STORAGE
const ARRAYS = { ...OWN_ARRAYS, float16, bool }
type TensorType = keyof typeof ARRAYS
type ByteRange = [start: number, size: number]

/** Two lengths, the JSON text, then the bytes of every tensor in it. */
export function encodeFrame(message: unknown): Buffer {
  const attachments: Uint8Array[] = []
  let attached = 0
  const attach = ({ buffer, byteOffset, byteLength }: ArrayBufferView): ByteRange => {
    attachments.push(new Uint8Array(buffer, byteOffset, byteLength))
    attached += byteLength
    return [attached - byteLength, byteLength]
  }

  const plain = (value: unknown): unknown => {
    if (typeof value === 'number' && !Number.isFinite(value)) return { $float: String(value) }
    if (value instanceof Uint8Array) return { $bytes: attach(value) }
    if (isTypedArray(value)) return plain({ data: value, dims: [value.length] })
    // A user's JSON may have `data` and `dims` too. Only a typed array makes a tensor.
    if (isTensor(value) && isTypedArray(value.data)) {
      const { type, data } = packTensor(value)
      return { $tensor: { type, dims: value.dims, bytes: attach(data) } }
    }
    if (Array.isArray(value)) return value.map(plain)
    if (!isRecord(value) || typeof value.toJSON === 'function') return value
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key.replace(/^\$/, '$$$$'), plain(item)]))
  }

  const header = Buffer.from(JSON.stringify(plain(message)))
  const lengths = Buffer.alloc(LENGTHS_BYTES)
  lengths.writeUInt32LE(header.length, 0)
  lengths.writeUInt32LE(attached, 4)
  return Buffer.concat([lengths, header, ...attachments])
}

/** The tensor with its values in a typed array, under a type that the protocol has. */
export function packTensor(tensor: Tensor): Tensor & { data: ArrayBufferView; type: TensorType } {
  const { data, dims } = tensor
  // NumPy has no bfloat16, and float32 holds each of its values exactly.
  if (tensor.type === 'bfloat16') return { type: 'float32', dims, data: Float32Array.from(tensorNumbers(tensor)) }
  const kind = arrayKind(data).replace('Clamped', '')
  const type = tensorType(tensor.type ?? Object.entries(ARRAYS).find(([, { name }]) => name === kind)?.[0] ?? 'float32')
  if (isTypedArray(data) && kind === ARRAYS[type].name) return { type, dims, data }
  if (type === 'float16') return packTensor({ data, dims, type: 'float32' })
  if (type === 'int64' || type === 'uint64') {
    return { type, dims, data: new ARRAYS[type](Array.from<number | bigint, bigint>(data, BigInt)) }
  }
  return { type, dims, data: new ARRAYS[type](Array.from<number | bigint, number>(data, Number)) }
}

function tensorType(type: string): TensorType {
  if (Object.hasOwn(ARRAYS, type)) return type as TensorType
  throw new Error(`a tensor of type ${printable(type)} cannot pass between Node and Python`)
}

/** Turns a byte stream, cut anywhere, back into messages. */
export class FrameReader {
  #chunks: Buffer[] = []
  #held = 0
  #needed = LENGTHS_BYTES

  push(chunk: Buffer): unknown[] {
    this.#chunks.push(chunk)
    this.#held += chunk.length
    const messages: unknown[] = []
    while (this.#held >= this.#needed) {
      const bytes = this.#chunks.length === 1 ? this.#chunks[0]! : Buffer.concat(this.#chunks)
      const headerEnd = LENGTHS_BYTES + bytes.readUInt32LE(0)
      const end = headerEnd + bytes.readUInt32LE(4)
      const whole = bytes.length >= end
      if (whole) messages.push(decode(bytes.toString('utf8', LENGTHS_BYTES, headerEnd), bytes.subarray(headerEnd, end)))
      this.#chunks = [whole ? bytes.subarray(end) : bytes]
      this.#held = this.#chunks[0]!.length
      this.#needed = whole ? LENGTHS_BYTES : end
    }
    return messages
  }
}

function decode(header: string, binary: Buffer): unknown {
  // A copy, since a typed array must be aligned, and must not keep the whole frame alive.
  const attached = ([start, size]: ByteRange): Uint8Array<ArrayBuffer> => {
    if (start + size > binary.length) throw new Error('a frame points past its own end')
    return new Uint8Array(binary.subarray(start, start + size))
  }

  return JSON.parse(header, (_key, value: unknown) => {
    if (!isRecord(value)) return value
    if ('$float' in value) return Number(value.$float)
    if ('$bytes' in value) return attached(value.$bytes as ByteRange)
    if ('$tensor' in value) {
      const { type, dims, bytes } = value.$tensor as { type: string; dims: number[]; bytes: ByteRange }
      const Values = ARRAYS[tensorType(type)]
      if (bytes[1] !== elementCount(dims) * Values.BYTES_PER_ELEMENT) {
        throw new Error(`a ${type} tensor of [${dims.join(', ')}] came with ${bytes[1]} bytes`)
      }
      return { type, dims, data: new Values(attached(bytes).buffer) }
    }
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key.replace(/^\$/, ''), item]))
  })
}
