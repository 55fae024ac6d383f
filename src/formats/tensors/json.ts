import { isRecord } from '../../base/errors.ts'
import { describeValue, printable } from '../../base/text.ts'
import { nameWithin } from '../../kinds/tensor/named.ts'
import { toTypedTensor, type TypedTensor } from '../../kinds/tensor/operand.ts'
import { parsePythonJson } from '../python-json.ts'
import { type ElementType, STORAGE, unreadable, unsupportedType } from './elements.ts'

/** One tensor, whose name is then empty, or an object of them. Each is nested arrays, `{ data, dims, type }` or a list of those. */
export function decodeJsonTensors(place: string, text: string): [string, TypedTensor][] {
  const root = parsePythonJson(text, place)
  const members = !isRecord(root) || isDescribed(root) ? [[undefined, root] as const] : Object.entries(root)
  const entries = members.flatMap<readonly [string | undefined, unknown]>(([name, value]) =>
    Array.isArray(value) && isDescribed(value[0])
      ? value.map((item, at) => [nameWithin(name, at), item] as const)
      : [[name, value]],
  )
  const seen = new Set<string | undefined>()
  return entries.map(([name, value]) => {
    const within = name === undefined ? place : `"${printable(name)}" in ${place}`
    if (seen.has(name)) throw unreadable(within, 'it is there twice')
    seen.add(name)
    return [name ?? '', decode(within, value)]
  })
}

function isDescribed(value: unknown): value is Record<string, unknown> {
  if (!isRecord(value) || !('data' in value)) return false
  const { data: _, ...others } = value
  const names = Object.keys(others)
  return names.length > 0 && names.every((name) => ['dims', 'shape', 'type', 'dtype'].includes(name))
}

function decode(place: string, value: unknown): TypedTensor {
  const fields: Record<string, unknown> = isDescribed(value) ? value : { data: value }
  const nested = toTypedTensor(fields.data)
  if ('flaw' in nested) throw unreadable(place, `it ${nested.flaw}`)
  const dims = fields.dims ?? fields.shape ?? nested.dims
  if (!Array.isArray(dims)) throw unreadable(place, `it has ${describeValue(dims)} as its dims`)
  const shaped = toTypedTensor({ data: nested.data, dims })
  if ('flaw' in shaped) throw unreadable(place, `it ${shaped.flaw}`)
  if (nested.dims.length > 1 && nested.dims.join() !== dims.join()) {
    throw unreadable(place, 'its arrays are nested in another shape than its dims')
  }

  const stated = fields.type ?? fields.dtype ?? 'float64'
  const type = (typeof stated === 'string' ? stated.replace(/^torch\./, '') : '') as ElementType
  if (!Object.hasOwn(STORAGE, type)) throw unsupportedType(place, `the type ${describeValue(stated)}`)
  const numbers = shaped.data as Float64Array
  if (type.includes('float')) return { ...shaped, type, data: type === 'float64' ? numbers : new Float32Array(numbers) }

  const data = new STORAGE[type](numbers.length)
  for (const [index, number] of numbers.entries()) {
    if (Number.isSafeInteger(number)) data[index] = type.endsWith('int64') ? BigInt(number) : number
    if (Number(data[index]) !== number) throw unreadable(place, `${number} cannot be read from JSON as ${type}`)
  }
  return { ...shaped, type, data }
}
