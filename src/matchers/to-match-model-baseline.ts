import type { BaselineOptions } from './baseline/options.ts'
import { defineAsyncMatcher } from './define-matcher.ts'
import { loadSide } from './side.ts'

export const toMatchModelBaseline = defineAsyncMatcher(
  'toMatchModelBaseline',
  async function (candidate: unknown, name: string, options: BaselineOptions) {
    const { matchBaseline } = await import('./baseline/match.ts')
    return matchBaseline(await loadSide(), this, candidate, name, options)
  },
)

declare module 'vitest' {
  interface Matchers {
    /**
     * The outputs are within the limits of a committed file in `__baselines__`, beside the test. A missing baseline
     * fails, and is written unless this is CI. `-u` rewrites those that are out of their limits.
     *
     * @example
     * await expect(probabilities).toMatchModelBaseline('routing', { kind: 'distribution', maxError: 0.01 })
     */
    toMatchModelBaseline(name: string, options: BaselineOptions): Promise<void>
  }
}
