import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { probeModel } from '../../../src/core.ts'
import { ONE_CORE, ROOT, runCli, scratch } from '../../support/project.ts'
import { ALL_SYSTEMS } from '../gates/recall/scripted.ts'

vi.setConfig({ testTimeout: 120_000 })

const { gguf } = await probeModel()
const args = (flags) => ['recall', '--base-model', gguf, ...flags.split(' ')]
const recall = (flags, cwd = scratch()) => runCli(args(flags), { cwd, env: ONE_CORE })

const RESULT = `benchmark model memory_model quantization lengths hot_window chunk_tokens rag_top_k memory_top_k_records
  gpu_hourly_cost gpu_memory_cap_gb cost_note systems`
const ROW = `query expected context_tokens status error response target_reachable quality_pass quality_expected
  quality_correct generated_tokens first_token_latency_s prefill_proxy_s total_latency_s batch_size public_input_tokens
  memory_prefix_tokens hot_kv_tokens decode_tok_s reader_ms gpu_seconds_per_million_output_tokens
  usd_per_million_output_tokens peak_vram_gb peak_reserved_gb`
const ADDED = {
  dense_full_kv: '',
  sliding_window: 'visible_tokens',
  matched_hot_window: 'visible_tokens matched_hot_window_tokens',
  chunk_rag: 'retrieved_tokens chunk_count retriever_ms',
  natural_memory: 'stored_records coarse_candidates page_ids record_ids retrieved_records stop_reason memory_write_ms',
}
const names = (text) => expect.arrayContaining(text.trim().split(/\s+/))

test('runs all five systems, with the names that scripts rely on, and a miss alone does not fail it', async () => {
  const cwd = scratch()
  const { code, stdout } = await recall(
    `--lengths 1500 --depths 0.1 --hot-window 600 --chunk-tokens 128 --rag-top-k 3 --memory-top-k-records 4 --max-new-tokens 20 --gpu-hourly-cost 2 --memory-model ${gguf} --output out.json`,
    cwd,
  )
  const result = JSON.parse(stdout)
  expect(code).toBe(0)
  expect(JSON.parse(readFileSync(join(cwd, 'out.json'), 'utf8'))).toEqual(result)
  expect(readdirSync(cwd)).toEqual(['out.json'])
  expect(Object.keys(result)).toEqual(names(RESULT))
  expect(result).toMatchObject({ model: gguf, gpu_hourly_cost: 2, gpu_memory_cap_gb: null })
  expect(Object.keys(result.systems)).toEqual(ALL_SYSTEMS)
  for (const name of ALL_SYSTEMS) expect(Object.keys(result.systems[name][0])).toEqual(names(`${ROW} ${ADDED[name]}`))
  expect(result.systems).toMatchObject({
    dense_full_kv: [{ quality_pass: true, generated_tokens: 20 }],
    sliding_window: [{ quality_pass: false, quality_correct: true, visible_tokens: 600 }],
    matched_hot_window: [{ matched_hot_window_tokens: 384 }],
    chunk_rag: [{ quality_pass: true, retrieved_tokens: 384 }],
    natural_memory: [{ quality_pass: true, memory_prefix_tokens: 512 }],
  })
})

test('--min-recall gates, with the wording and filler from files', async () => {
  const cwd = scratch({
    'wording.json': JSON.stringify({ needle: '{key}: {value}.', question: 'Find {key}.', answerPrefix: '{key}:' }),
    'filler.txt': '\uFEFFOne sentence.\r\nAnd another.\r\n',
  })
  const { code, stdout, stderr } = await recall(
    '--lengths 1000 --depths 0,1 --hot-window 500 --systems chunk_rag,sliding_window --min-recall sliding_window=0.9,chunk_rag=1 --wording wording.json --filler filler.txt',
    cwd,
  )
  expect(code).toBe(1)
  expect(stderr).toMatch(/^sliding_window recalls at 1,000 tokens: found 1 of 2[^]*outside the window/m)
  expect(JSON.parse(stdout).systems.chunk_rag[0]).toMatchObject({
    query: expect.stringMatching(/^Find /),
    quality_pass: true,
  })
})

test('fails when no row is ok', async () => {
  const { code, stderr } = await recall('--systems dense_full_kv --lengths 300000 --depths 1')
  expect(code).toBe(1)
  expect(stderr).toContain('nothing was scored')
})

test.skipIf(process.platform === 'win32')('goes on after Ctrl-C', async () => {
  const cwd = scratch()
  const flags = '--systems dense_full_kv --lengths 3000'
  const child = spawn(process.execPath, [join(ROOT, 'dist', 'cli', 'bin.js'), ...args(flags)], {
    cwd,
    stdio: 'ignore',
    env: { ...process.env, ...ONE_CORE },
  })
  const kept = join(cwd, '.model-gates-resume')
  await vi.waitUntil(() => existsSync(kept) && readdirSync(kept).length > 0, { timeout: 60_000, interval: 10 })
  child.kill('SIGINT')
  await once(child, 'exit')

  const { code, stdout, stderr } = await recall(flags, cwd)
  const rows = JSON.parse(stdout).systems.dense_full_kv
  expect([code, rows.length, rows[0].resumed, rows[4].resumed]).toEqual([0, 5, true, undefined])
  expect(stderr).toContain('going on from')
  expect(existsSync(kept)).toBe(false)
})

test.each([
  ['--gpu-memory-gb 4', '--gpu-memory-gb does not apply to'],
  ['--no-4bit', '--no-4bit does not apply to'],
  ['--systems dense', 'unknown system "dense"'],
  ['--min-recall 90%', '--min-recall must be a number from 0 to 1, not "90%"'],
  ['--min-recall chunk_rag=1,0.5', '--min-recall takes SYSTEM=LIMIT, not "0.5"'],
  ['--model other.gguf', 'give --base-model or --model, not both'],
  ['--filler none.txt', 'cannot read none.txt: no such file'],
])('%s is refused in one line', async (flags, message) => {
  const { code, stdout, stderr } = await recall(flags)
  expect([code, stdout]).toEqual([2, ''])
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringContaining(message)])
})
