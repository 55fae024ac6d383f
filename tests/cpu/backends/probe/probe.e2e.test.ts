import { readFileSync, statSync } from 'node:fs'
import { Tokenizer } from '@huggingface/tokenizers'
import ort from 'onnxruntime-node'
import { expect, onTestFinished, test, vi } from 'vitest'
import { argmax, softmax } from '../../../../src/kinds/distribution/measure-row.ts'
import { llamaCpp, probeModel } from '../../../../src/core.ts'
import { collect, opened, toInput } from '../../../support/backends.ts'
import { scratch } from '../../../support/project.ts'

const probe = await probeModel()
const open = (options = {}) => opened(llamaCpp({ model: probe.gguf, threads: 1, ...options }))

async function rightCases(model) {
  let right = 0
  for (const row of probe.cases) right += Number((await model.classify(toInput(row)))[row.expected] > 0.9)
  return right
}

test('it gets every case right, and loses most with a 4-bit KV cache', async () => {
  expect(await rightCases(await open())).toBe(24)
  expect(await rightCases(await open({ kvType: 'q4_0' }))).toBeLessThan(24)
})

test('it predicts the repeat in each text', async () => {
  const model = await open()
  for (const text of probe.texts) {
    const tokens = model.tokenize(text)
    const rows = await collect<Float32Array>(model.scoreTokens(tokens))
    const known = tokens.length / 2 + 7
    expect(rows.slice(known - 1, -1).map((row) => argmax(row))).toEqual(tokens.slice(known))
  }
})

test('the gain sets how sure it is', async () => {
  const sureness = async (gain) => {
    const model = await open({ model: (await probeModel({ gain })).gguf })
    const rows = await collect<Float32Array>(model.scoreTokens(model.tokenize('a line of bytes\na line of by')))
    return Math.max(...softmax(rows.at(-1)).values)
  }
  // Each of a byte's eight bits is right with the probability sigmoid(2 × gain).
  for (const gain of [2.5, 1]) expect(await sureness(gain)).toBeCloseTo((1 + Math.exp(-2 * gain)) ** -8, 1)
})

test('the ONNX form gives the logits of the GGUF form, for each row of a batch', async () => {
  const model = await open()
  const rows = probe.texts.slice(0, 2).map((text) => model.tokenize(text.slice(0, 80)))
  const session = await ort.InferenceSession.create(probe.onnx, { intraOpNumThreads: 1 })
  const ids = BigInt64Array.from(rows.flat(), BigInt)
  const { logits } = await session.run({ input_ids: new ort.Tensor('int64', ids, [2, 80]) })
  expect(logits.dims).toEqual([2, 80, 259])

  const reference = []
  for (const tokens of rows) for await (const row of model.scoreTokens(tokens)) reference.push(...row)
  expect(reference.reduce((worst, value, at) => Math.max(worst, Math.abs(value - logits.data[at])), 0)).toBeLessThan(
    0.01,
  )
})

test('both tokenizers give each byte its own token', async () => {
  const text = 'Tabs\t, spaces .\r\n naïve 日本語 🙂 \u00ad\u007f'
  const bytes = [...Buffer.from(text)].map((byte) => byte + 3)
  const model = await open()
  expect(model.tokenize(text)).toEqual(bytes)
  expect(model.detokenize(bytes)).toBe(text)
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(probe.tokenizer, 'utf8')), {})
  expect(tokenizer.encode(text).ids).toEqual(bytes)
})

test('its files are written once, also when two ask at the same time', async () => {
  const cache = scratch()
  vi.stubEnv('XDG_CACHE_HOME', cache)
  onTestFinished(() => void vi.unstubAllEnvs())
  const [one, other] = await Promise.all([probeModel(), probeModel()])
  expect(one).toEqual(other)
  expect(one.gguf.startsWith(cache)).toBe(true)
  expect(readFileSync(one.gguf).equals(readFileSync(probe.gguf))).toBe(true)
  const written = statSync(one.gguf).ino
  expect(statSync((await probeModel()).gguf).ino).toBe(written)
})

test('a bad option is refused', async () => {
  await expect(probeModel({ gain: 0 })).rejects.toThrow('probeModel: gain must be a number above 0')
})
