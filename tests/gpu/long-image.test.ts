import { test } from 'vitest'
import { describeSharedDocument, python } from '../../src/index.ts'

const model = process.env.MODEL_GATES_VISION_MODEL
const NAME = 'an image with 31,500 tokens of text shares a cache'

if (model) {
  describeSharedDocument(NAME, {
    gpu: true,
    backend: python.transformers({ model, dtype: 'auto' }),
    scenarios: ['long-image'],
  })
} else {
  test(NAME, ({ skip }) => skip('name a vision model with a context of 32,768 or more in MODEL_GATES_VISION_MODEL'))
}
