import { isRecord } from '../../base/errors.ts'
import { describeValue } from '../../base/text.ts'
import type { Flaw } from '../flaw.ts'
import { readFound } from '../found/measure.ts'

export interface Detection {
  label: string
  score: number
  box: { xmin: number; ymin: number; xmax: number; ymax: number }
}

type DetectionList = readonly Detection[]

/** One image's detections, or an array of those, or an object of them by case id. */
export type Detections =
  | DetectionList
  | readonly DetectionList[]
  | Readonly<Record<string, DetectionList>>
  | ReadonlyMap<string, DetectionList>

export const EDGES = ['xmin', 'ymin', 'xmax', 'ymax'] as const

export function readDetections(raw: unknown): Detection[] | Flaw {
  return readFound<Detection>(raw, 'detection', ({ label, score, box }) => {
    if (!isRecord(box)) return { flaw: `has ${describeValue(box)} as its box, not { ${EDGES.join(', ')} }` }
    const stray = EDGES.find((edge) => !Number.isFinite(box[edge]))
    if (stray) return { flaw: `has ${describeValue(box[stray])} as its ${stray}` }
    const { xmin, ymin, xmax, ymax } = box as Detection['box']
    if (xmax < xmin || ymax < ymin) return { flaw: 'has a box that ends before it starts' }
    if (score === undefined) return { flaw: 'has no score' }
    return { label, score, box: { xmin, ymin, xmax, ymax } } as Detection
  })
}
