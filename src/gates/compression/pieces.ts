import type { Sample } from '../../codecs/round-trip/run.ts'
import { blockOf } from '../../formats/model/blocks.ts'
import { readRange } from '../../formats/model/bytes.ts'

/** The type of the bytes that belong to no tensor. A codec gets no type with them. */
export const HEADER = 'header'

/** A tensor, or the bytes between two. */
export interface Region {
  name: string
  type: string
  dims: number[]
  /** A file's path, or the bytes themselves. */
  source: string | Uint8Array
  offset: number
  byteLength: number
}

/** What goes into one frame: a region, or the part of it from `start`. */
export interface Piece extends Region {
  start: number
}

/** A region over `maxBytes` is cut between rows, or between blocks where one row is too long. */
export function* piecesOf(regions: readonly Region[], maxBytes: number): Generator<Piece> {
  for (const region of regions) {
    if (region.byteLength <= maxBytes) {
      yield { ...region, start: 0 }
      continue
    }
    const block = blockOf(region.type)
    const row = region.dims.at(-1) ?? 1
    const rowBytes = block && row % block.elements === 0 ? (row / block.elements) * block.bytes : Infinity
    const unit = rowBytes <= maxBytes ? rowBytes : (block?.bytes ?? 1)
    const step = Math.max(1, Math.floor(maxBytes / unit)) * unit
    for (let start = 0; start < region.byteLength; start += step) {
      const byteLength = Math.min(step, region.byteLength - start)
      const units = byteLength / unit
      const dims = unit === rowBytes ? [units, row] : block ? [units * block.elements] : []
      yield { ...region, dims, start, byteLength }
    }
  }
}

/** The sample's bytes have a buffer of their own. */
export async function readPiece({ name, type, dims, source, offset, start, byteLength }: Piece): Promise<Sample> {
  const from = offset + start
  const bytes =
    typeof source === 'string'
      ? await readRange(source, from, byteLength)
      : new Uint8Array(source.subarray(from, from + byteLength))
  return { name, bytes, start, tensor: type === HEADER ? undefined : blockOf(type) ? { type, dims } : { type } }
}
