// Symbols under 64, four to three bytes: of each 64, the last 16 go into the top two bits of the first 48.
import { splat } from './memory'

export function fitsSixBits(symbols: usize, length: i32): bool {
  let all = i32x4.splat(0)
  for (const end = symbols + (length & ~63); symbols < end; symbols += 32) {
    all = v128.or(all, v128.or(v128.load(symbols), v128.load(symbols, 16)))
  }
  return !v128.any_true(v128.and(all, i8x16.splat(-64)))
}

/** The symbols after the last whole 64 take a byte each. */
export function sixBitLength(length: i32): i32 {
  return length - (length >> 6) * 16
}

export function packSixBits(symbols: usize, length: i32, packed: usize): void {
  const top = splat(0xc0c0c0c0)
  for (const end = symbols + (length & ~63); symbols < end; symbols += 64, packed += 48) {
    const last = v128.load(symbols, 48)
    v128.store(packed, v128.or(v128.load(symbols), v128.and(i16x8.shl(last, 6), top)))
    v128.store(packed, v128.or(v128.load(symbols, 16), v128.and(i16x8.shl(last, 4), top)), 16)
    v128.store(packed, v128.or(v128.load(symbols, 32), v128.and(i16x8.shl(last, 2), top)), 32)
  }
  memory.copy(packed, symbols, length & 63)
}

export function unpackSixBits(symbols: usize, length: i32, packed: usize): void {
  const top = splat(0xc0c0c0c0)
  for (const end = symbols + (length & ~63); symbols < end; symbols += 64, packed += 48) {
    const a = v128.load(packed)
    const b = v128.load(packed, 16)
    const c = v128.load(packed, 32)
    v128.store(symbols, v128.andnot(a, top))
    v128.store(symbols, v128.andnot(b, top), 16)
    v128.store(symbols, v128.andnot(c, top), 32)
    const lowFour = v128.or(i16x8.shr_u(v128.and(a, top), 6), i16x8.shr_u(v128.and(b, top), 4))
    v128.store(symbols, v128.or(lowFour, i16x8.shr_u(v128.and(c, top), 2)), 48)
  }
  memory.copy(symbols, packed, length & 63)
}
