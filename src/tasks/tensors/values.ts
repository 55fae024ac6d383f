import type { InputPort } from '../../backends/backend.ts'
import type { Random } from '../../base/random.ts'
import { elementCount, type Tensor } from '../../base/tensor.ts'
import { type ElementType, STORAGE } from '../../formats/tensors/elements.ts'
import { isCache, type Sizes } from './sizes.ts'

/** The least and the greatest value. */
export type Range = readonly [number, number]

// A graph does not say how many tokens it knows. The first ids of a vocabulary are often unused, so more is better.
const VOCABULARIES = [20_000, 4000, 1000, 256, 100, 32, 16, 8, 4, 2]

const isFloat = ({ type }: InputPort): boolean => type.includes('float')

const marksPadding = ({ name, shape }: InputPort): boolean => /(attention|input)_mask/i.test(name) && shape.length === 2

/** The ranges to draw an input from, the widest first. It has none when its values follow from the sizes. */
export function rangesFor(port: InputPort): Range[] {
  const { name, type } = port
  if (marksPadding(port)) return []
  if (/mask/i.test(name)) return [[1, 1]]
  if (isCache(port)) return [[-1, 1]]
  if (isFloat(port))
    return [
      [-1, 1],
      [0.01, 1],
    ]
  if (/position|length|_lens?$|use_cache/i.test(name)) return []
  if (type === 'bool') return [[0, 1]]
  if (/type_ids|segment/i.test(name))
    return [
      [0, 1],
      [0, 0],
    ]
  if (type.endsWith('int8')) return [type === 'int8' ? [-128, 127] : [0, 255], [0, 1]]
  // Any other integer may be a size or an index, so it stays small.
  const counts = /ids?$|token/i.test(name) || port.shape.length === 2 ? VOCABULARIES : [8, 2]
  return counts.map((count) => [0, count - 1])
}

/** Whether an input's type holds both ends of a range. */
export function holds(port: InputPort, range: Range): boolean {
  if (isFloat(port)) return true
  const isHeld = (value: number): boolean =>
    Number.isSafeInteger(value) && Number(filled(port, [], () => value).data[0]) === value
  return range.every(isHeld) && (port.type !== 'bool' || range[1] <= 1)
}

export function drawTensor(port: InputPort, range: Range | undefined, sizes: Sizes, random: Random): Tensor {
  const dims = sizes.dimsOf(port)
  if (range) {
    const [low, high] = range
    return filled(port, dims, () => low + (isFloat(port) ? (high - low) * random.next() : random.below(high - low + 1)))
  }
  if (marksPadding(port)) return paddingMask(port, dims, sizes.past)
  if (/position/i.test(port.name)) return filled(port, dims, (at) => sizes.past + (at % (dims.at(-1) ?? 1)))
  return filled(port, dims, () => (/use_cache/i.test(port.name) ? Number(sizes.past > 0) : sizes.sequence))
}

/** A batch's last row is padded, or a graph that ignores its mask would pass. Every token keeps one to attend to. */
function paddingMask(port: InputPort, [rows = 0, length = 0]: number[], past: number): Tensor {
  const isPadding = (place: number): boolean => (past > 0 ? place < past / 2 : place > length / 2)
  const lastRow = rows > 1 ? (rows - 1) * length : Infinity
  return filled(port, [rows, length], (at) => Number(at < lastRow || !isPadding(at - lastRow)))
}

/** As `readTensors` gives it: 16-bit floats come in a `Float32Array`. */
export function filled({ type }: InputPort, dims: number[], valueAt: (at: number) => number): Tensor {
  const data = new STORAGE[type.endsWith('float16') ? 'float32' : (type as ElementType)](elementCount(dims))
  const isBig = type.endsWith('int64')
  for (let at = 0; at < data.length; at++) data[at] = isBig ? BigInt(valueAt(at)) : valueAt(at)
  return { data, dims, type }
}
