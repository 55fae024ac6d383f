import type { FullVerdict } from '../../base/verdict.ts'

export interface ImageLimits {
  /** How far a pixel's colour may move, where 1 is the distance from black to white. Default 0.1. */
  threshold?: number
  /** The share of pixels that may move further. Default 0. */
  maxDiffRatio?: number
  /** Passes over pixels that look like smoothed edges. Default false, since fine texture looks like them too. */
  ignoreAntialiasing?: boolean
}

export interface ImageVerdict extends FullVerdict<'maxDiffRatio'> {
  compared: true
  width: number
  height: number
  diffPixels: number
  diffRatio: number
  /** On a failure, a PNG data URL of at most 100 kB: the reference, the candidate and their difference. */
  diffImage?: string
}
