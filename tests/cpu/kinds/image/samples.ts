import type { Samples } from '../samples.ts'

const row = (...pixels: number[][]) => ({ data: Uint8Array.from(pixels.flat()), width: pixels.length, height: 1 })
const [red, green, blue, white] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 255],
]

export default {
  outputs: [row(red, green, blue), row(blue, red, white), row(green, blue, red)],
  drift: (image) => ({ ...image, data: image.data.map((byte: number, at: number) => (at < 3 ? 128 : byte)) }),
  broken: { NaN: { ...row(red, green, blue), width: NaN }, empty: row(), short: row(red, green) },
  farthest: row(blue, white, green),
} satisfies Samples
