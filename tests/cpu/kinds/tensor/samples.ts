import type { Samples } from '../samples.ts'

const named = (...values: number[]) => ({ hidden: Float32Array.from(values), pooled: Float32Array.of(values[0], 1) })

export default {
  outputs: [named(1, -2, 3), named(0.5, 4, -1), named(-3, 0.25, 2)],
  drift: ({ hidden }) => named(...Array.from(hidden, (value: number, at) => value + 0.03 * at)),
  broken: { NaN: named(1, NaN, 3), empty: {}, 'no values': named(), short: { hidden: Float32Array.of(1, -2, 3) } },
  farthest: named(-1, Infinity, -3),
} satisfies Samples
