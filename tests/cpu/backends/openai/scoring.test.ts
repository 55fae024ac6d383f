// The scripted servers follow the source of vLLM's /v1/completions and SGLang's /generate.
import { expect, test } from 'vitest'
import { defineBackend, runBackendAgreement } from '../../../../src/core.ts'
import { logSumOf } from '../../../../src/kinds/top-tokens/row.ts'
import { checksWith, collect, opened } from '../../../support/backends.ts'
import { type Handler, scriptedServer } from './scripted-server.ts'

const SIZE = 40
const texts = [[3, 17, 39, 5, 22, 8]]
const logitsAfter = (token: number, gain = 1) =>
  Float32Array.from({ length: SIZE }, (_, id) => 4 * gain * Math.sin(1.7 * id + 0.9 * token))
const reference = defineBackend({
  name: 'rows',
  open: () => ({ tokenize: () => [7], scoreTokens: (tokens) => tokens.map((token) => logitsAfter(token)) }),
})

/** `[logprob, id]`, the likeliest first. */
function ranked(token: number, gain: number): [number, number][] {
  const logits = logitsAfter(token, gain)
  return Array.from(logits, (logit, id): [number, number] => [logit - logSumOf(logits), id]).sort(([a], [b]) => b - a)
}

function vllm(gain = 1, most = 20): Handler {
  return ({ prompt, prompt_logprobs: count }, response) => {
    const message = `Requested prompt logprobs of ${count}, which is greater than max allowed: ${most}`
    if (count > most) return response.writeHead(400).end(JSON.stringify({ error: { message } }))
    const rows = prompt.slice(1).map((own: number, at: number) => {
      const entries = ranked(prompt[at], gain).map(([logprob, id], rank) => [id, { logprob, rank: rank + 1 }])
      return Object.fromEntries(entries.filter(([id], rank) => rank < count || id === own))
    })
    return { choices: [{ text: 'a', prompt_logprobs: [null, ...rows] }], usage: { prompt_tokens: prompt.length } }
  }
}

function sglang(gain = 1): Handler {
  return ({ input_ids: ids, logprob_start_len: start, top_logprobs_num: count, token_ids_logprob: named }) => {
    const rows = ids.slice(start, -1).map((token: number) => ranked(token, gain).map((entry) => [...entry, null]))
    const meta_info = {
      prompt_tokens: ids.length,
      input_token_logprobs: ids.slice(start).map((id: number) => [-1, id < SIZE - 1 ? id : 0, null]),
      input_top_logprobs: [null, ...rows.map((row) => row.slice(0, count))],
      input_token_ids_logprobs: named && [null, ...rows.map((row) => row.filter(([, id]) => named.includes(id)))],
    }
    return { text: '', meta_info }
  }
}

const SERVERS = { vllm: ['/v1/completions', vllm], sglang: ['/generate', sglang] } as const
const VOCABULARY: Record<string, Handler> = {
  '/tokenize': ({ prompt }) => ({ tokens: prompt ? [7] : undefined }),
  '/detokenize': ({ tokens }) => ({ prompt: tokens.join() }),
}
type Name = keyof typeof SERVERS

function served(owned_by: Name, score: Handler = SERVERS[owned_by][1](), options = {}) {
  const models = () => ({ data: [{ id: 'mine', owned_by, max_model_len: 9 }] })
  return scriptedServer({ '/v1/models': models, ...VOCABULARY, [SERVERS[owned_by][0]]: score }, options)
}

const gate = async (candidate: ReturnType<typeof served>, options = {}) =>
  runBackendAgreement({
    reference,
    candidate: await candidate,
    texts,
    topTokens: 8,
    limits: { preset: 'port' },
    ...options,
  })

/** Spoils each reply but that to the short text with which the backend opens. */
const spoiled =
  (name: Name, spoil: (reply: any) => unknown): Handler =>
  (body, ...rest) => {
    const reply = SERVERS[name][1]()(body, ...rest)
    if ((body.prompt ?? body.input_ids).length > 3) spoil(reply)
    return reply
  }

test.for(['vllm', 'sglang'] as const)(
  'forced text holds %s at every position, and is red for other weights',
  async (name) => {
    const result = await gate(served(name), { texts: [...texts, [1, 2, 3, 4, 5, 6, 7, 8], [9, 4]] })
    expect(checksWith('failed', result)).toEqual([])
    expect(result).toMatchObject({ pass: true, checked: 8, skipped: [{ index: 1 }] })
    expect(checksWith('failed', await gate(served(name, SERVERS[name][1](0.8))))).toEqual([
      expect.stringContaining('is within probability'),
    ])
  },
)

test.for(['vllm', 'sglang'] as const)("%s's rows start at `from`, and hold only the likeliest tokens", async (name) => {
  const rows = await collect((await opened(await served(name))).topTokens({ tokens: texts[0], from: 3, count: 2 }))
  const tops = [5, 22, 8].map((token) => ranked(token, 1).slice(0, 2))
  expect(rows.map(({ tokens }) => tokens)).toEqual(tops.map((top) => top.map(([, id]) => id)))
  expect(rows.map(({ logits }) => logits)).toEqual(tops.map((top) => top.map(([logprob]) => logprob)))
})

test('SGLang scores named tokens, each at its own position', async () => {
  const also = [7, 11].map((token) => [ranked(token, 1).at(-1)![1]])
  const model = await opened(await served('sglang'))
  const rows = await collect(model.topTokens({ tokens: [7, 11], from: 0, count: 1, also }))
  expect(rows.map(({ tokens }) => Array.from(tokens).slice(1))).toEqual(also)
})

test("SGLang is told the adapter that the model's name holds", async () => {
  const adapters: string[] = []
  await opened(
    await served('sglang', (body, ...rest) => (adapters.push(body.lora_path), sglang()(body, ...rest)), {
      model: 'mine:sql',
    }),
  )
  expect(adapters).toEqual(['sql'])
})

test("vLLM's limit on log-probabilities is kept to, and noted", async () => {
  const result = await gate(served('vllm', vllm(1, 5)))
  expect(result.pass).toBe(true)
  expect(result.notes.join()).toContain('the candidate gave only 5 of the 8')
})

test.for<[Name, Handler, string]>([
  ['vllm', () => ({ choices: [{ text: 'a', prompt_logprobs: null }] }), 'ignores prompt_logprobs'],
  ['vllm', vllm(1, 0), 'max allowed: 0'],
  ['sglang', () => ({ text: '', meta_info: { prompt_tokens: 3 } }), 'ignores return_logprob'],
])('%s is refused when it does not score: %#', async ([name, score, cause]) => {
  await expect(gate(served(name, score))).rejects.toThrow(new RegExp(`lacks what this gate needs: topTokens.*${cause}`))
})

const flatten = (_: unknown, rank: number) => (rank === 0 ? 0 : -9999)

test.for<[Name, string, (reply: any) => unknown]>([
  ['vllm', 'ignores prompt_logprobs', ({ choices }) => delete choices[0].prompt_logprobs],
  ['vllm', 'does not report that it read them all', ({ usage }) => usage.prompt_tokens--],
  ['vllm', 'not those of the tokens', ({ choices }) => choices[0].prompt_logprobs.splice(1, 1)],
  ['vllm', 'not those of the tokens', ({ choices }) => (choices[0].prompt_logprobs[2] = null)],
  ['vllm', 'listed fewer than the 16', ({ choices }) => (choices[0].prompt_logprobs[1] = { 17: { logprob: -9 } })],
  ['vllm', 'has NaN at token 17', ({ choices }) => (choices[0].prompt_logprobs[1][17].logprob = null)],
  ['sglang', 'does not report that it read them all', ({ meta_info }) => meta_info.prompt_tokens--],
  ['sglang', 'not those of the tokens', ({ meta_info }) => meta_info.input_top_logprobs.pop()],
  ['sglang', 'not those of the tokens', ({ meta_info }) => meta_info.input_token_logprobs.reverse()],
  [
    'sglang',
    'gave one token all the probability',
    ({ meta_info }) => {
      for (const row of meta_info.input_top_logprobs.slice(1)) row.forEach((one, rank) => (one[0] = flatten(one, rank)))
    },
  ],
  [
    'sglang',
    'gave 2 tokens all the probability',
    ({ meta_info }) => {
      for (const row of meta_info.input_top_logprobs.slice(1))
        row.forEach((one, rank) => (one[0] = rank < 2 ? Math.log(0.5) : -9999))
    },
  ],
])('%s is red when it "%s": %#', async ([name, cause, spoil]) => {
  expect(checksWith('failed', await gate(served(name, spoiled(name, spoil)))).join()).toContain(cause)
})

test('a model that is certain at some positions is not taken for a flattened one', async () => {
  const sure = spoiled('sglang', ({ meta_info }) =>
    meta_info.input_top_logprobs[1].forEach((one, rank) => (one[0] = flatten(one, rank))),
  )
  const model = await opened(await served('sglang', sure))
  expect(await collect(model.topTokens({ tokens: texts[0], from: 0, count: 4 }))).toHaveLength(6)
})

test('texts say what to add, or why the server cannot take them', async () => {
  await expect(gate(served('vllm'), { topTokens: undefined })).rejects.toThrow('give topTokens: 256')
  for (const topTokens of [undefined, 8])
    await expect(gate(scriptedServer(VOCABULARY), { topTokens })).rejects.toThrow(
      /cannot score given tokens.*task: 'chat'/,
    )
})
