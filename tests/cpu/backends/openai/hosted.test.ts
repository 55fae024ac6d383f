// Scripted from what LM Studio and the hosted APIs are reported to answer.
import { expect, test } from 'vitest'
import { openaiCompatible } from '../../../../src/core.ts'
import { opened } from '../../../support/backends.ts'
import { type Handler, scriptedServer } from './scripted-server.ts'

const input = { state: 'a parcel is late', options: ['x', 'y'].map((key) => ({ key, label: key })) }
const request = { prompt: 'hi', maxTokens: 7 }
const forced = { ...request, answerPrefix: 'It is' }
const top_logprobs = Object.entries({ A: 0.6, B: 0.2 }).map(([token, p]) => ({ token, logprob: Math.log(p) }))

/** A token is a character. A message after the first costs `perMessage` more. */
function chat({
  written = { content: 'A' } as object,
  perMessage = 0,
  cached_tokens = 0,
  model = 'mine',
} = {}): Handler {
  return ({ messages, stream }, response) => {
    const costs = messages.map(({ content }, at) => Math.max(0, content.length + at * perMessage))
    const usage = { prompt_tokens: costs.reduce((a, b) => a + b, 9), prompt_tokens_details: { cached_tokens } }
    const choice = { [stream ? 'delta' : 'message']: written, logprobs: { content: [{ top_logprobs }] } }
    const reply = { model, choices: [{ ...choice, finish_reason: 'length' }], usage }
    return stream ? response.end(`data: ${JSON.stringify(reply)}\n\n`) : reply
  }
}
const serve = async (handler: Handler, options = {}, others: Record<string, Handler> = {}) =>
  opened(await scriptedServer({ '/v1/chat/completions': handler, ...others }, options))

const LM_STUDIO: Record<string, Handler> = {
  '*': (_, __, { method, url }) => ({ error: `Unexpected endpoint or method. (${method} ${url})` }),
}

test('LM Studio opens, though it answers every unknown path with a 200', async () => {
  const model = await serve(chat({ model: 'mine:2' }), {}, LM_STUDIO)
  expect(await model.classify(input)).toEqual({ x: expect.closeTo(0.75), y: expect.closeTo(0.25) })
  expect(await model.generate(request)).toEqual({ text: 'A', promptTokens: 11 })
  expect([model.embed, model.rank]).toEqual([undefined, undefined])
  expect(model.abilityNotes.generate).toContain('cannot be asked to avoid its prompt cache')
})

test('LM Studio may not answer with another model, where a hosted API may name a dated one', async () => {
  const swapped = await serve(chat({ model: 'resident' }), {}, LM_STUDIO)
  await expect(swapped.classify(input)).rejects.toThrow('was asked for "mine", and answered with "resident"')
  await expect(swapped.generate(request)).rejects.toThrow('answered with "resident"')
  expect(await (await serve(chat({ model: 'mine-2026-01-01' }))).classify(input)).toHaveProperty('x')
})

test("LM Studio's refusal of a long prompt is one, also in place of a stream", async () => {
  const error = 'The number of tokens to keep from the initial prompt is greater than the context length.'
  const model = await serve(() => ({ error }), {}, LM_STUDIO)
  await expect(model.generate(request)).rejects.toMatchObject({ name: 'DoesNotFitError' })
})

test.for(['/v1beta/openai/', '/v1/openai', ''])(
  'an address may end in "%s", and nothing is asked outside it',
  async (path) => {
    const base = `${path.replace(/\/$/, '')}/`
    const asked: string[] = []
    const absent: Handler = (_, response, { url }) => (asked.push(url!), response.writeHead(404).end())
    const model = await opened(await scriptedServer({ [`${base}chat/completions`]: chat(), '*': absent }, {}, path))
    expect(await model.classify(input)).toHaveProperty('x')
    expect(asked).toContain(`${base}models`)
    expect(asked.filter((url) => !url.startsWith(base))).toEqual([])
  },
)

test('a wrong address is named as the cause', async () => {
  const bare = await opened(await scriptedServer({ '/v1/chat/completions': chat(), ...LM_STUDIO }, {}, ''))
  await expect(bare.classify(input)).rejects.toThrow('to /chat/completions. Check baseUrl')
  expect(() => openaiCompatible({ baseUrl: 'http://127.0.0.1/v1/chat/completions', model: 'mine' })).toThrow(
    'ends in /v1',
  )
})

const KNOWN = [
  'model',
  'messages',
  'temperature',
  'logprobs',
  'top_logprobs',
  'stream',
  'stream_options',
  'max_completion_tokens',
]
const REFUSALS: Record<string, (names: string[]) => [number, object]> = {
  OpenAI: (names) => [400, { error: { message: `Unrecognized request arguments supplied: ${names.join(', ')}` } }],
  Gemini: ([name]) => [400, [{ error: { message: `Invalid JSON payload received. Unknown name "${name}"` } }]],
  Pydantic: ([name]) => [422, { detail: [{ loc: ['body', name], msg: 'Extra inputs are not permitted' }] }],
}

function strict(refusal: (typeof REFUSALS)[string], bodies: any[] = []): Handler {
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
  return (body, response, incoming) => {
    bodies.push(body)
    const unknown = Object.keys(body).filter((name) => !KNOWN.includes(name))
    if (unknown.length === 0) return chat()(body, response, incoming)
    const [status, said] =
      unknown.join() === 'max_tokens'
        ? [400, { error: { message } }]
        : refusal(unknown.filter((name) => name !== 'max_tokens'))
    return response.writeHead(status).end(JSON.stringify(said))
  }
}

test.for(Object.keys(REFUSALS))(
  'members that %s refuses are left out from then on, and the limit is renamed',
  async (name) => {
    const bodies: any[] = []
    const model = await serve(strict(REFUSALS[name], bodies))
    expect(await model.classifyBatch([input, input, input])).toHaveLength(3)
    bodies.length = 0
    await model.classify(input)
    await model.generate(request)
    expect(bodies.map((body) => body.max_completion_tokens)).toEqual([1, 7])
  },
)

test("the user's own members are never left out", async () => {
  const model = await serve(strict(REFUSALS.OpenAI), { extraBody: { cache_salt: 'mine' } })
  await expect(model.classify(input)).rejects.toThrow(/supplied: cache_salt$/)
})

test('a refusal that only repeats the request changes no later one', async () => {
  const bodies: any[] = []
  const model = await serve((body, response, incoming) =>
    bodies.push(body) && body.messages[0].content === 'bad'
      ? response.writeHead(400).end(`Unsupported input in ${JSON.stringify(body)}`)
      : chat()(body, response, incoming),
  )
  await expect(model.generate({ ...request, prompt: 'bad' })).rejects.toThrow('Unsupported input')
  await model.generate(request)
  expect(bodies.at(-1)).toMatchObject({ cache_prompt: false, chat_template_kwargs: { enable_thinking: false } })
})

test.for([
  ['ends that turn', 4],
  ['drops it', -99],
] as const)('a forced start is refused where the server %s', async ([, perMessage]) => {
  const model = await serve(chat({ perMessage }))
  await expect(model.generate(forced)).rejects.toThrow(/does not continue a forced start.*answerPrefix: ''/)
  expect(await model.generate(request)).toHaveProperty('text', 'A')
  expect(await (await serve(chat())).generate(forced)).toMatchObject({ text: 'A', promptTokens: 16 })
})

test('a server that shows its prompts is held to them', async () => {
  const generate = async (end: string) => {
    const routes: Record<string, Handler> = {
      '/apply-template': ({ messages }) => ({ prompt: messages.map(({ content }) => content + end).join('') }),
      '/tokenize': () => ({ tokens: [1] }),
    }
    return (await serve(chat(), {}, routes)).generate(forced)
  }
  await expect(generate('<|im_end|>\n')).rejects.toThrow('does not continue a forced start')
  expect(await generate('')).toHaveProperty('text', 'A')
})

test.for(['reasoning', 'reasoning_content'])('a reply that holds only %s is named as that', async (member) => {
  const thinking = await serve(chat({ written: { content: '', [member]: 'Hm' } }))
  await expect(thinking.generate(request)).rejects.toThrow('gave only reasoning')
  await expect(thinking.classify(input)).rejects.toThrow('gave only reasoning')
  expect(await (await serve(chat({ written: { content: 'A', [member]: 'Hm' } }))).generate(request)).toHaveProperty(
    'text',
    'A',
  )
})

test('Ollama is told not to think in its own words', async () => {
  const thinksUnlessTold: Handler = (body, ...rest) =>
    chat(body.reasoning_effort === 'none' ? {} : { written: { reasoning: 'Hm' } })(body, ...rest)
  const model = await serve(thinksUnlessTold, {}, { '/api/version': () => ({ version: '0.24.0' }) })
  expect(await model.generate(request)).toHaveProperty('text', 'A')
})

test('a reply that came from the cache against the request has no times', async () => {
  const timesOf = async (cached_tokens: number) =>
    (await (await serve(chat({ cached_tokens }))).generate(request)).tokenTimesMs
  expect([await timesOf(0), await timesOf(8)]).toEqual([[expect.any(Number)], undefined])
})
