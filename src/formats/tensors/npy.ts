import { elementCount } from '../../base/tensor.ts'
import { printable } from '../../base/text.ts'
import type { TypedTensor } from '../../kinds/tensor/operand.ts'
import { type ElementType, fromBytes, STORAGE, unreadable, unsupportedType } from './elements.ts'

export const NPY_MAGIC = '\x93NUMPY'

const KINDS: Record<string, string> = { f: 'float', i: 'int', u: 'uint' }
const REFUSED_KINDS: Record<string, string> = {
  O: 'pickled Python objects, which are never loaded',
  c: 'complex numbers',
  S: 'strings',
  U: 'strings',
  M: 'dates',
  m: 'time spans',
  V: 'raw records, which is how numpy saves bfloat16 and float8',
}

export function decodeNpy(place: string, bytes: Uint8Array): TypedTensor {
  const start = Buffer.from(bytes.subarray(0, 12))
  if (!start.toString('latin1').startsWith(NPY_MAGIC)) throw unreadable(place, 'it is not an npy array')
  if (start.length < 12) throw unreadable(place, 'it is cut short in its header')
  const version = start[6]!
  if (version < 1 || version > 3) throw unreadable(place, `it has npy version ${version}, and only 1 to 3 are known`)
  const headerStart = version === 1 ? 10 : 12
  const dataStart = headerStart + start.readUIntLE(8, headerStart - 8)
  if (dataStart > bytes.length) throw unreadable(place, 'it is cut short in its header')

  const header = new TextDecoder().decode(bytes.subarray(headerStart, dataStart))
  const field = (name: string, value: RegExp): string | undefined =>
    new RegExp(`['"]${name}['"]\\s*:\\s*${value.source}`).exec(header)?.[1]
  if (field('descr', /([[(])/)) throw unsupportedType(place, 'a structured array')
  const descr = field('descr', /['"]([^'"]+)['"]/)
  const fortran = field('fortran_order', /(True|False)/)
  const shape = field('shape', /\(([\d\sL,]*)\)/)
  if (!descr || !fortran || shape === undefined) {
    throw unreadable(place, `its header is not understood: ${printable(header.trim(), 100)}`)
  }

  const dims = (shape.match(/\d+/g) ?? []).map(Number)
  const order = descr.startsWith('>') ? 'BE' : 'LE'
  const tensor = fromBytes(place, bytes.subarray(dataStart), { type: typeOf(place, descr), dims, order })
  return fortran === 'True' && dims.length > 1 ? toRowMajor(tensor) : tensor
}

function typeOf(place: string, descr: string): ElementType {
  const [, kind = '', size] = /^[<>|=]?([a-zA-Z])(\d*)/.exec(descr) ?? []
  const type = kind === 'b' && size === '1' ? 'bool' : `${KINDS[kind]}${8 * Number(size)}`
  if (type in STORAGE) return type as ElementType
  throw unsupportedType(place, REFUSED_KINDS[kind] ?? `the type ${printable(descr)}`)
}

function toRowMajor(tensor: TypedTensor): TypedTensor {
  const { data, dims } = tensor
  const strides = dims.map((_, axis) => elementCount(dims.slice(0, axis)))
  const position = dims.map(() => 0)
  const result = data.slice()
  let source = 0
  for (let target = 0; target < data.length; target++) {
    result[target] = data[source]!
    for (let axis = dims.length - 1; axis >= 0; axis--) {
      source += strides[axis]!
      if (++position[axis]! < dims[axis]!) break
      source -= strides[axis]! * dims[axis]!
      position[axis] = 0
    }
  }
  return { ...tensor, data: result }
}
