// The chat gate through a real llama-server, on conversations that no limit was set on.
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeEach, expect, test } from 'vitest'
import { remembering } from '../../scripts/chat-trial.ts'
import { HELD_OUT } from '../../scripts/conversations.ts'
import { hasLlamaQuantize, NO_LLAMA_QUANTIZE, smolLm2Gguf } from '../../scripts/smollm2.ts'
import { sum } from '../../src/base/statistics.ts'
import { approved, type Backend, llamaCpp, llamaServer, runBackendAgreement } from '../../src/core.ts'
import { readGguf } from '../../src/formats/gguf/read.ts'
import { check, checksWith, keptOpen } from '../support/backends.ts'
import { WITHOUT_LLAMA_SERVER } from '../support/llama-server.ts'
import { scratch } from '../support/project.ts'

const [PROMPT, AGREES, ENDS] = ['renders the same prompt', 'agrees on the replies', 'ends its replies']
// conda-forge's server is built without AVX, and is slow on F16. So the reference runs in this process, and replies are short.
const TWENTY = HELD_OUT.filter((_, at) => at % 3 === 0)
  .slice(0, 20)
  .map((request) => ({ ...request, max_tokens: 16 }))
const SOME = TWENTY.filter((_, at) => at % 3 === 0)
const FEW = SOME.slice(0, 2)

const served = async (type: 'Q8_0' | 'Q4_K_M', ...flags: (string | number)[]) =>
  llamaServer({ model: await smolLm2Gguf(type), args: ['-t', 1, '-c', 512, '-np', 1, '--fit', 'off', ...flags] })
const kvCache = (type: string) => ['-ctk', type, '-ctv', type, '-fa', 'on']

const f16 = keptOpen(llamaCpp({ model: await smolLm2Gguf('F16'), threads: 1, contextSize: 512 }))
const reference = remembering(f16)
const q8 = remembering(await served('Q8_0'))
const wrongRope = remembering(await served('Q8_0', '--rope-freq-base', 10_000))

const gate = (candidate: Backend, cases: typeof HELD_OUT, against = reference) =>
  runBackendAgreement({ task: 'chat', reference: against, candidate, cases, limits: { preset: '8-bit' } })

beforeEach(({ skip }) => skip(...WITHOUT_LLAMA_SERVER))
afterAll(() => f16.release())

test.for([
  ['Q8_0 weights', async () => q8, TWENTY],
  ['Q8_0 weights with a Q8_0 KV cache', () => served('Q8_0', ...kvCache('q8_0')), SOME],
] as const)('%s are green', async ([, candidate, cases]) => {
  const result = await gate(await candidate(), cases)
  expect(checksWith('failed', result)).toEqual([])
  expect(result).toMatchObject({ pass: true, method: 'forced', checked: cases.length })
})

test.for([
  ['Q4_K_M', () => served('Q4_K_M')],
  ['a Q4_0 KV cache', () => served('Q8_0', ...kvCache('q4_0'))],
  ['a wrong RoPE base', async () => wrongRope],
] as const)('%s is red in the replies, after the same prompts', async ([name, candidate], { skip }) => {
  skip(name === 'Q4_K_M' && !hasLlamaQuantize(), NO_LLAMA_QUANTIZE)
  const result = await gate(await candidate(), FEW)
  expect(check(result, PROMPT).status).toBe('passed')
  expect(check(result, AGREES)).toMatchObject({ status: 'failed', message: expect.stringMatching(/^mean KL/) })
})

test.for([
  ['a wrong template', 'start|>assistant', 'start|>model', /renders .*model.*and the reference .*assistant/],
  [
    'a dropped system prompt',
    'in messages',
    "in messages if message['role'] != 'system'",
    /▸a helpful AI.*and the reference .*▸the support agent/,
  ],
] as const)('%s is red in the prompt, which shows where', async ([, part, fault, where]) => {
  const template = String((await readGguf(await smolLm2Gguf('Q8_0'))).metadata.get('tokenizer.chat_template'))
  const file = join(scratch({ 'faulty.jinja': template.replace(part, fault) }), 'faulty.jinja')
  const result = await gate(await served('Q8_0', '--chat-template-file', file), FEW.slice(0, 1))
  expect(check(result, PROMPT)).toMatchObject({ status: 'failed', message: expect.stringMatching(where) })
})

test('a wrong EOS is red in the ends', async () => {
  // 30 is the full stop, so the reply must be long enough for a second sentence.
  const candidate = await served('Q8_0', '--override-kv', 'tokenizer.ggml.eos_token_id=int:30')
  const result = await gate(candidate, HELD_OUT.slice(0, 1))
  expect(check(result, PROMPT).status).toBe('passed')
  expect(check(result, ENDS)).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('stops where the reference would go on'),
  })
})

test('twenty approved conversations take under 3 MB, and gate a server with no reference at hand', async () => {
  const folder = scratch()
  const path = join(folder, 'chat.jsonl')
  expect(checksWith('failed', await gate(reference, TWENTY, approved(path, { update: true })))).toEqual([])

  const healthy = await gate(q8, TWENTY, approved(path))
  expect(checksWith('failed', healthy)).toEqual([])
  expect(healthy).toMatchObject({ pass: true, method: 'forced', checked: 20 })
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  const bytes = sum(files.map((name) => statSync(join(folder, name)).size))
  // Scaled up to replies of 50 tokens and an end, prompts and all.
  expect((bytes / healthy.verdict.positions) * 20 * 51).toBeLessThan(3e6)

  const broken = await gate(wrongRope, FEW, approved(path))
  expect(check(broken, AGREES)).toMatchObject({ status: 'failed', message: expect.stringMatching(/^mean KL/) })
})
