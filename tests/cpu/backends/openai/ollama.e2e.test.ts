import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { OPTIONS_HEADING } from '../../../../src/backends/heads/prompts.ts'
import {
  llamaCpp,
  openaiCompatible,
  probeModel,
  question,
  runBackendAgreement,
  runBackendContract,
  runLongContextRecall,
} from '../../../../src/core.ts'
import { checksWith, opened } from '../../../support/backends.ts'
import { startOllama, WITHOUT_OLLAMA } from '../../../support/ollama.ts'

const probe = await probeModel()
let ollama: Awaited<ReturnType<typeof startOllama>>
const served = (model: string, options = {}) =>
  openaiCompatible({ baseUrl: ollama.baseUrl, model, tokenizer: probe.tokenizer, ...options })

/**
 * The probe's own template in Go's language: each message up to its options, which a tokenizer shows as a cut. With
 * `end`, which follows a message of the assistant's, the options come first.
 */
const template = (end = '') =>
  `{{ range .Messages }}{{ $text := .Content }}{{ $cut := len $text }}{{ range $at := len $text }}{{ $rest := slice $text $at }}` +
  `{{ if and (ge (len $rest) ${OPTIONS_HEADING.length}) (eq (slice $rest 0 ${OPTIONS_HEADING.length}) ${JSON.stringify(OPTIONS_HEADING)}) }}` +
  `{{ $cut = $at }}{{ break }}{{ end }}{{ end }}${end && '{{ slice $text $cut }}'}{{ slice $text 0 $cut }}{{ if eq .Role "assistant" }}${end}{{ end }}{{ end }}`

/** The probe repeats what followed the question's last words, so both letters are among its top 20 tokens. */
const stateWith = (letters: string) => Array.from(letters, (letter) => `It fits the text best?${letter}.`).join(' ')
const cases = ['AAB', 'ABB', 'BAAA', 'BBBA'].map((letters) => ({ state: stateWith(letters), options: ['x', 'y'] }))

beforeEach(({ skip }) => skip(...WITHOUT_OLLAMA))
beforeAll(async () => {
  if (WITHOUT_OLLAMA[0]) return
  ollama = await startOllama()
  await ollama.create('probe', probe.gguf, template())
  // As ChatML does, which Ollama picks for many an imported GGUF.
  await ollama.create('closing', probe.gguf, template('\nEnd.\nAssistant:\n'))
  await ollama.create('softer', (await probeModel({ gain: 0.5 })).gguf, template())
}, 60_000)
afterAll(async () => {
  await ollama?.stop()
  expect(ollama?.outbound ?? []).toEqual([])
})

test('the agreement gate holds it against llama.cpp, and is red for other weights', async () => {
  const reference = llamaCpp({ model: probe.gguf, threads: 1 })
  const gate = (model: string) =>
    runBackendAgreement({ reference, candidate: served(model, { tokenizer: undefined }), cases })
  const result = await gate('probe')
  expect(checksWith('failed', result)).toEqual([])
  expect(result).toMatchObject({ pass: true, checked: 4, notes: [expect.stringContaining('prompt cache')] })
  expect(await gate('softer')).toMatchObject({ pass: false, checked: 4 })
})

test.for(['probe', 'closing'])('a forced start is continued under the template of %s', async (name) => {
  const model = await opened(served(name))
  const reply = await model.generate({ prompt: 'kx71q: 7H2K-9P4M. ', answerPrefix: 'kx71q: ', maxTokens: 9 })
  expect(reply).toEqual({ text: '7H2K-9P4M', promptTokens: 25 })
})

test('the way round a template carries extraBody, or refuses it by name', async () => {
  const request = { prompt: 'kx71q: 7H2K-9P4M. ', answerPrefix: 'kx71q: ', maxTokens: 9 }
  const generate = async (extraBody: object) => (await opened(served('closing', { extraBody }))).generate(request)
  expect(await generate({ stop: '-' })).toHaveProperty('text', '7H2K')
  await expect(generate({ response_format: { type: 'text' } })).rejects.toThrow("extraBody's response_format")
})

test('recall finds its needles, and gives no first-token time from a cache that cannot be avoided', async () => {
  const backend = served('closing')
  const result = await runLongContextRecall({
    backend,
    wording: 'probe',
    lengths: [600],
    depths: [0, 1],
    shortLength: 256,
  })
  expect(checksWith('failed', result)).toEqual([])
  const row = { quality_pass: true, first_token_latency_s: null }
  expect(result.systems.dense_full_kv).toMatchObject([row, row])
  expect(result.notes).toEqual([expect.stringContaining('cannot be asked to avoid its prompt cache')])
})

test.for([{ repeat_penalty: 9 }, { logit_bias: { 49: -100 } }, { options: { num_ctx: 16 } }])(
  'extraBody %j, which it would ignore, is refused',
  async (extraBody) => {
    const [member] = Object.keys(extraBody)
    await expect(opened(served('probe', { extraBody }))).rejects.toThrow(
      new RegExp(`ignores extraBody's ${member}.*Modelfile`),
    )
  },
)

test('extraBody may hold just the members that it reads, as its refusal of a wrong type shows', async () => {
  const members =
    'temperature top_p top_k min_p seed frequency_penalty presence_penalty reasoning reasoning_effort think tools tool_choice max_tokens max_completion_tokens response_format logprobs top_logprobs stream stream_options dimensions encoding_format keep_alive n'
  for (const member of members.split(' ')) {
    const body = JSON.stringify({
      model: 'absent',
      messages: [{ role: 'user', content: 'a' }],
      input: 'a',
      [member]: [1],
    })
    const replies = ['chat/completions', 'embeddings'].map((path) =>
      fetch(`${ollama.baseUrl}/${path}`, { method: 'POST', body }),
    )
    const reads = (await Promise.all(replies)).some(({ status }) => status === 400)
    const opens = await opened(served('probe', { serves: 'chat', extraBody: { [member]: 1 } })).then(
      Boolean,
      () => false,
    )
    expect([member, opens]).toEqual([member, reads])
  }
})

test('a penalty that overrules the model is cured as the error says', async () => {
  await ollama.create('penalised', probe.gguf, template(), { repeat_penalty: 50 })
  await ollama.create('cured', probe.gguf, template(), { repeat_penalty: 1 })
  const input = { state: stateWith('BAAAA'), options: ['x', 'y'].map((key) => ({ key, label: key })) }
  await expect((await opened(served('penalised', { tokenizer: undefined }))).classify(input)).rejects.toThrow(
    'PARAMETER repeat_penalty 1',
  )
  expect((await (await opened(served('cured', { tokenizer: undefined }))).classify(input)).x).toBeGreaterThan(0.5)
})

test.for([undefined, 8192])(
  'its own context is read, so a cut shows with contextSize %s and no tokenizer',
  async (contextSize) => {
    const model = await opened(served('probe', { tokenizer: undefined, contextSize }))
    expect(model.contextSize).toBe(2048)
    await expect(model.generate({ prompt: 'x'.repeat(2200), maxTokens: 1 })).rejects.toMatchObject({
      name: 'DoesNotFitError',
      message: expect.stringContaining('filled the context of 2,048 tokens'),
    })
  },
)

test('what it cannot do is named, with the cure', async () => {
  const untokenized = runLongContextRecall({ backend: served('probe', { tokenizer: undefined }), lengths: [600] })
  await expect(untokenized).rejects.toThrow(/lacks what this gate needs: tokenize.*give tokenizer/)

  const options = Array.from({ length: 21 }, (_, at) => ({ key: `k${at}`, label: `k${at}` }))
  const model = await opened(served('closing'))
  await expect(model.classify({ state: 'Which?', options })).rejects.toThrow('Ollama gives at most 20')

  const one = question.choice('Which fits the text best?', { x: null, y: null })
  const shared = model.answer({ state: stateWith('AAB'), questions: { one, two: one }, mode: 'shared' })
  await expect(shared).rejects.toThrow('is Ollama, which reports no cached tokens')
})

test('it keeps the contract, but for options outside its top tokens', async () => {
  const result = await runBackendContract({ backend: served('closing') })
  expect(checksWith('passed', result).join()).toContain('generate: answerPrefix is fed to the model')
  expect(checksWith('failed', result)).toEqual(Array(2).fill(expect.stringContaining('Ollama gives at most 20')))
})

test('chat refuses what it would ignore, and a conversation whose first turns it drops', async () => {
  const model = await opened(served('probe', { tokenizer: undefined, serves: 'chat' }))
  const turns = (...texts: string[]) => ({
    messages: texts.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content })),
    temperature: 0,
    max_tokens: 4,
  })
  const request = turns('kx71q: 7H2K. ', 'Noted. ', 'kx71q: ')
  expect(await model.chat(request)).toMatchObject({ message: { content: '7H2K' }, finish_reason: 'length' })
  for (const members of [{ tool_choice: 'required' }, { repeat_penalty: 1 }, { logit_bias: { 49: -100 } }])
    await expect(model.chat({ ...request, ...members })).rejects.toThrow(`the request's ${Object.keys(members)[0]}`)
  await expect(model.chat(turns('x'.repeat(2200), 'Noted. ', 'And then?'))).rejects.toMatchObject({
    name: 'DoesNotFitError',
    message: expect.stringContaining('dropped the first turns'),
  })
})

test('the chat gate audits its text, and is red under a template that adds to the prompt', async () => {
  const reference = llamaCpp({ model: probe.gguf, threads: 1 })
  const messages = ['kx71q: 7H2K-9P4M. ', 'Noted. ', 'kx71q: '].map((content, at) => ({
    role: at % 2 ? 'assistant' : 'user',
    content,
  }))
  const gate = (model: string) =>
    runBackendAgreement({ task: 'chat', reference, candidate: served(model), cases: [{ messages, max_tokens: 9 }] })
  const result = await gate('probe')
  expect(checksWith('failed', result)).toEqual([])
  expect(result).toMatchObject({ pass: true, method: 'audit' })
  expect(checksWith('failed', await gate('closing'))).toContainEqual(expect.stringMatching(/^renders the same prompt/))
})

test("a Modelfile's other temperature is red, although the gate is greedy", async () => {
  await ollama.create('hot', probe.gguf, template(), { temperature: 5, stop: ['12'] })
  const cases = [{ messages: [{ role: 'user', content: 'kx71q: 7H2K. kx71q: ' }], max_tokens: 4 }]
  const result = await runBackendAgreement({
    task: 'chat',
    reference: served('probe'),
    candidate: served('hot'),
    cases,
  })
  expect(checksWith('failed', result).join()).toMatch(
    /temperature 5, and the reference with no temperature\n.*Modelfile/,
  )
})
