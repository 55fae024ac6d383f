import { expect, test } from 'vitest'
import { logSumOf } from '../../../../src/kinds/top-tokens/row.ts'
import { opened } from '../../../support/backends.ts'
import { scriptedServer } from './scripted-server.ts'

const LOGITS = { A: 2, B: 1.4, The: 1, It: 0.5 }
const input = { state: 'a parcel is late', options: ['x', 'y'].map((key) => ({ key, label: key })) }
const own = { x: expect.closeTo(1 / (1 + Math.exp(-0.6)), 1), y: expect.closeTo(1 / (1 + Math.exp(0.6)), 1) }

/** What a server does to the logits before it lists them. */
type Sampler = (logits: number[], body: any) => number[]

const tempered: Sampler = (logits, { temperature = 0.6 }) => logits.map((one) => one / Math.max(temperature, 0.02))
const masked: Sampler = (logits, { top_k = 4 }) => logits.map((one, rank) => (rank < top_k ? one : -9999))
const shortened: Sampler = (logits, { top_k }) => logits.slice(0, top_k)

async function serve(sampler: Sampler, extraBody: object) {
  const sent: any[] = []
  const chat = (body: any) => {
    sent.push(body)
    const logits = sampler(Object.values(LOGITS), body)
    const top_logprobs = logits.map((one, at) => ({ token: Object.keys(LOGITS)[at], logprob: one - logSumOf(logits) }))
    return { choices: [{ logprobs: { content: [{ top_logprobs }] } }], usage: { prompt_tokens: 200 } }
  }
  const backend = await scriptedServer({ '/v1/chat/completions': chat }, { serves: 'chat', extraBody })
  return { sent, model: await opened(backend) }
}

test.for<[string, Sampler, object, RegExp]>([
  ['a small temperature in place of 0', tempered, {}, /50(\.0)? times as far apart/],
  ['a low temperature', tempered, { temperature: 0.7 }, /1.4 times as far apart.*temperature: 1/],
  ['a high temperature', tempered, { temperature: 2 }, /0.50* times as far apart/],
  ["the server's own temperature", tempered, { temperature: undefined }, /1.7 times as far apart/],
  ["the server's own top-k", (logits) => masked(logits, { top_k: 3 }), {}, /gave 3 tokens all the probability/],
  ['a top-k that rules tokens out', masked, { temperature: 1, top_k: 2 }, /gave 2 tokens all the probability/],
  ['a top-k that shortens the list', shortened, { temperature: 1, top_k: 2 }, /gave 2 tokens all the probability/],
])('log-probabilities after %s are refused, every time', async ([, sampler, extraBody, cause]) => {
  const { model } = await serve(sampler, extraBody)
  await expect(model.classify(input)).rejects.toThrow(cause)
  await expect(model.classify(input)).rejects.toThrow(cause)
})

test.for<[object, number]>([
  [{}, 0],
  [{ temperature: 1 }, 0],
  [{ temperature: 0.7, top_k: 2 }, 1],
])("the model's own are taken under %j, a little noise and all, after %d more requests", async ([extraBody, more]) => {
  const noisy: Sampler = (logits, { temperature }) => logits.map((one, at) => one + (at % 2) * 0.05 * temperature)
  const { model, sent } = await serve(noisy, extraBody)
  expect([await model.classify(input), await model.classify(input)]).toEqual([own, own])
  expect(sent).toHaveLength(2 + more)
  expect(sent.at(-1)).toMatchObject(extraBody)
})
