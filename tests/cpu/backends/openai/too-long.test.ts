// Only a server's word that the input is too long earns a skip.
import { describe, expect, test } from 'vitest'
import { runBackendAgreement } from '../../../../src/core.ts'
import { checksWith, opened } from '../../../support/backends.ts'
import { type Handler, scriptedServer } from './scripted-server.ts'

const top_logprobs = ['A', 'B'].map((token, at) => ({ token, logprob: -0.5 - at }))
const USES = [
  {
    task: 'classify',
    path: '/v1/chat/completions',
    serves: 'chat',
    reply: { choices: [{ logprobs: { content: [{ top_logprobs }] } }] },
    toCase: (state: string) => ({ state, options: ['x', 'y'] }),
  },
  {
    task: 'embed',
    path: '/v1/embeddings',
    serves: 'embeddings',
    reply: { data: [{ index: 0, embedding: [1, 2] }] },
    toCase: (text: string) => text,
  },
  {
    task: 'rank',
    path: '/v1/rerank',
    serves: 'rerank',
    reply: { results: [{ index: 0, score: 1 }] },
    toCase: (query: string) => ({ query, documents: ['one'] }),
  },
] as const

const saying = (message: string, more = {}) => ({ error: { message, ...more } })

const FAULTS: [number, object][] = [
  [408, saying('context deadline exceeded')],
  [400, saying('context deadline exceeded')],
  [200, saying('context deadline exceeded')],
  [200, saying('Context size has been exceeded.', { code: 500, type: 'server_error' })],
  [200, saying('Context size has been exceeded.')],
  [200, saying('the request exceeds the available context size of the busy slots', { code: 503 })],
  [400, saying('timed out: exceeded 30 s while loading the context window')],
  [403, saying('quota exceeded for long context models')],
  [404, saying('no worker with this maximum context length is running')],
  [500, saying('CUDA out of memory: the batch is too large to process')],
  [502, saying('the queue is too large to process')],
  [422, { detail: [{ msg: 'Extra inputs are not permitted', input: 'What is the maximum context length?' }] }],
  [200, { usage: { prompt_tokens: 0 } }],
  [200, { usage: { prompt_tokens: 1 } }],
]

const TOO_LONG: [number, object][] = [
  [400, saying('request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it')],
  [400, saying('input (600 tokens) is larger than the max context size (512 tokens). skipping')],
  [500, saying('input (600 tokens) is too large to process. increase the physical batch size')],
  [200, saying('the request exceeds the available context size', { code: 400 })],
  [400, { message: "This model's maximum context length is 512 tokens." }],
  [400, { detail: 'The prompt (length 600) is longer than the maximum model length of 512.' }],
  [400, saying("The input (600 tokens) is longer than the model's context length (512 tokens).")],
  [400, saying('Please reduce the length of the messages.', { code: 'context_length_exceeded' })],
  [400, { error: 'the prompt is longer than the context length currently available to the model' }],
  [200, { error: 'the input length exceeds the context length' }],
  [413, { error: 'Input validation error: `inputs` must have less than 512 tokens. Given: 534' }],
]

describe.for(USES)('$task', ({ task, path, serves, reply, toCase }) => {
  const healthy = { ...reply, usage: { prompt_tokens: 1000 } }
  async function gate(status: number, body: object) {
    const oddly: Handler = (request, response) =>
      JSON.stringify(request).includes('odd one') ? response.writeHead(status).end(JSON.stringify(body)) : healthy
    return runBackendAgreement({
      task,
      reference: await scriptedServer({ [path]: () => healthy }, { serves }),
      candidate: await scriptedServer({ [path]: oddly }, { serves }),
      cases: ['this is a plain one of many words', 'this is the odd one of many words'].map(toCase as any),
    })
  }

  test.for(FAULTS)('%d with %j is red', async ([status, body]) => {
    const result = await gate(status, body)
    expect([result.skipped, checksWith('failed', result)[0]]).toEqual([
      [],
      expect.stringContaining('the candidate failed on cases/1'),
    ])
  })

  test.for([...TOO_LONG, [200, { ...reply, usage: { prompt_tokens: 2 } }] as [number, object]])(
    '%d with %j is a skip',
    async ([status, body]) => {
      expect(await gate(status, body)).toMatchObject({ pass: true, skipped: [{ index: 1 }] })
    },
  )
})

test('a reply that counts no prompt token shows no cut, in a stream either', async () => {
  const usage = { prompt_tokens: 0 }
  const end = { choices: [{ delta: { content: 'a' }, finish_reason: 'stop' }], usage }
  const chat: Handler = ({ stream }, response) =>
    stream ? response.end(`data: ${JSON.stringify(end)}\n\n`) : { ...USES[0].reply, usage }
  const model = await opened(await scriptedServer({ '/v1/chat/completions': chat }))
  const fault = { name: 'Error', message: expect.stringContaining('gave no usage.prompt_tokens') }
  const options = ['x', 'y'].map((key) => ({ key, label: key }))
  await expect(model.classify({ state: 'a', options })).rejects.toMatchObject(fault)
  await expect(model.generate({ prompt: 'one two three four five six', maxTokens: 1 })).rejects.toMatchObject(fault)
})
