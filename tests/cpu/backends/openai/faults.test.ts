// A scripted server plants the faults that llama-server does not have, and answers as vLLM, SGLang and Ollama do.
import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { expect, test } from 'vitest'
import { openaiCompatible, probeModel, question, runBackendAgreement } from '../../../../src/core.ts'
import { solidPng } from '../../../../src/formats/solid-png.ts'
import { behindOf } from '../../../../src/kinds/distribution/behind.ts'
import { opened } from '../../../support/backends.ts'
import { type Handler, scriptedServer } from './scripted-server.ts'

const { tokenizer } = await probeModel()
const TEMPLATE_TOKENS = 30
const input = { state: 'a parcel is late', options: ['x', 'y'].map((key) => ({ key, label: key })) }
const questions = {
  one: question.choice('Which?', { x: null, y: null }),
  two: question.choice('And?', { x: null, y: null }),
}

const chatServer = (chat: Handler, options = {}, others: Record<string, Handler> = {}) =>
  scriptedServer({ '/v1/chat/completions': chat, ...others }, options)
const serve = async (...script: Parameters<typeof chatServer>) => opened(await chatServer(...script))

const textOf = ({ messages }: any): string =>
  messages.map(({ content }: any) => (typeof content === 'string' ? content : content.at(-1).text)).join('')
const usageOf = (body: any, most = Infinity) => ({
  prompt_tokens: Math.min(most, textOf(body).length + TEMPLATE_TOKENS),
})

function scored(body: any, top: Record<string, number | null> = { A: 0.6, B: 0.2 }, usage: object = usageOf(body)) {
  const top_logprobs = Object.entries(top).map(([token, p]) => ({ token, logprob: p && Math.log(p) }))
  return { choices: [{ logprobs: { content: [{ top_logprobs }] } }], usage }
}
const healthy: Handler = (body) => scored(body)
const event = (data: object) => `data: ${JSON.stringify(data)}\r\n\r\n`
const piece = (content: string, finish_reason: string | null = null) =>
  event({ choices: [{ delta: { content }, finish_reason }] })

test('sums an option over its spellings, and never takes a missing or null one as 0', async () => {
  const model = await serve((body) => scored(body, { A: 0.3, ' A': 0.3, ĠB: 0.2, Apple: 0.1 }))
  expect(await model.classify(input)).toEqual({ x: expect.closeTo(0.75), y: expect.closeTo(0.25) })
  const lacking = await serve((body) => scored(body, { The: 0.5, A: 0.25 }))
  await expect(lacking.classify(input)).rejects.toThrow(/left y \("B"\) out of its top 2 .*below 0.25.*"The"/)
  const overflowed = await serve((body) => scored(body, { A: null, B: 0.5 }))
  expect(await overflowed.classify(input)).toEqual({ x: NaN, y: NaN })
})

const withLogprobs = (body: any, top: Record<string, number>) => ({
  choices: [
    { logprobs: { content: [{ top_logprobs: Object.entries(top).map(([token, logprob]) => ({ token, logprob })) }] } },
  ],
  usage: usageOf(body),
})

test.for([-9999, -3.4e38, -290])(
  'log-probabilities that sampling has flattened to 0 and %d are refused',
  async (floor) => {
    const sampling =
      (p: number): Handler =>
      (body) =>
        body.temperature === 0 ? withLogprobs(body, { A: 0, B: floor, C: floor }) : scored(body, { A: p, B: 1 - p })
    const gate = async (options = {}) =>
      runBackendAgreement({
        reference: await chatServer(sampling(0.95), options),
        candidate: await chatServer(sampling(0.55), options),
        cases: [{ state: 'Is it raining?', options: ['yes', 'no'] }],
      })
    await expect(gate()).rejects.toThrow(/gave one token all the probability.*temperature: 1/)
    expect(await gate({ extraBody: { temperature: 1 } })).toMatchObject({
      pass: false,
      max_probability_error: expect.closeTo(0.4),
    })
  },
)

test('a sure model is not taken for a flattened one, and an option that sampling ruled out is unknown', async () => {
  const sure = await serve((body) => withLogprobs(body, { A: 0, B: -25, C: -9999 }))
  expect(await sure.classify(input)).toEqual({ x: expect.closeTo(1), y: expect.closeTo(Math.exp(-25), 15) })
  const filtered = await serve((body) => withLogprobs(body, { A: -0.1, The: -2.3, B: -9999 }))
  await expect(filtered.classify(input)).rejects.toThrow('left y ("B") out of its top 2 tokens')
})

test("hands on the share of the model's probability that the options held", async () => {
  const model = await serve((body) => scored(body, { '!': 0.999, A: 0.0007, B: 0.0003 }))
  for (const row of [await model.classify(input), ...(await model.classifyBatch([input]))]) {
    expect(row).toEqual({ x: expect.closeTo(0.7), y: expect.closeTo(0.3) })
    expect(behindOf(row)!.optionMass).toBeCloseTo(0.001, 9)
  }
})

test.for<[string, Handler]>([
  ['gave no top_logprobs', (body) => ({ choices: [{ logprobs: null }], usage: usageOf(body) })],
  ['gave no usage.prompt_tokens', (body) => scored(body, undefined, {})],
  ['something other than JSON: <html>', (_, response) => response.end('<html>')],
  ['answered 307', (_, response) => response.writeHead(307, { location: '/elsewhere' }).end()],
  ['closed the connection', (_, response) => void response.destroy()],
])('says that the server %s', async ([message, chat]) => {
  await expect((await serve(chat)).classify(input)).rejects.toThrow(message)
})

test('refuses a prompt that the server cut, even by less than its template', async () => {
  const model = await serve((body) => scored(body, undefined, usageOf(body, 200)), { tokenizer })
  expect(await model.classify({ ...input, state: 'x'.repeat(70) })).toHaveProperty('x')
  await expect(model.classify({ ...input, state: 'x'.repeat(90) })).rejects.toMatchObject({
    name: 'DoesNotFitError',
    message: expect.stringMatching(/cut the prompt: it read 200 of 21\d/),
  })
})

test('with no tokenizer at all, words show a cut, and the abilities that count are absent', async () => {
  const model = await serve((body) => scored(body, undefined, usageOf(body, 200)))
  await expect(model.classify({ ...input, state: 'word '.repeat(300) })).rejects.toThrow('cut the prompt')
  expect([model.tokenize, model.answer]).toEqual([undefined, undefined])
})

test.for([429, 503])('sends again after %i, a bounded number of times', async (status) => {
  const times: number[] = []
  const busy: Handler = (body, response) =>
    times.push(performance.now()) % 3 === 0
      ? scored(body)
      : response.writeHead(status, { 'retry-after': '0.4' }).end('busy')
  expect(await (await serve(busy)).classify(input)).toHaveProperty('x')
  expect(times[1] - times[0]).toBeGreaterThan(390)
  await expect((await serve(busy, { retries: 1 })).classify(input)).rejects.toThrow('after 2 attempts: busy')
  expect(times).toHaveLength(5)
})

test('does not send again after another error', async () => {
  let calls = 0
  const model = await serve((_, response) =>
    response.writeHead(500).end(JSON.stringify({ message: `call ${++calls}` })),
  )
  await expect(model.classify(input)).rejects.toThrow('answered 500 to /v1/chat/completions: call 1')
})

test('has at most `concurrency` requests under way', async () => {
  let [now, most] = [0, 0]
  const slow: Handler = async (body) => {
    most = Math.max(most, ++now)
    await sleep(50)
    now--
    return scored(body)
  }
  expect(await (await serve(slow, { concurrency: 3 })).classifyBatch(Array(10).fill(input))).toHaveLength(10)
  expect(most).toBe(3)
})

test('gives up on a reply that does not come, or a stream that stalls', async () => {
  const model = await serve((body, response) => void response.write(body.stream ? piece('a') : ''), { timeout: 1000 })
  const calls = [model.classify(input), model.generate({ prompt: 'hi', maxTokens: 5 })]
  await Promise.all(calls.map((call) => expect(call).rejects.toThrow('within 1,000 ms')))
})

test('times each streamed piece as it arrives, and leaves out a forced start that is sent back', async () => {
  const model = await serve(async (body, response) => {
    const bytes = Buffer.from(piece('It is:') + piece(' 東'))
    const middle = bytes.indexOf('東') + 1
    response.write(bytes.subarray(0, middle))
    await sleep(100)
    response.write(bytes.subarray(middle))
    await sleep(100)
    return response.end(`${piece('京', 'stop')}${event({ choices: [], usage: usageOf(body) })}data: [DONE]\n\n`)
  })
  const { text, promptTokens, tokenTimesMs } = await model.generate({
    prompt: 'hi',
    answerPrefix: 'It is:',
    maxTokens: 5,
  })
  expect([text, promptTokens]).toEqual([' 東京', 38])
  expect(tokenTimesMs!.map((ms, at) => ms > 95 * (at + 1))).toEqual([true, true])
})

test.for([
  [piece('a'), 'ended its stream before the reply was finished'],
  [piece('a') + event({ error: { message: 'CUDA out of memory' } }), 'CUDA out of memory'],
])('never takes part of a stream for the whole: %#', async ([stream, message]) => {
  const model = await serve((_, response) => response.end(stream))
  await expect(model.generate({ prompt: 'hi', maxTokens: 5 })).rejects.toThrow(message)
})

test('keeps the key out of every message, also when the server sends it back', async () => {
  const apiKey = 'sk-"secret"/0123456789'
  const extraBody = { api_key: 'secret', user: 'a-secret-2024' }
  const echoes: Handler[] = [
    (_, response, { headers }) =>
      response.writeHead(401).end(JSON.stringify({ error: { message: headers.authorization } })),
    (_, response, { headers }) => response.writeHead(500).end(JSON.stringify(headers)),
    (_, response, { headers }) => response.end(`${'x'.repeat(100)}${headers.authorization}`),
    (body) => scored(body, { [apiKey]: 1 }),
    (_, response, { headers }) => response.writeHead(500).end(JSON.stringify(headers).replaceAll('/', '\\/')),
    (_, response) => response.writeHead(500).end(apiKey.replaceAll('"', '&quot;').replace('/', '\\u002F')),
    (body, response) => response.writeHead(400).end(JSON.stringify([body.api_key, body.user])),
  ]
  for (const echo of echoes) {
    const error = await Promise.resolve((await serve(echo, { apiKey, extraBody })).classify(input)).catch(
      (caught) => caught,
    )
    expect(error.message).toContain('***')
    expect(inspect(error)).not.toContain('secret')
  }
})

test.for([
  [{ baseUrl: 'http://me:secret@127.0.0.1/v1' }, 'no credentials'],
  [{ baseUrl: 'http://127.0.0.1/v1?key=secret' }, 'no query'],
  [{ baseUrl: 'secret' }, 'ends in /v1'],
  [{ apiKey: 'secret\nkey' }, 'one line of ASCII'],
  [{ apikey: 'secret' }, 'Did you mean "apiKey"?'],
] as const)('refuses %o without showing it', ([options, message]) => {
  const make = () => openaiCompatible({ baseUrl: 'http://127.0.0.1/v1', model: 'mine', ...options })
  expect(make).toThrow(message)
  expect(make).not.toThrow('secret')
})

test.for(['prompt', 'text'])(
  'takes tokens and the context size from a server that detokenises to `%s`',
  async (member) => {
    const model = await serve(
      healthy,
      {},
      {
        '/v1/models': () => ({
          data: [
            { id: 'other', max_model_len: 9 },
            { id: 'mine', max_model_len: 512 },
          ],
        }),
        '/tokenize': ({ prompt, add_special_tokens = true }) => ({
          tokens: [...(add_special_tokens ? [1] : []), ...Buffer.from(prompt)],
        }),
        '/detokenize': ({ tokens }) => ({ [member]: Buffer.from(tokens).toString() }),
      },
    )
    expect([model.contextSize, await model.detokenize(await model.tokenize('né'))]).toEqual([512, 'né'])
  },
)

test('counts reuse from cached tokens, and says when there is no count or no way to turn the cache off', async () => {
  const ask = async (cached: (body: any) => number | undefined, mode: 'shared' | 'sequential') => {
    const chat: Handler = (body) =>
      scored(body, undefined, { ...usageOf(body), prompt_tokens_details: { cached_tokens: cached(body) } })
    return (await serve(chat, { tokenizer })).answer({ state: 'A document.', questions, mode })
  }
  const salted = (body: any) => (body.cache_salt ? undefined : 16)
  const [shared, sequential] = [await ask(salted, 'shared'), await ask(salted, 'sequential')]
  expect([shared.documentTokens, sequential.evaluatedTokens - shared.evaluatedTokens]).toEqual([22, 32])
  await expect(ask(() => undefined, 'shared')).rejects.toThrow('--enable-prompt-tokens-details')
  await expect(ask(() => 16, 'sequential')).rejects.toThrow('from its cache when asked not to')
})

test('sends an image as a data URL, counts its tokens, and notices when it is dropped', async () => {
  const request = {
    state: 'A document.',
    questions,
    images: [solidPng(2, 2, [255, 0, 0])],
    mode: 'sequential' as const,
  }
  const seeing: Handler = (body) => {
    const isPng = body.messages[0].content[0].image_url?.url.startsWith('data:image/png;base64,iVBOR')
    return scored(body, undefined, { prompt_tokens: usageOf(body).prompt_tokens + (isPng ? 64 : 0) })
  }
  expect((await (await serve(seeing, { tokenizer, vision: true })).answer(request)).documentTokens).toBe(22 + 64)
  await expect((await serve(healthy, { tokenizer, vision: true })).answer(request)).rejects.toThrow('dropped an image')
  await expect((await serve(seeing, { tokenizer })).answer(request)).rejects.toThrow('takes no images')
})

test.for([{ finish_reason: 'content_filter' }, { message: { content: null, refusal: 'I cannot help.' } }])(
  'a reply with %j is no answer, whatever its probabilities',
  async (withheld) => {
    const model = await serve((body) => ({ ...scored(body), choices: [{ ...scored(body).choices[0], ...withheld }] }))
    await expect(model.classify(input)).rejects.toThrow('withheld its reply')
  },
)

test('a reply that a stop word ended is named, and so is the cause of a missing use', async () => {
  const stopped = { choices: [{ finish_reason: 'stop', message: { content: '' } }] }
  const model = await serve((body) => ({ ...stopped, usage: usageOf(body) }))
  await expect(model.classify(input)).rejects.toThrow('a stop word')

  const backend = await chatServer(healthy)
  const gate = runBackendAgreement({ task: 'embed', reference: backend, candidate: backend, cases: ['a', 'b'] })
  await expect(gate).rejects.toThrow(/lacks what this gate needs: embed.*404/)
})

test('extraBody cannot name another model', async () => {
  await expect(chatServer(healthy, { extraBody: { model: 'other' } })).rejects.toThrow('extraBody names another model')
})

test('a streamed reply that a content filter ended is no answer either', async () => {
  const model = await serve((body, response) =>
    response.end(piece('7H2K', 'content_filter') + event({ choices: [], usage: usageOf(body) }) + 'data: [DONE]\n\n'),
  )
  await expect(model.generate({ prompt: 'the code?', maxTokens: 9 })).rejects.toThrow('withheld its reply')
})
