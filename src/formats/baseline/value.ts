import { findBehind, type PlacedBehind, restoreBehind } from '../../kinds/distribution/behind.ts'
import { fromExactJson, toExactJson } from '../exact-json.ts'

export interface Baseline {
  name: string
  kind: string
  madeBy: unknown
  value: unknown
}

/** A baseline's value as plain JSON, for its file and for the way between a page and Node. */
export interface PackedValue {
  value: unknown
  behind?: unknown
}

export function packValue(value: unknown): PackedValue {
  const behind = findBehind(value)
  return { value: toExactJson(value), behind: behind.length > 0 ? toExactJson(behind) : undefined }
}

export function unpackValue({ value, behind }: PackedValue): unknown {
  return restoreBehind(fromExactJson(value), fromExactJson(behind) as PlacedBehind[])
}
