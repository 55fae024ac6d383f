// Q4_K and Q5_K: two fp16 fields, then eight sub-blocks, each with a scale, a minimum and 32 codes of `bits` bits.
import {
  addUpperBits,
  follow,
  joinHalf,
  joinNibbles,
  atLeastOne,
  level,
  magnitude,
  splitHalf,
  splitNibbles,
  stretch,
  upperBits,
} from './fields'
import { codePlanes, groupedPlanes } from './grouped'
import {
  CODES,
  CONTEXTS,
  D_HIGH,
  D_LOW,
  DMIN_HIGH,
  DMIN_LOW,
  MINIMUMS,
  RAW,
  SCALES,
  SORTED_FIELD,
  splat,
} from './memory'
import { plane } from './plane'

export function kBlockPlanes(count: i32, bits: i32): void {
  plane(D_HIGH, count)
  plane(D_LOW, count)
  plane(DMIN_HIGH, count)
  plane(DMIN_LOW, count)
  plane(SCALES, count * 8)
  for (let sub = 0; sub < count * 8; sub++) store<u8>(sub, (load<u8>(sub, SCALES) >> 3) & 7, CONTEXTS)
  groupedPlanes(MINIMUMS, SORTED_FIELD, count * 8, 1, 1024)

  // The zero point is the code that stands for a weight of 0, and a sub-block's codes gather around it.
  const classesPerCode: f32 = bits === 4 ? 2 : 1
  let usual = level(magnitude(D_HIGH, D_LOW) * (load<u8>(SCALES) as f32))
  for (let block = 0; block < count; block++) {
    const d = inline.always(magnitude(D_HIGH + block, D_LOW + block))
    const dmin = inline.always(magnitude(DMIN_HIGH + block, DMIN_LOW + block)) * classesPerCode
    for (let sub = block * 8; sub < block * 8 + 8; sub++) {
      const step = d * (load<u8>(sub, SCALES) as f32)
      const zeroPoint = (dmin * (load<u8>(sub, MINIMUMS) as f32)) / atLeastOne(step)
      const next = inline.always(level(step))
      store<u8>(
        sub,
        ((zeroPoint < 31 ? zeroPoint : (31 as f32)) as i32) * 8 + inline.always(stretch(next, usual, 8, 8)),
        CONTEXTS,
      )
      usual = follow(usual, next)
    }
  }
  codePlanes(count * 8, 32, bits)
}

export function splitKBlocks(count: i32, bits: i32): void {
  const oneBit = splat(0x01010101)
  for (
    let block = 0, at = RAW, codes = CODES;
    block < count;
    block++, at += 16 + 32 * bits, codes += bits === 4 ? 128 : 256
  ) {
    splitHalf(at, D_HIGH + block, D_LOW + block)
    splitHalf(at + 2, DMIN_HIGH + block, DMIN_LOW + block)
    const lastFour = load<u32>(at, 12)
    splitSixBitFields(load<u32>(at, 4), lastFour, SCALES + block * 8)
    splitSixBitFields(load<u32>(at, 8), lastFour >> 4, MINIMUMS + block * 8)

    if (bits === 4) {
      transposeNibbles(at + 16, codes)
      continue
    }
    for (let run = 0; run < 128; run += 16) {
      const low = codes + run + (run & ~31)
      inline.always(splitNibbles(at + 48 + run, low, low + 32))
    }
    for (let run = 0; run < 256; run += 16) {
      inline.always(addUpperBits(codes + run, v128.load(at + (run & 16), 16), run >> 5, oneBit))
    }
  }
}

export function joinKBlocks(count: i32, bits: i32): void {
  const oneBit = splat(0x01010101)
  for (
    let block = 0, at = RAW, codes = CODES;
    block < count;
    block++, at += 16 + 32 * bits, codes += bits === 4 ? 128 : 256
  ) {
    joinHalf(at, D_HIGH + block, D_LOW + block)
    joinHalf(at + 2, DMIN_HIGH + block, DMIN_LOW + block)
    const lastScales = joinSixBitFields(at + 4, SCALES + block * 8)
    store<u32>(at, lastScales | (joinSixBitFields(at + 8, MINIMUMS + block * 8) << 4), 12)

    if (bits === 4) {
      transposeNibbles(codes, at + 16)
      continue
    }
    for (let run = 0; run < 128; run += 16) {
      const low = codes + run + (run & ~31)
      inline.always(joinNibbles(at + 48 + run, low, low + 32))
    }
    for (let half = 0; half < 32; half += 16) {
      let fifth = i32x4.splat(0)
      for (let sub = 0; sub < 8; sub++)
        fifth = v128.or(fifth, inline.always(upperBits(codes + sub * 32 + half, sub, oneBit)))
      v128.store(at + half, fifth, 16)
    }
  }
}

/** Of each 32 bytes, the low nibbles go to the first 16 and the high ones to the last 16. It is its own inverse. */
function transposeNibbles(from: usize, to: usize): void {
  const nibble = splat(0x0f0f0f0f)
  for (let run = 0; run < 128; run += 32) {
    const first = v128.load(from + run)
    const second = v128.load(from + run, 16)
    v128.store(to + run, v128.bitselect(first, i16x8.shl(second, 4), nibble))
    v128.store(to + run, v128.bitselect(i16x8.shr_u(first, 4), second, nibble), 16)
  }
}

/** Four bytes hold the first four values and the top two bits of the last four, whose low nibbles lie apart. */
function splitSixBitFields(bytes: u32, nibbles: u32, values: usize): void {
  store<u32>(values, bytes & 0x3f3f3f3f)
  store<u32>(values, (nibbles & 0x0f0f0f0f) | ((bytes >> 2) & 0x30303030), 4)
}

/** Writes the four bytes, and gives the nibbles. */
function joinSixBitFields(field: usize, values: usize): u32 {
  const lastFour = load<u32>(values, 4)
  store<u32>(field, (load<u32>(values) & 0x3f3f3f3f) | ((lastFour & 0x30303030) << 2))
  return lastFour & 0x0f0f0f0f
}
