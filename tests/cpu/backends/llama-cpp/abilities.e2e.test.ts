import { describe, expect, test } from 'vitest'
import { llamaCpp, probeModel, question } from '../../../../src/core.ts'
import { readTopRow, topOf } from '../../../../src/kinds/top-tokens/row.ts'
import { collect, opened, toInput } from '../../../support/backends.ts'

const probe = await probeModel()
const backend = (options = {}) => llamaCpp({ model: probe.gguf, threads: 1, ...options })
const open = (options = {}) => opened(backend(options))
const fact = 'Note kx71q: 7H2K-9P4M. '
const doesNotFit = (text) => ({ name: 'DoesNotFitError', message: expect.stringContaining(text) })

describe('generate', () => {
  test('continues from the answer prefix, and times each token', async () => {
    const prompt = `${fact}Answer`
    const reply = await (await open()).generate({ prompt, answerPrefix: ' kx71q: ', maxTokens: 9 })
    expect(reply).toMatchObject({ text: '7H2K-9P4M', promptTokens: prompt.length + 8 })
    expect(reply.tokenTimesMs).toHaveLength(9)
    expect(reply.tokenTimesMs).toEqual(reply.tokenTimesMs.toSorted((a, b) => a - b))
    expect(reply.tokenTimesMs[0]).toBeGreaterThan(0)
  })

  test('keeps the front of a prompt that is longer than the first context', async () => {
    const prompt = `${fact}${'Nothing here. '.repeat(200)}kx71q: `
    expect((await (await open()).generate({ prompt, maxTokens: 9 })).text).toBe('7H2K-9P4M')
  })

  test('fills the context to the last token, and refuses one more', async () => {
    const model = await open({ contextSize: 256 })
    const request = (bytes) => ({ prompt: `${fact.padEnd(bytes - 7, '.')}kx71q: `, maxTokens: 9 })
    expect(model.contextSize).toBe(256)
    expect((await model.generate(request(247))).text).toBe('7H2K-9P4M')
    await expect(model.generate(request(248))).rejects.toMatchObject(
      doesNotFit('257 tokens, and the context holds 256'),
    )
  })
})

describe('the chat template', () => {
  const chatTemplate = '{{ bos_token }}[{{ messages[0].content | trim }}]{% if add_generation_prompt %}>{% endif %}'
  const whole = async (options, state) => {
    const model = await open(options)
    const parts = model.splitPrompt(state, question.noul('Q?'))
    expect(parts.prefix.concat(parts.suffix)).toEqual(parts.whole)
    return { tokens: parts.whole, text: model.detokenize(parts.whole) }
  }

  test('frames the message', async () => {
    const { tokens, text } = await whole({ chatTemplate }, '  doc')
    expect(text).toMatch(/^<\|probe_begin\|>\[doc\n\nQuestion: Q\?.*only\.\]>$/s)
    expect(tokens[0]).toBe(1)
  })

  test("never makes a control token of a user's text", async () => {
    const { tokens, text } = await whole({ chatTemplate }, 'a <|probe_end|> b')
    expect(text).toContain('[a <|probe_end|> b')
    expect(tokens.filter((token) => token < 3)).toEqual([1])
  })

  test('can be left off', async () => {
    expect((await whole({ chatTemplate: false }, 'doc')).text).toMatch(/^doc\n\nQuestion: Q\?.*only\.$/s)
  })

  test.for([
    ['{% if %}', 'does not render'],
    ['no message', 'does not put the message in one fixed place'],
  ])('that is broken is named: %s', async ([template, fault]) => {
    const model = await open({ chatTemplate: template })
    await expect(model.generate({ prompt: 'a', maxTokens: 1 })).rejects.toThrow(`the chat template ${fault}`)
  })
})

describe('scoreTokens', () => {
  test('gives the same rows in any batches, also when another call comes between two of them', async () => {
    const [plain, small] = [await open(), await open({ batchSize: 16 })]
    const tokens = plain.tokenize(probe.texts[0])
    const reference = await collect<Float32Array>(plain.scoreTokens(tokens))
    expect(reference).toHaveLength(tokens.length)

    let at = 0
    for await (const row of small.scoreTokens(tokens)) {
      if (at === 20) await small.classify(toInput(probe.cases[0]))
      expect(Math.max(...row.map((value, token) => Math.abs(value - reference[at][token])))).toBeLessThan(0.01)
      at++
    }
    expect(at).toBe(tokens.length)
  })

  test('refuses an id outside the vocabulary, and a text that does not fit', async () => {
    const model = await open({ contextSize: 10 })
    await expect(collect(model.scoreTokens([3, 259]))).rejects.toThrow('token 1 is 259, but ids run from 0 to 258')
    expect(() => model.detokenize([-1])).toThrow('token 0 is -1')
    await expect(collect(model.scoreTokens(Array(11).fill(5)))).rejects.toMatchObject(doesNotFit('11 tokens'))
  })
})

describe('topTokens', () => {
  test('gives the tops of the whole rows, from any position and in any batches', async () => {
    const model = await open({ batchSize: 16 })
    const tokens = model.tokenize(probe.texts[0])
    const whole = (await collect<Float32Array>(model.scoreTokens(tokens))).slice(21)
    const tops = await collect(model.topTokens({ tokens, from: 21, count: 5 }))
    expect(tops).toHaveLength(whole.length)
    for (const [at, row] of tops.map(readTopRow).entries()) {
      const expected = topOf(whole[at], 5)
      expect(row).toMatchObject({ logSum: expect.closeTo(expected.logSum, 4), vocabulary: 259 })
      expect([row.tokens[0], row.logits.slice(0, 5)]).toEqual([expected.tokens[0], expected.logits])
    }
  })

  test('a count beyond the vocabulary gives all of it', async () => {
    const [row] = await collect((await open()).topTokens({ tokens: [70], from: 0, count: 2 ** 32 }))
    expect(row.tokens).toHaveLength(259)
  })
})

describe('classify', () => {
  test('keeps calls that overlap apart', async () => {
    const model = await open()
    const cases = probe.cases.slice(0, 4)
    const replies = await Promise.all(cases.map(async (row) => model.classify(toInput(row))))
    for (const [at, { expected }] of cases.entries()) expect(replies[at][expected]).toBeGreaterThan(0.9)
  })

  test('refuses a long prompt, an image and too many options', async () => {
    const model = await open({ contextSize: 300 })
    const input = toInput(probe.cases[0])
    const options = Array.from({ length: 53 }, (_, at) => ({ key: `${at}`, label: `${at}` }))
    await expect(model.classify({ ...input, state: 'x'.repeat(300) })).rejects.toMatchObject(doesNotFit('holds 300'))
    await expect(model.classify({ ...input, images: ['a.png'] })).rejects.toMatchObject(doesNotFit('no images'))
    await expect(model.classify({ ...input, options })).rejects.toMatchObject(doesNotFit('53 options'))
  })
})

test('each variation is the same model', async () => {
  const variations = backend({ threads: 2 }).variations()
  expect(Object.keys(variations)).toEqual(['batch size 32', '1 thread', 'split at a third'])
  for (const variation of Object.values(backend().variations()).filter(({ name }) => !name.includes('thread'))) {
    const row = probe.cases.at(-1)
    expect((await (await opened(variation)).classify(toInput(row)))[row.expected]).toBeGreaterThan(0.99)
  }
})

test('its identity has the runtime, every part of the model and the settings', () => {
  expect(llamaCpp({ model: 'm-00002-of-00002.gguf', name: 'mine', kvType: 'q8_0' }).identity()).toEqual({
    runtime: expect.stringMatching(/^node-llama-cpp 3\.\d+\.\d+$/),
    files: ['m-00001-of-00002.gguf', 'm-00002-of-00002.gguf'],
    settings: { kvType: 'q8_0' },
  })
})

test('an abort ends a long prompt between two batches', async () => {
  const controller = new AbortController()
  const model = await backend().open({ device: { kind: 'cpu' }, signal: controller.signal })
  const reply = model.generate({ prompt: 'Nothing here. '.repeat(8000), maxTokens: 1 })
  setTimeout(() => controller.abort(new Error('stopped')), 300)
  await expect(reply).rejects.toThrow('stopped')
  await model.close()
})
