import { expect, test } from 'vitest'
import { runBackendAgreement } from '../../../../src/core.ts'
import { checksWith, opened } from '../../../support/backends.ts'
import { type Handler, scriptedServer } from './scripted-server.ts'

const messages = [
  { role: 'system', content: 'You answer for a parcel firm, in few words, and never guess a date.' },
  { role: 'user', content: 'Where is A17?' },
]
const plain = { messages, max_tokens: 20, temperature: 0 }
const tools = [{ type: 'function', function: { name: 'track', parameters: { type: 'object' } } }]
const call = { id: 'c1', type: 'function', function: { name: 'track', arguments: '{"id": "A17"}' } }

const replying = (choice: object = {}, usage: object = {}) => ({
  choices: [{ message: { role: 'assistant', content: 'On its way.' }, finish_reason: 'stop', ...choice }],
  usage: { prompt_tokens: 40, completion_tokens: 3, ...usage },
})

/** An open server with no log-probabilities, and the bodies that it was sent. */
async function serve(chat: Handler = () => replying(), options = {}, others: Record<string, Handler> = {}) {
  const sent: any[] = []
  const listening: Handler = (body, ...rest) => (sent.push(body), chat(body, ...rest))
  const routes = { '/v1/chat/completions': listening, ...others }
  return { sent, model: await opened(await scriptedServer(routes, { serves: 'chat', ...options })) }
}
const listed = (entry: object) => ({ '/v1/models': () => ({ data: [{ id: 'mine', ...entry }] }) })

test('a request goes as it is, and only a cold one has a cache flag', async () => {
  const { model, sent } = await serve(undefined, { extraBody: { user: 'qa' } })
  const request = { ...plain, tools, tool_choice: 'required', stop: ['\n'], response_format: { type: 'json_object' } }
  await model.chat(request)
  await model.chat(request, { cache: 'warm' })
  await model.chat(request, { cache: 'cold' })
  await model.chat(request, { cache: 'cold' })
  const body = { ...request, model: 'mine', user: 'qa' }
  const cold = { ...body, cache_prompt: false, cache_salt: expect.any(String) }
  expect(sent).toEqual([body, body, cold, cold])
  expect(sent[2].cache_salt).not.toBe(sent[3].cache_salt)
  expect([model.chatPrompt, model.specialTokens, model.topTokens]).toEqual([undefined, undefined, undefined])
})

test.for([
  [{ content: null, tool_calls: [call] }, undefined],
  [{ content: '', reasoning_content: 'Hmm' }, undefined],
  [
    { content: null, reasoning: 'Hmm', tool_calls: [] },
    { content: null, reasoning_content: 'Hmm' },
  ],
  [{ content: ['On', ' it'].map((text) => ({ type: 'text', text })) }, { content: 'On it' }],
])('the message %j is handed on', async ([message, read]) => {
  const usage = { prompt_tokens_details: { cached_tokens: 16 } }
  const { model } = await serve(() => replying({ message, finish_reason: 'length' }, usage))
  expect(await model.chat(plain)).toStrictEqual({
    message: read ?? message,
    finish_reason: 'length',
    usage: { prompt_tokens: 40, completion_tokens: 3, ...usage },
  })
})

test.for<[object, object, string]>([
  [{ tools: [] }, { tools }, 'tools'],
  [{ tools: undefined }, { tools }, 'tools'],
  [{ stop: ['.'] }, { stop: ['\n'] }, 'stop'],
  [{ max_tokens: 1 }, {}, 'max_tokens'],
  [{ n_predict: 1 }, {}, 'max_tokens'],
  [{ temperature: 1 }, {}, 'temperature'],
  [{ grammar: 'root ::= "a"' }, { response_format: { type: 'json_object' } }, 'response_format'],
  [{ n: 2 }, {}, 'n'],
  [{ stream: true }, {}, 'stream'],
])('extraBody %j may not overrule a request', async ([extraBody, members, name]) => {
  const { model, sent } = await serve(undefined, { extraBody })
  await expect(model.chat({ ...plain, ...members })).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(`${Object.keys(extraBody)[0]} would take the place of the request's ${name}`),
  })
  expect(sent).toEqual([])
})

test.for([
  ['vllm', { repeat_penalty: 1.1 }, "vllm ignores the request's repeat_penalty. Give repetition_penalty"],
  ['sglang', { grammar: 'root ::= "a"' }, "sglang ignores the request's grammar"],
] as const)('%s is not sent %j, which it would ignore', async ([owned_by, members, cause]) => {
  const { model, sent } = await serve(undefined, {}, listed({ owned_by }))
  await expect(model.chat({ ...plain, ...members })).rejects.toThrow(cause)
  await model.chat({ ...plain, repeat_penalty: 1, repetition_penalty: 1.1 })
  expect(sent).toMatchObject([{ repetition_penalty: 1.1 }])
})

test('a llama-server is sent reasoning_effort only if that reaches its prompt', async () => {
  const chat = async (render: Handler) => {
    const { model } = await serve(undefined, {}, { '/apply-template': render, '/tokenize': () => ({ tokens: [1] }) })
    return model.chat({ ...plain, reasoning_effort: 'low' })
  }
  expect(await chat((body) => ({ prompt: `${body.reasoning_effort}` }))).toHaveProperty('message')
  await expect(chat(() => ({ prompt: 'a' }))).rejects.toThrow("ignores the request's reasoning_effort")
})

test('extraBody may add to a request, or repeat it', async () => {
  const { model, sent } = await serve(undefined, { extraBody: { tools, temperature: 0, n: undefined } })
  await model.chat(plain)
  expect(sent).toEqual([{ ...plain, model: 'mine', tools }])
})

test("a strict API is asked again without the backend's members, and never without a case's", async () => {
  const strict: Handler = (body, response) => {
    const unknown = ['cache_prompt', 'cache_salt', 'max_tokens'].find((name) => name in body)
    const cure = unknown === 'max_tokens' ? ' Use max_completion_tokens.' : ''
    return unknown ? response.writeHead(400).end(`Unsupported parameter: ${unknown}.${cure}`) : replying()
  }
  const { model, sent } = await serve(strict)
  await model.chat(plain, { cache: 'cold' })
  expect(sent.at(-1)).toEqual({ model: 'mine', messages, temperature: 0, max_completion_tokens: 20 })
  await expect(model.chat({ ...plain, cache_salt: 'tenant' })).rejects.toThrow('Unsupported parameter: cache_salt')
})

test.for<[string, object]>([
  ['with no message', { choices: [] }],
  ['withheld its reply', replying({ finish_reason: 'content_filter' })],
  ['whose content is not text', replying({ message: { content: 7 } })],
  ['tool_calls that are not a list', replying({ message: { tool_calls: call } })],
])('says that the server answered or %s', async ([cause, reply]) => {
  await expect((await serve(() => reply)).model.chat(plain)).rejects.toThrow(cause)
})

test('a prompt that is too long, or was cut, does not fit', async () => {
  const tooLong = (cause: string) => ({ name: 'DoesNotFitError', message: expect.stringContaining(cause) })
  const small = await serve(undefined, { contextSize: 30 })
  await expect(small.model.chat(plain)).rejects.toMatchObject(tooLong('has 17 tokens, with 20 more'))
  expect(small.sent).toEqual([])
  const counted = await serve(undefined, { contextSize: 50 })
  await expect(counted.model.chat(plain)).rejects.toMatchObject(tooLong('has 40 tokens, with 20 more'))
  const cutting = await serve(() => replying({}, { prompt_tokens: 8 }))
  await expect(cutting.model.chat(plain)).rejects.toMatchObject(tooLong('it read 8 of 17'))
})

test('a system prompt that was dropped from a prompt that fits is red, and no skip', async () => {
  const side = (prompt_tokens: number) =>
    scriptedServer({ '/v1/chat/completions': () => replying({}, { prompt_tokens }) }, { contextSize: 512 })
  const gate = async (read: number) =>
    runBackendAgreement({ task: 'chat', reference: await side(40), candidate: await side(read), cases: [plain] })
  expect(await gate(40)).toMatchObject({ pass: true, method: 'replies' })
  const red = await gate(8)
  expect(red.skipped).toEqual([])
  expect(checksWith('failed', red).join()).toContain('left out a part of the conversation: it read 8 of 17')
})

test('what the model thought in an earlier turn need not be in the prompt', async () => {
  const thought = { role: 'assistant', content: `<think>${'so '.repeat(99)}</think>Soon.` }
  const { model } = await serve()
  expect(await model.chat({ ...plain, messages: [...messages, thought, messages[1]] })).toHaveProperty('message')
})

test('an image needs vision, and must add tokens', async () => {
  const content = [
    { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } },
    { type: 'text', text: 'What is it?' },
  ]
  const request = { ...plain, messages: [{ role: 'user', content }] }
  await expect((await serve()).model.chat(request)).rejects.toThrow('takes no images')
  const seeing = await serve(undefined, { vision: true })
  await seeing.model.chat(request)
  expect(seeing.sent[0].messages).toEqual(request.messages)
  const blind = await serve(() => replying({}, { prompt_tokens: 3 }), { vision: true })
  await expect(blind.model.chat(request)).rejects.toThrow('dropped an image')
})

test('a cold reply from the cache of a server that can avoid it is refused', async () => {
  const cached = () => replying({}, { prompt_tokens_details: { cached_tokens: 16 } })
  const { model } = await serve(cached, {}, listed({ max_model_len: 512 }))
  await expect(model.chat(plain, { cache: 'cold' })).rejects.toThrow('16 tokens from its cache when asked not to')
})

test.for([
  ['vllm', 'token_ids'],
  ['sglang', 'response_token_ids'],
])('%s gives its tokens, if they are as many as it wrote', async ([owned_by, member]) => {
  const tokensOf = async (ids: number[]) => {
    const chat: Handler = (body) => replying(body.return_token_ids && { [member]: ids })
    return (await (await serve(chat, {}, listed({ owned_by }))).model.chat(plain)).tokens
  }
  expect([await tokensOf([7, 8, 2]), await tokensOf([7, 8])]).toEqual([[7, 8, 2], undefined])
})

test("vLLM's prompt comes from /tokenize, or from a reply where that would miss a member", async () => {
  const render = (body: any, all: boolean) => [
    ...Buffer.from(`${body.tools ? 'T' : ''}${(all && body.reasoning_effort) || ''}|${body.messages.length}`),
  ]
  const { model } = await serve(
    (body) => ({ ...replying(), prompt_token_ids: body.return_token_ids ? render(body, true) : null }),
    {},
    {
      ...listed({ owned_by: 'vllm', max_model_len: 512 }),
      '/tokenize': (body) => ({
        tokens: body.messages ? render(body, false) : [...(body.add_special_tokens ? [1] : []), 97],
      }),
      '/detokenize': ({ tokens }) => ({ prompt: Buffer.from(tokens).toString() }),
    },
  )
  expect(await model.chatPrompt({ ...plain, tools })).toEqual({ text: 'T|2', tokens: [84, 124, 50] })
  expect((await model.chatPrompt({ ...plain, reasoning_effort: 'low' })).text).toBe('low|2')
  expect(model.specialTokens).toEqual({ bos: 1, addsBos: true })
})

test('a llama-server that samples on its GPU is not asked for log-probabilities, which would move that', async () => {
  const llama = (backend_sampling: boolean) =>
    serve(
      (body) => ({ ...replying(), __verbose: body.verbose && body.return_tokens && { tokens: [7, 8, 2] } }),
      {},
      {
        '/apply-template': () => ({ prompt: 'a' }),
        '/tokenize': () => ({ tokens: [1] }),
        '/props': () => ({ default_generation_settings: { params: { backend_sampling } } }),
      },
    )
  for (const onGpu of [true, false]) {
    const { model, sent } = await llama(onGpu)
    expect((await model.chat(plain)).tokens).toEqual([7, 8, 2])
    expect('logprobs' in sent[0]).toBe(!onGpu)
  }
})

test.for(['<think>', '[THINK]', '<|channel|>'])('a reply that starts with %s has no answer to score', async (token) => {
  const top_logprobs = Object.entries({ [token]: 0, A: -20, B: -21 }).map(([token, logprob]) => ({ token, logprob }))
  const logprobs = { content: [{ ...top_logprobs[0], top_logprobs }] }
  const { model } = await serve(() => replying({ message: { content: '' }, logprobs }))
  const options = ['x', 'y'].map((key) => ({ key, label: key }))
  await expect(model.classify({ state: 'late', options })).rejects.toThrow('gave only reasoning')
})

test('generate names reasoning that the server left in the text, unless an answer follows', async () => {
  const generate = async (content: string) => {
    const chunk = { ...replying(), choices: [{ delta: { content }, finish_reason: 'length' }] }
    const { model } = await serve((_, response) => response.end(`data: ${JSON.stringify(chunk)}\n\n`))
    return model.generate({ prompt: 'hi', maxTokens: 9 })
  }
  await expect(generate('<think>The user says')).rejects.toThrow('gave only reasoning')
  expect((await generate('<think>Hm</think>7H2K')).text).toContain('7H2K')
})

test.for([undefined, { prompt_tokens: 0, completion_tokens: 0 }])(
  'a gateway with the usage %j is held by its text',
  async (usage) => {
    const { model } = await serve(() => ({ ...replying(), usage }))
    const gateway = { name: 'gateway', open: () => ({ chat: model.chat }) }
    const gate = (reference: any) => runBackendAgreement({ task: 'chat', reference, candidate: gateway, cases: ['Hi'] })
    const { pass, notes } = await gate({ ...gateway, name: 'itself' })
    expect([pass, notes.join()]).toEqual([true, expect.stringContaining('the prompts were not compared')])
    expect((await gate({ name: 'other', open: () => ({ chat: () => 'Something else.' }) })).pass).toBe(false)
  },
)
