import type { Samples } from '../samples.ts'

const scores = (step: number) => Array.from({ length: 13 }, (_, at) => ((at * step) % 13) / 2 - 3)

export default {
  outputs: [scores(1), scores(5), scores(8)],
  // The tenth and the eleventh change places.
  drift: (all: number[]) => all.map((score) => (score === -1.5 ? -2.25 : score)),
  broken: { NaN: scores(1).with(4, NaN), empty: [], short: scores(1).slice(1), infinite: scores(1).with(0, -Infinity) },
  farthest: scores(1).map((score) => -1e9 * score),
} satisfies Samples
