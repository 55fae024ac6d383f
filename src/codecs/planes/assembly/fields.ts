// What the quantized layouts share: fp16 fields, nibbles, and the contexts that come from a block's header.
import { splat } from './memory'

/** The high plane gets the exponent and three mantissa bits; the low plane gets the other seven, and the sign. */
export function splitHalf(field: usize, high: usize, low: usize): void {
  const bits = load<u16>(field) as i32
  store<u8>(high, bits >> 7)
  store<u8>(low, (bits << 1) | (bits >> 15))
}

export function joinHalf(field: usize, high: usize, low: usize): void {
  store<u16>(field, magnitudeBits(high, low) | ((load<u8>(low) as i32) << 15))
}

function magnitudeBits(high: usize, low: usize): i32 {
  return ((load<u8>(high) as i32) << 7) | ((load<u8>(low) as i32) >> 1)
}

/** An fp16's magnitude in units of 2^-24. Infinity and NaN count as large numbers, so no context depends on a NaN's bits. */
export function magnitude(high: usize, low: usize): f32 {
  const bits = magnitudeBits(high, low)
  return bits < 1024 ? (bits as f32) : reinterpret<f32>((bits << 13) + (136 << 23))
}

/** On the bits, since WebAssembly's maximum of floats is slow. `value` is not negative. */
export function atLeastOne(value: f32): f32 {
  return reinterpret<f32>(max(reinterpret<i32>(value), 0x3f800000))
}

/** Close to 1024 times the base-2 logarithm, plus a constant. */
export function level(step: f32): i32 {
  return reinterpret<i32>(atLeastOne(step)) >> 13
}

/** Follows the levels of the last few steps. */
export function follow(usual: i32, next: i32): i32 {
  return usual + ((next - usual) >> 4)
}

/**
 * A step that is larger than its neighbours' was stretched by an outlier, so the other codes crowd together. This is
 * how much larger, in `classes` classes of 2^`widthBits` levels each.
 */
export function stretch(next: i32, usual: i32, classes: i32, widthBits: i32): i32 {
  return min(max(((next - usual) >> widthBits) + (classes >> 1), 0), classes - 1)
}

/** The low nibbles of 16 bytes to `low`, and the high ones to `high`. */
export function splitNibbles(packed: usize, low: usize, high: usize): void {
  const nibble = splat(0x0f0f0f0f)
  const bytes = v128.load(packed)
  v128.store(low, v128.and(bytes, nibble))
  v128.store(high, v128.and(i16x8.shr_u(bytes, 4), nibble))
}

export function joinNibbles(packed: usize, low: usize, high: usize): void {
  v128.store(packed, v128.bitselect(v128.load(low), i16x8.shl(v128.load(high), 4), splat(0x0f0f0f0f)))
}

/** Gives 16 codes their bits above the nibble, from the field at `shift` in each of 16 bytes. */
export function addUpperBits(codes: usize, bytes: v128, shift: i32, mask: v128): void {
  v128.store(codes, v128.or(v128.load(codes), i16x8.shl(v128.and(i16x8.shr_u(bytes, shift), mask), 4)))
}

export function upperBits(codes: usize, shift: i32, mask: v128): v128 {
  return i16x8.shl(v128.and(i16x8.shr_u(v128.load(codes), 4), mask), shift)
}
