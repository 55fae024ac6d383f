// The layout of `zstd19_bytegrouped`: four runs, of each Q4_K block's scale bytes, sub-scale bytes, low nibbles and
// high nibbles, one nibble a byte.
export const BLOCK_BYTES = 144
const GROUPED_BLOCK_BYTES = 272

export function groupBytes(bytes: Uint8Array): Uint8Array {
  const blocks = bytes.length / BLOCK_BYTES
  const grouped = new Uint8Array(blocks * GROUPED_BLOCK_BYTES)
  for (let block = 0, at = 0; block < blocks; block++) {
    for (let index = 0; index < 4; index++) grouped[4 * block + index] = bytes[at++]!
    for (let index = 0; index < 12; index++) grouped[4 * blocks + 12 * block + index] = bytes[at++]!
    for (let low = 16 * blocks + 128 * block, end = low + 128; low < end; low++, at++) {
      grouped[low] = bytes[at]! & 15
      grouped[low + 128 * blocks] = bytes[at]! >> 4
    }
  }
  return grouped
}

export function ungroupBytes(grouped: Uint8Array): Uint8Array {
  const blocks = grouped.length / GROUPED_BLOCK_BYTES
  const bytes = new Uint8Array(blocks * BLOCK_BYTES)
  for (let block = 0, at = 0; block < blocks; block++) {
    for (let index = 0; index < 4; index++) bytes[at++] = grouped[4 * block + index]!
    for (let index = 0; index < 12; index++) bytes[at++] = grouped[4 * blocks + 12 * block + index]!
    for (let low = 16 * blocks + 128 * block, end = low + 128; low < end; low++) {
      bytes[at++] = grouped[low]! | (grouped[low + 128 * blocks]! << 4)
    }
  }
  return bytes
}
