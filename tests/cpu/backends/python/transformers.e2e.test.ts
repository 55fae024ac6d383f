import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeEach, describe, expect, test } from 'vitest'
import { SPECIAL_TOKENS } from '../../../../src/backends/probe/vocabulary.ts'
import {
  llamaCpp,
  probeModel,
  python,
  runBackendAgreement,
  runBackendContract,
  runLongContextRecall,
  runSharedDocument,
} from '../../../../src/core.ts'
import { checksWith, keptOpen, opened } from '../../../support/backends.ts'
import { scratch } from '../../../support/project.ts'
import { without } from '../../../support/python.ts'
import { writeProbeCheckpoint } from './probe-checkpoint.ts'

const probe = await probeModel()
const model = mkdtempSync(join(tmpdir(), 'model-gates-'))
writeProbeCheckpoint(model)
afterAll(() => rmSync(model, { recursive: true }))

test('says what decides its outputs, and refuses a wrong model, without Python', async () => {
  expect(await python.transformers({ model: 'hf:owner/big', quantization: 'nf4' }).identity!()).toMatchObject({
    settings: { model: 'hf:owner/big', quantization: 'nf4', dtype: 'bfloat16' },
  })
  expect((await python.transformers({ model }).identity!()).files).toEqual([model])
  await expect(opened(python.transformers({ model: scratch() }))).rejects.toThrow('neither a folder with a config.json')
})

test('names the packages that the interpreter lacks', async ({ skip }) => {
  skip(...without())
  const hidden = scratch({ 'sitecustomize.py': 'import sys; sys.modules.update(torch=None, transformers=None)' })
  await expect(opened(python.transformers({ model, env: { PYTHONPATH: hidden } }))).rejects.toThrow(
    /it needs torch, transformers\. Run \S+ -m pip install torch transformers/,
  )
})

describe('the probe model in PyTorch', () => {
  const missing = without('torch', 'transformers')
  beforeEach(({ skip }) => skip(...missing))
  const backend = keptOpen(python.transformers({ model, threads: 1, branchBatchSize: 3 }))
  afterAll(() => backend.release())

  test('a generation_config.json that samples or cuts replies is red, although the gate is greedy', async () => {
    const generation = { bos_token_id: 1, eos_token_id: 2, do_sample: true, temperature: 5, max_new_tokens: 3 }
    const changed = scratch({ 'generation_config.json': JSON.stringify(generation) })
    writeProbeCheckpoint(changed)
    const result = await runBackendAgreement({
      task: 'chat',
      reference: backend,
      candidate: python.transformers({ model: changed, threads: 1 }),
      cases: ['kx71q: 7H2K. kx71q: '],
      maxTokens: 4,
    })
    expect(checksWith('failed', result).join()).toMatch(/do_sample true, temperature 5, top_k 50.*after 3 tokens/s)
  })

  test('keeps the contract', async () => {
    const result = await runBackendContract({ backend })
    expect(checksWith('failed', result)).toEqual([])
    expect(result).toMatchObject({ pass: true, backends: [{ device: { kind: 'cpu' } }] })
    expect(result.abilities).toEqual(expect.arrayContaining(['classify', 'scoreTokens', 'generate', 'answer']))
    expect(checksWith('not-run', result).filter((line) => /^(chat|specialTokens)/.test(line))).toEqual([])
  })

  test('agrees with its GGUF on cases, and at every position', async () => {
    const sides = { reference: backend, candidate: llamaCpp({ model: probe.gguf, threads: 1 }) }
    const cases = await runBackendAgreement({ ...sides, cases: probe.cases })
    expect(cases).toMatchObject({ pass: true, checked: 24, accuracy: { reference: 1 } })
    const positions = await runBackendAgreement({
      ...sides,
      texts: probe.texts,
      limits: { maxError: 0.001, tieMargin: 0.001 },
    })
    expect(checksWith('failed', positions)).toEqual([])
    expect(positions.checked).toBeGreaterThan(700)
    expect(positions.notes.join()).not.toContain('not compared')
  })

  test('answers a conversation as its GGUF does, and refuses by name what it would drop', async () => {
    const [{ chat }, gguf] = [await opened(backend), await opened(llamaCpp({ model: probe.gguf, threads: 1 }))]
    const messages = [
      { role: 'system', content: 'The code word is maple. Keep it.' },
      { role: 'user', content: [{ type: 'text', text: 'The code word is' }] },
    ]
    for (const [request, content, finish] of [
      [{ messages, max_tokens: 4 }, ' map', 'length'],
      [{ messages, max_tokens: 20, stop: ['e.', 'Keep'] }, ' mapl', 'stop'],
    ] as const) {
      const reply = await chat(request)
      expect(reply).toMatchObject({ message: { content }, finish_reason: finish })
      expect(await gguf.chat(request)).toMatchObject(reply)
    }

    const asking = (more: object) => chat({ messages, max_tokens: 4, ...more })
    await expect(asking({ frequency_penalty: 1 })).rejects.toThrow("cannot honour the request's frequency_penalty")
    await expect(asking({ response_format: { type: 'json_object' } })).rejects.toThrow('response_format')
    const tools = [{ type: 'function', function: { name: 'track' } }]
    await expect(asking({ tools })).rejects.toThrow("leaves out the request's tools")
  })

  test('passes the shared-document gate on a forked cache, and reports the image as not run', async () => {
    const result = await runSharedDocument({ backend, scenarios: [...probe.scenarios, 'image'], branchBatchSize: 3 })
    expect(checksWith('failed', result)).toEqual([])
    expect(result.scenarios.map(({ document_prefills }) => document_prefills)).toEqual([1, 1])
    expect(result.skipped).toEqual([{ name: 'red image', reason: expect.stringMatching(/image|vision/) }])
  })

  test('keeps its cache through a conversation', async () => {
    const state =
      'A note was filed. Handler: Bea from the billing desk. Deadline: Friday at noon, or sooner. That is all.'
    const scenarios = [{ name: 'talk', state, conversation: ['Handler: ', 'And what is the Deadline: '] }]
    const { checks, replies } = await runSharedDocument({ backend, scenarios, checks: ['conversation'] })
    expect(checks).toMatchObject([{ status: 'passed' }])
    expect(replies[1]).toMatchObject({ warm: 'Friday at noon, ', regret: 0 })
    expect(replies[1].cached_tokens).toBeGreaterThan(replies[0].prompt_tokens)
  })

  test('passes the recall gate, on a prompt of more than one chunk', async () => {
    const result = await runLongContextRecall({
      backend,
      wording: 'probe',
      lengths: [2300],
      depths: [0],
      shortLength: 256,
    })
    expect(checksWith('failed', result)).toEqual([])
    expect(result.systems.dense_full_kv).toMatchObject([
      { quality_pass: true, first_token_latency_s: expect.any(Number) },
    ])
  })

  test('never falls back on the CPU, or on random weights', async () => {
    const onGpu = python
      .transformers({ model })
      .open({ device: { kind: 'software' }, signal: new AbortController().signal })
    await Promise.all([
      expect(onGpu).rejects.toThrow('A software GPU was asked for, but PyTorch finds none'),
      expect(opened(python.transformers({ model, task: 'classifier' }))).rejects.toThrow(
        'has no weights for score.weight',
      ),
    ])
  })

  test('refuses or notes an option that has no effect on it', async () => {
    const noted = opened(python.transformers({ model, pooling: 'cls' }))
    await expect(opened(python.transformers({ model, truncate: true }))).rejects.toThrow(
      'truncate has no effect on a model whose task is language-model',
    )
    expect((await noted).abilityNotes.classify).toContain('pooling has no effect')
    expect(() => python.transformers({ model, quantization: 'int8', dtype: 'float16' })).toThrow('starts from float32')
  })

  test("keeps a user's text from becoming a control token", async () => {
    const { generate, tokenize } = await opened(backend)
    const [prompt] = SPECIAL_TOKENS
    expect(await tokenize(prompt)).toHaveLength(prompt.length)
    expect((await generate({ prompt, maxTokens: 1 })).promptTokens).toBe(prompt.length)
  })
})
