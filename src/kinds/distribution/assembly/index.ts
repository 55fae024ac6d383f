// The passes of ../fast-logits.ts over rows of float32 logits, each padded to whole blocks. Sums and products are float64.
//
// `pmax(a, b)` is `a < b ? b : a`, so a NaN in `b` is passed over.

export const BLOCK: i32 = 128
/** The caller tables `exp(x) / 6` at every 1/STEPS from -DEPTH to 0. The first entry is 0, and stands for all below it. */
export const STEPS: i32 = 1024
export const DEPTH: i32 = 80

/** One float64 that a pass leaves beside its return value. */
const RESULT: usize = 0
const SCRATCH: usize = 1024
export const TABLE: usize = SCRATCH + 8 * BLOCK
export const FREE: usize = TABLE + 8 * DEPTH * STEPS + 64

// Through memory, since V8 would rebuild a vector literal at each use in a loop.
function splat(value: f64): v128 {
  store<f64>(RESULT, value)
  return v128.load64_splat(RESULT)
}

function widen(two: v128): v128 {
  return f64x2.promote_low_f32x4(two)
}

function greatest(four: v128): f32 {
  const low = max(f32x4.extract_lane(four, 0), f32x4.extract_lane(four, 1))
  return max(low, max(f32x4.extract_lane(four, 2), f32x4.extract_lane(four, 3)))
}

function total(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1)
}

/**
 * The index of the first largest value, or -1 when the row may hold a NaN. Each block's four largest lanes go to `peaks`,
 * and the row's float32 sum is left in RESULT.
 */
export function argmax(row: usize, count: i32, peaks: usize): i32 {
  let best = <f32>-Infinity
  let bestBlock = row
  let sum = f32x4.splat(0)
  for (let block = row; block < row + (count << 2); block += BLOCK << 2, peaks += 16) {
    let top = v128.load(block)
    for (let at = block; at < block + (BLOCK << 2); at += 64) {
      const a = v128.load(at)
      const b = v128.load(at, 16)
      const c = v128.load(at, 32)
      const d = v128.load(at, 48)
      top = f32x4.pmax(top, f32x4.pmax(f32x4.pmax(a, b), f32x4.pmax(c, d)))
      sum = f32x4.add(sum, f32x4.add(f32x4.add(a, b), f32x4.add(c, d)))
    }
    v128.store(peaks, top)
    if (!v128.any_true(f32x4.gt(top, f32x4.splat(best)))) continue
    best = greatest(top)
    bestBlock = block
  }
  const whole = total(f64x2.add(widen(sum), widen(v128.shuffle<i64>(sum, sum, 1, 1))))
  store<f64>(RESULT, whole)
  if (isNaN(whole)) return -1
  while (load<f32>(bestBlock) !== best) bestBlock += 4
  return <i32>((bestBlock - row) >> 2)
}

/**
 * Writes each `exp(logit - ceiling)` to `out`, and returns their sum. `ceiling` is a multiple of 1/STEPS, at or above
 * every logit. A logit splits, with no rounding, into such a multiple and a remainder so small that a cubic gives its
 * `exp` to 15 digits.
 */
export function exponentiate(row: usize, count: i32, ceiling: f32, out: usize): f64 {
  // Adding this rounds a float32 to a multiple of 1/STEPS, and leaves the number of steps in the low bits.
  const rounder = <f32>(3 << 22) / <f32>STEPS
  const rounders = f32x4.splat(rounder)
  const floors = f32x4.splat(ceiling - <f32>DEPTH)
  const origins = f32x4.add(floors, rounders)
  const threes = splat(3)
  const sixes = splat(6)
  let low = f64x2.splat(0)
  let high = low

  for (const end = row + (count << 2); row < end; row += BLOCK << 2) {
    for (let at: usize = 0; at < <usize>(BLOCK << 2); at += 16) {
      const logits = f32x4.pmax(floors, v128.load(row + at))
      const rounded = f32x4.add(logits, rounders)
      v128.store(at, i32x4.shl(i32x4.sub(rounded, origins), 3), SCRATCH)
      v128.store(at, f32x4.sub(logits, f32x4.sub(rounded, rounders)), SCRATCH + 4 * BLOCK)
    }
    for (let at = SCRATCH; at < SCRATCH + (BLOCK << 2); at += 16, out += 32) {
      const first = v128.load64_lane(load<u32>(at, 4), v128.load64_zero(load<u32>(at), TABLE), 1, TABLE)
      const second = v128.load64_lane(load<u32>(at, 12), v128.load64_zero(load<u32>(at, 8), TABLE), 1, TABLE)
      const a = f64x2.mul(first, cubic(widen(v128.load64_zero(at, 4 * BLOCK)), threes, sixes))
      const b = f64x2.mul(second, cubic(widen(v128.load64_zero(at, 4 * BLOCK + 8)), threes, sixes))
      v128.store(out, a)
      v128.store(out, b, 16)
      low = f64x2.add(low, a)
      high = f64x2.add(high, b)
    }
  }
  return total(f64x2.add(low, high))
}

// x³ + 3x² + 6x + 6 is 6 exp(x), and the table is divided by 6.
function cubic(x: v128, threes: v128, sixes: v128): v128 {
  return f64x2.add(f64x2.mul(f64x2.add(f64x2.mul(f64x2.add(x, threes), x), sixes), x), sixes)
}

/** The sum of `weight × (reference - candidate)`, for rows with no masked value. */
export function weighGaps(reference: usize, candidate: usize, count: i32, weights: usize): f64 {
  let low = f64x2.splat(0)
  let high = low
  for (const end = reference + (count << 2); reference < end; reference += 16, candidate += 16, weights += 32) {
    low = f64x2.add(low, f64x2.mul(gaps(reference, candidate), v128.load(weights)))
    high = f64x2.add(high, f64x2.mul(gaps(reference + 8, candidate + 8), v128.load(weights, 16)))
  }
  return total(f64x2.add(low, high))
}

function gaps(reference: usize, candidate: usize): v128 {
  return f64x2.sub(widen(v128.load64_zero(reference)), widen(v128.load64_zero(candidate)))
}

/** The same for any rows. The largest difference is left in RESULT. */
export function weighMaskedGaps(reference: usize, candidate: usize, count: i32, weights: usize): f64 {
  // A masked reference has the weight 0. This keeps its difference, NaN or -Infinity, from spoiling the sum.
  const lowest = splat(-1e30)
  let widest = f32x4.splat(0)
  let low = f64x2.splat(0)
  let high = low
  for (const end = reference + (count << 2); reference < end; reference += 16, candidate += 16, weights += 32) {
    widest = f32x4.pmax(widest, f32x4.sub(v128.load(reference), v128.load(candidate)))
    const a = gaps(reference, candidate)
    const b = gaps(reference + 8, candidate + 8)
    low = f64x2.add(low, f64x2.mul(f64x2.pmax(lowest, a), v128.load(weights)))
    high = f64x2.add(high, f64x2.mul(f64x2.pmax(lowest, b), v128.load(weights, 16)))
  }
  store<f64>(RESULT, greatest(widest))
  return total(f64x2.add(low, high))
}

/** The first index of the largest `|p - q × scale|`, among the blocks in which a side's peak reaches its floor. */
export function largestGap(
  p: usize,
  q: usize,
  count: i32,
  scale: f64,
  pPeaks: usize,
  qPeaks: usize,
  pFloor: f32,
  qFloor: f32,
): i32 {
  const scales = f64x2.splat(scale)
  let best: f64 = -1
  let bestBlock: usize = 0
  for (let block: usize = 0; block < <usize>(count << 3); block += BLOCK << 3, pPeaks += 16, qPeaks += 16) {
    const reached = f32x4.ge(v128.load(pPeaks), f32x4.splat(pFloor))
    if (!v128.any_true(v128.or(reached, f32x4.ge(v128.load(qPeaks), f32x4.splat(qFloor))))) continue
    let low = f64x2.splat(0)
    let high = low
    for (let at = block; at < block + (BLOCK << 3); at += 64) {
      const a = f64x2.abs(f64x2.sub(v128.load(p + at), f64x2.mul(v128.load(q + at), scales)))
      const b = f64x2.abs(f64x2.sub(v128.load(p + at, 16), f64x2.mul(v128.load(q + at, 16), scales)))
      const c = f64x2.abs(f64x2.sub(v128.load(p + at, 32), f64x2.mul(v128.load(q + at, 32), scales)))
      const d = f64x2.abs(f64x2.sub(v128.load(p + at, 48), f64x2.mul(v128.load(q + at, 48), scales)))
      low = f64x2.pmax(low, f64x2.pmax(a, b))
      high = f64x2.pmax(high, f64x2.pmax(c, d))
    }
    const top = f64x2.pmax(low, high)
    if (!v128.any_true(f64x2.gt(top, f64x2.splat(best)))) continue
    best = max(f64x2.extract_lane(top, 0), f64x2.extract_lane(top, 1))
    bestBlock = block
  }
  while (abs(load<f64>(p + bestBlock) - load<f64>(q + bestBlock) * scale) !== best) bestBlock += 8
  return <i32>(bestBlock >> 3)
}

export function areEqual(reference: usize, candidate: usize, count: i32): bool {
  let equal = i32x4.splat(-1)
  for (let at: usize = 0; at < <usize>(count << 2); at += 16) {
    equal = v128.and(equal, f32x4.eq(v128.load(reference + at), v128.load(candidate + at)))
  }
  return i32x4.all_true(equal)
}
