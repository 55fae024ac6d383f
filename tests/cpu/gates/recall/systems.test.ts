import { describe, expect, test } from 'vitest'
import { defineBackend, DoesNotFitError, runLongContextRecall } from '../../../../src/core.ts'
import { seededRandom } from '../../../../src/base/random.ts'
import { Bm25 } from '../../../../src/gates/recall/systems/chunk-rag.ts'
import { PagedStore } from '../../../../src/gates/recall/systems/paged-store.ts'
import { ALL_SYSTEMS, check, copyValues, countTokens, scripted, TOKENIZERS } from './scripted.ts'

const RETRIEVERS = { chunk_rag: 1, natural_memory: 1 }
const column = (rows, name) => rows.map((row) => row[name])

test('all five systems get the same question, and each is fed what it says', async () => {
  const backend = scripted()
  const { systems, pass, curves } = await runLongContextRecall({
    backend,
    lengths: [20_000],
    systems: ALL_SYSTEMS,
    hotWindow: 8000,
  })
  expect(pass).toBe(true)
  const prompts = backend.prompts.slice(-25)
  for (const [place, name] of ALL_SYSTEMS.entries()) {
    for (const [cell, row] of systems[name].entries()) {
      const prompt = prompts[5 * cell + place]
      expect(prompt.endsWith(`\n\n${systems.dense_full_kv[cell].query}`)).toBe(true)
      expect(row.hot_kv_tokens).toBe(countTokens(prompt))
      expect(row.hot_kv_tokens).toBe(row.public_input_tokens + row.memory_prefix_tokens)
      expect(row.target_retrieved).toBe(prompt.includes(row.expected))
      expect(row.quality_correct).toBe(true)
      if (name.endsWith('window')) expect(prompts[5 * cell].endsWith(prompt)).toBe(true)
    }
  }
  expect(column(systems.sliding_window, 'target_reachable')).toEqual([false, false, false, true, true])
  expect(column(systems.sliding_window, 'visible_tokens')).toEqual(Array(5).fill(8000))
  expect(column(systems.matched_hot_window, 'target_reachable')).toEqual([false, false, false, false, true])
  expect(systems.matched_hot_window[0]).toMatchObject({ visible_tokens: 1024, matched_hot_window_tokens: 1024 })
  expect(systems.chunk_rag[0]).toMatchObject({ retrieved_tokens: 1024, chunk_count: 40, memory_prefix_tokens: 0 })
  expect(systems.natural_memory[0]).toMatchObject({
    stored_records: 40,
    retrieved_records: 2,
    memory_prefix_tokens: 1024,
    stop_reason: 'record_budget',
    record_ids: expect.arrayContaining([0]),
    page_ids: [0, 1],
  })
  expect(systems.natural_memory[0].reader_ms).toBeGreaterThan(0)
  expect(systems.natural_memory[0].ingest_ms).toBeGreaterThanOrEqual(systems.natural_memory[0].memory_write_ms)
  // A needle outside the window is planted all the same.
  expect(ALL_SYSTEMS.map((name) => curves[name].points[0].recall)).toEqual([1, 0.4, 0.2, 1, 1])
})

test('a window never holds more than its size, also when it cuts a character', async () => {
  for (const hotWindow of [300, 301, 302]) {
    const backend = scripted(copyValues, TOKENIZERS.bytes)
    const systems = ['sliding_window']
    await runLongContextRecall({ backend, language: 'zh', lengths: [2000], depths: [1], systems, hotWindow })
    expect(hotWindow - Buffer.byteLength(backend.prompts.at(-1))).toBeOneOf([0, 1, 2])
    expect(backend.prompts.at(-1)).not.toContain('\uFFFD')
  }
})

test.each([
  ['en', 'bytes'],
  ['en', 'words'],
  ['zh', 'bytes'],
  ['zh', 'pieces'],
])('retrieval finds needles that chunk boundaries cut anywhere: %s, %s', async (language, tokenizer) => {
  const { pass, systems } = await runLongContextRecall({
    backend: scripted(copyValues, TOKENIZERS[tokenizer]),
    language,
    lengths: [6000],
    depths: Array.from({ length: 40 }, (_, index) => index / 39),
    chunkTokens: 100,
    minRecall: RETRIEVERS,
  })
  expect(pass).toBe(true)
  expect(systems.chunk_rag.filter((row) => row.needle_crosses_chunks).length).toBeGreaterThan(15)
  expect(new Set(column(systems.natural_memory, 'memory_prefix_tokens'))).toEqual(new Set([200]))
})

test('a retrieval miss is a miss', async () => {
  const result = await runLongContextRecall({
    backend: scripted(),
    task: 'multi-value',
    lengths: [30_000],
    topK: 1,
    systems: ['chunk_rag'],
  })
  expect(result.pass).toBe(false)
  expect(result.systems.chunk_rag[0]).toMatchObject({
    status: 'ok',
    target_reachable: true,
    target_retrieved: false,
    quality_correct: false,
  })
  expect(check(result, 'chunk_rag recalls').message).toMatch(/found 0 of 5[^]*not retrieved/)
})

test('BM25 gives the scores of its formula', () => {
  const index = new Bm25()
  for (const text of ['cat cat dog', 'dog', '小猫 bird']) index.add(text)
  const [rare, common] = [Math.log(1 + 2.5 / 1.5), Math.log(1 + 1.5 / 2.5)]
  const expected = [(rare * 4.4) / (2 + 1.65) + (common * 2.2) / (1 + 1.65), (common * 2.2) / (1 + 0.75), rare]
  expect([...index.scores('Cat, DOG? 一只小猫')]).toEqual(expected.map((score) => expect.closeTo(score, 12)))
})

describe('the paged store', () => {
  const random = seededRandom(1)
  const unit = (values) => values.map((value) => value / Math.hypot(...values))
  const keys = Array.from({ length: 6400 }, () => unit(new Float32Array(32).map(() => random.next() - 0.5)))
  const fill = (count) => {
    const store = new PagedStore()
    for (const [record, key] of keys.slice(0, count).entries()) store.write(key, ['common', `own${record}`])
    return store
  }

  test('finds an old record by a rare term, in a bounded read', () => {
    const { candidates, pages, records } = fill(6400).read(keys[6000], ['common', 'own70'], 2)
    expect(records[0]).toBe(70)
    expect(pages).toHaveLength(4)
    expect(candidates).toBeLessThanOrEqual(65)
  })

  test('finds an old page by the hash of a key alone', () => {
    const store = new PagedStore()
    // Each page has a topic, as a document's neighbouring chunks do.
    const near = (record) => unit(keys[record >> 5].map((value, at) => value + 0.5 * keys[1000 + record][at]))
    for (let record = 0; record < 3200; record++) store.write(near(record), [])
    const { pages, records, candidates } = store.read(near(100), [], 2)
    expect([pages[0], records[0]]).toEqual([3, 100])
    expect(candidates).toBeLessThan(50)
  })
})

describe('an encoder', () => {
  const MEANINGS = [
    /veterinarian|animals/,
    /pilot|plane\b/,
    /astronomer|stars/,
    /plumber|pipes/,
    /chef|dinner/,
    /dentist|teeth/,
    /butcher|meat/,
    /journalist|news/,
  ]
  const embed = (texts) => ({
    data: texts.flatMap((text) => [0.01, ...MEANINGS.map((meaning) => Number(meaning.test(text)))]),
    dims: [texts.length, 9],
  })
  const run = (embed) =>
    runLongContextRecall({
      backend: scripted(),
      task: 'paraphrase',
      lengths: [12_000],
      chunkTokens: 128,
      systems: ['natural_memory'],
      minRecall: false,
      encoder: embed && defineBackend({ name: 'encoder', open: () => ({ embed }) }),
    })
  const retrieved = (result) => column(result.systems.natural_memory, 'target_retrieved').filter(Boolean).length

  test('finds a paraphrase that words alone do not', async () => {
    expect(retrieved(await run(embed))).toBe(5)
    expect(retrieved(await run())).toBeLessThan(3)
  })

  test('gets a chunk that is too long for it in parts', async () => {
    let seen = 0
    const result = await run((texts) => {
      if (texts.some((text) => text.length > 400)) throw new DoesNotFitError('too long')
      seen += countTokens(texts.join(''))
      return embed(texts)
    })
    expect(column(result.systems.natural_memory, 'status')).toEqual(Array(5).fill('ok'))
    expect(seen).toBeGreaterThan(5 * 12_000)
  })

  test.each([
    [(texts) => ({ data: texts.map(() => NaN), dims: [texts.length, 1] }), 'the encoder gave NaN'],
    [() => ({ data: [1, 2, 3], dims: [1, 3] }), 'one row for each of 8 texts'],
  ])('that is broken is an error (%#)', async (broken, message) => {
    expect(check(await run(broken), 'without an error')).toMatchObject({
      status: 'failed',
      message: expect.stringContaining(message),
    })
  })
})

test('another model can answer for the memory, in its own tokens and with its own controls', async () => {
  const backend = scripted()
  const memoryBackend = scripted(copyValues, { name: 'reader', ...TOKENIZERS.bytes })
  const result = await runLongContextRecall({ backend, memoryBackend, lengths: [3000], minRecall: RETRIEVERS })
  expect(result).toMatchObject({ pass: true, model: 'scripted', memory_model: 'reader' })
  expect([backend.prompts.length, memoryBackend.prompts.length]).toEqual([11, 11])
  expect(result.systems.natural_memory.at(-1).hot_kv_tokens).toBe(Buffer.byteLength(memoryBackend.prompts.at(-1)))
  expect(check(result, 'natural_memory can do the task').status).toBe('passed')
})

describe("a system of the user's own", () => {
  const run = (system, backend = scripted()) => runLongContextRecall({ backend, lengths: [2000], systems: [system] })

  test('chooses the context, and is not told where the needle is', async () => {
    const seen = new Set()
    const result = await run({
      name: 'grep',
      ingest: (document) => (request) => {
        for (const key of Object.keys({ ...document, ...request })) seen.add(key)
        const lines = document.text.split('\n').filter((line) => line.includes('access code for'))
        return { context: lines.join('\n'), figures: { lines: lines.length } }
      },
    })
    expect(result.pass).toBe(true)
    expect(result.systems.grep[0]).toMatchObject({ lines: 1, target_retrieved: true })
    expect([...seen].join()).toBe('text,tokens,tokenize,detokenize,signal,question,answerPrefix,maxTokens')
  })

  test('can answer from a memory of its own', async () => {
    const backend = scripted()
    const ingest = ({ text }) => {
      const reply = { text: copyValues(text), promptTokens: 50 }
      return () => ({ reply, memoryPrefixTokens: 16 })
    }
    const result = await run({ name: 'trained', ingest }, backend)
    expect(result.pass).toBe(true)
    expect(backend.prompts).toEqual([])
    expect(result.systems.trained[0]).toMatchObject({
      target_retrieved: null,
      public_input_tokens: 34,
      hot_kv_tokens: 50,
    })
  })

  test('fails its control when it remembers the last document', async () => {
    let last = ''
    const ingest = ({ text }) => {
      if (text.includes('CURVE')) last = text
      return () => ({ context: last })
    }
    expect(check(await run({ name: 'stale', ingest }), 'lacked').status).toBe('failed')
  })

  test.each([
    [() => 3, 'ingest() must return a function, not 3'],
    [() => () => ({}), 'it must serve { context } or { reply }'],
    [() => () => ({ context: '', figures: { quality_pass: true } }), "the figure quality_pass is the gate's own"],
  ])('throws when it breaks the interface (%#)', async (ingest, message) => {
    await expect(run({ name: 'bad', ingest })).rejects.toThrow(message)
  })
})
