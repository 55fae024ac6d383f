import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest'
import {
  llamaCpp,
  openaiCompatible,
  probeModel,
  runBackendAgreement,
  runBackendContract,
  runLongContextRecall,
  runSharedDocument,
} from '../../../../src/core.ts'
import { type LlamaServer, startLlamaServer, WITHOUT_LLAMA_SERVER } from '../../../support/llama-server.ts'
import { checksWith, opened } from '../../../support/backends.ts'

const probe = await probeModel()
const apiKey = 'sk-test-5f1c9a7e'
const reference = llamaCpp({ model: probe.gguf, threads: 1 })
let server: LlamaServer
const served = (options = {}) => openaiCompatible({ baseUrl: server.baseUrl, model: 'probe', apiKey, ...options })

beforeEach(({ skip }) => skip(...WITHOUT_LLAMA_SERVER))
beforeAll(async () => {
  if (WITHOUT_LLAMA_SERVER[0]) return
  server = await startLlamaServer(probe.gguf, '--ctx-size', '4096', '--api-key', apiKey)
})
afterAll(() => server?.kill())

test.for([
  ['the server', {}],
  ['a file', { tokenizer: probe.tokenizer }],
] as const)('keeps the contract, with tokens from %s', async ([, options]) => {
  const result = await runBackendContract({ backend: served(options) })
  expect(checksWith('failed', result)).toEqual([])
  expect(result.pass).toBe(true)
  expect(result.abilities).toEqual(
    expect.arrayContaining(['classify', 'generate', 'answer', 'tokenize', 'topTokens', 'contextSize']),
  )
})

test('forced text holds it by its top tokens, also in the middle of a character, and is red for other weights', async () => {
  const texts = ['Note kx71q: é7H2K. kx71q: é7H2K']
  const gate = (reference, candidate) =>
    runBackendAgreement({
      reference,
      candidate,
      texts,
      topTokens: 32,
      limits: { maxFlipRate: false, maxMeanKl: 0.0005 },
    })
  const result = await gate(reference, served())
  expect(checksWith('failed', result)).toEqual([])
  expect(result).toMatchObject({
    checked: Buffer.byteLength(texts[0]),
    notes: [
      expect.stringContaining('not compared: sampling'),
      expect.stringContaining('not compared: the end tokens'),
      expect.stringContaining('lower bounds'),
    ],
  })

  const softer = llamaCpp({ model: (await probeModel({ gain: 0.5 })).gguf, threads: 1 })
  const red = await gate(served({ topLogprobs: 3 }), softer)
  expect(checksWith('failed', red)).toEqual([expect.stringContaining('is within probability')])
  expect(red.notes.join()).toContain('the reference gave only 3 of the 32')
})

test('the agreement gate holds it against llama.cpp in this process, and is red for other weights', async () => {
  const result = await runBackendAgreement({ reference, candidate: served(), cases: probe.cases })
  expect(result).toMatchObject({ pass: true, checked: 24, accuracy: { candidate: 1 } })
  expect(JSON.stringify([result, await served().identity!(), served()])).not.toContain(apiKey)

  const softer = llamaCpp({ model: (await probeModel({ gain: 0.5 })).gguf, threads: 1 })
  expect(await runBackendAgreement({ reference: softer, candidate: served(), cases: probe.cases })).toMatchObject({
    pass: false,
    checked: 24,
  })
})

test("the shared-document gate reads reuse from the server's counts, and is red with its cache off", async () => {
  const result = await runSharedDocument({ backend: served(), scenarios: probe.scenarios })
  expect(checksWith('failed', result)).toEqual([])
  expect(result.scenarios.map(({ document_prefills }) => document_prefills)).toEqual([1, 1])

  const backend = served({ extraBody: { cache_prompt: false } })
  const uncached = await runSharedDocument({ backend, scenarios: ['probe-support'], checks: ['agreement', 'reuse'] })
  expect(checksWith('failed', uncached)).toEqual([expect.stringContaining('the cache never hits')])
})

test('the recall gate finds its needles, and marks a length that does not fit', async () => {
  const recall = (lengths: number[]) =>
    runLongContextRecall({ backend: served(), wording: 'probe', lengths, depths: [0, 1], shortLength: 256 })
  const result = await recall([1000])
  expect(checksWith('failed', result)).toEqual([])
  expect(result.systems.dense_full_kv).toMatchObject([{ quality_pass: true }, { quality_pass: true }])
  const tooLong = await recall([5000])
  expect([tooLong.pass, tooLong.systems.dense_full_kv[0].status]).toEqual([false, 'unsupported_by_base_max_position'])
})

test('generates from a forced start, with a time for each token', async () => {
  const model = await opened(served())
  const reply = await model.generate({ prompt: 'kx71q: 7H2K-9P4M. ', answerPrefix: 'kx71q: ', maxTokens: 9 })
  expect(reply).toMatchObject({ text: '7H2K-9P4M', promptTokens: 25 })
  expect(reply.tokenTimesMs).toHaveLength(9)
})

test("takes the server's refusal of a long prompt as one, when contextSize claims too much", async () => {
  const model = await opened(served({ contextSize: 100_000 }))
  await expect(model.generate({ prompt: 'x'.repeat(5000), maxTokens: 1 })).rejects.toMatchObject({
    name: 'DoesNotFitError',
    message: expect.stringContaining('exceeds the available context size'),
  })
})

test('reports an option that is missing from the top tokens', async () => {
  const result = await runBackendAgreement({ reference, candidate: served({ topLogprobs: 1 }), cases: probe.cases })
  expect(result.pass).toBe(false)
  expect(checksWith('failed', result).join()).toMatch(/out of its top 1 tokens, so that probability is unknown/)
})

test('a wrong key is named as the cause', async () => {
  const result = await runBackendContract({ backend: served({ apiKey: 'sk-wrong-key' }) })
  expect(checksWith('failed', result)).toEqual([expect.stringMatching(/answered 401.*Check apiKey/)])
})

test('a server that is killed in mid-run fails the gate, with the cause', async () => {
  const doomed = await startLlamaServer(probe.gguf, '--ctx-size', '4096')
  onTestFinished(() => doomed.kill())
  const backend = openaiCompatible({ baseUrl: doomed.baseUrl, model: 'probe' })
  let calls = 0
  const candidate = {
    name: 'doomed',
    async open() {
      const { classify } = await opened(backend)
      return {
        classify(input: any) {
          if (++calls === 8) void doomed.kill()
          return classify(input)
        },
      }
    },
  }
  const result = await runBackendAgreement({ reference, candidate, cases: probe.cases, timeout: 30_000 })
  expect(result.pass).toBe(false)
  expect(checksWith('failed', result).join()).toMatch(/the server at http:\S+ failed in .* died/)
})

test('a sampler that overrules the model is red where that shows, and noted where it cannot', async () => {
  const flags = ['--ctx-size', '4096', '--api-key', apiKey, '--repeat-penalty', '100', '--repeat-last-n', '4096']
  const penalised = await startLlamaServer(probe.gguf, ...flags)
  onTestFinished(() => penalised.kill())
  const gate = (extraBody, inputs) =>
    runBackendAgreement({ reference, candidate: served({ baseUrl: penalised.baseUrl, extraBody }), ...inputs })
  const red = checksWith('failed', await gate({}, { cases: probe.cases }))
  expect(red[0]).toContain('its probabilities are not what its users get')
  expect(await gate({ repeat_penalty: 1 }, { cases: probe.cases })).toMatchObject({ pass: true, notes: [] })

  const forced = { texts: ['kx71q: 7H2K'], topTokens: 8, limits: { maxFlipRate: false, maxMeanKl: 0.0005 } }
  expect((await gate({}, forced)).notes.join()).toContain('the server samples with repeat_penalty 100')
})

test('one server under two model names is one model', async () => {
  const cases = ['It fits the text best?A.', 'It fits the text best?B.'].map((state) => ({
    state,
    options: ['x', 'y'],
  }))
  const sides = { reference: served({ model: 'F16' }), candidate: served({ model: 'Q4_K_M' }) }
  expect((await runBackendAgreement({ ...sides, cases })).blockers).toMatchObject([{ kind: 'sameModel' }])
})
