import { appendFileSync, copyFileSync, existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { runLongContextRecall } from '../../../../src/core.ts'
import { resultOf } from '../../../../src/gates/engine/result.ts'
import { recallGate } from '../../../../src/gates/recall/gate.ts'
import { Journal } from '../../../../src/gates/recall/resume.ts'
import { GateRun } from '../../../../src/gates/engine/run.ts'
import { scratch } from '../../../support/project.ts'
import { ALL_SYSTEMS, copyValues, scripted, seesLast, withoutTimings } from './scripted.ts'

const CONTROLS = 6

let stderr
beforeEach(() => void (stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true)))
afterEach(() => {
  vi.restoreAllMocks()
  vi.unstubAllEnvs()
})

describe('resuming', () => {
  const settings = { lengths: [1000, 2000], systems: ['dense_full_kv', 'chunk_rag'] }

  /** Stops a run during its eighth row. */
  async function interrupted(change = (backend) => backend) {
    const resume = join(scratch(), 'kept')
    const stop = new AbortController()
    const backend = scripted((prompt) => {
      if (backend.prompts.length <= CONTROLS + 7) return copyValues(prompt)
      stop.abort(new Error('interrupted'))
      throw new Error('the worker ended')
    })
    const run = runLongContextRecall({ ...settings, backend: change(backend), resume, signal: stop.signal })
    await expect(run).rejects.toThrow('interrupted')
    return { resume, file: join(resume, readdirSync(resume)[0]) }
  }

  test('measures the controls and what is missing, and then keeps nothing', async () => {
    const { resume, file } = await interrupted()
    appendFileSync(file, '\n{"format_version":1,"row":{"sys')
    const backend = scripted()
    const result = await runLongContextRecall({ ...settings, backend, resume })
    expect(backend.prompts).toHaveLength(CONTROLS + 13)
    expect(
      Object.values(result.systems)
        .flat()
        .filter((row) => row.resumed),
    ).toHaveLength(7)
    expect(stderr).toHaveBeenCalledWith(expect.stringContaining('going on from 7 rows'))
    expect(withoutTimings(result)).toEqual(withoutTimings(await runLongContextRecall({ ...settings, backend })))
    expect(readdirSync(resume)).toEqual([])
  })

  const wrapped = (backend) => ({
    ...backend,
    async open(context) {
      const abilities = await backend.open(context)
      return { ...abilities, generate: (request) => abilities.generate(request) }
    },
  })

  test.each([
    ['seed', { seed: 1 }],
    ['filler', { filler: 'Other words.' }],
    ['chunk size', { chunkTokens: 256 }],
    ['name', { backend: scripted(copyValues, { name: 'other' }) }],
    ['identity', { backend: { ...scripted(), identity: () => ({ settings: { kvType: 'q4_0' } }) } }],
    ['device', { backend: scripted(copyValues, { device: { kind: 'cpu', name: 'other' } }) }],
    ['wrapper', { backend: wrapped(scripted()) }],
  ])('takes no row from a run with another %s, and leaves its file', async (_, change) => {
    const { resume, file } = await interrupted()
    const result = await runLongContextRecall({ ...settings, backend: scripted(), resume, ...change })
    expect(JSON.stringify(result)).not.toContain('resumed')
    expect(existsSync(file)).toBe(true)
  })

  test('takes no row after the model file has changed', async () => {
    const model = join(scratch({ model: 'old' }), 'model')
    const withFile = (backend) => ({ ...backend, identity: () => ({ files: [model] }) })
    const { resume } = await interrupted(withFile)
    writeFileSync(model, 'newer')
    const result = await runLongContextRecall({ ...settings, backend: withFile(scripted()), resume })
    expect(JSON.stringify(result)).not.toContain('resumed')
  })

  test('keeps nothing from a run of one check', async () => {
    const resume = join(scratch(), 'kept')
    const run = new GateRun(recallGate, { ...settings, backend: scripted(), resume })
    await run.runCheck(1)
    expect(readdirSync(resume)).toHaveLength(1)
    await run.session.close()
    expect(readdirSync(resume)).toEqual([])
  })

  test('reads version 1, and refuses a newer one', async () => {
    const folder = scratch({ 'recall-new.jsonl': '{"format_version":2}' })
    copyFileSync(join(import.meta.dirname, 'data', 'resume-v1.jsonl'), join(folder, 'recall-old.jsonl'))
    const row = (await Journal.open(folder, 'old')).find({
      system: 'dense_full_kv',
      context_tokens: 1000,
      depth: 0,
      trial: 0,
    })
    expect(row).toMatchObject({ quality_pass: true, resumed: true })
    await expect(Journal.open(folder, 'new')).rejects.toThrow('has format version 2, and this release reads 1')
  })
})

describe('shards', () => {
  const settings = { lengths: [1000, 4000], systems: ALL_SYSTEMS, hotWindow: 2000, trials: 2, minEffectiveLength: 4000 }

  test.each([2, 7, 40])('%i parts join into the result of one run', async (count) => {
    const options = () => ({ ...settings, backend: seesLast(2500), reference: scripted() })
    const single = options()
    const { format_version: _, gate: __, backends: ___, pass, ...whole } = await runLongContextRecall(single)
    const parts = []
    let prompts = 0
    for (let index = 1; index <= count; index++) {
      vi.stubEnv('MODEL_GATES_SHARD', `${index}/${count}`)
      const share = options()
      parts.push(await runLongContextRecall(share))
      prompts += share.backend.prompts.length
    }
    expect([pass, prompts]).toEqual([false, single.backend.prompts.length])
    expect(new Set(parts.flatMap((part) => part.checks.map(({ status }) => status)))).toEqual(new Set(['not-run']))
    expect(new Set(parts.map(({ shard }) => shard.key)).size).toBe(1)
    const { figures, ...joined } = recallGate.join(parts.map(({ shard }) => shard.data))
    const { checks, judged } = resultOf('recall', joined.checks, [], { figures })
    expect(withoutTimings({ ...joined, ...figures, checks, judged })).toEqual(withoutTimings(whole))
  })

  test('a part that could not measure has no data', async () => {
    vi.stubEnv('MODEL_GATES_SHARD', '1/2')
    const backend = { name: 'broken', open: () => Promise.reject(new Error('no model')) }
    expect(await runLongContextRecall({ ...settings, backend })).toMatchObject({ pass: false, shard: { data: null } })
  })
})
