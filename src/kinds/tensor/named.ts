import { elementCount, isTensor, isTypedArray, namedEntries } from '../../base/tensor.ts'
import { describeValue } from '../../base/text.ts'
import { type Flaw, isFlaw } from '../flaw.ts'
import { isTensorLike, toTypedTensor, type TypedTensor } from './operand.ts'

/** Tensors by name. A lone one has the name `undefined`. */
export type Outputs = Map<string | undefined, TypedTensor | Flaw>

const MAX_DEPTH = 8

/** The name of a list's item, as ONNX exporters write it: `hidden_states.0`. */
export const nameWithin = (name: string | undefined, part: string | number): string =>
  name === undefined ? String(part) : `${name}.${part}`

export function readOutputs(raw: unknown): Outputs | Flaw {
  const members = isTensorLike(raw) ? new Map([[undefined, raw]]) : namedEntries(raw)
  if (!members)
    return { flaw: `must be a tensor, an array or an object of them, not ${describeValue(raw)}`, wrongType: true }

  const outputs: Outputs = new Map()
  const add = (name: string | undefined, value: unknown, depth: number): void => {
    const parts = isListOfTensors(value, depth) ? [...value.entries()] : [...(namedEntries(value) ?? [])]
    if (parts.length > 0 && depth < MAX_DEPTH)
      for (const [part, item] of parts) add(nameWithin(name, part), item, depth + 1)
    else outputs.set(name, outputs.has(name) ? { flaw: 'is there twice' } : toTypedTensor(value))
  }
  for (const [name, value] of members) add(name, value, 0)
  return outputs
}

/** Any other array is the rows of one tensor. */
function isListOfTensors(value: unknown, depth: number): value is unknown[] {
  if (!Array.isArray(value) || depth >= MAX_DEPTH) return false
  const first: unknown = value[0]
  if (isTypedArray(first) && value.some((item) => isTypedArray(item) && item.length !== first.length)) return true
  if (typeof first === 'number') return false
  return value.some(isTensor) || namedEntries(first) !== undefined || isListOfTensors(first, depth + 1)
}

/** Where the other side has a list, one tensor is that list stacked, as numpy and JSON store it. */
export function unstack(outputs: Outputs, other: Outputs): Outputs {
  const names = [...other.keys()]
  const split = (name: string | undefined, tensor: TypedTensor | Flaw): [string | undefined, TypedTensor | Flaw][] => {
    const first = nameWithin(name, 0)
    const isList = !other.has(name) && !outputs.has(first) && names.some((one) => `${one}.`.startsWith(`${first}.`))
    if (!isList || isFlaw(tensor) || !tensor.dims[0]) return [[name, tensor]]
    const [length, ...dims] = tensor.dims
    const size = elementCount(dims)
    return Array.from({ length }, (_, at) =>
      split(nameWithin(name, at), { ...tensor, dims, data: tensor.data.subarray(at * size, (at + 1) * size) }),
    ).flat()
  }
  return new Map([...outputs].flatMap(([name, tensor]) => split(name, tensor)))
}
