import { readFileSync } from 'node:fs'
import { expect } from 'vitest'
import { DoesNotFitError, onnx, probeModel, runBackendAgreement, test } from '../../../../src/index.ts'
import { cachingDecoder, endingIn, lookUp, onnxFile } from '../../../support/onnx-models.ts'

const probe = await probeModel()
const texts = ['a line of text', 'z']
const decoder = async (shape = {}, options = {}, files: Record<string, unknown> = {}) => {
  const beside = Object.entries(files).map(([name, one]) => [name, typeof one === 'string' ? one : JSON.stringify(one)])
  const tokenizer = readFileSync(probe.tokenizer, 'utf8')
  return onnx({
    model: await onnxFile(cachingDecoder(shape), { 'tokenizer.json': tokenizer, ...Object.fromEntries(beside) }),
    ...options,
  })
}
const ONE_PASS = { decoding: 'one-pass' }
const request = { prompt: 'go', maxTokens: 6 }

test.for<[string, object, Record<string, unknown>?]>([
  ["Optimum's layout", {}],
  ['a merged graph', { merged: true }],
  ['one token a call', { tokens: 1 }],
  ['free sizes', { cache: ['batch', 'heads', '', 'size'] }, { 'config.json': { n_head: 1, n_embd: 259 } }],
])('token by token gives what one pass does: %s', async ([, shape, files], { model }) => {
  const [reference, candidate] = [await decoder({}, ONE_PASS), await decoder(shape, {}, files)]
  const result = await runBackendAgreement({ reference, candidate, texts, limits: { maxError: 1e-5 } })
  expect(result.pass).toBe(true)
  expect(result.notes.join('\n')).toMatch(/reference.*in one pass/)
  expect(result.notes.join('\n')).toMatch(/candidate.*token by token through its cache/)

  const [whole, cached] = [
    await (await model(reference)).generate!(request),
    await (await model(candidate)).generate!(request),
  ]
  expect(cached).toMatchObject({ text: whole.text, tokens: whole.tokens, promptTokens: 2 })
  expect([cached.tokens!.length, cached.tokenTimesMs!.length]).toEqual([6, 6])
})

test('a fault in the cache is red by default, and one pass does not see it', async () => {
  const gate = async (options: object) =>
    runBackendAgreement({
      reference: await decoder(),
      candidate: await decoder({ recall: 0.5 }, options),
      texts,
      limits: { preset: 'port' },
    })
  expect([(await gate({})).pass, (await gate(ONE_PASS)).pass]).toEqual([false, true])
})

test('generate takes the likeliest token, and stops at an end token', async ({ model }) => {
  const { generate, scoreTokens, tokenize } = await model(await decoder())
  const tokens = (await generate!(request)).tokens!
  const likeliest: number[] = []
  for await (const row of scoreTokens!([...(await tokenize!('go')), ...tokens]))
    likeliest.push(row.indexOf(Math.max(...row)))
  expect(likeliest.slice(1, -1)).toEqual(tokens)

  const end = tokens.at(-1)!
  const stopping = await model(
    await decoder({}, { contextSize: 8 }, { 'generation_config.json': { eos_token_id: [end] } }),
  )
  expect((await stopping.generate!(request)).tokens).toEqual(tokens.slice(0, tokens.indexOf(end)))
  await expect(stopping.generate!({ ...request, maxTokens: 7 })).rejects.toThrow(DoesNotFitError)
})

test("generate words its prompt in the tokenizer's chat template, or the user's", async ({ model }) => {
  const template = '{{ bos_token }}U:{{ messages[0].content }} A:'
  const config = { 'tokenizer_config.json': { chat_template: template, bos_token: '<|probe_begin|>' } }
  const reply = async (options: object, files: Record<string, unknown>, prompt = 'go') => {
    const { generate } = await model(await decoder({}, options, files))
    const { tokens, promptTokens } = await generate!({ prompt, answerPrefix: '!', maxTokens: 3 })
    return { tokens, promptTokens }
  }
  expect(await reply({}, config)).toEqual(await reply({}, {}, '<|probe_begin|>U:go A:'))
  expect(await reply({}, { 'chat_template.jinja': template })).toEqual(await reply({}, {}, 'U:go A:'))
  expect(await reply({ chatTemplate: false }, config)).toEqual(await reply({}, {}))
  await expect(reply({ chatTemplate: '{% if' }, {})).rejects.toThrow('the chat template does not render')
})

test('it states the special tokens and the chat template of its files, and no others', async ({ model }) => {
  const files = {
    'tokenizer_config.json': {
      bos_token: '<|probe_begin|>',
      chat_template: '{{ bos_token }}{{ messages[0].content }}',
    },
    'config.json': { eos_token_id: 2 },
  }
  const reference = await decoder({}, {}, files)
  const { specialTokens, chatPrompt } = await model(reference)
  expect(specialTokens).toEqual({ bos: 1, addsBos: false, eos: 2, ends: [2] })
  expect(await chatPrompt!({ messages: [{ role: 'user', content: 'a' }] })).toEqual({
    text: '<|probe_begin|>a',
    tokens: [1, 100],
  })
  const bare = await model(await decoder())
  expect([bare.specialTokens, bare.chatPrompt]).toEqual([{ addsBos: false }, undefined])

  const post_processor = {
    type: 'TemplateProcessing',
    single: [{ SpecialToken: { id: 'begin', type_id: 0 } }, { Sequence: { id: 'A', type_id: 0 } }],
    pair: [],
    special_tokens: { begin: { id: 'begin', ids: [1], tokens: ['<|probe_begin|>'] } },
  }
  const changed = {
    'generation_config.json': { eos_token_id: [0] },
    'chat_template.jinja': '{{ messages[0].content }}',
    'tokenizer.json': { ...JSON.parse(readFileSync(probe.tokenizer, 'utf8')), post_processor },
  }
  const candidate = await decoder({}, {}, { ...files, ...changed })
  const { checks } = await runBackendAgreement({ reference, candidate, texts, limits: { preset: 'port' } })
  expect(checks.filter(({ status }) => status === 'failed')).toMatchObject([
    { message: expect.stringContaining('other settings: bos, eos, chatTemplate') },
  ])
})

test('a way to decode that the graph does not allow is refused', async ({ model }) => {
  await expect(model(onnx({ model: probe.onnx, decoding: 'token-by-token' }))).rejects.toThrow(
    'does not take past_key_values',
  )
  await expect(model(await decoder({}, { decoding: 'token-by-token', padTo: 8 }))).rejects.toThrow('are padded')
  await expect(model(await decoder({ tokens: 1 }, ONE_PASS))).rejects.toThrow('takes one token a call')
  for (const [cache, cause] of [
    [['batch', 1, 8, 259], 'it has no free axis for the tokens'],
    [['batch', 'heads', 'past', 259], 'config.json does not give'],
  ] as const)
    await expect((await model(await decoder({ cache }))).generate!(request)).rejects.toThrow(cause)
})

test('a language model that ends in Softmax is scored as one that does not', async () => {
  const graph = lookUp(
    'logits',
    Array.from({ length: 259 }, (_, row) => Array.from({ length: 259 }, (_, at) => (row * at) % 7)),
  )
  const [reference, candidate] = await Promise.all(
    [graph, endingIn(graph, [['Softmax']])].map(async (one) =>
      onnx({ model: await onnxFile(one), tokenizer: probe.tokenizer }),
    ),
  )
  expect((await runBackendAgreement({ reference, candidate, texts, limits: { maxError: 1e-6 } })).pass).toBe(true)
})
