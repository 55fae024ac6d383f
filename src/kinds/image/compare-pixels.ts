import pixelmatch from 'pixelmatch'
import { formatCount, plural, roundUp } from '../../base/text.ts'
import { atMost, broken, type BrokenVerdict } from '../../base/verdict.ts'
import type { ImageLimits, ImageVerdict } from './limits.ts'
import type { Pixels } from './pixels.ts'

/** `mask` comes with a failure: red where pixels differ, and clear elsewhere. */
export function comparePixels(
  candidate: Pixels,
  reference: Pixels,
  { threshold = 0.1, maxDiffRatio = 0, ignoreAntialiasing = false }: ImageLimits,
): { verdict: ImageVerdict | BrokenVerdict; mask?: Pixels } {
  const { width, height } = reference
  if (candidate.width !== width || candidate.height !== height) {
    const sizes = `the candidate is ${candidate.width}×${candidate.height}, and the reference ${width}×${height}`
    return { verdict: broken(sizes) }
  }

  const mask = { data: new Uint8Array(reference.data.length), width, height }
  const options = { threshold, includeAA: !ignoreAntialiasing, diffMask: true }
  const diffPixels = pixelmatch(reference.data, candidate.data, mask.data, width, height, options)
  const diffRatio = diffPixels / (width * height)
  const pass = atMost(diffRatio, maxDiffRatio)
  const figures = { pass, compared: true as const, width, height, diffPixels, diffRatio }
  const share = `${formatCount(diffPixels)} of ${plural(width * height, 'pixel')}`
  const headline = `${share} differ${diffPixels === 1 ? 's' : ''} by more than the threshold of ${threshold}`
  if (pass) return { verdict: { ...figures, message: headline } }

  const { left, top, right, bottom, worst } = locate(candidate, reference, mask)
  const colour = ({ data }: Pixels): string => `rgba(${data.subarray(4 * worst, 4 * worst + 4).join(', ')})`
  const message = [
    headline,
    '',
    `  They lie within x ${left} to ${right} and y ${top} to ${bottom}, of ${width}×${height}.`,
    `  The worst is at x ${worst % width}, y ${Math.floor(worst / width)}: reference ${colour(reference)}, candidate ${colour(candidate)}.`,
    '',
    `  maxDiffRatio is ${maxDiffRatio}. ${roundUp(diffRatio) < 1 ? `Smallest limit that passes: ${roundUp(diffRatio)}` : 'Hardly any pixel matches.'}`,
  ].join('\n')
  return { verdict: { ...figures, message }, mask }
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
