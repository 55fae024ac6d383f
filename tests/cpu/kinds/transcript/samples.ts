import type { Samples } from '../samples.ts'

export default {
  outputs: ['Turn left at the next light.', 'It is -5 degrees outside!', 'Call Anna, and say hello.'],
  drift: (text: string) => `${text} Thanks`,
  broken: { NaN: NaN, empty: [], 'no text': { text: null } },
  farthest: '',
} satisfies Samples
