import { BUCKETS, CODES, CONTEXTS, SORTED_CODES } from './memory'
import { DECODE, pass, plane } from './plane'

/** The codes, in groups of `size` elements. Codes of four bits lie two to a byte. A larger table needs a longer plane. */
export function codePlanes(groups: i32, size: i32, bits: i32): void {
  if (bits === 4) groupedPlanes(CODES, SORTED_CODES, groups, size >> 1, 4096, true)
  else groupedPlanes(CODES, SORTED_CODES, groups, size, 256 << bits)
}

/**
 * Codes groups of `size` symbols (1, 16 or 32) under their contexts, one byte a group in `CONTEXTS`. The groups are
 * sorted by context, and cut into planes of at least `fewest` symbols, so that each plane pays for its table.
 */
export function groupedPlanes(
  symbols: usize,
  sorted: usize,
  groups: i32,
  size: i32,
  fewest: i32,
  nibbles: bool = false,
): void {
  placeBuckets(sorted, groups, size)
  if (pass !== DECODE) sort(symbols, groups, size)

  // Sorting leaves each bucket's entry at its end. The decoder has not sorted yet, and finds the end in the next entry.
  const end = sorted + groups * size
  let first = sorted
  for (let context = 0; context < 255; context++) {
    const bucketEnd = load<usize>((context + (pass === DECODE ? 1 : 0)) << 2, BUCKETS)
    if (((bucketEnd - first) as i32) < fewest || ((end - bucketEnd) as i32) < fewest) continue
    plane(first, (bucketEnd - first) as i32, nibbles)
    first = bucketEnd
  }
  plane(first, (end - first) as i32, nibbles)

  if (pass === DECODE) unsort(symbols, groups, size)
}

function placeBuckets(sorted: usize, groups: i32, size: i32): void {
  memory.fill(BUCKETS, 0, 1024)
  for (let group = 0; group < groups; group++) inline.always(nextPlace(group, size))
  for (let at = BUCKETS; at < BUCKETS + 1024; at += 4) {
    const bytes = load<usize>(at)
    store<usize>(at, sorted)
    sorted += bytes
  }
}

function nextPlace(group: i32, size: i32): usize {
  const bucket = (load<u8>(group, CONTEXTS) as usize) << 2
  const place = load<usize>(bucket, BUCKETS)
  store<usize>(bucket, place + size, BUCKETS)
  return place
}

function sort(symbols: usize, groups: i32, size: i32): void {
  for (let group = 0; group < groups; group++, symbols += size) {
    inline.always(copyGroup(nextPlace(group, size), symbols, size))
  }
}

function unsort(symbols: usize, groups: i32, size: i32): void {
  for (let group = 0; group < groups; group++, symbols += size) {
    inline.always(copyGroup(symbols, nextPlace(group, size), size))
  }
}

function copyGroup(to: usize, from: usize, size: i32): void {
  if (size === 1) store<u8>(to, load<u8>(from))
  else v128.store(to, v128.load(from))
  if (size === 32) v128.store(to, v128.load(from, 16), 16)
}
