import type { Samples } from '../samples.ts'

const span = (label: string, start: number, score = 0.98) => ({ label, start, end: start + 4, score })

export default {
  outputs: [
    [span('PER', 0), span('LOC', 10), span('ORG', 20)],
    [span('ORG', 3), span('PER', 12)],
    [span('LOC', 5), span('LOC', 15)],
  ],
  drift: ([first]) => [{ ...first, score: 0.9 }],
  broken: {
    NaN: [span('PER', 0, NaN)],
    empty: {},
    backwards: [{ label: 'PER', start: 4, end: 0 }],
    unnamed: [{ start: 0, end: 4 }],
  },
  farthest: [],
} satisfies Samples
