// Static rANS on 32 interleaved states, four to a vector. A state lies in [2^15, 2^31), and moves 16 bits at a time.
// One step has a long latency. The states stay in memory, and the processor overlaps the steps of the eight vectors.
import { GIVE_WORDS, SLOTS, splat, STATES, TAKE_WORDS } from './memory'

export const TOTAL_BITS: i32 = 12
export const TOTAL: i32 = 1 << TOTAL_BITS
export const LOWEST_STATE: i32 = 1 << 15
export const LANES: i32 = 32

/** For each set of lanes that move a word, the shuffles between those lanes and consecutive words. */
export function prepareShuffles(): void {
  memory.fill(TAKE_WORDS, 0xff, 256)
  for (let lanes = 0; lanes < 16; lanes++) {
    let word = 0
    for (let lane = 0; lane < 4; lane++) {
      if (((lanes >> lane) & 1) === 0) continue
      store<u16>(TAKE_WORDS + lanes * 16 + lane * 4, 0x0100 + word * 0x0202)
      store<u16>(GIVE_WORDS + lanes * 16 + (4 - popcnt(lanes) + word) * 2, 0x0100 + lane * 0x0404)
      word++
    }
  }
}

/** Codes a multiple of four symbols, the last first. A table entry is `start | frequency << 16`. Gives the first word. */
export function encodeSymbols(symbols: usize, length: i32, table: usize, words: usize): usize {
  const low16 = splat(0xffff)
  const twoTo23 = splat(0x4b000000)
  const total = splat(TOTAL)

  for (let at = symbols + length - 4; at >= symbols; at -= 4) {
    const lane = ((at - symbols) & (LANES - 1)) << 2
    let state = v128.load(lane, STATES)
    let entry = v128.load32_zero(table + ((load<u8>(at) as usize) << 2))
    entry = v128.load32_lane(table + ((load<u8>(at, 1) as usize) << 2), entry, 1)
    entry = v128.load32_lane(table + ((load<u8>(at, 2) as usize) << 2), entry, 2)
    entry = v128.load32_lane(table + ((load<u8>(at, 3) as usize) << 2), entry, 3)
    const frequency = i32x4.shr_u(entry, 16)

    const fits = i32x4.gt_s(frequency, i32x4.shr_u(state, 31 - TOTAL_BITS))
    const full = i32x4.bitmask(fits) ^ 15
    v128.store64_lane(words - 8, i8x16.swizzle(state, v128.load(full << 4, GIVE_WORDS)), 0)
    words -= popcnt(full) << 1
    state = v128.bitselect(state, i32x4.shr_u(state, 16), fits)

    // There is no integer division of vectors. The quotient is under 2^19, so float32 gives it or one more; adding
    // 2^23 rounds it into the low bits, and a negative remainder corrects it. The result is exact.
    const rounded = f32x4.add(f32x4.div(f32x4.convert_i32x4_s(state), f32x4.convert_i32x4_s(frequency)), twoTo23)
    const quotient = i32x4.sub(rounded, twoTo23)
    const remainder = i32x4.sub(state, i32x4.mul(quotient, frequency))
    const correction = v128.and(i32x4.shr_s(remainder, 31), i32x4.sub(frequency, total))
    const base = i32x4.add(i32x4.shl(quotient, TOTAL_BITS), v128.and(entry, low16))
    v128.store(lane, i32x4.add(i32x4.add(base, remainder), correction), STATES)
  }
  return words
}

/** Decodes a multiple of four symbols with the table in `SLOTS`. Gives the next word. */
export function decodeSymbols(symbols: usize, length: i32, words: usize): usize {
  const slotMask = splat(TOTAL - 1)
  const lowest = splat(LOWEST_STATE)
  const lowBytes = splat(0x0c080400)

  for (let index = 0; index < length; index += 4) {
    const lane = (index & (LANES - 1)) << 2
    let state = v128.load(lane, STATES)
    // A slot is `symbol | (slot - start) << 8 | frequency << 20`.
    const first = load<u64>(lane, STATES) << 2
    const second = load<u64>(lane, STATES + 8) << 2
    let entry = v128.load32_zero((first as usize) & 0x3ffc, SLOTS)
    entry = v128.load32_lane(((first >>> 32) as usize) & 0x3ffc, entry, 1, SLOTS)
    entry = v128.load32_lane((second as usize) & 0x3ffc, entry, 2, SLOTS)
    entry = v128.load32_lane(((second >>> 32) as usize) & 0x3ffc, entry, 3, SLOTS)
    v128.store32_lane(symbols + index, i8x16.swizzle(entry, lowBytes), 0)

    const scaled = i32x4.mul(i32x4.shr_u(entry, 20), i32x4.shr_u(state, TOTAL_BITS))
    state = i32x4.add(scaled, v128.and(i32x4.shr_u(entry, 8), slotMask))
    const low = i32x4.gt_s(lowest, state)
    const lanes = i32x4.bitmask(low)
    const taken = i8x16.swizzle(v128.load64_zero(words), v128.load(lanes << 4, TAKE_WORDS))
    v128.store(lane, v128.or(v128.bitselect(i32x4.shl(state, 16), state, low), taken), STATES)
    words += popcnt(lanes) << 1
  }
  return words
}
