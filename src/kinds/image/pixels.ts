import { isRecord } from '../../base/errors.ts'
import { arrayKind } from '../../base/tensor.ts'
import { describeValue, formatCount } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'

interface Size {
  width: number
  height: number
  /** 1 grey, 2 grey and alpha, 3 RGB or 4 RGBA. Default: what the length of `data` implies. */
  channels?: number
}

/** Interleaved 8-bit pixels, such as `ImageData`, Transformers.js's `RawImage`, or sharp's `{ data, info }`. */
export type RawPixels = { data: Uint8Array | Uint8ClampedArray } & (Size | { info: Size })

/** RGBA, at the start of its own buffer. */
export interface Pixels {
  data: Uint8Array
  width: number
  height: number
}

export function toRgba(raw: unknown): Pixels | Flaw {
  if (!isRecord(raw)) return { flaw: `must be { data, width, height }, not ${describeValue(raw)}`, wrongType: true }
  const { width, height, channels: stated } = isRecord(raw.info) ? raw.info : raw
  const data = raw.data as Uint8Array
  if (!arrayKind(data).startsWith('Uint8'))
    return { flaw: `has ${describeValue(data)} as its data, where 8-bit pixels belong` }
  const isSide = (side: unknown): side is number => Number.isSafeInteger(side) && (side as number) > 0
  if (!isSide(width) || !isSide(height)) {
    return { flaw: `has a width of ${describeValue(width)} and a height of ${describeValue(height)}` }
  }
  const channels = data.length / (width * height)
  if (![1, 2, 3, 4].includes(channels) || channels !== (stated ?? channels)) {
    const count = stated === undefined ? '1 to 4' : describeValue(stated)
    return {
      flaw: `has ${formatCount(data.length)} bytes, which are not ${width}×${height} pixels of ${count} channels`,
    }
  }
  if (channels === 4) return { data: new Uint8Array(data), width, height }

  const rgba = new Uint8Array(4 * width * height).fill(255)
  for (let from = 0, to = 0; from < data.length; from += channels, to += 4) {
    for (let colour = 0; colour < 3; colour++) rgba[to + colour] = data[channels === 3 ? from + colour : from]!
    if (channels === 2) rgba[to + 3] = data[from + 1]!
  }
  return { data: rgba, width, height }
}
