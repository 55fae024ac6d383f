import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { smolLm2Gguf } from '../../scripts/smollm2.ts'
import { llamaCpp, runBackendAgreement } from '../../src/core.ts'
import { checksWith, keptOpen } from '../support/backends.ts'
import { ROOT } from '../support/project.ts'

const texts = [readFileSync(join(ROOT, 'examples', 'hub', 'texts.txt'), 'utf8').slice(0, 700)]
const f16 = await smolLm2Gguf('F16')
const [reference, q8] = [f16, await smolLm2Gguf('Q8_0')].map((model) => keptOpen(llamaCpp({ model })))
afterAll(() => Promise.all([reference.release(), q8.release()]))

const gate = (candidate, topTokens?: number) =>
  runBackendAgreement({ reference, candidate, texts, topTokens, limits: { preset: '8-bit' } })

test('on Q8_0, the top 256 give the same flips and largest error as whole rows, and most of the KL', async () => {
  const [exact, top] = [await gate(q8), await gate(q8, 256)]
  const share = top.mean_kl! / exact.mean_kl!
  console.log({ positions: top.checked, share, exact: exact.measured, top: top.measured })
  expect(share).toBeGreaterThan(0.88)
  expect(share).toBeLessThan(1)
  expect(top).toMatchObject({ checked: exact.checked, choice_agreement: exact.choice_agreement })
  expect(top.choice_agreement).toBeLessThan(top.checked)
  expect(top.max_probability_error).toBeCloseTo(exact.max_probability_error!, 4)
})

test('the same model measures 0, and a Q4_0 KV cache is red', async () => {
  // The candidate lists more tokens, so the two rests differ by the rounding of llama.cpp's float32 sum.
  const none = { pass: true, mean_kl: expect.closeTo(0, 7), max_probability_error: 0 }
  expect(await gate(reference, 256)).toMatchObject(none)
  const result = await gate(llamaCpp({ model: f16, kvType: 'q4_0' }), 256)
  expect(checksWith('failed', result).join()).toContain('is within probability')
})
