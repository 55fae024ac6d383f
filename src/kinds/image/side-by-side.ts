import type { Pixels } from './pixels.ts'

const GAP = 4
const RED = Uint8Array.of(255, 0, 0, 255)

/** The reference, the candidate, and the differences in red over a faded reference, each shrunk `shrink` times. */
export function sideBySide(reference: Pixels, candidate: Pixels, mask: Pixels, shrink: number): Pixels {
  const [panel, height] = [Math.ceil(mask.width / shrink), Math.ceil(mask.height / shrink)]
  const width = 3 * panel + 2 * GAP
  const data = new Uint8Array(4 * width * height)
  const place = (index: number, x: number, y: number): number => 4 * (y * width + index * (panel + GAP) + x)

  for (let y = 0; y < height; y++) {
    for (let x = 0; x < panel; x++) {
      const from = 4 * shrink * (y * mask.width + x)
      const faded = 230 + reference.data[from + 1]! / 10
      for (let channel = 0; channel < 4; channel++) {
        data[place(0, x, y) + channel] = reference.data[from + channel]!
        data[place(1, x, y) + channel] = candidate.data[from + channel]!
        data[place(2, x, y) + channel] = channel < 3 ? faded : 255
      }
    }
  }
  // Every differing pixel is marked, so that shrinking cannot hide one.
  for (let pixel = 0; pixel < mask.width * mask.height; pixel++) {
    if (mask.data[4 * pixel + 3] === 0) continue
    data.set(RED, place(2, Math.floor((pixel % mask.width) / shrink), Math.floor(pixel / mask.width / shrink)))
  }
  return { data, width, height }
}
