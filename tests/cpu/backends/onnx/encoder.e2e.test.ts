import { describe, expect } from 'vitest'
import { DoesNotFitError, onnx, probeModel, runBackendAgreement, test } from '../../../../src/index.ts'
import { bagOfBytes, endingIn, floats, lookUp, onnxFile, wordPieces } from '../../../support/onnx-models.ts'

const { tokenizer } = await probeModel()

describe('a token classifier', () => {
  const [O, B, I] = [0, 1, 2].map((tag) => [0, 1, 2].map((at) => (at === tag ? 6 : 0)))
  const tags = { zo: B, '##e': O, muller: I, met: O, 東: B, 京: I, ',': O }
  const graph = (width?: string) => lookUp('logits', [O, B, B, ...Object.values(tags)], width)
  const id2label = { 0: 'O', 1: 'B-NAME', 2: 'I-NAME' }
  const tagger = async (config: object = { id2label }, model = graph(), options = {}) => {
    const beside = { 'tokenizer.json': wordPieces(...Object.keys(tags)), 'config.json': JSON.stringify(config) }
    return onnx({ model: await onnxFile(model, beside), ...options })
  }

  test.for([
    ['its architecture', { architectures: ['BertForTokenClassification'] }, undefined],
    ['its labels', { id2label, architectures: ['BertForMaskedLM'] }, undefined],
    ['its width', {}, undefined],
    ['a width that the graph does not declare', {}, 'labels'],
  ] as const)('is known by %s, and is no language model', async ([, config, width], { model }) => {
    const opened = await model(await tagger(config, graph(width)))
    expect((await opened.tag!('met Zoe')).at(-1)).toMatchObject({ start: 4, end: 7 })
    expect(opened.scoreTokens).toBeUndefined()
  })

  test("gives whole words, by their place in the user's own string", async ({ model }) => {
    const { tag, inputTokens } = await model(await tagger())
    const text = '👍🏽 \u200bZOË  Mu\u0308ller, met𠮷東京'
    const spans = await tag!(text)
    expect(spans.map(({ start, end }) => text.slice(start, end))).toEqual(['ZOË  Mu\u0308ller', '東京'])
    expect(spans[0]).toMatchObject({ label: 'NAME', score: expect.closeTo(0.995, 3) })
    expect(await inputTokens!('Zoe')).toEqual({ sequences: [[1, 3, 4, 2]], cut: false, vocabulary: 10 })
    expect(await tag!('')).toEqual([])
  })

  test('that never finds an entity is red, and one that ends in Softmax is the same', async () => {
    const gate = async (candidate: any) =>
      runBackendAgreement({
        task: 'tag',
        reference: await tagger(),
        candidate: await tagger(undefined, candidate),
        cases: ['Zoe met'],
      })
    const blind = endingIn(graph(), [['Add', ['$0', 'bias']]], { bias: floats([3], 30, 0, 0) })
    expect((await gate(blind)).checks.find(({ status }) => status === 'failed')!.message).toContain('NAME')
    expect((await gate(endingIn(graph(), [['Softmax']]))).pass).toBe(true)
  })
})

describe('a cross-encoder', () => {
  const graph = bagOfBytes({ classes: 1 })
  const input = { query: 'q', documents: ['aaa', 'zz', ''] }

  test("ranks by the model's own scores, so a shift is red", async ({ model }) => {
    const reference = onnx({ model: await onnxFile(graph), tokenizer })
    const { rank, run, labels } = await model(reference)
    const own = await run!({
      input_ids: { data: [116, 125, 125], dims: [1, 3] },
      attention_mask: { data: [1, 1, 1], dims: [1, 3] },
    })
    expect((await rank!(input))[1]).toBe(own.logits.data[0])
    expect(labels).toBeUndefined()

    const lower = endingIn(graph, [['Sub', ['$0', 'six']]], { six: floats([], 6) })
    const candidate = onnx({ model: await onnxFile(lower), tokenizer })
    const result = await runBackendAgreement({ task: 'rank', reference, candidate, cases: [input] })
    expect(result).toMatchObject({ pass: false, measured: { maxScoreError: expect.closeTo(6, 4) } })
  })

  test('may give its scores without their own axis', async ({ model }) => {
    const flat = endingIn(graph, [['Squeeze', ['$0', 'one']]])
    const file = await onnxFile({ ...flat, outputs: [{ name: 'logits', type: 'float32', dims: ['batch'] }] })
    const [one, other] = [
      await model(onnx({ model: file, tokenizer })),
      await model(onnx({ model: await onnxFile(graph), tokenizer })),
    ]
    expect(await one.rank!(input)).toEqual(await other.rank!(input))
  })
})

describe('truncate', () => {
  const short = async (classes: number, options = {}, config = {}) => {
    const beside = { 'tokenizer.json': wordPieces('a', 'b', 'c'), 'tokenizer_config.json': JSON.stringify(config) }
    return onnx({ model: await onnxFile(bagOfBytes({ classes }), beside), contextSize: 8, ...options })
  }
  const long = 'a a a a a a b c'

  test('keeps the special tokens, and cuts the longer text of a pair first', async ({ model }) => {
    const { inputTokens, rank } = await model(await short(1, { truncate: true }))
    expect(await inputTokens!({ query: 'b c', documents: [long, 'a'] })).toEqual({
      sequences: [
        [1, 4, 5, 2, 3, 3, 3, 2],
        [1, 4, 5, 2, 3, 2],
      ],
      cut: true,
      vocabulary: 6,
    })
    const [cut, same] = await rank!({ query: 'b c', documents: [long, 'a a a'] })
    expect(cut).toBe(same)
  })

  test("cuts from the side that the tokenizer's config names", async ({ model }) => {
    const { inputTokens } = await model(await short(2, { truncate: true }, { truncation_side: 'left' }))
    expect((await inputTokens!(long)).sequences).toEqual([[1, 3, 3, 3, 3, 4, 5, 2]])
  })

  test('never leaves only the special tokens', async ({ model }) => {
    const { rank } = await model(await short(1, { truncate: true, contextSize: 3 }))
    await expect(rank!({ query: 'a', documents: ['b'] })).rejects.toThrow(DoesNotFitError)
  })

  test("of the gate reaches the model, unless the backend's own says no", async () => {
    const gate = async (truncate: boolean | undefined, options = {}) => {
      const backend = await short(2, options)
      return runBackendAgreement({
        reference: backend,
        candidate: backend,
        cases: ['a', long],
        truncate,
        maxSkipRate: 0.5,
      })
    }
    expect((await gate(undefined)).skipped).toHaveLength(1)
    expect(await gate(true)).toMatchObject({ pass: true, skipped: [] })
    await expect(gate(true, { truncate: false })).rejects.toThrow('truncate is set, and the candidate could not cut')
  })
})

test('a graph whose output is not understood still runs, and says what more needs', async ({ model }) => {
  const { run, embed } = await model(onnx({ model: await onnxFile(lookUp('y', [[5, 7]])), tokenizer }))
  const token = { data: [0], dims: [1, 1] }
  expect((await run!({ input_ids: token, attention_mask: token })).y.data).toEqual(Float32Array.of(5, 7))
  expect(() => embed!(['a'])).toThrow('cannot tell what the output y holds. Give task')
})

test('an option that cannot take effect is refused by name', async ({ model }) => {
  const file = await onnxFile(bagOfBytes())
  await expect(model(onnx({ model: file, tokenizer, decoding: 'one-pass' }))).rejects.toThrow(
    'decoding does not apply to a text classifier',
  )
  await expect(model(onnx({ model: file, truncate: true }))).rejects.toThrow(
    'truncate does not apply to a graph that only',
  )
  expect(() => onnx({ model: file, prompts: { passage: 'a' } as any })).toThrow('unknown option "passage"')
})
