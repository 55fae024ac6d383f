import { readSync } from 'node:fs'
import { formatCount } from '../../base/text.ts'
import type { OpenFile } from '../model/bytes.ts'
import { malformed } from '../model/model.ts'
import { fieldHeader, LEFT_ON_DISK, TENSOR_HOLDERS } from './codec.ts'
import { MESSAGES } from './schema.ts'

/** Values of up to this many bytes are read with the graph. */
export const SMALL_BYTES = 1024
const WINDOW_BYTES = 2 ** 16
const MAX_DEPTH = 100
const WIRE = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 }

const VALUE_FIELDS = ['rawData', 'floatData', 'doubleData', 'int32Data', 'int64Data', 'uint64Data'] as const
export type ValueField = (typeof VALUE_FIELDS)[number]

const fieldsById = Object.fromEntries(
  Array.from(TENSOR_HOLDERS, (holder) => [
    holder,
    new Map(Object.entries(MESSAGES[holder]!).map(([name, [id, type]]) => [id, { name, type }])),
  ]),
)

/** A model's message without its large values. Each leaves a note of where it lies: "field offset length". */
export function skimModel({ path, handle, byteLength }: OpenFile): Uint8Array {
  let window = { start: 0, bytes: Buffer.alloc(0) }
  let at = 0
  const damaged = (place: number): Error =>
    malformed(
      path,
      place === 0
        ? 'it is not an ONNX model'
        : `it is not an ONNX model, or it is damaged at byte ${formatCount(place)}`,
    )

  function read(start: number, end: number): Buffer {
    if (start < window.start || end > window.start + window.bytes.length) {
      const bytes = Buffer.allocUnsafeSlow(Math.min(Math.max(WINDOW_BYTES, end - start), byteLength - start))
      window = { start, bytes: bytes.subarray(0, readSync(handle.fd, bytes, 0, bytes.length, start)) }
    }
    return window.bytes.subarray(start - window.start, end - window.start)
  }

  function varint(end: number): number {
    const bytes = read(at, Math.min(at + 10, end))
    const last = bytes.findIndex((byte) => byte < 128)
    if (last < 0) throw damaged(at)
    at += last + 1
    return bytes.subarray(0, last + 1).reduceRight((value, byte) => value * 128 + (byte % 128), 0)
  }

  function message(type: string, end: number, depth: number): Uint8Array {
    if (depth > MAX_DEPTH) throw malformed(path, 'its subgraphs are nested too deeply')
    const kept: Uint8Array[] = []
    let noted = false
    while (at < end) {
      const start = at
      const tag = varint(end)
      const [id, wire] = [Math.floor(tag / 8), tag % 8]
      if (id === 0 || id >= LEFT_ON_DISK || !Object.values(WIRE).includes(wire)) throw damaged(start)
      if (wire === WIRE.varint) varint(end)
      const length = wire === WIRE.bytes ? varint(end) : wire === WIRE.varint ? 0 : wire === WIRE.fixed32 ? 4 : 8
      const stop = at + length
      const field = wire === WIRE.bytes ? fieldsById[type]!.get(id) : undefined
      if (stop > end) {
        if (depth > 0 || field?.name !== 'graph') throw damaged(start)
        throw malformed(
          path,
          `it is cut short: its graph ends at byte ${formatCount(stop)}, and there are ${formatCount(end)}`,
        )
      }

      const large = field && length > SMALL_BYTES
      if (large && TENSOR_HOLDERS.has(field.type)) {
        const inner = message(field.type, stop, depth + 1)
        kept.push(fieldHeader(id, inner.length), inner)
      } else if (large && type === 'TensorProto' && VALUE_FIELDS.includes(field.name as ValueField)) {
        if (noted) throw malformed(path, `the tensor at byte ${formatCount(start)} has two sets of values`)
        const note = Buffer.from(`${field.name} ${at} ${length}`)
        kept.push(fieldHeader(LEFT_ON_DISK, note.length), note)
        noted = true
      } else kept.push(Buffer.from(read(start, stop)))
      at = stop
    }
    return Buffer.concat(kept)
  }

  return message('ModelProto', byteLength, 0)
}
