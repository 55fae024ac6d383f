// The chat gate through a real llama-server, on conversations that no limit was set on.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { remembering } from '../../scripts/chat-trial.ts'
import { HELD_OUT } from '../../scripts/conversations.ts'
import { hasLlamaQuantize, NO_LLAMA_QUANTIZE, smolLm2Gguf } from '../../scripts/smollm2.ts'
import { approved, type Backend, llamaServer, runBackendAgreement } from '../../src/core.ts'
import { readGguf } from '../../src/formats/gguf/read.ts'
import { check, checksWith, failedChecks, keptOpen } from '../support/backends.ts'
import { WITHOUT_LLAMA_SERVER } from '../support/llama-server.ts'
import { scratch } from '../support/project.ts'

const [PROMPT, AGREES, ENDS] = ['renders the same prompt', 'agrees on the replies', 'ends']
const TWENTY = HELD_OUT.filter((_, at) => at % Math.floor(HELD_OUT.length / 20) === 0).slice(0, 20)
const SOME = TWENTY.filter((_, at) => at % 3 === 0)
const FEW = SOME.slice(0, 2)

const served = async (type: Parameters<typeof smolLm2Gguf>[0], ...flags: (string | number)[]) =>
  llamaServer({ model: await smolLm2Gguf(type), args: ['-t', 1, '-c', 1024, '-np', 1, '--fit', 'off', ...flags] })

async function gate(reference: Backend, candidate: Backend, cases: typeof HELD_OUT) {
  const result = await runBackendAgreement({ task: 'chat', reference, candidate, cases, limits: { preset: '8-bit' } })
  console.log(
    candidate.name,
    cases.length,
    JSON.stringify(result.measured),
    checksWith('failed', result).join('\n'),
    result.notes,
  ) // DEBUG
  return result
}

let f16: ReturnType<typeof keptOpen>
let reference: Backend
let q8: Backend

beforeEach(({ skip }) => skip(...WITHOUT_LLAMA_SERVER))
beforeAll(async () => {
  f16 = keptOpen(await served('F16'))
  reference = remembering(f16)
  q8 = remembering(await served('Q8_0'))
})
afterAll(() => f16.release())

test('Q8_0 weights are green', async () => {
  const result = await gate(reference, q8, SOME)
  expect(checksWith('failed', result)).toEqual([])
  expect(result).toMatchObject({ pass: true, method: 'forced', checked: SOME.length })
})

test('a Q8_0 KV cache is green', async () => {
  const result = await gate(reference, await served('F16', '-ctk', 'q8_0', '-ctv', 'q8_0', '-fa', 'on'), SOME)
  expect(checksWith('failed', result)).toEqual([])
  expect(result).toMatchObject({ pass: true, method: 'forced', checked: SOME.length })
})

test.for<[string, ...Parameters<typeof served>]>([
  ['Q4_K_M', 'Q4_K_M'],
  ['a Q4_0 KV cache', 'F16', '-ctk', 'q4_0', '-ctv', 'q4_0', '-fa', 'on'],
  ['a wrong RoPE base', 'F16', '--rope-freq-base', 10_000],
])('%s is red in the replies, after the same prompts', async ([, type, ...flags], { skip }) => {
  skip(type === 'Q4_K_M' && !hasLlamaQuantize(), NO_LLAMA_QUANTIZE)
  const result = await gate(reference, await served(type, ...flags), FEW)
  expect(check(result, PROMPT).status).toBe('passed')
  expect(check(result, AGREES)).toMatchObject({ status: 'failed', message: expect.stringContaining('mean KL') })
})

test.for([
  ['a wrong template', 'start|>assistant', 'start|>model', /renders .*model.*and the reference .*assistant/],
  ['a dropped system prompt', 'in messages', "in messages if message['role'] != 'system'", /the reference .*system/],
] as const)('%s is red in the prompt, which shows where', async ([, part, fault, where]) => {
  const template = String((await readGguf(await smolLm2Gguf('F16'))).metadata.get('tokenizer.chat_template'))
  const file = join(scratch({ 'faulty.jinja': template.replace(part, fault) }), 'faulty.jinja')
  const result = await gate(reference, await served('F16', '--chat-template-file', file), FEW.slice(0, 1))
  expect(check(result, PROMPT)).toMatchObject({ status: 'failed', message: expect.stringMatching(where) })
})

test('a wrong EOS is red in the ends alone', async () => {
  // 30 is the full stop. llama.cpp still ends at <|im_end|>, which it knows by name.
  const candidate = await served('F16', '--override-kv', 'tokenizer.ggml.eos_token_id=int:30')
  const result = await gate(reference, candidate, FEW)
  expect(failedChecks(result)).toContainEqual(expect.stringContaining(ENDS))
  expect(check(result, PROMPT).status).toBe('passed')
})

test('twenty approved conversations take under 3 MB, and gate a server with no reference at hand', async () => {
  const path = join(scratch(), 'chat.jsonl')
  expect(checksWith('failed', await gate(approved(path, { update: true }), reference, TWENTY))).toEqual([])
  console.log(statSync(path).size) // DEBUG
  expect(statSync(path).size).toBeLessThan(3e6)
  await f16.release()

  const healthy = await gate(approved(path), q8, TWENTY)
  expect(checksWith('failed', healthy)).toEqual([])
  expect(healthy).toMatchObject({ pass: true, method: 'forced', checked: 20 })
  const broken = await gate(approved(path), await served('Q8_0', '--rope-freq-base', 10_000), FEW)
  expect(check(broken, AGREES)).toMatchObject({ status: 'failed', message: expect.stringContaining('mean KL') })
})
