import type { SpeedOptions } from '../base/speed.ts'
import { defineAsyncMatcher } from './define-matcher.ts'

declare module 'vitest' {
  interface Matchers {
    /**
     * The received function, the candidate, takes at most `maxRatio` times as long as `reference`. The two run in turn
     * until the interval of their ratio is clear of the limit. At `timeBudget` it fails as inconclusive.
     *
     * @example
     * await expect(() => int8.run(feeds)).toBeNoSlowerThan(() => fp32.run(feeds), { maxRatio: 0.8 })
     */
    toBeNoSlowerThan(reference: () => unknown, options?: SpeedOptions): Promise<void>
  }
}

export const toBeNoSlowerThan = defineAsyncMatcher(
  'toBeNoSlowerThan',
  async (candidate: () => unknown, reference: () => unknown, options?: SpeedOptions) =>
    (await import('../base/speed.ts')).compareSpeed(candidate, reference, options),
)
