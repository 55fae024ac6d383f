import { GateInputError } from '../../base/errors.ts'
import { arrayKind, elementCount, halfToFloat, isTensor, patternTable, type Tensor } from '../../base/tensor.ts'
import { describeValue, formatCount, printable } from '../../base/text.ts'
import { type ElementType, STORAGE } from '../../formats/tensors/elements.ts'
import type { InputPort } from '../backend.ts'

const showShape = (shape: InputPort['shape']): string => `[${printable(shape.join(', '))}]`

/**
 * A tensor's values, stored as an input takes them: float16 as bit patterns. Floats are rounded to a narrower float.
 * Any other change of a value is refused.
 */
export function feedData(port: InputPort, feed: Tensor): Tensor['data'] {
  const refuse = (cause: string): Error => new GateInputError(`onnx: input ${printable(port.name)} ${cause}`)
  if (!isTensor(feed)) throw refuse(`must be { data, dims }, not ${describeValue(feed)}`)
  const { data, dims } = feed
  // An empty shape is also what the runtime says of an input whose rank is free.
  const fits = (size: number | string, axis: number): boolean => typeof size === 'string' || size === dims[axis]
  if (port.shape.length > 0 && (dims.length !== port.shape.length || !port.shape.every(fits)))
    throw refuse(`is ${showShape(dims)}, and the model takes ${showShape(port.shape)}`)
  // Strings and packed 4-bit integers are the runtime's to check.
  if (!Object.hasOwn(STORAGE, port.type)) return data
  if (data.length !== elementCount(dims))
    throw refuse(`has ${formatCount(data.length)} values, which do not fill ${showShape(dims)}`)

  const type = port.type as ElementType
  const Storage = STORAGE[type]
  const given = feed.type ?? type
  if (given === type && data instanceof Storage) return data

  const patterns = patternTable({ data, type: given })
  const rounds = type.includes('float') && !/int/i.test(patterns ? given : (feed.type ?? arrayKind(data)))
  const stored = new Storage(data.length)
  for (let at = 0; at < data.length; at++) {
    const value: unknown = patterns ? patterns[data[at] as number] : data[at]
    if (!['number', 'bigint', 'boolean'].includes(typeof value))
      throw refuse(`has ${describeValue(value)} at index ${at}, which is not a number`)
    const number = Number(value)
    let kept: boolean
    if (type.endsWith('int64')) {
      // A larger number may have been rounded already, as it was read.
      const whole = typeof value === 'bigint' ? value : Number.isSafeInteger(number) ? BigInt(number) : undefined
      stored[at] = whole ?? 0n
      kept = stored[at] === whole
    } else {
      stored[at] = type === 'float16' ? floatToHalf(number) : number
      const held = type === 'float16' ? halfToFloat(stored[at] as number) : (stored[at] as number)
      if (rounds) kept = Number.isFinite(held) || !Number.isFinite(number)
      else kept = held === number && (typeof value !== 'bigint' || BigInt(held) === value)
      if (type === 'bool') kept &&= held <= 1
    }
    if (!kept) throw refuse(`is ${type}, which cannot hold the ${String(value)} at index ${at}`)
  }
  return stored
}

/** The bit pattern of the nearest float16, with ties to even. */
function floatToHalf(value: number): number {
  if (Number.isNaN(value)) return 0x7e00
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0
  const size = Math.abs(value)
  if (size >= 65_520) return sign | 0x7c00
  const exponent = Math.max(-14, Math.floor(Math.log2(size)))
  const steps = size * 2 ** (10 - exponent)
  const nearest = steps % 2 === 0.5 ? Math.floor(steps) : Math.round(steps)
  return sign | (((exponent + 14) << 10) + nearest)
}
