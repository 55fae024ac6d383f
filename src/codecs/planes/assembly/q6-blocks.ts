// Q6_K: 256 codes of six bits, a signed scale for each 16 of them, and an fp16 step at the end.
import {
  addUpperBits,
  follow,
  joinHalf,
  joinNibbles,
  level,
  magnitude,
  splitHalf,
  splitNibbles,
  stretch,
  upperBits,
} from './fields'
import { codePlanes } from './grouped'
import { CODES, CONTEXTS, D_HIGH, D_LOW, RAW, SCALES, splat } from './memory'
import { plane } from './plane'

export function q6Planes(count: i32): void {
  plane(D_HIGH, count)
  plane(D_LOW, count)
  plane(SCALES, count * 16)

  let usual = level(magnitude(D_HIGH, D_LOW) * scaleSize(0))
  for (let block = 0; block < count; block++) {
    const d = inline.always(magnitude(D_HIGH + block, D_LOW + block))
    for (let sub = block * 16; sub < block * 16 + 16; sub++) {
      const next = inline.always(level(d * scaleSize(sub)))
      store<u8>(sub, inline.always(stretch(next, usual, 16, 8)), CONTEXTS)
      usual = follow(usual, next)
    }
  }
  codePlanes(count * 16, 16, 6)
}

function scaleSize(sub: i32): f32 {
  return abs(load<i8>(sub, SCALES) as f32)
}

export function splitQ6(count: i32): void {
  const twoBits = splat(0x03030303)
  for (let block = 0, at = RAW, codes = CODES; block < count; block++, at += 210, codes += 256) {
    splitHalf(at + 208, D_HIGH + block, D_LOW + block)
    v128.store(block * 16, v128.load(at, 192), SCALES)
    for (let run = 0; run < 128; run += 16) {
      const low = codes + run + (run & 64)
      inline.always(splitNibbles(at + run, low, low + 64))
    }
    for (let run = 0; run < 256; run += 16) {
      const pairs = v128.load(at + ((run & 128) >> 2) + (run & 16), 128)
      inline.always(addUpperBits(codes + run, pairs, (run >> 4) & 6, twoBits))
    }
  }
}

export function joinQ6(count: i32): void {
  const twoBits = splat(0x03030303)
  for (let block = 0, at = RAW, codes = CODES; block < count; block++, at += 210, codes += 256) {
    joinHalf(at + 208, D_HIGH + block, D_LOW + block)
    v128.store(at, v128.load(block * 16, SCALES), 192)
    for (let run = 0; run < 128; run += 16) {
      const low = codes + run + (run & 64)
      inline.always(joinNibbles(at + run, low, low + 64))
    }
    for (let run = 0; run < 64; run += 16) {
      const first = codes + ((run & 32) << 2) + (run & 16)
      let pairs = i32x4.splat(0)
      for (let pair = 0; pair < 4; pair++)
        pairs = v128.or(pairs, inline.always(upperBits(first + pair * 32, pair * 2, twoBits)))
      v128.store(at + run, pairs, 128)
    }
  }
}
