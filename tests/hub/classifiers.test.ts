import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { onnx, python, runBackendAgreement } from '../../src/core.ts'
import { checksWith } from '../support/backends.ts'
import { exportedModel, REPOSITORIES, withoutExporter } from '../support/exported-models.ts'
import { ROOT } from '../support/project.ts'
import { scriptWith, without } from '../support/python.ts'

test('a text classifier in ONNX agrees with PyTorch', async ({ skip }) => {
  skip(...withoutExporter())
  const cases = readFileSync(join(ROOT, 'examples', 'hub', 'cases.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ suite }) => suite === 'emotion')
    .map((row) => ({
      ...row,
      options: ['positive', 'negative'],
      expected: row.expected === 'joy' ? 'positive' : 'negative',
    }))
  const result = await runBackendAgreement({
    reference: python.transformers({ model: REPOSITORIES.classify }),
    candidate: onnx({ model: await exportedModel('classify') }),
    cases,
    batchSize: 8,
    limits: { maxError: 1e-3 },
  })
  expect(checksWith('failed', result)).toEqual([])
  expect(result.accuracy!.candidate).toBeGreaterThan(0.7)
})

test('an image classifier in ONNX agrees with PyTorch, and not with a wrong normalisation', async ({ skip }) => {
  skip(...withoutExporter())
  skip(...without('PIL'))
  const script = scriptWith(`
import io
import numpy, torch, transformers
from PIL import Image
from model_gates import serve

class ResNet:
    vision = True

    def __init__(self, context):
        self.model = transformers.AutoModelForImageClassification.from_pretrained("${REPOSITORIES.image}").eval()

    def classify(self, state, options, images):
        # The pictures' shorter side is already 256, so the crop is all there is to do.
        picture = Image.open(io.BytesIO(images[0])).convert("RGB").crop((48, 16, 272, 240))
        pixels = (numpy.asarray(picture) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        with torch.no_grad():
            logits = self.model(torch.tensor(pixels).float().permute(2, 0, 1)[None]).logits[0]
        return logits[[self.model.config.label2id[option["key"]] for option in options]].softmax(0)

serve(ResNet)
`)
  const drawings = [
    '<circle cx="160" cy="128" r="90" fill="orange"/>',
    '<circle cx="160" cy="128" r="90" fill="white" stroke="black" stroke-width="8"/><path d="M160 60v68h45" fill="none" stroke="black" stroke-width="7"/>',
    '<rect x="50" y="60" width="220" height="140" fill="white" stroke="grey"/><path d="M50 60l110 80l110-80" fill="none" stroke="grey" stroke-width="3"/>',
  ]
  const cases = await Promise.all(
    drawings.map(async (drawing) => {
      const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="320" height="256"><rect width="320" height="256" fill="#9bc"/>${drawing}</svg>`
      return {
        state: { text: '', images: [await sharp(Buffer.from(svg)).png().toBuffer()] },
        options: ['orange', 'wall clock', 'envelope'],
      }
    }),
  )
  const model = await exportedModel('image')
  const against = (image = {}) =>
    runBackendAgreement({ reference: python({ script }), candidate: onnx({ model, image }), cases })
  expect(checksWith('failed', await against())).toEqual([])
  expect((await against({ mean: [0, 0, 0], std: [1, 1, 1] })).pass).toBe(false)
})
