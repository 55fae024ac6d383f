// Q4_0, Q5_0 and Q8_0: an fp16 step, then 32 codes of `bits` bits.
import { follow, joinHalf, joinNibbles, level, magnitude, splitHalf, splitNibbles, stretch } from './fields'
import { codePlanes, groupedPlanes } from './grouped'
import { CODES, CONTEXTS, D_HIGH, D_LOW, RAW, SORTED_FIELD } from './memory'
import { plane } from './plane'

export function blockPlanes(count: i32, bits: i32): void {
  plane(D_HIGH, count)
  // A step that came from a BF16 weight has only a few mantissas, and its first bits tell which.
  for (let block = 0; block < count; block++) store<u8>(block, load<u8>(block, D_HIGH) & 7, CONTEXTS)
  groupedPlanes(D_LOW, SORTED_FIELD, count, 1, 512)

  let usual = level(magnitude(D_HIGH, D_LOW))
  for (let block = 0; block < count; block++) {
    const next = inline.always(level(magnitude(D_HIGH + block, D_LOW + block)))
    store<u8>(block, inline.always(stretch(next, usual, 16, 8)), CONTEXTS)
    usual = follow(usual, next)
  }
  codePlanes(count, 32, bits)
}

export function splitBlocks(count: i32, bits: i32): void {
  for (
    let block = 0, at = RAW, codes = CODES;
    block < count;
    block++, at += 2 + 4 * bits, codes += bits === 4 ? 16 : 32
  ) {
    inline.always(splitHalf(at, D_HIGH + block, D_LOW + block))
    if (bits !== 5) {
      v128.store(codes, v128.load(at, 2))
      if (bits === 8) v128.store(codes, v128.load(at, 18), 16)
      continue
    }
    inline.always(splitNibbles(at + 6, codes, codes + 16))
    inline.always(addFifthBits(codes, at + 2))
    inline.always(addFifthBits(codes + 16, at + 4))
  }
}

export function joinBlocks(count: i32, bits: i32): void {
  for (
    let block = 0, at = RAW, codes = CODES;
    block < count;
    block++, at += 2 + 4 * bits, codes += bits === 4 ? 16 : 32
  ) {
    inline.always(joinHalf(at, D_HIGH + block, D_LOW + block))
    if (bits !== 5) {
      v128.store(at, v128.load(codes), 2)
      if (bits === 8) v128.store(at, v128.load(codes, 16), 18)
      continue
    }
    inline.always(joinNibbles(at + 6, codes, codes + 16))
    store<u16>(at, i8x16.bitmask(i16x8.shl(v128.load(codes), 3)), 2)
    store<u16>(at, i8x16.bitmask(i16x8.shl(v128.load(codes, 16), 3)), 4)
  }
}

function addFifthBits(codes: usize, field: usize): void {
  const ownBit = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128)
  const spread = i8x16.swizzle(v128.load16_splat(field), i8x16(0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1))
  const fifth = v128.and(i8x16.eq(v128.and(spread, ownBit), ownBit), i8x16.splat(16))
  v128.store(codes, v128.or(v128.load(codes), fifth))
}
