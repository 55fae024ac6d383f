// A float's exponent and first mantissa bits have structure, and the rest is close to noise. Each gets planes of its own.
import { CODES, RAW, splat } from './memory'
import { plane } from './plane'

const PLANE_GAP = 320

/** Exponents are taken from 72, so that any weight from 2^-55 to 2^9 has one of six bits. */
const EXPONENT_BASE = 72

function planeAt(index: i32, count: i32): usize {
  return CODES + index * (count + PLANE_GAP)
}

export function floatPlanes(count: i32, width: i32): void {
  for (let index = 0; index < width; index++) plane(planeAt(index, count), count)
}

/** `wide` is for an exponent of eight bits, and `width` is the bytes in an element. */
export function splitFloats(count: i32, width: i32, wide: bool): void {
  const stride = count + PLANE_GAP
  const base = splat((EXPONENT_BASE << 8) * 0x10001)
  const lowByte = splat(0x00ff00ff)
  const lowSix = splat(0x3f3f3f3f)
  const lowHalf = splat(0xffff)

  for (let from = RAW, to = CODES; to < CODES + count; from += 16 * width, to += 16) {
    let a = v128.load(from)
    let b = v128.load(from, 16)
    if (width === 4) {
      const c = v128.load(from, 32)
      const d = v128.load(from, 48)
      const first = i16x8.narrow_i32x4_u(v128.and(a, lowHalf), v128.and(b, lowHalf))
      const second = i16x8.narrow_i32x4_u(v128.and(c, lowHalf), v128.and(d, lowHalf))
      v128.store(to + 2 * stride, inline.always(highBytes(first, second)))
      v128.store(to + 3 * stride, inline.always(lowBytes(first, second, lowByte)))
      a = i16x8.narrow_i32x4_u(i32x4.shr_u(a, 16), i32x4.shr_u(b, 16))
      b = i16x8.narrow_i32x4_u(i32x4.shr_u(c, 16), i32x4.shr_u(d, 16))
    }

    // The sign goes to the bottom, where it is one more bit of noise.
    a = inline.always(rotateLeft(a, 1))
    b = inline.always(rotateLeft(b, 1))
    if (wide) {
      a = inline.always(rotateLeft(i16x8.sub(a, base), 2))
      b = inline.always(rotateLeft(i16x8.sub(b, base), 2))
    }
    let rest = inline.always(lowBytes(a, b, lowByte))
    // The exponent's top two bits, which are nearly always zero, go from the bottom of the byte to its top.
    if (wide) rest = v128.bitselect(i16x8.shr_u(rest, 2), i16x8.shl(rest, 6), lowSix)
    v128.store(to, inline.always(highBytes(a, b)))
    v128.store(to + stride, rest)
  }
}

export function joinFloats(count: i32, width: i32, wide: bool): void {
  const stride = count + PLANE_GAP
  const base = splat((EXPONENT_BASE << 8) * 0x10001)
  const topSix = splat(0xfcfcfcfc)

  for (let from = CODES, to = RAW; from < CODES + count; from += 16, to += 16 * width) {
    const lead = v128.load(from)
    let rest = v128.load(from + stride)
    if (wide) rest = v128.bitselect(i16x8.shl(rest, 2), i16x8.shr_u(rest, 6), topSix)
    let a = inline.always(zipLowBytes(rest, lead))
    let b = inline.always(zipHighBytes(rest, lead))
    if (wide) {
      a = i16x8.add(inline.always(rotateLeft(a, 14)), base)
      b = i16x8.add(inline.always(rotateLeft(b, 14)), base)
    }
    a = inline.always(rotateLeft(a, 15))
    b = inline.always(rotateLeft(b, 15))

    if (width === 2) {
      v128.store(to, a)
      v128.store(to, b, 16)
      continue
    }
    const third = v128.load(from + 2 * stride)
    const fourth = v128.load(from + 3 * stride)
    const first = inline.always(zipLowBytes(fourth, third))
    const second = inline.always(zipHighBytes(fourth, third))
    v128.store(to, v128.shuffle<u16>(first, a, 0, 8, 1, 9, 2, 10, 3, 11))
    v128.store(to, v128.shuffle<u16>(first, a, 4, 12, 5, 13, 6, 14, 7, 15), 16)
    v128.store(to, v128.shuffle<u16>(second, b, 0, 8, 1, 9, 2, 10, 3, 11), 32)
    v128.store(to, v128.shuffle<u16>(second, b, 4, 12, 5, 13, 6, 14, 7, 15), 48)
  }
}

function rotateLeft(halves: v128, bits: i32): v128 {
  return v128.or(i16x8.shl(halves, bits), i16x8.shr_u(halves, 16 - bits))
}

function highBytes(a: v128, b: v128): v128 {
  return i8x16.narrow_i16x8_u(i16x8.shr_u(a, 8), i16x8.shr_u(b, 8))
}

function lowBytes(a: v128, b: v128, lowByte: v128): v128 {
  return i8x16.narrow_i16x8_u(v128.and(a, lowByte), v128.and(b, lowByte))
}

function zipLowBytes(even: v128, odd: v128): v128 {
  return i8x16.shuffle(even, odd, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
}

function zipHighBytes(even: v128, odd: v128): v128 {
  return i8x16.shuffle(even, odd, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)
}
