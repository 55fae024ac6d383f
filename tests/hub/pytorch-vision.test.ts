import { join } from 'node:path'
import { afterAll, beforeEach, expect, test } from 'vitest'
import { type Image, python, question, runSharedDocument } from '../../src/core.ts'
import { solidPng } from '../../src/formats/solid-png.ts'
import { checksWith, keptOpen, opened } from '../support/backends.ts'
import { scratch } from '../support/project.ts'
import { without } from '../support/python.ts'

const missing = without('torch', 'transformers', 'PIL')
beforeEach(({ skip }) => skip(...missing))

// By default SmolVLM enlarges any image and cuts it into 17 tiles. One holds all of a 224 x 224 image.
const backend = keptOpen(
  python.transformers({
    model: 'hf:HuggingFaceTB/SmolVLM-256M-Instruct',
    processorOptions: { do_image_splitting: false },
  }),
)
afterAll(() => backend.release())

function report({ scenarios }: Awaited<ReturnType<typeof runSharedDocument>>) {
  console.table(scenarios, ['document_tokens', 'input_tokens', 'sequential_input_tokens', 'max_probability_delta'])
}

test('SmolVLM answers alike about the red image, with a shared cache and without', async () => {
  const result = await runSharedDocument({ backend, scenarios: ['image'], checks: ['agreement', 'reuse'] })
  report(result)
  expect(checksWith('passed', result)).toHaveLength(3)
  expect(result.pass).toBe(true)
})

// The choice cannot show this: the model picks the last letter whatever the colour.
test('its yes or no follows the image, given as bytes or as a path', async () => {
  const model = await opened(backend)
  const isRed = async (image: Image) => {
    const state = 'A customer sent this image as a sample of the paint that they want.'
    const questions = { red: question.noul('Is the image red?') }
    const { answers } = await model.answer({ state, images: [image], questions, mode: 'shared' })
    return answers.red.probabilities.yes > 0.5
  }
  const blue = join(scratch({ 'blue.png': solidPng(224, 224, [0, 0, 255]) }), 'blue.png')
  expect([await isRed(solidPng(224, 224, [255, 0, 0])), await isRed(blue)]).toEqual([true, false])
})

// SMOLVLM_TOKENS=7900 fills the model's context, which takes minutes on a CPU.
test('the same holds with a long text after the image', async () => {
  const longDocumentTokens = Number(process.env.SMOLVLM_TOKENS ?? 2200)
  const result = await runSharedDocument({ backend, scenarios: ['long-image'], longDocumentTokens })
  report(result)
  expect(checksWith('passed', result)).toHaveLength(4)
  expect(result.pass).toBe(true)
  expect(result.scenarios[0].document_tokens).toBeGreaterThan(longDocumentTokens)
})
