import { copyFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import {
  llamaCpp,
  onnx,
  probeModel,
  recorded,
  runBackendAgreement,
  runLongContextRecall,
  runSharedDocument,
} from '../../../../src/core.ts'
import { scratch } from '../../../support/project.ts'

const probe = await probeModel()
vi.spyOn(console, 'warn').mockImplementation(() => {})

/** Runs a gate on the real llama.cpp while recording, and again with the model file gone. */
async function recordAndReplay<Result extends { pass: boolean; backends: any[] }>(gate: (backend) => Promise<Result>) {
  const folder = scratch()
  const model = join(folder, 'probe.gguf')
  const run = (mode) => gate(recorded(llamaCpp({ model, threads: 1 }), join(folder, 'reference.jsonl'), { mode }))
  copyFileSync(probe.gguf, model)
  const live = await run('record')
  rmSync(model)
  const replayed = await run('replay')
  expect([live.pass, replayed.pass]).toEqual([true, true])
  expect(replayed.backends.find((one) => one.replayed).unverified).toEqual([
    expect.stringMatching(/probe.gguf is absent/),
  ])
  return { live, replayed }
}

const candidate = onnx({ model: probe.onnx, tokenizer: probe.tokenizer })

test('the agreement gate, on cases', async () => {
  const cases = probe.cases.slice(0, 4)
  const candidate = llamaCpp({ model: probe.gguf, batchSize: 32, threads: 1 })
  const { live, replayed } = await recordAndReplay((reference) => runBackendAgreement({ reference, candidate, cases }))
  expect(replayed).toMatchObject({
    checked: 4,
    max_probability_error: live.max_probability_error,
    reference_p50_ms: null,
  })
})

test('the agreement gate, on every position of a text', async () => {
  const options = { candidate, texts: probe.texts.slice(0, 1), limits: { maxFlipRate: 0.2, maxError: 0.05 } }
  const { live, replayed } = await recordAndReplay((reference) => runBackendAgreement({ reference, ...options }))
  expect(replayed.max_probability_error).toBe(live.max_probability_error)
  expect(replayed.max_probability_error).toBeGreaterThan(0)
})

test('the agreement gate, on the top tokens of a text', async () => {
  const options = {
    candidate,
    texts: probe.texts.slice(0, 1),
    topTokens: 16,
    limits: { maxFlipRate: 0.2, maxError: 0.05 },
  }
  const { live, replayed } = await recordAndReplay((reference) => runBackendAgreement({ reference, ...options }))
  expect(replayed.measured).toEqual(live.measured)
  expect(replayed.max_probability_error).toBeGreaterThan(0)
})

test('the shared-document gate', async () => {
  const { replayed } = await recordAndReplay((backend) =>
    runSharedDocument({ backend, scenarios: probe.scenarios.slice(0, 1) }),
  )
  expect(JSON.stringify(replayed)).toContain('"sequential_ms":null')
})

test('the recall gate', async () => {
  const options = { wording: 'probe', lengths: [256], shortLength: 128 } as const
  const { replayed } = await recordAndReplay((backend) => runLongContextRecall({ backend, ...options }))
  expect(replayed.systems.dense_full_kv![0]).toMatchObject({ quality_pass: true, total_latency_s: null })
})
