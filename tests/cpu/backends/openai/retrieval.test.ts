// Scripted servers answer for embeddings and reranking as vLLM, Jina, Cohere, SGLang and TEI do.
import { describe, expect, onTestFinished, test } from 'vitest'
import { openaiCompatible, probeModel } from '../../../../src/core.ts'
import { opened } from '../../../support/backends.ts'
import { type Handler, scriptedServer } from './scripted-server.ts'

// It has a token for each byte.
const { tokenizer } = await probeModel()
const serve = async (routes: Record<string, Handler>, options = {}) => opened(await scriptedServer(routes, options))
const refusal =
  (status: number, body: object): Handler =>
  (_, response) =>
    response.writeHead(status).end(JSON.stringify(body))
const doesNotFit = (words: string) => ({ name: 'DoesNotFitError', message: expect.stringContaining(words) })

const embeddings = ({ input }: any, most = Infinity) => ({
  data: input.map((text: string, index: number) => ({ index, embedding: [text.length, 3] })).toReversed(),
  usage: { prompt_tokens: Math.min(most, input.join('').length + 2) },
})
/** It is healthy for the word that `open` tries. */
const embedder = (handler: Handler): Record<string, Handler> => ({
  '/v1/embeddings': (body, ...rest) => (body.input[0] === 'a' ? embeddings(body) : handler(body, ...rest)),
})

describe('embed', () => {
  test('orders by index, rescales nothing, and sends only the input, its prompt and extraBody', async () => {
    const bodies: unknown[] = []
    const routes = embedder((body) => (bodies.push(body), embeddings(body)))
    const model = await serve(routes, { prompts: { query: 'q: ', document: 'd: ' }, extraBody: { dimensions: 2 } })
    expect(await model.embed(['four', 'seventy'])).toEqual({ data: Float32Array.of(7, 3, 10, 3), dims: [2, 2] })
    await model.embed(['who'], 'query')
    expect(bodies).toEqual(
      [['d: four', 'd: seventy'], ['q: who']].map((input) => ({ model: 'mine', input, dimensions: 2 })),
    )
    expect(Object.keys(model).sort()).toEqual(['abilityNotes', 'close', 'embed'])
    expect(model.abilityNotes).toEqual({})
  })

  test.for<[string, unknown[]]>([
    ['1 result for 2 texts, and none with the index 1', [{ index: 0, embedding: [1] }]],
    ['2 results for 2 texts, and none with the index 1', [0, 0].map((index) => ({ index, embedding: [1] }))],
    ['2 results for 2 texts, and none with the index 0', [{ embedding: [1] }, { embedding: [1] }]],
    ['3 results for 2 texts', [0, 1, 1].map((index) => ({ index, embedding: [1] }))],
    ['not lists of numbers of one length', [[1], [1, 2]].map((embedding, index) => ({ index, embedding }))],
    ['not lists of numbers', [[[1]], [[1]]].map((embedding, index) => ({ index, embedding }))],
    ['not lists of numbers', ['AAAA', 'AAAA'].map((embedding, index) => ({ index, embedding }))],
  ])('refuses %s', async ([message, data]) => {
    await expect((await serve(embedder(() => ({ data })))).embed(['x', 'y'])).rejects.toThrow(message)
  })

  test('takes null for NaN', async () => {
    const model = await serve(embedder(() => ({ data: [{ index: 0, embedding: [null, 1] }] })))
    expect((await model.embed(['x'])).data).toEqual(Float32Array.of(NaN, 1))
  })

  test.for<[number, object]>([
    [400, { message: "This model's maximum context length is 512 tokens." }],
    [400, { error: 'the input length exceeds the context length' }],
    [413, { error: 'Input validation error: `inputs` must have less than 512 tokens. Given: 534' }],
  ])('takes a %d with %j for an input that does not fit', async ([status, body]) => {
    await expect((await serve(embedder(refusal(status, body)))).embed(['x'])).rejects.toMatchObject(
      doesNotFit(`answered ${status}`),
    )
  })

  test("sees a silent cut, unless truncate makes it production's", async () => {
    const backend = await scriptedServer(
      embedder((body) => embeddings(body, 20)),
      { tokenizer, contextSize: 100 },
    )
    const model = await opened(backend)
    await expect(model.embed(['x'.repeat(21)])).rejects.toMatchObject(doesNotFit('it read 20 of 21 or more tokens'))
    await expect(model.embed(['x'.repeat(101)])).rejects.toMatchObject(doesNotFit('101 or more tokens, and 100 fit'))

    const cutting = await backend.open({
      device: { kind: 'cpu' },
      signal: new AbortController().signal,
      truncate: true,
    })
    onTestFinished(() => cutting.close!())
    expect((await cutting.embed!(['x'.repeat(101)])).dims).toEqual([1, 2])
    expect(cutting.abilityNotes).toEqual({ embed: expect.stringContaining('its cuts are not counted') })
  })
})

describe('rank', () => {
  const input = { query: 'which', documents: ['xx', 'xxxx', 'x'] }
  const sorted = (documents: string[], name: string) =>
    documents.map((text, index) => ({ index, [name]: text.length - 2 })).toSorted((a, b) => b[name] - a[name])
  const results: Handler = ({ documents }) => ({ results: sorted(documents, 'relevance_score') })

  test.for<[string, Record<string, Handler>]>([
    ['Cohere', { '/v1/rerank': results }],
    ['SGLang', { '/v1/rerank': ({ documents }) => sorted(documents, 'score') }],
    ['TEI', { '/rerank': ({ texts }) => sorted(texts, 'score'), '/v1/embeddings': refusal(424, { error: 'no' }) }],
  ])("gives %s's scores in the documents' order, and notes that it counts no tokens", async ([, routes]) => {
    const model = await serve(routes)
    expect(await model.rank(input)).toEqual([0, 2, -1])
    expect(Object.keys(model).sort()).toEqual(['abilityNotes', 'close', 'rank'])
    expect(model.abilityNotes).toEqual({ rank: expect.stringContaining('a text that it cut would not show') })
  })

  test('never makes up a score', async () => {
    const topTwo = await serve({
      '/v1/rerank': ({ documents }) => ({ results: sorted(documents, 'relevance_score').slice(0, 2) }),
    })
    await expect(topTwo.rank(input)).rejects.toThrow('2 results for 3 documents, and none with the index 2')
    const unnamed = await serve({ '/v1/rerank': ({ documents }) => ({ results: sorted(documents, 'logit') }) })
    await expect(unnamed.rank(input)).rejects.toThrow('no score for the document at index 0')
    const overflowed = await serve({ '/v1/rerank': () => ({ results: [{ index: 0, relevance_score: null }] }) })
    expect(await overflowed.rank({ query: 'q', documents: ['d'] })).toEqual([NaN])
  })

  test('refuses a pair that is too long, or that the server cut', async () => {
    const counting: Handler = (...request) => ({ ...(results(...request) as object), usage: { total_tokens: 12 } })
    const model = await serve({ '/v1/rerank': counting }, { tokenizer, contextSize: 10 })
    expect(await model.rank(input)).toEqual([0, 2, -1])
    const ranking = (...documents: string[]) => expect(model.rank({ ...input, documents })).rejects
    await ranking('sixsix').toMatchObject(doesNotFit('11 or more tokens, and 10 fit'))
    await ranking('four', 'four').toMatchObject(doesNotFit('it read 12 of 13 or more tokens'))
  })
})

describe('what a server is for', () => {
  const chat = { '/v1/chat/completions': () => ({ choices: [] }) }

  test('a chat server opens whatever it says to the other endpoints, and one that does both has both', async () => {
    const failing = refusal(500, { error: 'this model does not support embeddings' })
    const has = async (routes: Record<string, Handler>) =>
      Object.keys(await serve({ ...chat, ...routes })).filter((name) => /^(classify|embed|rank)$/.test(name))
    expect(await has({ '/v1/embeddings': failing, '/v1/rerank': () => ({}) })).toEqual(['classify'])
    expect(await has(embedder(failing))).toEqual(['classify', 'embed'])
  })

  test("serves tries nothing else, and shows the server's reason", async () => {
    let calls = 0
    const routes = {
      '/v1/embeddings': refusal(501, { error: 'Start it with --embeddings' }),
      '/v1/rerank': () => ({ calls: ++calls }),
    }
    await serve(routes, { serves: 'chat' })
    await expect(serve(routes, { serves: 'embeddings' })).rejects.toThrow('501 to /v1/embeddings: Start it with')
    expect(calls).toBe(0)
    await expect(serve({}, { serves: 'rerank' })).rejects.toThrow('answered 404 to /v1/rerank')
  })

  test('refuses a prompt for no role', () => {
    const options = { baseUrl: 'http://127.0.0.1:8080/v1', model: 'm', prompts: { passage: 'p: ' } as any }
    expect(() => openaiCompatible(options)).toThrow('prompts must be { query, document }')
  })
})
