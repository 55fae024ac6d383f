import type { Samples } from '../samples.ts'

export default {
  outputs: [Float32Array.of(1, -2, 3, 0.5), Float32Array.of(0.5, 4, -1, 2), Float32Array.of(-3, 0.25, 2, 1)],
  drift: (vector: Float32Array) => vector.map((value, at) => 1.05 * value + 0.2 * at),
  broken: {
    NaN: Float32Array.of(1, NaN, 3, 0.5),
    empty: [],
    zeros: new Float32Array(4),
    short: Float32Array.of(1, -2, 3),
    'token states': { data: Float32Array.of(1, -2, 3, 0.5), dims: [1, 1, 4] },
  },
  farthest: Float32Array.of(-1, 2, -3, -0.5),
} satisfies Samples
