import { compareDetections, type DetectionLimits } from '../kinds/detections/index.ts'
import type { Detections } from '../kinds/detections/read.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

declare module 'vitest' {
  interface Matchers {
    /**
     * The received value, the candidate, has a box of the same label on each box of `reference`, and no others.
     *
     * @example
     * expect(await int8.detect(image)).toAgreeOnDetections(await fp32.detect(image), { minIou: 0.8 })
     */
    toAgreeOnDetections(reference: Detections, options?: DetectionLimits): Returned<this>
  }
}

export const toAgreeOnDetections = defineMatcher('toAgreeOnDetections', compareDetections)
