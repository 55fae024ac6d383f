import type { Samples } from '../samples.ts'

export default {
  outputs: [
    [0.52, 0.48, 0],
    [0.13, 0.24, 0.63],
    [0.16, 0.77, 0.07],
  ],
  drift: ([first, second, third]) => [first - 0.05, second + 0.05, third],
  broken: { NaN: [NaN, 0.48, 0], null: [0.52, 0.48, null], empty: [], short: [0.52, 0.48] },
  farthest: [0, 0, 1],
} satisfies Samples
