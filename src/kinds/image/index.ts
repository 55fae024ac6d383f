import { is, rule } from '../../base/options.ts'
import { largest } from '../../base/statistics.ts'
import { countOf, paragraphs, printable, roundUp } from '../../base/text.ts'
import { breachOf } from '../describe.ts'
import { inFirst, swappedRows } from '../faults.ts'
import type { Criterion, Fault, Kind } from '../kind.ts'
import type { ImageLimits, ImageVerdict } from './limits.ts'
import { DEFAULT_THRESHOLD, type ImageMeasure, measurePixels } from './measure.ts'
import { type Pixels, toRgba } from './pixels.ts'

// At 1, nothing could fail.
const belowOne = rule('a number from 0 to below 1', (value) => value !== 1 && is.fraction(value) === undefined)

export const samePixels: Criterion<ImageMeasure, Required<ImageLimits>> = {
  matcher: 'toMatchImage',
  check: 'matches the image',
  limits: {
    maxDiffRatio: {
      bound: 'max',
      default: 0,
      required: true,
      range: belowOne,
      help: "The share of an image's pixels that may differ (default 0)",
      of: (images) => largest(images, ({ error }) => error),
    },
  },
  settings: {
    threshold: { default: DEFAULT_THRESHOLD, range: belowOne },
    ignoreAntialiasing: { default: false, range: is.boolean },
  },
  describe(judged) {
    const { measures, limits, breaches } = judged
    const { id, width, height, diffPixels, error, where } = measures.reduce((one, other) =>
      other.error > one.error ? other : one,
    )
    const figures = { width, height, diffPixels, diffRatio: error } satisfies Partial<ImageVerdict>
    const share = `${id === undefined ? '' : `in case ${printable(id)}, `}${countOf(diffPixels, width * height, 'pixel')}`
    const headline = `${share} differ${diffPixels === 1 ? 's' : ''} by more than the threshold of ${limits.threshold}`
    if (breaches.size === 0) return { message: headline, figures }
    const advice =
      roundUp(error) < 1 ? `Smallest limit that passes: ${breaches.get('maxDiffRatio')}` : 'Hardly any pixel matches.'
    return {
      message: paragraphs(
        `${headline}: ${breachOf(judged, 'maxDiffRatio', 'their share')}`,
        where.map((line) => `  ${line}`),
        `  maxDiffRatio is ${limits.maxDiffRatio}. ${advice}`,
      ),
      figures,
    }
  },
}

/** Raw pixels. Its comparison is in formats/image, which decodes files first. */
export const kind: Kind<Pixels, ImageMeasure, ImageLimits> = {
  criteria: [samePixels],
  read: toRgba,
  measure: measurePixels,
  faults: () => ({
    'a black image': inFirst(changing((data, at) => (at % 4 === 3 ? data[at]! : 0))),
    'swapped rows': swappedRows(({ width, height }) => `${width}×${height}`),
    'red and blue swapped': changing((data, at) => data[at + [2, 0, -2, 0][at % 4]!]!),
  }),
  view: (verdict) => [
    'diffImage' in verdict && {
      type: 'image',
      title: 'Reference, candidate and difference',
      dataUrl: String(verdict.diffImage),
    },
  ],
}

export const comparisons = {}

function changing(byteAt: (data: Uint8Array, at: number) => number): Fault<Pixels> {
  return (pixels) => ({ ...pixels, data: pixels.data.map((_, at) => byteAt(pixels.data, at)) })
}
