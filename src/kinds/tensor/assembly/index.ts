// The SIMD twin of ../block.ts, for float32 values. `bytes` is a multiple of 16.
//
// `pmax(a, b)` is `a < b ? b : a`, so a NaN in `b` is passed over.

/** Float64 results. From `measure`: mismatches, and the smallest atol and rtol that would pass. Then five from `sum`. */
const FIGURES: usize = 0

/**
 * True when every pair is equal, or clearly within both of two tolerances. It works in float32, so it never says
 * "outside".
 */
export function screen(
  candidate: usize,
  reference: usize,
  bytes: usize,
  atol0: f64,
  rtol0: f64,
  atol1: f64,
  rtol1: f64,
): bool {
  const absolute0 = shrunk(atol0)
  const absolute1 = shrunk(atol1)
  // Kept to the range where float32 rounding is relative.
  const relative0 = shrunk(rtol0 < 1e-30 ? 0 : min(rtol0, 1e30))
  const relative1 = shrunk(rtol1 < 1e-30 ? 0 : min(rtol1, 1e30))
  let within = i32x4.splat(-1)

  for (let at: usize = 0; at < bytes; at += 16) {
    const c = v128.load(candidate + at)
    const r = v128.load(reference + at)
    const error = f32x4.abs(f32x4.sub(c, r))
    const size = f32x4.abs(r)
    const allowed = f32x4.pmin(
      f32x4.add(absolute0, f32x4.mul(relative0, size)),
      f32x4.add(absolute1, f32x4.mul(relative1, size)),
    )
    within = v128.and(within, v128.or(f32x4.lt(error, allowed), f32x4.eq(c, r)))
  }
  return i32x4.all_true(within)
}

/** By more than float32 rounding can add. */
function shrunk(limit: f64): v128 {
  return f32x4.splat(<f32>(limit * (1 - 1e-6)))
}

/** The largest error, and the sums for NMSE and cosine. False when it met a value that is not finite. */
export function sum(candidate: usize, reference: usize, bytes: usize): bool {
  let largestSquare = f64x2.splat(0)
  let squaredError = largestSquare
  let candidateEnergy = largestSquare
  let referenceEnergy = largestSquare

  for (let at: usize = 0; at < bytes; at += 16) {
    const c0 = f64x2.promote_low_f32x4(v128.load64_zero(candidate + at))
    const r0 = f64x2.promote_low_f32x4(v128.load64_zero(reference + at))
    const c1 = f64x2.promote_low_f32x4(v128.load64_zero(candidate + at, 8))
    const r1 = f64x2.promote_low_f32x4(v128.load64_zero(reference + at, 8))
    const square0 = f64x2.mul(f64x2.sub(c0, r0), f64x2.sub(c0, r0))
    const square1 = f64x2.mul(f64x2.sub(c1, r1), f64x2.sub(c1, r1))
    largestSquare = f64x2.pmax(largestSquare, f64x2.pmax(square0, square1))
    squaredError = f64x2.add(squaredError, f64x2.add(square0, square1))
    candidateEnergy = f64x2.add(candidateEnergy, f64x2.add(f64x2.mul(c0, c0), f64x2.mul(c1, c1)))
    referenceEnergy = f64x2.add(referenceEnergy, f64x2.add(f64x2.mul(r0, r0), f64x2.mul(r1, r1)))
  }

  store<f64>(FIGURES, sqrt(greater(largestSquare)), 24)
  store<f64>(FIGURES, both(squaredError), 32)
  // The dot product follows from the other three.
  store<f64>(FIGURES, (both(candidateEnergy) + both(referenceEnergy) - both(squaredError)) / 2, 40)
  store<f64>(FIGURES, both(candidateEnergy), 48)
  store<f64>(FIGURES, both(referenceEnergy), 56)
  return isFinite(both(squaredError))
}

/** The plain version's float64 operations, two at a time, on finite values. */
export function measure(candidate: usize, reference: usize, bytes: usize, atol: f64, rtol: f64, rounding: f64): void {
  const absolute = f64x2.splat(atol)
  const finiteAtol = f64x2.splat(isFinite(atol) ? atol : 0)
  const relative = f64x2.splat(rtol)
  const roundings = f64x2.splat(rounding)
  const thousandth = f64x2.splat(1e-3)
  let mismatches = i64x2.splat(0)
  let atolNeeded = f64x2.splat(0)
  let rtolNeeded = atolNeeded

  for (let at: usize = 0; at < bytes; at += 8) {
    const c = f64x2.promote_low_f32x4(v128.load64_zero(candidate + at))
    const r = f64x2.promote_low_f32x4(v128.load64_zero(reference + at))
    const size = f64x2.abs(r)
    const error = f64x2.abs(f64x2.sub(c, r))
    const scaled = f64x2.mul(relative, size)
    const allowed = f64x2.add(absolute, scaled)
    const hair = f64x2.pmin(f64x2.mul(roundings, f64x2.add(size, f64x2.abs(c))), f64x2.mul(allowed, thousandth))
    const outside = f64x2.gt(error, f64x2.add(allowed, hair))
    mismatches = i64x2.sub(mismatches, outside)
    atolNeeded = f64x2.pmax(atolNeeded, f64x2.sub(error, scaled))
    rtolNeeded = f64x2.pmax(rtolNeeded, f64x2.div(f64x2.sub(error, finiteAtol), size))
  }

  store<f64>(FIGURES, <f64>(i64x2.extract_lane(mismatches, 0) + i64x2.extract_lane(mismatches, 1)))
  store<f64>(FIGURES, greater(atolNeeded), 8)
  store<f64>(FIGURES, greater(rtolNeeded), 16)
}

function greater(pair: v128): f64 {
  return max(f64x2.extract_lane(pair, 0), f64x2.extract_lane(pair, 1))
}

function both(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1)
}
