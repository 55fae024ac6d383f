import { isRecord } from '../../base/errors.ts'
import type { BrokenVerdict } from '../../base/verdict.ts'
import { measureLone } from '../../kinds/compare.ts'
import { type Flaw, isFlaw } from '../../kinds/flaw.ts'
import { kind, samePixels } from '../../kinds/image/index.ts'
import type { ImageLimits, ImageVerdict } from '../../kinds/image/limits.ts'
import type { ImageMeasuring } from '../../kinds/image/measure.ts'
import type { Pixels } from '../../kinds/image/pixels.ts'
import { sideBySide } from '../../kinds/image/side-by-side.ts'
import { judge } from '../../kinds/judge.ts'
import { limitsFor } from '../../kinds/limits.ts'
import { refuseSameBuffer } from '../../kinds/same-buffer.ts'
import { toBase64 } from '../raw-bytes.ts'

/** Both travel inside a shard's report. The first is 100 kB as a data URL. */
const MAX_BYTES = { inVerdict: 74_000, attached: 4_000_000 }

/** Node and a browser each read and write image files in their own way. */
export interface ImageFiles {
  readPixels(source: unknown): Promise<Pixels | Flaw>
  encodePng(pixels: Pixels): Uint8Array | Promise<Uint8Array>
}

export interface DrawnVerdict {
  verdict: ImageVerdict | BrokenVerdict
  /** Draws the verdict's `diffImage` again, as large as an attachment may be. */
  drawDiff?: () => Promise<Uint8Array>
}

export async function compareAndDraw(
  files: ImageFiles,
  candidate: unknown,
  reference: unknown,
  limits: ImageLimits,
): Promise<DrawnVerdict> {
  const drawn = await judgeAndDraw(files, candidate, reference, limits)
  // Raw pixels are what a canvas or a runtime draws over. The bytes of a file are not.
  if (isRecord(reference)) refuseSameBuffer(drawn.verdict, candidate, reference)
  return drawn
}

/** The same for a baseline, which also holds an image to itself. */
export async function judgeAndDraw(
  files: ImageFiles,
  candidate: unknown,
  reference: unknown,
  limits: ImageLimits,
): Promise<DrawnVerdict> {
  const resolved = limitsFor(kind, samePixels, limits)
  const [expected, actual] = [await files.readPixels(reference), await files.readPixels(candidate)]
  let mask: Pixels
  const measuring: ImageMeasuring = { ...limits, onMask: (found) => void (mask = found) }
  const verdict = judge(kind, samePixels, measureLone(kind, actual, expected, measuring), resolved) as
    | ImageVerdict
    | BrokenVerdict
  if (verdict.pass || !verdict.compared || isFlaw(expected) || isFlaw(actual)) return { verdict }
  const draw = (maxBytes: number): Promise<Uint8Array> => drawWithin(files, maxBytes, expected, actual, mask)
  return {
    verdict: { ...verdict, diffImage: pngDataUrl(await draw(MAX_BYTES.inVerdict)) },
    drawDiff: () => draw(MAX_BYTES.attached),
  }
}

export function pngDataUrl(png: Uint8Array): string {
  return `data:image/png;base64,${toBase64(png)}`
}

async function drawWithin(
  files: ImageFiles,
  maxBytes: number,
  reference: Pixels,
  candidate: Pixels,
  mask: Pixels,
): Promise<Uint8Array> {
  // Few pictures take under a byte a pixel, so larger sizes are not tried.
  let shrink = Math.ceil(Math.sqrt((mask.width * mask.height) / maxBytes))
  for (;;) {
    const png = await files.encodePng(sideBySide(reference, candidate, mask, shrink))
    if (png.length <= maxBytes) return png
    shrink = Math.ceil(shrink * Math.sqrt(png.length / maxBytes))
  }
}
