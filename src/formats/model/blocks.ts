import { formatCount } from '../../base/text.ts'
import { ggmlType } from '../gguf/types.ts'
import { DTYPE_BITS } from '../safetensors/dtypes.ts'

export interface Block {
  elements: number
  bytes: number
}

/** The smallest run of whole bytes and whole elements of a ggml type or a safetensors dtype. */
export function blockOf(type: string | undefined): Block | undefined {
  const ggml = ggmlType(type ?? '')
  if (ggml) return { elements: ggml.blockElements, bytes: ggml.blockBytes }
  const bits = DTYPE_BITS.get(type ?? '')
  const elements = [1, 2, 4].find((count) => (count * (bits ?? NaN)) % 8 === 0)
  return bits && elements ? { elements, bytes: (elements * bits) / 8 } : undefined
}

/** Each field's first byte, under the name that ggml gives it. */
const FIELDS: Record<string, Record<string, number>> = {
  Q4_0: { d: 0, qs: 2 },
  Q4_1: { d: 0, m: 2, qs: 4 },
  Q5_0: { d: 0, qh: 2, qs: 6 },
  Q5_1: { d: 0, m: 2, qh: 4, qs: 8 },
  Q8_0: { d: 0, qs: 2 },
  Q8_1: { d: 0, s: 2, qs: 4 },
  Q2_K: { scales: 0, qs: 16, d: 80, dmin: 82 },
  Q3_K: { hmask: 0, qs: 32, scales: 96, d: 108 },
  Q4_K: { d: 0, dmin: 2, scales: 4, qs: 16 },
  Q5_K: { d: 0, dmin: 2, scales: 4, qh: 16, qs: 48 },
  Q6_K: { ql: 0, qh: 128, scales: 192, d: 208 },
  Q8_K: { d: 0, qs: 4, bsums: 260 },
  IQ4_NL: { d: 0, qs: 2 },
  IQ4_XS: { d: 0, scales_h: 2, scales_l: 4, qs: 8 },
  MXFP4: { e: 0, qs: 1 },
}

/** What lies at a byte of a tensor: "block 17, dmin" or "element 3". Nothing for a type that is not known. */
export function describePlace(type: string | undefined, offset: number): string | undefined {
  const block = blockOf(type)
  if (!type || !block) return undefined
  const index = formatCount(Math.floor(offset / block.bytes))
  if (block.elements === 1) return `element ${index}`
  const within = offset % block.bytes
  const field = Object.entries(FIELDS[type] ?? {}).findLast(([, start]) => start <= within)
  return `block ${index}, ${field?.[0] ?? `byte ${within}`}`
}
