import { rule } from '../../base/options.ts'
import { atLeast, type BrokenVerdict } from '../../base/verdict.ts'
import { figure } from '../../base/view.ts'
import { byCase, compare } from '../compare.ts'
import { type FoundLimits, type FoundVerdict, judgingFound } from '../found/criterion.ts'
import { foundFaults } from '../found/faults.ts'
import { type FoundMeasure, isOneList, measureFound } from '../found/measure.ts'
import type { Fault, Kind } from '../kind.ts'
import { type Detection, type Detections, EDGES, readDetections } from './read.ts'

export interface DetectionLimits extends FoundLimits {
  /** Two boxes of one label match when their intersection is at least this share of their union. Default 0.9. */
  minIou?: number
}
export type DetectionVerdict = FoundVerdict

type Box = Detection['box']

const DEFAULT_MIN_IOU = 0.9

/** Labelled boxes in an image. */
export const kind: Kind<Detection[], FoundMeasure, DetectionLimits> = {
  ...judgingFound({
    kind: 'detections',
    matcher: 'toAgreeOnDetections',
    check: 'agrees on detections',
    one: 'box',
    many: 'boxes',
    // The lowest score alone would not do: where every box is sure, it would excuse them all.
    threshold: (lowest) => Math.min(0.5, lowest),
    settings: {
      minIou: {
        default: DEFAULT_MIN_IOU,
        range: rule('a number above 0, up to 1', (value) => typeof value === 'number' && value > 0 && value <= 1),
        help: 'The overlap at which two boxes match (default 0.9)',
      },
    },
  }),
  read: readDetections,
  readCases: (raw) => byCase(raw, isOneList(raw), readDetections),
  measure: (candidate, reference, { minIou = DEFAULT_MIN_IOU }) =>
    measureFound(candidate, reference, {
      closeness(ours, theirs) {
        const share = iou(ours.box, theirs.box)
        return atLeast(share, minIou) ? share : 0
      },
      start: ({ box }) => box.xmin,
      // Two boxes overlap no more than their widths do. The thousandth is for rounding.
      reach: ({ box }) => Math.max(0, box.xmax - box.xmin) * (1.001 / minIou - 1),
      placeOf: ({ box }) => `[${EDGES.map((edge) => figure(box[edge]).replace(',', '')).join(' ')}]`,
    }),
  faults: () => ({
    ...foundFaults<Detection>(),
    'x and y swapped': moved(({ xmin, ymin, xmax, ymax }) => ({ xmin: ymin, ymin: xmin, xmax: ymax, ymax: xmax })),
    'boxes moved by a third': moved((box) => {
      const shift = (box.xmax - box.xmin) / 3
      return { ...box, xmin: box.xmin + shift, xmax: box.xmax + shift }
    }),
  }),
}

export const comparisons = { toAgreeOnDetections: compareDetections }

/** Does the candidate find the reference's boxes, and no others? This is `toAgreeOnDetections` without a test runner. */
export function compareDetections(
  candidate: unknown,
  reference: Detections,
  limits: DetectionLimits = {},
): DetectionVerdict | BrokenVerdict {
  return compare(kind, candidate, reference, limits)
}

function iou(a: Box, b: Box): number {
  // Two boxes without area would give 0 / 0.
  if (EDGES.every((edge) => a[edge] === b[edge])) return 1
  const area = ({ xmin, ymin, xmax, ymax }: Box): number => Math.max(0, xmax - xmin) * Math.max(0, ymax - ymin)
  const shared = area({
    xmin: Math.max(a.xmin, b.xmin),
    ymin: Math.max(a.ymin, b.ymin),
    xmax: Math.min(a.xmax, b.xmax),
    ymax: Math.min(a.ymax, b.ymax),
  })
  return shared && shared / (area(a) + area(b) - shared)
}

function moved(move: (box: Box) => Box): Fault<Detection[]> {
  return (detections) => detections.map((one) => ({ ...one, box: move(one.box) }))
}
