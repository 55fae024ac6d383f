import {
  arrayKind,
  elementCount,
  isTensor,
  isTypedArray,
  type RuntimeTensor,
  type Tensor,
  type TypedArray,
} from '../../base/tensor.ts'
import { describeValue, formatCount, printable } from '../../base/text.ts'
import { type Flaw, isFlaw } from '../flaw.ts'

type Nested = number | bigint | boolean | TypedArray | readonly Nested[]

/** One tensor: `{ data, dims }` (such as `ort.Tensor`), a typed array, nested arrays or a single number. */
export type TensorLike = RuntimeTensor | Nested

/** One tensor, or several by name or in a list, such as a model's hidden states. */
export type TensorOutputs =
  | TensorLike
  | readonly TensorOutputs[]
  | { readonly [name: string]: TensorOutputs }
  | ReadonlyMap<string, TensorOutputs>

/** Row-major values with their shape and type. A `float16` or `bfloat16` tensor may hold bit patterns in a `Uint16Array`. */
export interface TypedTensor extends Tensor {
  data: TypedArray
  dims: number[]
  type: string
  /** Its integer type is a guess from plain numbers, which may be floats that happen to be whole. */
  guessed?: boolean
}

const HALF_TYPES = ['float16', 'bfloat16']

export function isTensorLike(value: unknown): value is Tensor | Nested {
  return isScalar(value) || isTypedArray(value) || Array.isArray(value) || isTensor(value)
}

/** Typed arrays are used as they are; only plain arrays are copied. */
export function toTypedTensor(value: unknown): TypedTensor | Flaw {
  if (!isTensorLike(value)) return { flaw: `is ${describeValue(value)}, not a tensor` }
  if (isTypedArray(value)) return { data: value, dims: [value.length], type: storedType(value) }
  if (!isTensor(value)) return flatten(value)

  const dims = [...value.dims]
  if (!dims.every((size) => Number.isSafeInteger(size) && size >= 0)) {
    return { flaw: `has the dims ${showDims(dims)}, which are not all whole numbers` }
  }
  const flat = toTypedTensor(value.data)
  if (isFlaw(flat)) return flat
  if (flat.data.length !== elementCount(dims)) {
    return { flaw: `has ${formatCount(flat.data.length)} values, which do not fill its dims ${showDims(dims)}` }
  }

  const { type = flat.type } = value
  const stated = { data: flat.data, dims, type }
  if (type === flat.type) return value.type ? stated : { ...flat, dims }
  // Floats that were widened, as in JSON from a float32 model, keep the precision of the type that they state.
  const holdsNumbers = Array.isArray(value.data) || flat.type.startsWith('float')
  if (holdsNumbers && /^(b?float16|float32|float64|u?int(8|16|32|64)|bool)$/.test(type)) return stated
  const isCoded = flat.type === 'uint16' ? HALF_TYPES.includes(type) : flat.type === 'uint8' && type === 'bool'
  if (isCoded) return stated
  return { flaw: `has the type ${describeValue(type)}, which cannot be read from ${describeValue(value.data)}` }
}

export function showDims(dims: readonly number[]): string {
  return printable(`[${dims.join(', ')}]`)
}

/** A row-major index as coordinates. */
export function coordinates(index: number, dims: readonly number[]): number[] {
  return dims.map((size, axis) => Math.floor(index / elementCount(dims.slice(axis + 1))) % size)
}

function isScalar(value: unknown): value is number | bigint | boolean {
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean'
}

function storedType(data: TypedArray): string {
  return arrayKind(data)
    .replace(/Big|Clamped|Array/g, '')
    .toLowerCase()
}

function flatten(root: Nested): TypedTensor | Flaw {
  const isList = (value: unknown): value is ArrayLike<unknown> => Array.isArray(value) || isTypedArray(value)
  const dims: number[] = []
  let innermost: unknown
  let level: unknown = root
  for (; isList(level); level = level[0]) {
    if (dims.push(level.length) > 64) return { flaw: 'is nested without end' }
    innermost = level
  }

  const numbers = new Float64Array(elementCount(dims))
  const large = new Map<number, bigint>()
  const path: number[] = []
  let filled = 0
  let whole = true
  const visit = (value: unknown): string | undefined => {
    const size = dims[path.length]
    if (size === undefined) {
      if (!isScalar(value)) return `has ${describeValue(value)} at ${showDims(path)}, where a number belongs`
      const number = Number(value)
      if (!Number.isSafeInteger(number)) {
        if (typeof value === 'bigint') large.set(filled, value)
        else whole = false
      }
      numbers[filled++] = number
      return undefined
    }
    if (!isList(value) || value.length !== size) {
      return `is ragged: it has ${describeValue(value)} at ${showDims(path)}, where ${formatCount(size)} items belong`
    }
    const axis = path.length
    for (let index = 0; index < size; index++) {
      path[axis] = index
      const flaw = visit(value[index])
      if (flaw) return flaw
    }
    path.length = axis
    return undefined
  }
  const flaw = visit(root)
  if (flaw) return { flaw }

  if (isTypedArray(innermost) && storedType(innermost).startsWith('float')) {
    return { data: numbers, dims, type: storedType(innermost) }
  }
  // A plain array has no type. Whole numbers count as integers, so that large ids are not compared within a tolerance.
  if (!whole) return { data: numbers, dims, type: 'float64' }
  if (large.size === 0)
    return { data: numbers, dims, type: 'int64', guessed: typeof level === 'number' && !isTypedArray(innermost) }
  const exact = Array.from(numbers, (number, index) => large.get(index) ?? BigInt(number))
  const unsigned = exact.some((one) => one >= 2n ** 63n)
  const data = unsigned ? BigUint64Array.from(exact) : BigInt64Array.from(exact)
  if (exact.some((one, index) => one !== data[index])) return { flaw: 'has integers that do not fit 64 bits' }
  return { data, dims, type: storedType(data) }
}
