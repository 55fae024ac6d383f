import { expect, test } from 'vitest'
import { runBackendAgreement } from '../../../../src/core.ts'
import { checksWith } from '../../../support/backends.ts'
import { scriptedServer } from './scripted-server.ts'

const listing = (logprob: number | null) => [
  {
    top_logprobs: [
      { id: 1, logprob },
      { id: 2, logprob: -2 },
    ],
  },
]

const llamaServer = (change = {}) =>
  scriptedServer(
    {
      '/v1/models': () => ({ data: [{ id: 'mine', meta: { n_ctx: 4, n_vocab: 9 } }] }),
      '/apply-template': () => ({ prompt: 'a' }),
      '/completion': ({ prompt }) => ({
        tokens_evaluated: prompt.length,
        completion_probabilities: listing(-0.5),
        ...change,
      }),
      '/tokenize': () => ({ tokens: [1] }),
      '/detokenize': ({ tokens }) => ({ content: tokens.join() }),
    },
    { serves: 'chat' },
  )

const gate = async (change = {}, texts = [[1, 2, 3]]) =>
  runBackendAgreement({
    reference: await llamaServer(),
    candidate: await llamaServer(change),
    texts,
    topTokens: 2,
    limits: { preset: 'port' },
  })

test('each position is compared, and a text that leaves no room for a reply is skipped', async () => {
  expect(
    await gate({}, [
      [1, 2, 3],
      [1, 2, 3, 4],
      [3, 2, 1],
    ]),
  ).toMatchObject({ pass: true, checked: 6, skipped: [{ index: 1 }] })
})

test.for([
  [{ tokens_evaluated: 1 }, 'was given 2 tokens, and does not report that it read them all'],
  [{ completion_probabilities: [] }, 'gave no top_logprobs'],
  [{ completion_probabilities: listing(null) }, 'has NaN at token 1'],
] as const)('a reply with %j is red', async ([change, cause]) => {
  expect(checksWith('failed', await gate(change)).join()).toContain(cause)
})
