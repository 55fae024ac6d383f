// Packs and unpacks one chunk of whole blocks. docs/reference/planes.md describes the format.
import { blockPlanes, joinBlocks, splitBlocks } from './blocks'
import { floatPlanes, joinFloats, splitFloats } from './floats'
import { joinKBlocks, kBlockPlanes, splitKBlocks } from './k-blocks'
import { RAW } from './memory'
import { DECODE, ENCODE, finishDecoding, finishEncoding, MEASURE, measuredBits, plane, start } from './plane'
import { joinQ6, q6Planes, splitQ6 } from './q6-blocks'
import { prepareShuffles } from './rans'

export { divide, finishDividing, startDividing } from './divide'
export { PACKED, PIECE, PIECE_BYTES, RAW, REMAINDER_BYTES } from './memory'

// As in ../layouts.ts. Layout 0 is plain bytes.
const F32 = 1
const F16 = 2
const BF16 = 3
const Q4_0 = 4
const Q5_0 = 5
const Q8_0 = 6
const Q4_K = 7
const Q5_K = 8
const Q6_K = 9

prepareShuffles()

/** From `RAW` to `PACKED`. Gives the packed length, which may be more than the raw one. */
export function encode(layout: i32, blocks: i32): i32 {
  split(layout, blocks)
  start(ENCODE, 0)
  planes(layout, blocks)
  return finishEncoding()
}

/** From `PACKED` to `RAW`. It traps on a chunk that is not valid. */
export function decode(layout: i32, blocks: i32, packedLength: i32): void {
  start(DECODE, packedLength)
  planes(layout, blocks)
  finishDecoding()
  join(layout, blocks)
}

/** The entropy of the planes of the chunk in `RAW`, in bits. */
export function measure(layout: i32, blocks: i32): f64 {
  split(layout, blocks)
  start(MEASURE, 0)
  planes(layout, blocks)
  return measuredBits
}

function codeBits(layout: i32): i32 {
  return layout === Q8_0 ? 8 : layout === Q5_0 || layout === Q5_K ? 5 : 4
}

function split(layout: i32, blocks: i32): void {
  if (layout === Q6_K) splitQ6(blocks)
  else if (layout >= Q4_K) splitKBlocks(blocks, codeBits(layout))
  else if (layout >= Q4_0) splitBlocks(blocks, codeBits(layout))
  else if (layout === F32) splitFloats(blocks, 4, true)
  else if (layout >= F16) splitFloats(blocks, 2, layout === BF16)
}

function planes(layout: i32, blocks: i32): void {
  if (layout === Q6_K) q6Planes(blocks)
  else if (layout >= Q4_K) kBlockPlanes(blocks, codeBits(layout))
  else if (layout >= Q4_0) blockPlanes(blocks, codeBits(layout))
  else if (layout >= F32) floatPlanes(blocks, layout === F32 ? 4 : 2)
  else plane(RAW, blocks)
}

function join(layout: i32, blocks: i32): void {
  if (layout === Q6_K) joinQ6(blocks)
  else if (layout >= Q4_K) joinKBlocks(blocks, codeBits(layout))
  else if (layout >= Q4_0) joinBlocks(blocks, codeBits(layout))
  else if (layout === F32) joinFloats(blocks, 4, true)
  else if (layout >= F16) joinFloats(blocks, 2, layout === BF16)
}
