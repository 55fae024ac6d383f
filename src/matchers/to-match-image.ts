import type { ImageSource } from '../formats/image/read-pixels.ts'
import type { ImageLimits } from '../kinds/image/limits.ts'
import { attachDiff } from './attach-diff.ts'
import { defineAsyncMatcher } from './define-matcher.ts'
import { loadSide } from './side.ts'

export const toMatchImage = defineAsyncMatcher(
  'toMatchImage',
  async function (candidate: unknown, reference: ImageSource, limits: ImageLimits = {}) {
    const { compareAndDraw } = await import('../formats/image/judge-images.ts')
    return attachDiff(this, await compareAndDraw((await loadSide()).images, candidate, reference, limits))
  },
)

declare module 'vitest' {
  interface Matchers {
    /**
     * The two images have one size, and their pixels look alike. Each is a path, a data URL, encoded bytes or
     * `{ data, width, height }`. A failure attaches a diff image to the test.
     *
     * @example
     * await expect(png).toMatchImage('reference.png', { maxDiffRatio: 0.01 })
     */
    toMatchImage(reference: ImageSource, limits?: ImageLimits): Promise<void>
  }
}
