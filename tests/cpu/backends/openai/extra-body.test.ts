import { expect, test } from 'vitest'
import { openaiCompatible, runBackendAgreement } from '../../../../src/core.ts'
import { opened } from '../../../support/backends.ts'
import { scriptedServer } from './scripted-server.ts'

const make = (options: object) => () => openaiCompatible({ baseUrl: 'http://127.0.0.1/v1', model: 'mine', ...options })

test.for(['messages', 'prompt', 'input', 'query', 'texts'])('cannot replace or remove %s', (member) => {
  for (const value of [[{ role: 'system', content: 'Be brief.' }], undefined])
    expect(make({ extraBody: { [member]: value } })).toThrow(`extraBody cannot hold ${member}`)
  expect(make({ extraBody: { seed: 1, cache_salt: undefined } })).not.toThrow()
})

test('documents are for a chat template, and cannot replace those to rank', async () => {
  const routes = { '/v1/rerank': () => ({ results: [{ index: 0, score: 1 }] }) }
  const rank = async (extraBody: object) =>
    (await opened(await scriptedServer(routes, { extraBody }))).rank({ query: 'q', documents: ['a'] })
  await expect(rank({ documents: ['mine'] })).rejects.toThrow('extraBody cannot hold documents')
  expect(await rank({ raw_scores: true })).toEqual([1])
  expect(make({ extraBody: { documents: [{ title: 'a', text: 'b' }] } })).not.toThrow()
})

test('a system prompt is refused by name', () => {
  expect(make({ system: 'Be brief.' })).toThrow(/sends no system prompt/)
})

test('it reaches the requests that force a text, and cannot change what those measure', async () => {
  const side = (extraBody: object) =>
    scriptedServer(
      {
        '/v1/models': () => ({ data: [{ id: 'mine', meta: { n_ctx: 9, n_vocab: 2 } }] }),
        '/apply-template': () => ({ prompt: 'a' }),
        '/tokenize': () => ({ tokens: [1] }),
        '/detokenize': () => ({ content: 'a' }),
        '/completion': ({ prompt, lora, post_sampling_probs }) => {
          const top = post_sampling_probs ? 1 : lora ? 0.2 : 0.9
          const top_logprobs = [top, 1 - top].map((p, id) => ({ id, logprob: Math.log(p) }))
          return { tokens_evaluated: prompt.length, completion_probabilities: [{ top_logprobs }] }
        },
      },
      { serves: 'chat', extraBody },
    )
  const gate = async (extraBody: object) =>
    runBackendAgreement({
      reference: await side({}),
      candidate: await side(extraBody),
      texts: [[0, 1]],
      topTokens: 2,
      limits: { preset: 'port' },
    })
  expect((await gate({ lora: [{ id: 0, scale: 1 }] })).pass).toBe(false)
  expect((await gate({ post_sampling_probs: true })).pass).toBe(true)
})
