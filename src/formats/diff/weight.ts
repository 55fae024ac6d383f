import { closeSync, openSync, readSync } from 'node:fs'
import { elementCount, patternTable } from '../../base/tensor.ts'
import { formatCount } from '../../base/text.ts'
import { fileError } from '../files.ts'
import type { Stepped } from '../gguf/dequantize.ts'
import { malformed } from '../model/model.ts'
import { type StepRule, stepRuleOf } from './steps.ts'

/** A tensor of any format, of which a part can be read as numbers. */
export interface Weight {
  name: string
  /** As a message names it. */
  type: string
  dims: readonly number[]
  /** It is a matrix whose values are stored a column at a time. */
  flipped?: boolean
  /** Its values are integers of 8 bits or fewer, as they are stored. */
  isCodes?: boolean
  /** It has scales, which a quantizer chose from its values. */
  stepRule?: StepRule | undefined
  /** By their places in storage. A type that cannot be read has none. */
  read?: ((start: number, count: number) => Stepped) | undefined
  /** Call it before `read`, for values that cannot be read in parts. It gives the function that frees them. */
  load?: (() => Promise<() => void>) | undefined
}

export async function loadAll(weights: (Weight | undefined)[]): Promise<() => void> {
  const frees = await Promise.all(weights.map(async (weight) => weight?.load?.()))
  return () => frees.forEach((free) => free?.())
}

export type ByteReader = (start: number, length: number) => Buffer

/** Keeps files open over many small reads. They are synchronous, since a promise for each would cost more than the read. */
export class OpenFiles {
  readonly #open = new Map<string, number>()

  from(path: string, offset: number): ByteReader {
    return (start, length) => {
      const bytes = Buffer.allocUnsafe(length)
      try {
        if (!this.#open.has(path)) {
          // A model may have a file for each tensor.
          if (this.#open.size >= 16) this.close()
          this.#open.set(path, openSync(path, 'r'))
        }
        const got = readSync(this.#open.get(path)!, bytes, 0, length, offset + start)
        if (got < length) throw malformed(path, `it is cut short before byte ${formatCount(offset + start + length)}`)
      } catch (error) {
        throw fileError('read', path, error)
      }
      return bytes
    }
  }

  close(): void {
    for (const descriptor of this.#open.values()) closeSync(descriptor)
    this.#open.clear()
  }
}

interface PlainType {
  bits: number
  get(view: DataView, at: number): number
  /** A float's step as a share of its size, and its least step. */
  precision?: [relative: number, least: number]
}

const sixteen = (type: string): PlainType['get'] => {
  let table: Float32Array | undefined
  return (view, at) => (table ??= patternTable({ data: new Uint16Array(), type })!)[view.getUint16(at * 2, true)]!
}

function eightBitFloat(mantissaBits: number, bias: number, isSpecial: (size: number) => boolean): PlainType {
  const least = 2 ** (1 - bias - mantissaBits)
  const table = Float64Array.from({ length: 256 }, (_, bits) => {
    const [exponent, mantissa] = [(bits & 127) >> mantissaBits, bits & (2 ** mantissaBits - 1)]
    const size = exponent === 0 ? mantissa * least : (2 ** mantissaBits + mantissa) * least * 2 ** (exponent - 1)
    return isSpecial(bits & 127) ? NaN : bits & 128 ? -size : size
  })
  return { bits: 8, get: (view, at) => table[view.getUint8(at)]!, precision: [2 ** -mantissaBits, least] }
}

const packed = (bits: number, signed: boolean): PlainType => ({
  bits,
  get(view, at) {
    const top = view.getUint8((at * bits) >> 3) << (32 - bits - ((at * bits) & 7))
    return signed ? top >> (32 - bits) : top >>> (32 - bits)
  },
})

// By safetensors' names, which ggml shares. Converters to float16 raise the smallest values to 1e-7.
const PLAIN: Record<string, PlainType> = {
  F64: { bits: 64, get: (view, at) => view.getFloat64(at * 8, true), precision: [2 ** -50, 0] },
  F32: { bits: 32, get: (view, at) => view.getFloat32(at * 4, true), precision: [2 ** -22, 2 ** -149] },
  F16: { bits: 16, get: sixteen('float16'), precision: [2 ** -10, 2e-7] },
  BF16: { bits: 16, get: sixteen('bfloat16'), precision: [2 ** -7, 2 ** -133] },
  F8_E4M3: eightBitFloat(3, 7, (size) => size === 127),
  F8_E5M2: eightBitFloat(2, 15, (size) => size >= 124),
  I64: { bits: 64, get: (view, at) => Number(view.getBigInt64(at * 8, true)) },
  U64: { bits: 64, get: (view, at) => Number(view.getBigUint64(at * 8, true)) },
  I32: { bits: 32, get: (view, at) => view.getInt32(at * 4, true) },
  U32: { bits: 32, get: (view, at) => view.getUint32(at * 4, true) },
  I16: { bits: 16, get: (view, at) => view.getInt16(at * 2, true) },
  U16: { bits: 16, get: (view, at) => view.getUint16(at * 2, true) },
  I8: packed(8, true),
  U8: packed(8, false),
  BOOL: packed(8, false),
  I4: packed(4, true),
  U4: packed(4, false),
  I2: packed(2, true),
  U2: packed(2, false),
}

/** The reader of little-endian floats or integers. An integer is exact, so its step is 0. */
export function plainReader(type: string, bytes: ByteReader): Weight['read'] {
  if (!Object.hasOwn(PLAIN, type)) return undefined
  const plain = PLAIN[type]!
  const { bits, precision: [relative, least] = [0, 0] } = plain
  return (start, count) => {
    const first = Math.floor((start * bits) / 8)
    const held = bytes(first, Math.ceil(((start + count) * bits) / 8) - first)
    const view = new DataView(held.buffer, held.byteOffset, held.length)
    const skipped = start - (first * 8) / bits
    const [values, steps] = [new Float64Array(count), new Float64Array(count)]
    for (let at = 0; at < count; at++) {
      const value = plain.get(view, skipped + at)
      values[at] = value
      steps[at] = Math.max(Math.abs(value) * relative, least)
    }
    return { values, steps }
  }
}

export interface Scaling {
  scales: Weight
  /** The place in `scales` of a code's scale. */
  placeOf(code: number): number
  /** Without them, the code for zero is `zero`, or 0. They lie as the scales do, unless `zeroPlaceOf` says otherwise. */
  zeros?: Weight | undefined
  zeroPlaceOf?: (scale: number) => number
  zero?: number
}

/** Codes with their scales and zero points, as the weight that they stand for. */
export function scaled(codes: Weight, scaling: Scaling): Weight {
  const { scales, zeros, zero = 0, zeroPlaceOf = (place) => place } = scaling
  if (!codes.read || !scales.read || (zeros && !zeros.read)) return { ...codes, read: undefined }
  return {
    ...codes,
    isCodes: false,
    stepRule: stepRuleOf(codes.type, elementCount(scales.dims)),
    load: () => loadAll([codes, scales, zeros]),
    read(start, count) {
      const { values, steps } = codes.read!(start, count)
      const places = new Float64Array(count)
      for (let at = 0; at < count; at++) places[at] = scaling.placeOf(start + at)
      const scale = gather(scales, places)
      const offset = zeros && gather(zeros, places.map(zeroPlaceOf))
      for (let at = 0; at < count; at++) {
        values[at] = (values[at]! - (offset ? offset[at]! : zero)) * scale[at]!
        steps[at] = (steps[at]! || 1) * Math.abs(scale[at]!)
      }
      return { values, steps, scalePlaces: places }
    },
  }
}

function gather(weight: Weight, places: Float64Array): Float64Array {
  let [first, last] = [Infinity, 0]
  for (const place of places) {
    if (place < first) first = place
    if (place > last) last = place
  }
  const { values } = weight.read!(first, last - first + 1)
  return places.map((place) => values[place - first]!)
}

/** For scales that each cover a block of `sizes`, in a tensor of `dims`: a code's scale, by their places. */
export function blockPlaces(dims: readonly number[], sizes: readonly number[]): Scaling['placeOf'] {
  return (code) => {
    let [place, stride, rest] = [0, 1, code]
    for (let axis = dims.length - 1; axis >= 0; axis--) {
      place += Math.floor((rest % dims[axis]!) / sizes[axis]!) * stride
      stride *= Math.ceil(dims[axis]! / sizes[axis]!)
      rest = Math.floor(rest / dims[axis]!)
    }
    return place
  }
}

export function transposed(matrix: Weight): Weight {
  return { ...matrix, dims: matrix.dims.toReversed(), flipped: !matrix.flipped }
}
