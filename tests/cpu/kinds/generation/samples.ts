import type { Samples } from '../samples.ts'

const scored = (first: string, other: string, chance = 0.52) => ({
  text: `${first}!`,
  tokens: [first, '!'],
  logprobs: [{ [first]: Math.log(chance), [other]: Math.log(1 - chance) }, { '!': -0.1 }],
})

export default {
  outputs: [scored('yes', 'no'), scored('red', 'blue'), scored('up', 'down')],
  drift: ({ tokens: [first], logprobs: [top] }) => scored(Object.keys(top)[1], first, 0.55),
  broken: { NaN: scored('yes', 'no', NaN), empty: '', 'no tokens': [], short: { text: 'yes!', logprobs: [-0.1] } },
  farthest: scored('left', 'right', 1),
} satisfies Samples
