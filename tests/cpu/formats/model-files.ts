// Model files made byte by byte, so that they can be wrong in ways that no writer allows.
import { join } from 'node:path'
import { readModel } from '../../../src/core.ts'
import { scratch } from '../../support/project.ts'

/** A key is `[name, type id, (write) => parts]`. `data` follows the header, after its padding. */
export function gguf({ version = 3, big = false, alignment = 32, keys = [], tensors = [], counts = [], data = 0 }) {
  const int = (bytes) => (value) => {
    const little = Buffer.from(BigUint64Array.of(BigInt.asUintN(64, BigInt(value))).buffer, 0, bytes)
    return big ? little.reverse() : little
  }
  const [u16, u32, u64] = [2, 4, 8].map(int)
  const text = (value) => [u64(Buffer.byteLength(value)), Buffer.from(value)]
  const all = alignment === 32 ? keys : [['general.alignment', 4, () => u32(alignment)], ...keys]
  const header = Buffer.concat(
    [
      Buffer.from('GGUF'),
      u32(version),
      u64(counts[0] ?? tensors.length),
      u64(counts[1] ?? all.length),
      all.map(([name, type, value]) => [text(name), u32(type), value({ u16, u32, u64, text })]),
      tensors.map(({ name = 't', dims, type = 0, offset = 0 }) => [
        text(name),
        u32(dims.length),
        dims.map(u64),
        u32(type),
        u64(offset),
      ]),
    ].flat(Infinity),
  )
  if (data === 0) return header
  return Buffer.concat([header, Buffer.alloc((alignment - (header.length % alignment)) % alignment), counting(data)])
}

export function safetensors(header, data = 0) {
  const json = Buffer.from(typeof header === 'string' ? header : JSON.stringify(header))
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, counting(data)])
}

export const counting = (length, first = 0) => Uint8Array.from({ length }, (_, index) => first + index)

/** Reads the first of these files. */
export const readFiles = (files) => readModel(join(scratch(files), Object.keys(files)[0]))
