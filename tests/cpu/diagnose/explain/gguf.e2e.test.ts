import { join } from 'node:path'
import { expect, test } from 'vitest'
import { explainDisagreement, llamaCpp } from '../../../../src/core.ts'
import { quantized, WITHOUT_LLAMA_QUANTIZE } from '../../../support/llama-quantize.ts'
import { scratch } from '../../../support/project.ts'
import { type TinyLlama, writeTinyLlama } from '../../../support/tiny-llama.ts'

const write = (changes?: TinyLlama) => writeTinyLlama(join(scratch(), 'model.gguf'), changes)
const load = (model: string) => llamaCpp({ model, threads: 1, contextSize: 64 })
const side = async (changes?: TinyLlama) => load(await write(changes))
const GATE = {
  texts: ['We paid twice. Please refund one.'],
  limits: { maxMeanKl: 1e-4, maxError: false, maxFlipRate: false },
} as const

test('the differences of a GGUF file are ranked by what each does alone', async () => {
  const candidate = await side({
    keys: { 'llama.context_length': ['u32', 100], 'llama.rope.freq_base': ['f32', 10] },
    edits: { 'blk.0.ffn_up.weight': (values) => values.map((value) => 1.01 * value) },
  })
  const { causes, notes } = await explainDisagreement({ ...GATE, reference: await side(), candidate })
  expect(causes[0]).toMatchObject({ where: 'llama.rope.freq_base', share: expect.closeTo(1, 1) })
  expect(causes.slice(1)).toMatchObject([{ where: 'blk.0.ffn_up.weight' }, { where: 'llama.context_length', share: 0 }])
  expect(notes.join()).not.toContain('not tried')
})

test('a harmless difference does not take the blame for the quantization', async ({ skip }) => {
  skip(...WITHOUT_LLAMA_QUANTIZE)
  const source = await write({ keys: { 'llama.context_length': ['u32', 100] } })
  const [reference, candidate] = [await side(), load(quantized(source, 'Q4_0'))]
  expect((await explainDisagreement({ ...GATE, reference, candidate })).causes).toMatchObject([
    { where: 'the rest of the model', share: 1 },
    { where: 'llama.context_length', share: 0 },
  ])
})
