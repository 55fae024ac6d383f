import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import sharp from 'sharp'
import { describe, expect, test } from 'vitest'
import { seededRandom } from '../../../../src/base/random.ts'
import { imageFixture as image } from '../../../../src/fixtures/image.ts'
import { compareImages } from '../../../../src/formats/image/compare-images.ts'
import { scratch } from '../../../support/project.ts'

const grey = (width, height, marks = {}) => ({
  data: Object.assign(new Uint8Array(width * height).fill(255), marks),
  width,
  height,
})
const decode = (png) => sharp(png).ensureAlpha().raw().toBuffer({ resolveWithObject: true })
const pixelAt = ({ data, info }, x, y) => [...data.subarray(4 * (y * info.width + x), 4 * (y * info.width + x) + 3)]

test('paths, buffers, data URLs and raw pixels are one image', async () => {
  const { png, dataUrl } = await image.shape('triangle', { color: 'teal', width: 40, height: 30 })
  const path = join(scratch({ 'a.png': png }), 'a.png')
  const rgb = await sharp(png).removeAlpha().raw().toBuffer({ resolveWithObject: true })
  const unaligned = Buffer.concat([Buffer.of(0), (await decode(png)).data]).subarray(1)
  const sources = [
    path,
    pathToFileURL(path),
    dataUrl,
    new Uint8Array(png).buffer,
    rgb,
    { data: unaligned, width: 40, height: 30 },
  ]
  for (const source of sources) await expect(source).toMatchImage(png, { threshold: 0 })
  await expect(await sharp(png).webp({ lossless: true }).toBuffer()).toMatchImage(path, { threshold: 0 })
  await expect((await image.shape('circle', { color: 'teal', width: 40, height: 30 })).png).not.toMatchImage(path)
})

test('greyscale and 16-bit files are read, and a photo is turned as its EXIF says', async () => {
  const pixels = grey(4, 2, { 0: 0 })
  const file = () => sharp(pixels.data, { raw: { width: 4, height: 2, channels: 1 } })
  for (const space of ['b-w', 'rgb16'])
    await expect(await file().toColourspace(space).png().toBuffer()).toMatchImage(pixels)
  await expect(await file().withMetadata({ orientation: 6 }).png().toBuffer()).toMatchImage(grey(2, 4, { 1: 0 }))
})

test('threshold and maxDiffRatio are the limits, and the ratio is inclusive', async () => {
  await expect(grey(10, 10, { 5: 250 })).toMatchImage(grey(10, 10))
  await expect(grey(10, 10, { 5: 250 })).not.toMatchImage(grey(10, 10), { threshold: 0 })
  await expect(grey(10, 10, { 5: 0, 27: 9, 40: 9 })).toMatchImage(grey(10, 10), { maxDiffRatio: 0.03 })
  const { message } = await compareImages(grey(10, 10, { 5: 9, 27: 0, 40: 9 }), grey(10, 10), { maxDiffRatio: 0.029 })
  expect(message).toMatchInlineSnapshot(`
    "3 of 100 pixels differ by more than the threshold of 0.1: their share 0.03 exceeds 0.029 (maxDiffRatio)

      They lie within x 0 to 7 and y 0 to 4, of 10×10.
      The worst is at x 7, y 2: reference rgba(255, 255, 255, 255), candidate rgba(0, 0, 0, 255).

      maxDiffRatio is 0.029. Smallest limit that passes: 0.03"
  `)
})

test('a smoothed edge counts unless ignoreAntialiasing is set', async () => {
  const edge = (middle) => ({
    data: Uint8Array.from({ length: 49 }, (_, at) => [0, 0, 0, middle, 255, 255, 255][at % 7]),
    width: 7,
    height: 7,
  })
  await expect(edge(60)).not.toMatchImage(edge(200))
  await expect(edge(60)).toMatchImage(edge(200), { ignoreAntialiasing: true })
})

test('a diff image is attached when the assertion fails, and only then', async ({ task, expect }) => {
  await expect(grey(8, 8)).toMatchImage(grey(8, 8))
  await expect(grey(8, 8, { 9: 0 })).not.toMatchImage(grey(8, 8))
  expect(task.annotations).toEqual([])
  await expect(expect(grey(8, 8, { 9: 0 })).toMatchImage(grey(8, 8))).rejects.toThrow(/1 of 64 pixels differs/)

  const [{ attachment }] = task.annotations as any
  const diff = await decode(Buffer.from(attachment.body, 'base64'))
  expect([1, 13, 25].map((x) => pixelAt(diff, x, 1))).toEqual([
    [255, 255, 255],
    [0, 0, 0],
    [255, 0, 0],
  ])
  expect((task.meta as any).modelGates.map(({ verdict }) => 'diffImage' in verdict)).toEqual([false, false, true])
})

test("the verdict's diff stays small, and still shows one differing pixel", async () => {
  const random = seededRandom(1)
  const noise = { data: Uint8Array.from({ length: 800 * 800 }, () => 100 + random.below(156)), width: 800, height: 800 }
  const { diffImage } = (await compareImages({ ...noise, data: noise.data.with(800 * 401 + 401, 0) }, noise)) as any
  expect(diffImage.length).toBeLessThanOrEqual(100_000)
  expect((await decode(Buffer.from(diffImage.split(',')[1], 'base64'))).data.includes(Buffer.of(255, 0, 0, 255))).toBe(
    true,
  )
})

test.for([
  [grey(2, 8), /the candidate is 2×8, and the reference 4×4/],
  [Buffer.from('not an image'), /cannot be decoded/],
  [Buffer.alloc(0), /is empty/],
  ['absent.png', /cannot read absent.png: no such file/],
  [{ data: new Uint8Array(15), width: 4, height: 4 }, /15 bytes/],
  [{ data: new Float32Array(16), width: 4, height: 4 }, /8-bit pixels/],
] as const)(
  'a broken candidate fails under .not too, and a broken reference throws (%#)',
  async ([source, message]) => {
    await expect(expect(source).toMatchImage(grey(4, 4))).rejects.toThrow(message)
    await expect(expect(source).not.toMatchImage(grey(4, 4))).rejects.toThrow(message)
    if (!message.source.includes('×'))
      await expect(compareImages(grey(4, 4), source as any)).rejects.toThrow(/^the reference/)
  },
)

test('limits that nothing could break, and values that are no image, throw', async () => {
  await expect(compareImages(grey(1, 1), grey(1, 1), { maxDiffRatio: 1 })).rejects.toThrow(/below 1/)
  await expect(compareImages(undefined as any, grey(1, 1))).rejects.toThrow(/the candidate must be a path/)
})

test('an animation is refused, since only its first frame would be compared', async () => {
  const frames = await Promise.all(['red', 'blue'].map(async (color) => (await image.solid(color)).png))
  const gif = await sharp(frames, { join: { animated: true } })
    .gif()
    .toBuffer()
  await expect(compareImages(gif, gif)).rejects.toThrow(/2 frames/)
})

describe('the image fixture', () => {
  test('draws solid colours and shapes', async () => {
    await expect((await image.solid('#102030', { width: 1, height: 1 })).dataUrl).toMatchImage(
      { data: Uint8Array.of(16, 32, 48), width: 1, height: 1 },
      { threshold: 0 },
    )
    for (const [shape, area] of [
      ['square', 1],
      ['circle', Math.PI / 4],
      ['triangle', 0.5],
    ] as const) {
      const { png } = await image.shape(shape, { color: 'red', background: 'blue' })
      const { diffRatio } = (await compareImages(png, (await image.solid('blue')).png)) as any
      expect(diffRatio).toBeCloseTo(0.65 * area, 1)
      expect(pixelAt(await decode(png), 112, 112)).toEqual([255, 0, 0])
    }
  })

  test('draws text as it is written, not as markup', async () => {
    const { png } = await image.text('<b>A & B</b>')
    await expect(png).not.toMatchImage((await image.solid('white')).png)
    await expect(png).not.toMatchImage((await image.text('A & B')).png)
  })

  test('refuses an unknown colour or shape', async () => {
    await expect(image.shape('circle', { color: 'reed' })).rejects.toThrow(/"reed" is not a CSS colour/)
    await expect(image.shape('star' as any)).rejects.toThrow(/"circle" or "square" or "triangle"/)
  })
})
