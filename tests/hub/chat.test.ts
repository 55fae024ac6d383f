// The chat gate on SmolLM2, in process. Each fault lies in the model's file or the runtime's settings.
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { remembering } from '../../scripts/chat-trial.ts'
import { HELD_OUT } from '../../scripts/conversations.ts'
import { smolLm2Gguf } from '../../scripts/smollm2.ts'
import { llamaCpp, runBackendAgreement } from '../../src/core.ts'
import { writeMix } from '../../src/formats/gguf/mix.ts'
import { readGguf } from '../../src/formats/gguf/read.ts'
import { type GgufEntry, writeGguf } from '../../src/formats/gguf/write.ts'
import { check, checksWith, failedChecks, keptOpen } from '../support/backends.ts'
import { scratch } from '../support/project.ts'

const load = (model: string, options = {}) => llamaCpp({ model, threads: 1, contextSize: 256, ...options })
const [f16, q8] = [await smolLm2Gguf('F16'), await smolLm2Gguf('Q8_0')]
const open = keptOpen(load(f16))
afterAll(() => open.release())
const reference = remembering(open)

/** Conversations from every app, none of which set the preset. */
const CASES = HELD_OUT.filter((_, at) => at % 10 === 0)

const gate = (candidate: ReturnType<typeof load>, count = CASES.length) =>
  runBackendAgreement({ task: 'chat', reference, candidate, cases: CASES.slice(0, count), limits: { preset: '8-bit' } })

async function withKey(key: string, entry: GgufEntry) {
  const [donor, path] = ['key.gguf', 'model.gguf'].map((name) => join(scratch(), name))
  await writeGguf(donor, { [key]: entry }, [])
  await writeMix(path, await readGguf(q8), await readGguf(donor), new Set([key]))
  return path
}

test.for([
  ['Q8_0 weights', load(q8)],
  ['a Q8_0 KV cache', load(f16, { kvType: 'q8_0' })],
] as const)('%s: green', async ([, candidate]) => {
  const result = await gate(candidate)
  expect(checksWith('failed', result)).toEqual([])
  expect(result).toMatchObject({ pass: true, method: 'forced', checked: CASES.length })
  expect(result.measured.maxMeanKl).toBeGreaterThan(0)
})

const template = (await readGguf(q8)).metadata.get('tokenizer.chat_template') as string
const withTemplate = (text: string) => withKey('tokenizer.chat_template', ['string', text])
const ALPACA = '{% for one in messages %}### {{ one.role }}:\n{{ one.content }}\n\n{% endfor %}### assistant:\n'
const NO_SYSTEM = template.replace('in messages %}', "in messages if message['role'] != 'system' %}")

test.for([
  ['Q4_K_M', async () => load(await smolLm2Gguf('Q4_K_M')), 'agrees on the replies', /^mean KL/],
  ['a Q4_0 KV cache', async () => load(f16, { kvType: 'q4_0' }), 'agrees on the replies', /^mean KL/],
  ['a wrong template', async () => load(await withTemplate(ALPACA)), 'renders the same prompt', /▸### system/],
  ['a dropped system prompt', async () => load(await withTemplate(NO_SYSTEM)), 'renders the same prompt', /▸system/],
  [
    'a wrong RoPE base',
    async () => load(await withKey('llama.rope.freq_base', ['f32', 10_000])),
    'agrees on the replies',
    /^mean KL/,
  ],
  [
    'a wrong EOS',
    async () => load(await withKey('tokenizer.ggml.eos_token_id', ['u32', 30])),
    'ends its replies where it should',
    /stops where the reference would go on/,
  ],
] as const)('%s: red', async ([, candidate, name, message]) => {
  const result = await gate(await candidate(), 2)
  expect(failedChecks(result)).toContain(name)
  expect(check(result, name).message).toMatch(message)
  expect(check(result, name).message.split('\n').length).toBeLessThanOrEqual(25)
})
