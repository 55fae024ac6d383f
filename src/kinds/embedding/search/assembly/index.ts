// The coarse pass of a search, in 16-bit integers: one instruction multiplies eight of them, and only four floats.

/** Scales `count` float32 values, a multiple of 8, and rounds them to 16-bit integers. */
export function quantize(source: usize, count: i32, scale: f32, target: usize): void {
  const factor = f32x4.splat(scale)
  for (let at = 0; at < count; at += 8, source += 32, target += 16) {
    const low = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(v128.load(source), factor)))
    const high = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.mul(v128.load(source, 16), factor)))
    v128.store(target, i16x8.narrow_i32x4_s(low, high))
  }
}

/**
 * Multiplies eight queries by `count` documents, a multiple of 4, of `rowBytes` each. The queries are interleaved two
 * dimensions at a time, so that each lane holds one query's sum. For each product above its query's floor, it writes the
 * query, the document and the product to `out`, and it returns where those end.
 */
export function scan(queries: usize, floors: usize, documents: usize, count: i32, rowBytes: usize, out: usize): usize {
  for (let document = 0; document < count; document += 4) {
    let a0 = i32x4.splat(0),
      a1 = a0,
      b0 = a0,
      b1 = a0,
      c0 = a0,
      c1 = a0,
      d0 = a0,
      d1 = a0
    const a = documents + <usize>document * rowBytes
    const b = a + rowBytes
    const c = b + rowBytes
    const d = c + rowBytes
    for (let at: usize = 0, query = queries; at < rowBytes; at += 4, query += 32) {
      const low = v128.load(query)
      const high = v128.load(query, 16)
      let pair = v128.load32_splat(a + at)
      a0 = i32x4.add(a0, i32x4.dot_i16x8_s(low, pair))
      a1 = i32x4.add(a1, i32x4.dot_i16x8_s(high, pair))
      pair = v128.load32_splat(b + at)
      b0 = i32x4.add(b0, i32x4.dot_i16x8_s(low, pair))
      b1 = i32x4.add(b1, i32x4.dot_i16x8_s(high, pair))
      pair = v128.load32_splat(c + at)
      c0 = i32x4.add(c0, i32x4.dot_i16x8_s(low, pair))
      c1 = i32x4.add(c1, i32x4.dot_i16x8_s(high, pair))
      pair = v128.load32_splat(d + at)
      d0 = i32x4.add(d0, i32x4.dot_i16x8_s(low, pair))
      d1 = i32x4.add(d1, i32x4.dot_i16x8_s(high, pair))
    }
    const lowBest = i32x4.max_s(i32x4.max_s(a0, b0), i32x4.max_s(c0, d0))
    const highBest = i32x4.max_s(i32x4.max_s(a1, b1), i32x4.max_s(c1, d1))
    if (!v128.any_true(v128.or(i32x4.gt_s(lowBest, v128.load(floors)), i32x4.gt_s(highBest, v128.load(floors, 16)))))
      continue
    v128.store(SUMS, a0)
    v128.store(SUMS, a1, 16)
    v128.store(SUMS, b0, 32)
    v128.store(SUMS, b1, 48)
    v128.store(SUMS, c0, 64)
    v128.store(SUMS, c1, 80)
    v128.store(SUMS, d0, 96)
    v128.store(SUMS, d1, 112)
    for (let at = 0; at < 32; at++) {
      const product = load<i32>(SUMS + 4 * at)
      if (product <= load<i32>(floors + 4 * (at & 7))) continue
      store<i32>(out, at & 7)
      store<i32>(out, document + (at >> 3), 4)
      store<i32>(out, product, 8)
      out += 12
    }
  }
  return out
}

/** The first 128 bytes of memory are the kernel's own. */
const SUMS: usize = 0
