import { expect, test, vi } from 'vitest'
import { llamaCpp, probeModel, runLongContextRecall } from '../../../../src/core.ts'
import { ALL_SYSTEMS, check } from './scripted.ts'

vi.setConfig({ testTimeout: 120_000 })

const { gguf: model } = await probeModel()
// Other test files run beside this one, and threads that wait for each other on a busy core are very slow.
const probe = (options = {}) => llamaCpp({ model, threads: 1, ...options })
const found = (rows) => rows.map((row) => row.quality_pass)

test('all five systems run on llama.cpp, with counts and timings from the runtime', async () => {
  const result = await runLongContextRecall({
    backend: probe(),
    wording: 'probe',
    task: 'rivals',
    lengths: [3000],
    systems: ALL_SYSTEMS,
    hotWindow: 2000,
    minRecall: { dense_full_kv: 1, chunk_rag: 1, natural_memory: 1 },
  })
  expect(result.pass).toBe(true)
  expect(found(result.systems.sliding_window)).toEqual([false, false, true, true, true])
  expect(ALL_SYSTEMS.map((name) => result.curves[name].points[0].hot_kv_tokens)).toEqual([3008, 2008, 1032, 1049, 1049])
  for (const row of Object.values(result.systems).flat()) {
    expect(row).toMatchObject({ quality_correct: true, generated_tokens: 32 })
    expect(row.first_token_latency_s).toBeLessThan(row.total_latency_s)
    expect(row.decode_tok_s).toBeGreaterThan(0)
  }
})

test.each(['en', 'zh'])('the default wording suits the probe for one needle: %s', async (language) => {
  expect((await runLongContextRecall({ backend: probe(), language, lengths: [1000] })).pass).toBe(true)
})

test('a Q4_0 KV cache is red, and a Q8_0 one is green', async () => {
  const run = (kvType) =>
    runLongContextRecall({ backend: probe({ kvType }), reference: probe(), wording: 'probe', lengths: [1024] })
  expect((await run('q8_0')).pass).toBe(true)
  const result = await run('q4_0')
  expect(check(result, 'recalls at').status).toBe('failed')
  expect(check(result, 'the reference').message).toMatch(/^lost 5 of the 5 needles/)
})

test('a backend that silently drops the front of its prompt is red', async () => {
  const backend = {
    name: 'drops the front',
    async open(context) {
      const abilities = await probe().open(context)
      const generate = async (request) => ({
        text: (await abilities.generate({ ...request, prompt: request.prompt.slice(-1200) })).text,
      })
      return { ...abilities, generate }
    },
  }
  const result = await runLongContextRecall({ backend, wording: 'probe', lengths: [1024, 2048] })
  expect(result.pass).toBe(false)
  expect(found(result.systems.dense_full_kv)).toEqual([true, true, true, true, true, false, false, true, true, true])
})

test('past the context, dense is refused and retrieval goes on', async () => {
  const { pass, systems } = await runLongContextRecall({
    backend: probe({ contextSize: 2048 }),
    wording: 'probe',
    lengths: [2048, 131_072],
    depths: [0.5],
    systems: ['natural_memory', 'dense_full_kv'],
  })
  expect(pass).toBe(true)
  expect(systems.dense_full_kv.map((row) => row.status)).toEqual(Array(2).fill('unsupported_by_base_max_position'))
})
