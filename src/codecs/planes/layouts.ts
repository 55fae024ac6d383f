import { ggmlType } from '../../formats/gguf/types.ts'

export interface Layout {
  /** Its number in a frame and in the kernel. */
  id: number
  blockBytes: number
  /** The most whole blocks that fit in 512 KiB, in bytes. */
  chunkBytes: number
}

// The order is part of the frame format. I8 stands for plain bytes.
const TYPES = ['I8', 'F32', 'F16', 'BF16', 'Q4_0', 'Q5_0', 'Q8_0', 'Q4_K', 'Q5_K', 'Q6_K']
const CHUNK_BYTES = 1 << 19

export const LAYOUTS: readonly Layout[] = TYPES.map((type, id) => {
  const { blockBytes } = ggmlType(type)!
  return { id, blockBytes, chunkBytes: CHUNK_BYTES - (CHUNK_BYTES % blockBytes) }
})

export function layoutOf(type: string | undefined): Layout {
  return LAYOUTS[Math.max(0, TYPES.indexOf(type ?? ''))]!
}

/** The whole blocks of `length` bytes, cut into chunks. What follows the last chunk is a partial block. */
export function* chunksOf({ blockBytes, chunkBytes }: Layout, length: number): Generator<[start: number, end: number]> {
  const whole = length - (length % blockBytes)
  for (let start = 0; start < whole; start += chunkBytes) yield [start, Math.min(start + chunkBytes, whole)]
}
