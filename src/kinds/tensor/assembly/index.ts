// The SIMD twin of ../block.ts, for float32 values. `bytes` is a multiple of 32.
//
// `pmax(a, b)` is `a < b ? b : a`, so a NaN in `b` is passed over.

/** Four float64 results: mismatches, the largest error, and the smallest atol and rtol that would pass. */
const FIGURES: usize = 0

/** True when every pair is equal or clearly within the tolerance. It works in float32, so it never says "outside". */
export function screen(candidate: usize, reference: usize, bytes: usize, atol: f64, rtol: f64): bool {
  // Shrunk by more than float32 rounding can add, and kept to the range where that rounding is relative.
  const absolute = f32x4.splat(<f32>(atol * (1 - 1e-6)))
  const relative = f32x4.splat(rtol < 1e-30 ? 0 : <f32>(min(rtol, 1e30) * (1 - 1e-6)))
  let within = i32x4.splat(-1)
  let largest0 = f32x4.splat(0)
  let largest1 = largest0

  for (let at: usize = 0; at < bytes; at += 32) {
    const c0 = v128.load(candidate + at)
    const r0 = v128.load(reference + at)
    const c1 = v128.load(candidate + at, 16)
    const r1 = v128.load(reference + at, 16)
    const error0 = f32x4.abs(f32x4.sub(c0, r0))
    const error1 = f32x4.abs(f32x4.sub(c1, r1))
    const below0 = f32x4.lt(error0, f32x4.add(absolute, f32x4.mul(relative, f32x4.abs(r0))))
    const below1 = f32x4.lt(error1, f32x4.add(absolute, f32x4.mul(relative, f32x4.abs(r1))))
    within = v128.and(within, v128.and(v128.or(below0, f32x4.eq(c0, r0)), v128.or(below1, f32x4.eq(c1, r1))))
    largest0 = f32x4.pmax(largest0, error0)
    largest1 = f32x4.pmax(largest1, error1)
  }

  const largest = f32x4.pmax(largest0, largest1)
  const low = max(f32x4.extract_lane(largest, 0), f32x4.extract_lane(largest, 1))
  const high = max(f32x4.extract_lane(largest, 2), f32x4.extract_lane(largest, 3))
  store<f64>(FIGURES, 0)
  store<f64>(FIGURES, max(low, high), 8)
  store<f64>(FIGURES, 0, 16)
  store<f64>(FIGURES, 0, 24)
  return i32x4.all_true(within)
}

/** The plain version's float64 operations, two at a time. False when it met a NaN or an unequal infinity. */
export function measure(candidate: usize, reference: usize, bytes: usize, atol: f64, rtol: f64, rounding: f64): bool {
  const absolute = f64x2.splat(atol)
  const relative = f64x2.splat(rtol)
  const roundings = f64x2.splat(rounding)
  const thousandth = f64x2.splat(1e-3)
  let mismatches = i64x2.splat(0)
  let largest = f64x2.splat(0)
  let atolNeeded = largest
  let rtolNeeded = largest
  let total = largest

  for (let at: usize = 0; at < bytes; at += 8) {
    const c = f64x2.promote_low_f32x4(v128.load64_zero(candidate + at))
    const r = f64x2.promote_low_f32x4(v128.load64_zero(reference + at))
    const size = f64x2.abs(r)
    const error = v128.and(f64x2.abs(f64x2.sub(c, r)), f64x2.ne(c, r))
    const scaled = f64x2.mul(relative, size)
    const allowed = f64x2.add(absolute, scaled)
    const hair = f64x2.pmin(f64x2.mul(roundings, f64x2.add(size, f64x2.abs(c))), f64x2.mul(allowed, thousandth))
    const outside = f64x2.gt(error, f64x2.add(allowed, hair))
    mismatches = i64x2.sub(mismatches, outside)
    total = f64x2.add(total, error)
    largest = f64x2.pmax(largest, error)
    atolNeeded = f64x2.pmax(atolNeeded, v128.and(outside, f64x2.sub(error, scaled)))
    rtolNeeded = f64x2.pmax(rtolNeeded, v128.and(outside, f64x2.div(f64x2.sub(error, absolute), size)))
  }

  store<f64>(FIGURES, <f64>(i64x2.extract_lane(mismatches, 0) + i64x2.extract_lane(mismatches, 1)))
  store<f64>(FIGURES, greater(largest), 8)
  store<f64>(FIGURES, greater(atolNeeded), 16)
  store<f64>(FIGURES, greater(rtolNeeded), 24)
  return isFinite(greater(total))
}

function greater(pair: v128): f64 {
  return max(f64x2.extract_lane(pair, 0), f64x2.extract_lane(pair, 1))
}
