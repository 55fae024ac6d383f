// The kernel works on one chunk at a time, in fixed regions, and never allocates.

/** The most bytes in a chunk. It is part of the frame format. */
export const CHUNK_BYTES: i32 = 1 << 19

// A vector may overrun its region's end. The odd size also keeps the regions in different cache sets.
const GAP: usize = 1088
const SMALL: usize = (1 << 16) + GAP
const LARGE: usize = (1 << 20) + GAP

/** A checksum takes its message in pieces that stay in the nearest cache, and shortens it to a remainder. */
export const PIECE: usize = 1 << 14
export const PIECE_BYTES: usize = 1 << 14
export const REMAINDER_BYTES: usize = 16 * 300

/** The chunk as it lies in the tensor. */
export const RAW: usize = 1 << 16
/** The chunk as it lies in the frame. The encoder may need twice the raw size before it gives up. */
export const PACKED: usize = RAW + CHUNK_BYTES + GAP
/** The encoder writes its words backwards from here. */
export const WORDS_END: usize = PACKED + 3 * LARGE

/** The elements' codes, in their order. Floats keep all their planes here. */
export const CODES: usize = WORDS_END + GAP
export const SORTED_CODES: usize = CODES + LARGE

export const D_HIGH: usize = SORTED_CODES + LARGE
export const D_LOW: usize = D_HIGH + SMALL
export const DMIN_HIGH: usize = D_LOW + SMALL
export const DMIN_LOW: usize = DMIN_HIGH + SMALL
export const SCALES: usize = DMIN_LOW + SMALL
export const MINIMUMS: usize = SCALES + SMALL
export const SORTED_FIELD: usize = MINIMUMS + SMALL
/** A byte for each group of symbols: its context. */
export const CONTEXTS: usize = SORTED_FIELD + SMALL

export const BUCKETS: usize = CONTEXTS + SMALL
export const COUNTS: usize = BUCKETS + 1024
export const FREQUENCIES: usize = COUNTS + 4 * 1024
export const SLOTS: usize = FREQUENCIES + 1024
export const STATES: usize = SLOTS + 4 * 4096 + GAP
export const TAKE_WORDS: usize = STATES + 128
export const GIVE_WORDS: usize = TAKE_WORDS + 256

/** The planes that wait for the encoder: where each lies, its length, and its table. A chunk has at most 269. */
export const QUEUE: usize = GIVE_WORDS + 256
export const QUEUE_ENTRY: usize = 8 + 1024

/** V8 builds a constant vector again at each use inside a loop. One that comes from memory stays in a register. */
export function splat(value: i32): v128 {
  const scratch = memory.data(4)
  store<i32>(scratch, value)
  return v128.load32_splat(scratch)
}
