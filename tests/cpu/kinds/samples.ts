/** What `every-kind.test.ts` needs of a kind. It is the default export of `samples.ts` in that kind's folder here. */
export interface Samples {
  /** Three or more sound outputs that differ. */
  outputs: unknown[]
  /** The output as a slightly wrong model gives it: enough to break each limit at its tightest. */
  drift(output: any): unknown
  /** Candidates for the first output that must never pass: with NaN in them, empty, or short of a part. */
  broken: Record<string, unknown>
  /** A candidate for the first output that is as far from it as can be. */
  farthest: unknown
}
