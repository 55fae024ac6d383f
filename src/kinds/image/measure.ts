import type { Flaw } from '../flaw.ts'
import type { Measure } from '../kind.ts'
import type { ImageLimits } from './limits.ts'
import type { Pixels } from './pixels.ts'

import pixelmatch from 'pixelmatch'

/** `error` is the share of pixels that differ. */
export interface ImageMeasure extends Measure {
  width: number
  height: number
  diffPixels: number
  /** Two sentences on where they are. */
  where: string[]
}

/** Red where pixels differ, and clear elsewhere. */
function diffMask(candidate: Pixels, reference: Pixels, limits: ImageLimits): Pixels & { diffPixels: number } {
  const { width, height } = reference
  const data = new Uint8Array(reference.data.length)
  const options = {
    threshold: limits.threshold ?? DEFAULT_THRESHOLD,
    includeAA: !limits.ignoreAntialiasing,
    diffMask: true,
  }
  return { data, width, height, diffPixels: pixelmatch(reference.data, candidate.data, data, width, height, options) }
}

export const DEFAULT_THRESHOLD = 0.1

/** The mask is for a caller that draws it. A measure is plain JSON, and cannot hold one. */
export interface ImageMeasuring extends ImageLimits {
  onMask?(mask: Pixels): void
}

export function measurePixels(candidate: Pixels, reference: Pixels, limits: ImageMeasuring): ImageMeasure | Flaw {
  const { width, height } = reference
  if (candidate.width !== width || candidate.height !== height) {
    return { flaw: `is ${candidate.width}×${candidate.height}, and the reference ${width}×${height}` }
  }
  const mask = diffMask(candidate, reference, limits)
  limits.onMask?.(mask)
  const { diffPixels } = mask
  const counted = { error: diffPixels / (width * height), width, height, diffPixels }
  if (diffPixels === 0) return { ...counted, where: [] }

  const { left, top, right, bottom, worst } = locate(candidate, reference, mask)
  const colour = ({ data }: Pixels): string => `rgba(${data.subarray(4 * worst, 4 * worst + 4).join(', ')})`
  const where = [
    `They lie within x ${left} to ${right} and y ${top} to ${bottom}, of ${width}×${height}.`,
    `The worst is at x ${worst % width}, y ${Math.floor(worst / width)}: reference ${colour(reference)}, candidate ${colour(candidate)}.`,
  ]
  return { ...counted, where }
}

function locate(candidate: Pixels, reference: Pixels, { data, width, height }: Pixels) {
  const found = { left: width, top: height, right: 0, bottom: 0, worst: 0 }
  let largest = 0
  for (let pixel = 0; pixel < width * height; pixel++) {
    if (data[4 * pixel + 3] === 0) continue
    found.left = Math.min(found.left, pixel % width)
    found.right = Math.max(found.right, pixel % width)
    found.bottom = Math.floor(pixel / width)
    found.top = Math.min(found.top, found.bottom)
    let distance = 0
    for (let at = 4 * pixel; at < 4 * pixel + 4; at++) distance += Math.abs(candidate.data[at]! - reference.data[at]!)
    if (distance > largest) [largest, found.worst] = [distance, pixel]
  }
  return found
}
