/** Rows of red, green and blue bytes. */
export interface RgbImage {
  data: Uint8Array
  width: number
  height: number
}

const sinc = (x: number): number => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x))

/** Each with the distance at which it ends. */
const FILTERS = {
  box: [0.5, (x) => Number(x > -0.5 && x <= 0.5)],
  bilinear: [1, (x) => Math.max(0, 1 - Math.abs(x))],
  hamming: [1, (x) => (Math.abs(x) < 1 ? sinc(x) * (0.54 + 0.46 * Math.cos(Math.PI * x)) : 0)],
  bicubic: [
    2,
    (signed) => {
      const x = Math.abs(signed)
      return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? -0.5 * (((x - 5) * x + 8) * x - 4) : 0
    },
  ],
  lanczos: [3, (x) => (Math.abs(x) < 3 ? sinc(x) * sinc(x / 3) : 0)],
} satisfies Record<string, [support: number, weight: (x: number) => number]>

export type ResampleFilter = keyof typeof FILTERS | 'nearest'

const ONE = 2 ** 22

/** Resizes as Pillow 13 does: in fixed point, rounding after each axis. sharp's kernels give other pixels. */
export function resample(image: RgbImage, width: number, height: number, filter: ResampleFilter): RgbImage {
  const heightFirst = image.height - height > Math.max(0, 2 * (image.width - width))
  const sizes = heightFirst ? [image.width, height, width, height] : [width, height]
  return sizes.reduce((done, size) => turned(done, size, filter), image)
}

/** Resizes each row to `size`, and writes it as a column. */
function turned({ data, width, height }: RgbImage, size: number, filter: ResampleFilter): RgbImage {
  const result = new Uint8Array(size * height * 3)
  for (let x = 0; x < size; x++) {
    const [first, weights] = weightsAt(x, width, size, filter)
    for (let y = 0; y < height; y++) {
      for (let channel = 0; channel < 3; channel++) {
        const from = (y * width + first) * 3 + channel
        let total = ONE / 2
        for (let at = 0; at < weights.length; at++) total += data[from + 3 * at]! * weights[at]!
        result[(x * height + y) * 3 + channel] = Math.max(0, Math.min(255, Math.floor(total / ONE)))
      }
    }
  }
  return { data: result, width: height, height: size }
}

function weightsAt(x: number, from: number, to: number, filter: ResampleFilter): [first: number, weights: number[]] {
  const centre = (x + 0.5) * (from / to)
  if (filter === 'nearest' || from === to) return [Math.floor(centre), [ONE]]
  const [support, weight] = FILTERS[filter]
  const spread = Math.max(1, from / to)
  const first = Math.max(0, Math.trunc(centre - support * spread + 0.5))
  const end = Math.min(from, Math.trunc(centre + support * spread + 0.5))
  const weights = Array.from({ length: end - first }, (_, at) => weight((first + at - centre + 0.5) / spread))
  const total = weights.reduce((sum, one) => sum + one)
  return [first, weights.map((one) => Math.trunc((one / total) * ONE + (one < 0 ? -0.5 : 0.5)))]
}
