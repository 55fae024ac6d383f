// How a greedy gate holds the two sides' sampling and length limits to each other.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { defaultsIn, samplingIn } from '../../../src/backends/generation-config.ts'
import { approved, type Backend, recorded, runBackendAgreement } from '../../../src/core.ts'
import { checksWith } from '../../support/backends.ts'
import { backend } from '../../support/classifiers.ts'
import { scratch } from '../../support/project.ts'

const HOT = { do_sample: true, temperature: 5 }
const app = (config: object, maxNewTokens?: number) => ({ sampling: samplingIn({ ...config }), maxNewTokens })
const server = (temperature: number, source = 'llama-server') => ({ sampling: { temperature }, source })

const model = (outputSettings: object | undefined) =>
  backend('model', {
    outputSettings,
    chat: ({ max_tokens }) => ({ message: { content: `Up to ${max_tokens}.` }, finish_reason: 'stop' }),
  })
const gate = (reference: Backend, candidate: Backend, more = {}) =>
  runBackendAgreement({ task: 'chat', reference, candidate, cases: ['Hello'], ...more })

// prettier-ignore
test.for<[string, object | undefined, object, string]>([
  ['sampling', undefined, app(HOT), 'temperature 5, top_k 50, and the reference states no sampling'],
  ['sampling', undefined, app({ forced_bos_token_id: 0 }), 'writes with forced_bos_token_id 0'],
  ['sampling', server(0.8), app(HOT), 'and the reference states no such sampling'],
  ['sampling', defaultsIn({}), app(HOT), 'and the reference with no do_sample'],
  ['sampling', app({}), defaultsIn(HOT), 'writes with do_sample true'],
  ['sampling', defaultsIn(HOT), defaultsIn({ ...HOT, top_p: 0.1 }), 'writes with top_p 0.1'],
  ['sampling', defaultsIn(HOT), defaultsIn({ ...HOT, top_k: null }), 'top_k 0, and the reference with top_k 50'],
  ['sampling', defaultsIn({}), defaultsIn({ num_beams: 4 }), 'writes with num_beams 4'],
  ['sampling', server(0.8), server(5), 'temperature 5, and the reference with temperature 0.8'],
  ['maxNewTokens', defaultsIn({}), defaultsIn({ max_new_tokens: 3 }), 'See max_new_tokens in generation_config.json'],
])('another %s is red until it is accepted: %#', async ([setting, reference, candidate, said]) => {
  expect(checksWith('failed', await gate(model(reference), model(candidate))).join()).toContain(said)
  expect((await gate(model(reference), model(candidate), { acceptChanges: [setting] })).pass).toBe(true)
})

// prettier-ignore
test.for<[object | undefined, object | undefined, string]>([
  [app(HOT), undefined, 'since the candidate does not state it. By default the reference has do_sample true'],
  [undefined, defaultsIn(HOT), 'since the reference does not state it. By default the candidate has do_sample true'],
  [defaultsIn({}), server(0.8), 'defaults of their own. By default the reference has none; the candidate has temperature 0.8'],
  [server(0.8), server(0.7, 'Ollama'), 'defaults of their own'],
  [server(0.8), app({}), 'defaults of their own'],
  [defaultsIn({ max_new_tokens: 3 }), app({}, 256), 'cuts a reply after 256 tokens, and the reference after 3 tokens'],
])('what cannot be compared is noted: %#', async ([reference, candidate, said]) => {
  const { pass, notes } = await gate(model(reference), model(candidate))
  expect([pass, notes.join('\n')]).toEqual([true, expect.stringContaining(said)])
})

test.for([
  { temperature: 5, top_p: 0.1, top_k: 3 },
  { do_sample: true, temperature: 0 },
  { repetition_penalty: 1, num_beams: 1, suppress_tokens: [], min_length: 0, forced_eos_token_id: null },
])('settings that do nothing are no change: %j', async (config) => {
  const { pass, notes } = await gate(model(undefined), model(app(config)))
  expect([pass, notes.join()]).toEqual([true, expect.not.stringContaining('sampling')])
})

test("a default length, which the gate's own overrides, does not shorten the comparison", async () => {
  const short = model(defaultsIn({ max_new_tokens: 3 }))
  expect((await gate(short, short)).notes.join()).toContain('a case with no max_tokens was given 64')
})

test.for(['recorded', 'approved'])('a %s reference keeps its sampling', async (form) => {
  const [file, warm] = [join(scratch(), 'answers.jsonl'), model(server(0.8))]
  await gate(form === 'approved' ? approved(file, { update: true }) : recorded(warm, file), warm)
  const stored = () => (form === 'approved' ? approved(file) : recorded(warm, file, { mode: 'replay' }))
  expect((await gate(stored(), warm)).pass).toBe(true)
  expect(checksWith('failed', await gate(stored(), model(server(5)))).join()).toContain('writes with temperature 5')
})
