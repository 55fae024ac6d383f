import { join } from 'node:path'
import { expect, test } from 'vitest'
import { onnx, runBackendAgreement, runBackendContract, transformersJs } from '../../../../src/core.ts'
import { checksWith, collect, opened } from '../../../support/backends.ts'
import { cachingDecoder, endingIn, floats, wordPieces } from '../../../support/onnx-models.ts'
import { pipelineFolder, TOKENIZER_CONFIG } from '../../../support/pipelines.ts'

const chat_template = '{% for one in messages %}{{ one.role }}: {{ one.content }}\n{% endfor %}{{ lead }}>'
const CONFIG = { model_type: 'gpt2', n_head: 1, n_layer: 1, n_embd: 259, eos_token_id: 2 }
// It writes only lower-case letters, so that its text is its tokens.
const letters = Array.from({ length: 259 }, (_, id) => (id >= 100 && id < 126 ? 0 : -1e3))
const decoder = ({ bias = letters, ...how } = {} as any) => {
  const graph = cachingDecoder({ ...how, cache: ['batch_size', 1, 'past_sequence_length', 259] })
  const ended = endingIn(graph, [['Add', ['$0', 'bias']]], { bias: floats([259], ...bias) })
  return { ...ended, outputs: graph.outputs }
}
const folderOf = (graph = decoder(), files = {}) =>
  pipelineFolder(graph, CONFIG, {
    'tokenizer_config.json': { ...TOKENIZER_CONFIG, model_max_length: 1024, chat_template },
    ...files,
  })
const writer = (model: string, options = {}) =>
  transformersJs({ model, task: 'text-generation', dtype: 'fp32', threads: 1, ...options })
const graphOf = (folder: string) => onnx({ model: join(folder, 'onnx', 'model.onnx'), threads: 1 })
const request = { messages: [{ role: 'user', content: 'hello' }], max_tokens: 12 }

test('it scores, renders and generates as onnx() does', async () => {
  const folder = await folderOf()
  const [ours, theirs] = [await opened(writer(folder)), await opened(graphOf(folder))]
  for (const tokens of [
    [70, 71, 72, 73],
    [9, 8],
  ])
    expect(await collect(ours.scoreTokens(tokens))).toEqual(await collect(theirs.scoreTokens(tokens)))
  expect(await ours.chatPrompt(request)).toEqual(await theirs.chatPrompt(request))
  expect(ours.specialTokens).toEqual(theirs.specialTokens)
  const asked = { prompt: 'hello', answerPrefix: 'so', maxTokens: 12 }
  expect(await ours.generate(asked)).toEqual({
    ...(await theirs.generate(asked)),
    tokenTimesMs: expect.objectContaining({ length: 12 }),
  })
})

test('a cache that forgets is red, on forced text and in a chat', async () => {
  const [healthy, forgetful] = [await folderOf(), await folderOf(decoder({ recall: 0.5 }))]
  for (const inputs of [
    { texts: ['the parcel came on monday'], limits: { preset: 'port' } },
    { task: 'chat', cases: [request] },
  ] as any[]) {
    const gate = (model: string) =>
      runBackendAgreement({ reference: writer(healthy), candidate: writer(model, { threads: 2 }), ...inputs })
    expect(checksWith('failed', await gate(healthy))).toEqual([])
    expect((await gate(forgetful)).pass).toBe(false)
  }
})

test('a chat ends at a stop word, an end token or its limit, and says which', async () => {
  const folder = await folderOf()
  const model = await opened(writer(folder))
  const { message, tokens, ...rest } = await model.chat(request)
  expect(rest).toMatchObject({ finish_reason: 'length', usage: { prompt_tokens: 13, completion_tokens: 12 } })
  const at = Array.from(message.content!).findIndex((letter) => letter !== message.content![0])
  const start = {
    message: { content: message.content!.slice(0, at) },
    finish_reason: 'stop',
    tokens: tokens!.slice(0, at + 1),
  }
  expect(await model.chat({ ...request, stop: message.content![at] })).toMatchObject(start)
  const ending = await opened(writer(folder, { callOptions: { eos_token_id: tokens![at] } }))
  expect(await ending.chat(request)).toMatchObject({ finish_reason: 'stop', tokens: start.tokens })
})

test("files that ask for sampling are run greedily, with a note, and the app's options take effect", async () => {
  const plain = await opened(writer(await folderOf()))
  const folder = await folderOf(undefined, { 'generation_config.json': { do_sample: true, temperature: 50 } })
  const greedy = await opened(writer(folder))
  expect(await greedy.chat(request)).toEqual(await plain.chat(request))
  expect(greedy.abilityNotes.chat).toContain('it ran greedily')

  const callOptions = { no_repeat_ngram_size: 1, max_new_tokens: 10, tokenizer_encode_kwargs: { lead: 'go' } }
  const varied = await opened(writer(folder, { callOptions }))
  expect(new Set((await varied.chat(request)).tokens).size).toBe(10)
  expect((await varied.chatPrompt(request)).text).toBe('user: hello\ngo>')
  expect(await collect(varied.scoreTokens([110, 110]))).toEqual(await collect(plain.scoreTokens([110, 110])))
  expect(varied.abilityNotes.chat).toContain('its replies follow no_repeat_ngram_size, and its scores do not')
})

const chatGate = (reference, candidate, options = {}): Promise<any> =>
  runBackendAgreement({ task: 'chat', cases: ['hello'], reference, candidate, ...options })

test('sampling that only one side has, or has otherwise, is red until it is accepted', async () => {
  const sampling = async (temperature: number) =>
    writer(await folderOf(undefined, { 'generation_config.json': { do_sample: true, temperature } }))
  const [greedy, warm, hot] = [writer(await folderOf()), await sampling(0.7), await sampling(5)]
  const failures = async (...sides: [any, any, object?]) =>
    checksWith('failed', await chatGate(sides[0], sides[1], { maxTokens: 4, ...sides[2] })).join()
  expect(await failures(greedy, hot)).toMatch(/writes with do_sample true.*acceptChanges: \['sampling'\]/s)
  expect(await failures(warm, hot)).toContain('writes with temperature 5, and the reference with temperature 0.7')
  expect(await failures(greedy, hot, { acceptChanges: ['sampling'] })).toBe('')
  expect(await failures(hot, await sampling(5))).toBe('')
  expect(
    (await runBackendAgreement({ reference: greedy, candidate: hot, texts: ['a cat'], limits: { preset: 'port' } }))
      .pass,
  ).toBe(false)

  const otherPrompt = writer(await folderOf(), { callOptions: { tokenizer_encode_kwargs: { lead: 'go' } } })
  expect(await failures(greedy, otherPrompt, { acceptChanges: ['sampling'] })).toContain('read differently')
})

const forcedGate = (reference, candidate, options = {}) =>
  runBackendAgreement({ reference, candidate, texts: ['a cat'], limits: { preset: 'port' }, ...options })
const forcedFailures = async (...sides: [any, any, object?]) => checksWith('failed', await forcedGate(...sides)).join()

test('sampling is held to the files beside an onnx() graph, and to greedy writing where it has none', async () => {
  const withFile = (settings: object) => folderOf(undefined, { 'generation_config.json': settings })
  const warmly = { do_sample: true, temperature: 0.7, top_p: 0.8, repetition_penalty: 1.1, max_new_tokens: 99 }
  const [bare, greedy, warm] = [await folderOf(), await withFile({ eos_token_id: 2 }), await withFile(warmly)]
  const hot = await withFile({ ...warmly, temperature: 5 })

  expect(await forcedFailures(graphOf(bare), writer(hot))).toMatch(
    /temperature 5.*and the reference states no sampling/,
  )
  expect(await forcedFailures(graphOf(greedy), writer(hot))).toContain('writes with do_sample true')
  expect(await forcedFailures(graphOf(warm), writer(hot))).toContain(
    'temperature 5, and the reference with temperature 0.7',
  )
  expect(await forcedFailures(graphOf(warm), writer(bare))).toContain('writes with no do_sample')
  expect(await forcedFailures(writer(warm), graphOf(hot))).toContain('writes with temperature 5')
  expect(await forcedFailures(graphOf(warm), graphOf(hot))).toContain('writes with temperature 5')
  expect(await forcedFailures(graphOf(bare), writer(bare))).toBe('')
  expect(await forcedFailures(graphOf(warm), writer(warm))).toBe('')
  expect((await forcedGate(graphOf(warm), writer(warm))).notes.join()).toContain(
    'top_p, which Transformers.js does not follow',
  )
})

test("an app that samples by its call is held to the files' temperature and to its own", async () => {
  const [cool, hot] = await Promise.all(
    [0.2, 3].map((temperature) => folderOf(undefined, { 'generation_config.json': { temperature } })),
  )
  const app = (folder, more = {}) => writer(folder, { callOptions: { do_sample: true, ...more } })
  expect(await forcedFailures(app(cool), app(hot))).toContain('temperature 3, and the reference with temperature 0.2')
  expect(await forcedFailures(app(cool), app(cool, { top_k: 5 }))).toContain('top_k 5, and the reference with top_k 50')
  expect(await forcedFailures(app(cool), app(hot, { temperature: 0.2 }))).toBe('')

  const unsaid = await opened(writer(hot))
  expect(await (await opened(app(hot))).chat(request)).toEqual(await unsaid.chat(request))
  expect(unsaid.abilityNotes.chat).toContain('If the app samples, give callOptions')
  expect(unsaid.abilityNotes.scoreTokens).toContain('If the app samples, give callOptions')
  const notesWith = async (settings) =>
    (await opened(writer(await folderOf(undefined, { 'generation_config.json': settings })))).abilityNotes.scoreTokens
  expect(await notesWith({ top_k: 5 })).toContain('If the app samples')
  expect(await notesWith({ top_k: 50, temperature: 1 })).not.toContain('If the app samples')
})

test('forced text is red where the pipeline around a sound model throws, or makes another text', async () => {
  const sound = await folderOf()
  const withConfig = (more) =>
    folderOf(undefined, { 'tokenizer_config.json': { ...TOKENIZER_CONFIG, chat_template, ...more } })
  const against = (candidate, options = {}) => forcedFailures(writer(sound), candidate, options)

  const throwing = await folderOf(undefined, { 'generation_config.json': { return_dict_in_generate: true } })
  expect(await against(writer(throwing))).toContain('the pipeline throws on a plain text')
  const dotless = writer(await withConfig({ additional_special_tokens: ['.'] }))
  expect(await against(dotless)).toContain(`only the candidate's reply lacks the special token "."`)
  expect(await against(dotless, { acceptChanges: ['decoding'] })).toBe('')
  expect(await against(writer(await withConfig({ clean_up_tokenization_spaces: false })))).toContain(
    "only the reference's reply has no space before punctuation",
  )
  expect(await against(writer(sound, { callOptions: { return_full_text: false } }))).toContain('return_full_text')
  expect(await against(writer(sound, { callOptions: { return_full_text: true } }))).toBe('')
})

test("a call's add_special_tokens decides whether a text gets its BOS, with a chat template too", async () => {
  const folder = await folderOf(undefined, {
    'tokenizer.json': wordPieces('a', 'cat'),
    'tokenizer_config.json': { pad_token: '[UNK]', add_bos_token: true, chat_template },
  })
  const adding = (add_special_tokens) => writer(folder, { callOptions: { add_special_tokens } })
  expect(await forcedFailures(writer(folder), adding(false))).toContain('puts no BOS before a text')
  expect(await forcedFailures(writer(folder), adding(true))).toBe('')
})

test("the app's max_new_tokens is no wrong end, and a change in it is red until it is accepted", async () => {
  const folder = await folderOf()
  const capped = (max_new_tokens: number) => writer(folder, { callOptions: { max_new_tokens } })
  expect(await chatGate(capped(4), capped(4))).toMatchObject({
    pass: true,
    notes: expect.arrayContaining(["replies were compared up to the app's own limit of 4 tokens"]),
  })
  expect(checksWith('failed', await chatGate(capped(8), capped(4), { maxTokens: 4 })).join()).toContain(
    'cuts a reply after 4 tokens, and the reference after 8 tokens',
  )
  expect((await chatGate(capped(8), capped(4), { acceptChanges: ['maxNewTokens'] })).pass).toBe(true)
  expect((await chatGate(writer(folder), capped(256), { maxTokens: 4 })).pass).toBe(true)
})

test('what it cannot honour is refused', async () => {
  const model = await opened(writer(await folderOf(), { contextSize: 24 }))
  await expect(model.chat(request)).rejects.toMatchObject({
    name: 'DoesNotFitError',
    message: '25 tokens do not fit in 24',
  })
  await expect(model.chat({ ...request, response_format: { type: 'json_object' } })).rejects.toThrow('response_format')
  await expect(model.chat({ ...request, tools: [{ function: { name: 'f' } }] })).rejects.toThrow(
    "leaves out the request's tools",
  )
  const broken = await opened(writer(await folderOf(decoder({ bias: letters.with(5, NaN) }))))
  await expect(broken.chat(request)).rejects.toThrow('the logits hold NaN after 13 tokens')
})

test('a template in chat_template.jinja, which the pipeline does not read, is named', async () => {
  const folder = await folderOf(undefined, {
    'tokenizer_config.json': TOKENIZER_CONFIG,
    'chat_template.jinja': chat_template,
  })
  const gate = (callOptions?: object) =>
    runBackendAgreement({
      task: 'chat',
      cases: [request],
      reference: writer(folder, { callOptions }),
      candidate: writer(folder, { callOptions, threads: 2 }),
    })
  await expect(gate()).rejects.toThrow('not from chat_template.jinja')
  expect((await gate({ chat_template })).pass).toBe(true)
})

test('it keeps the contract', async () => {
  const result = await runBackendContract({ backend: writer(await folderOf(), { contextSize: 259 }) })
  expect(checksWith('failed', result)).toEqual([])
  expect(result.abilities).toEqual(expect.arrayContaining(['generate', 'chat', 'chatPrompt', 'scoreTokens']))
})
