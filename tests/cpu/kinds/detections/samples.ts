import type { Samples } from '../samples.ts'

const found = (label: string, xmin: number, score = 0.98) => ({
  label,
  score,
  box: { xmin, ymin: 20, xmax: xmin + 90, ymax: 60 },
})

export default {
  outputs: [
    [found('cat', 0), found('cat', 200), found('remote', 100)],
    [found('dog', 30), found('bench', 120)],
    [found('car', 50), found('car', 150)],
  ],
  drift: ([first]) => [{ ...first, score: 0.9 }],
  broken: {
    NaN: [found('cat', NaN)],
    empty: {},
    'no box': [{ label: 'cat', score: 0.9 }],
    'no score': [found('cat', 0, NaN)],
  },
  farthest: [],
} satisfies Samples
