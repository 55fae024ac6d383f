import type { Samples } from '../samples.ts'

const TEXTS = ['Turn left at the next light.', 'It is -5 degrees outside!', 'Call Anna, and say hello.']
const timed = (text: string, end = 2) => ({ text, chunks: [{ text: 'a chunk', timestamp: [0, end] }] })

export default {
  outputs: TEXTS.map((text) => timed(text)),
  drift: ({ text }: { text: string }) => timed(`${text} Thanks`, 2.25),
  broken: { NaN: NaN, empty: [], 'no text': { text: null }, 'no times': TEXTS[0] },
  farthest: timed('', 30),
} satisfies Samples
