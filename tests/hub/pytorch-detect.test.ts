import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { python, runBackendAgreement, type TransformersOptions } from '../../src/core.ts'
import { answeringOnce, checksWith, opened } from '../support/backends.ts'
import { changing, editedCheckpoint } from '../support/checkpoints.ts'
import { writePhotographs } from '../support/media.ts'
import { pythonJson, without } from '../support/python.ts'

const missing = without('torch', 'transformers', 'timm', 'skimage')
beforeEach(({ skip }) => skip(...missing))

const DETR = 'facebook/detr-resnet-50'
// A quarter of the pixels that its files ask for, to save time.
const size = { shortest_edge: 400, longest_edge: 666 }
const detr = (options: Partial<TransformersOptions> = {}) =>
  python.transformers({ model: DETR, processorOptions: { size }, ...options })
const reference = answeringOnce(detr())
const folder = mkdtempSync(join(tmpdir(), 'model-gates-'))
let photographs: string[]
beforeAll(() => void (photographs = missing[0] ? [] : writePhotographs(folder, 12)))
afterAll(async () => {
  await reference.release()
  rmSync(folder, { recursive: true })
})

const gate = (candidate: ReturnType<typeof detr>, limits: object, cases = photographs) =>
  runBackendAgreement({ task: 'detect', reference, candidate, cases, limits })

test("boxes and classes are those of Transformers' pipelines", async () => {
  const photograph = photographs[1]
  const theirs = pythonJson(
    `from transformers import AutoImageProcessor, pipeline
processor = AutoImageProcessor.from_pretrained("${DETR}", size=given["size"])
result = {
    "boxes": pipeline("object-detection", "${DETR}", image_processor=processor)(given["photograph"], threshold=0.2),
    "classes": pipeline("image-classification", "timm/resnet18.a1_in1k")(given["photograph"]),
}`,
    { photograph, size },
  )
  // The pipeline drops the fraction of a pixel.
  const boxes = (await (await opened(detr({ threshold: 0.2 }))).detect(photograph)).map(({ label, score, box }) => ({
    label,
    score: expect.closeTo(score, 4),
    box: Object.fromEntries(Object.entries(box).map(([edge, at]) => [edge, Math.trunc(at) || 0])),
  }))
  expect(theirs.boxes).toEqual(boxes)
  expect(boxes.map(({ label }) => label)).toContain('cup')
  expect(await (await opened(reference)).detect(photograph)).toHaveLength(
    theirs.boxes.filter(({ score }) => score > 0.5).length,
  )

  const { classify, labels } = await opened(python.transformers({ model: 'timm/resnet18.a1_in1k' }))
  const options = labels.map((key) => ({ key, label: key }))
  const row = (await classify({ state: '', images: [photograph], options })) as number[]
  for (const { label, score } of theirs.classes) expect(row[labels.indexOf(label)]).toBeCloseTo(score, 5)
  await expect(classify({ state: 'text', options })).rejects.toThrow('takes one image a case')
})

test('int8 is red on the default limits, and green on its preset', async () => {
  const candidate = answeringOnce(detr({ quantization: 'int8' }))
  const [strict, preset] = [await gate(candidate, {}), await gate(candidate, { preset: '8-bit' })]
  await candidate.release()
  console.log(strict.measured, preset.measured)
  expect(strict).toMatchObject({ pass: false, checked: 12 })
  expect(checksWith('failed', preset)).toEqual([])
})

test.for([
  [
    'boxes that lie to the right',
    { weights: changing(/bbox_predictor.layers.2.bias/, (value, at) => value + (at ? 0 : 1)) },
  ],
  ['a preprocessor that does not rescale', { json: { 'preprocessor_config.json': { do_rescale: false } } }],
] as const)('a checkpoint with %s is red on that preset', async ([, edits]) => {
  const result = await gate(
    detr({ model: editedCheckpoint(DETR, edits) }),
    { preset: '8-bit' },
    photographs.slice(0, 4),
  )
  console.log(checksWith('failed', result).join('\n'))
  expect(checksWith('failed', result)).toEqual([expect.stringContaining('agrees on detections')])
})
