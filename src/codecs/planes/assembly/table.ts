// A plane's statistics: counted by the encoder, sent as weights, and turned into the same frequencies on both sides.
import { COUNTS, FREQUENCIES, SLOTS } from './memory'
import { TOTAL } from './rans'

/** Counts the symbols in the first `run` of every `step`. Both are multiples of 4, unless there is only one run. */
export function countSymbols(symbols: usize, length: i32, run: i32, step: i32): void {
  // Four tables, so that a repeated symbol does not wait for its own last increment.
  memory.fill(COUNTS, 0, 4096)
  for (let start = 0; start + run <= length; start += step) {
    let at = symbols + start
    const end = at + run
    for (; at + 4 <= end; at += 4) {
      inline.always(increment(load<u8>(at), 0))
      inline.always(increment(load<u8>(at, 1), 1))
      inline.always(increment(load<u8>(at, 2), 2))
      inline.always(increment(load<u8>(at, 3), 3))
    }
    for (; at < end; at++) increment(load<u8>(at), 0)
  }
  for (let at = COUNTS; at < COUNTS + 1024; at += 16) {
    const half = i32x4.add(v128.load(at), v128.load(at, 1024))
    v128.store(at, i32x4.add(half, i32x4.add(v128.load(at, 2048), v128.load(at, 3072))))
  }
}

function increment(symbol: i32, table: i32): void {
  const at = (symbol << 2) + (table << 10)
  store<i32>(at, load<i32>(at, COUNTS) + 1, COUNTS)
}

function countOf(symbol: i32): i32 {
  return load<i32>(symbol << 2, COUNTS)
}

/** Turns the counts of bytes into the counts of their two nibbles. */
export function foldToNibbles(): void {
  const folded = COUNTS + 1024
  memory.fill(folded, 0, 1024)
  for (let symbol = 0; symbol < 256; symbol++) {
    const low = folded + ((symbol & 15) << 2)
    const high = folded + ((symbol >> 4) << 2)
    store<i32>(low, load<i32>(low) + countOf(symbol))
    store<i32>(high, load<i32>(high) + countOf(symbol))
  }
  memory.copy(COUNTS, folded, 1024)
}

export function largestCount(): i32 {
  let largest = 0
  for (let symbol = 0; symbol < 256; symbol++) largest = max(largest, countOf(symbol))
  return largest
}

/** The bits that an ideal coder needs for the `total` symbols counted. */
export function countedBits(total: i32): f64 {
  let bits: f64 = 0
  for (let symbol = 0; symbol < 256; symbol++) {
    const count = countOf(symbol) as f64
    if (count > 0) bits += count * Math.log2((total as f64) / count)
  }
  return bits
}

/** Writes a byte for each symbol: the square root of its count, which spends the precision where errors cost. */
export function writeWeights(at: usize): usize {
  const largest = largestCount() as f64
  for (let symbol = 0; symbol < 256; symbol++) {
    const count = countOf(symbol)
    if (count > 0) {
      store<u8>(at++, max(1, nearest(255 * sqrt((count as f64) / largest)) as i32))
      continue
    }
    const first = symbol
    while (symbol < 255 && countOf(symbol + 1) === 0) symbol++
    store<u16>(at, (symbol - first) << 8)
    at += 2
  }
  return at
}

/** Fills `FREQUENCIES`, which then sum to `TOTAL`. Gives the end of the weights, and traps when they are not valid. */
export function readWeights(at: usize, ofNibbles: bool): usize {
  memory.fill(FREQUENCIES, 0, 1024)
  let symbol = 0
  for (; symbol < 256; symbol++) {
    const weight = load<u8>(at++) as i32
    if (weight === 0) symbol += load<u8>(at++)
    else store<i32>(symbol << 2, weight * weight, FREQUENCIES)
  }
  if (symbol !== 256) unreachable()
  if (ofNibbles) pairNibbles()
  normalise()
  return at
}

/** A byte's share is the product of its nibbles'. Coding two nibbles in one step halves the work. */
function pairNibbles(): void {
  memory.copy(COUNTS, FREQUENCIES, 64)
  for (let symbol = 0; symbol < 256; symbol++) {
    store<u32>(symbol << 2, ((countOf(symbol & 15) as u32) * countOf(symbol >> 4) + 255) >>> 8, FREQUENCIES)
  }
}

function normalise(): void {
  let used = 0
  let sum: i64 = 0
  for (let symbol = 0; symbol < 256; symbol++) {
    sum += frequencyOf(symbol)
    used += frequencyOf(symbol) === 0 ? 0 : 1
  }
  if (used < 2) unreachable()

  // A rare symbol gets one slot. The others share the rest, and the test for rarity leaves each at least one.
  let slots = TOTAL
  let commonSum = sum
  for (let symbol = 0; symbol < 256; symbol++) {
    const share = frequencyOf(symbol) as i64
    if (share === 0 || share * (TOTAL - used) >= sum) continue
    slots--
    commonSum -= share
  }
  let passed: i64 = 0
  let given = 0
  for (let symbol = 0; symbol < 256; symbol++) {
    const share = frequencyOf(symbol) as i64
    if (share === 0) continue
    let frequency = 1
    if (share * (TOTAL - used) >= sum) {
      passed += share
      frequency = (((passed * slots) / commonSum) as i32) - given
      given += frequency
    }
    store<i32>(symbol << 2, frequency, FREQUENCIES)
  }
}

function frequencyOf(symbol: i32): i32 {
  return load<i32>(symbol << 2, FREQUENCIES)
}

export function buildEncoderTable(table: usize): void {
  for (let symbol = 0, start = 0; symbol < 256; start += frequencyOf(symbol++)) {
    store<i32>(table + (symbol << 2), start | (frequencyOf(symbol) << 16))
  }
}

export function buildDecoderTable(): void {
  const firstFour = i32x4(0, 1 << 8, 2 << 8, 3 << 8)
  for (let symbol = 0, at = SLOTS; symbol < 256; symbol++) {
    const end = at + (frequencyOf(symbol) << 2)
    let entries = i32x4.add(i32x4.splat(symbol | (frequencyOf(symbol) << 20)), firstFour)
    for (; at < end; at += 16) {
      v128.store(at, entries)
      entries = i32x4.add(entries, i32x4.splat(4 << 8))
    }
    at = end
  }
}
