import { expect, test } from 'vitest'
import { llamaCpp, probeModel, runSharedDocument } from '../../../../src/core.ts'

test('a conversation that outgrows its first context keeps its cache', async () => {
  const backend = llamaCpp({ model: (await probeModel()).gguf, threads: 1 })
  const conversation = ['Handler: ', `${'. '.repeat(1150)}And what is the Deadline: `]
  const state = 'A note was filed. Handler: Bea from the billing desk. Deadline: Friday at noon, or sooner.'
  const scenarios = [{ name: 'long turn', state, conversation }]
  const { checks, replies } = await runSharedDocument({ backend, scenarios, checks: ['conversation'] })
  expect(checks).toMatchObject([{ status: 'passed' }])
  expect(replies[1]).toMatchObject({ warm: 'Friday at noon, ', regret: 0 })
  expect(replies[1].prompt_tokens).toBeGreaterThan(2304)
})
