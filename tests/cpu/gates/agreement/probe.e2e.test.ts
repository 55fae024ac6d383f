import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { llamaCpp, onnx, probeModel, runBackendAgreement } from '../../../../src/core.ts'
import { failedChecks } from '../../../support/backends.ts'
import { runCli, scratch } from '../../../support/project.ts'

const probe = await probeModel({ gain: 0.5 })
const sharper = await probeModel({ gain: 0.7 })
const reference = llamaCpp({ model: probe.gguf, threads: 1 })

test('two runtimes agree on the probe at every position, and not with other weights', async () => {
  const against = (model: string) =>
    runBackendAgreement({
      reference,
      candidate: onnx({ model, tokenizer: probe.tokenizer, threads: 1 }),
      texts: probe.texts,
      limits: { maxError: 0.001, tieMargin: 0.001 },
    })
  const result = await against(probe.onnx)
  expect(result.pass).toBe(true)
  expect(result.checked).toBeGreaterThan(500)
  expect(failedChecks(await against(sharper.onnx))).toEqual(['is within probability'])
})

const manifest = () =>
  join(
    scratch({
      'cases.jsonl': probe.cases
        .slice(0, 6)
        .map((row) => JSON.stringify(row))
        .join('\n'),
    }),
    'cases.jsonl',
  )
const agree = (candidate: string, ...flags: string[]) =>
  runCli(['agree', '--reference', probe.gguf, '--candidate', candidate, ...flags])

test('model-gates agree prints the JSON that scripts rely on, and only its file has the cases', async () => {
  const out = join(scratch(), 'new', 'result.json')
  const { code, stdout } = await agree(probe.gguf, '--manifest', manifest(), '--length', '512', '--out', out)
  const { cases, ...rest } = JSON.parse(readFileSync(out, 'utf8'))
  expect(code).toBe(0)
  expect(JSON.parse(stdout)).toEqual(rest)
  expect(rest).toMatchObject({
    reference: probe.gguf,
    checked: 6,
    choice_agreement: 6,
    skipped: [],
    probability_error_limit: 0.02,
    warmup_calls_per_model: 1,
  })
  expect(rest.accuracy).toMatchObject({ reference: 1, candidate: 1 })
  const timings = ['load', 'p50', 'p95', 'total_p50'].flatMap((figure) => [
    `reference_${figure}_ms`,
    `candidate_${figure}_ms`,
  ])
  for (const name of timings) expect(rest[name], name).toBeGreaterThan(0)
  for (const name of [
    'manifest',
    'compute_units',
    'processor',
    'machine',
    'macos',
    'power_audit_after_run',
    'timed_order',
  ])
    expect(rest).toHaveProperty(name)
  expect(cases[0]).toMatchObject({
    suite: 'short',
    index: 0,
    choice_agrees: true,
    max_probability_error: 0,
    prepare_ms: expect.any(Number),
    candidate_total_ms: expect.any(Number),
  })
})

test('it exits 1 with the reason when the gate fails', async () => {
  const file = join(scratch(), 'text.txt')
  writeFileSync(file, probe.texts[0])
  const args = ['--reference', probe.onnx, '--candidate', sharper.onnx, '--tokenizer', probe.tokenizer, '--texts', file]
  const { code, stdout, stderr } = await runCli(['agree', ...args, '--max-mean-kl', '0.001'])
  expect(code).toBe(1)
  expect(JSON.parse(stdout).pass).toBe(false)
  expect(stderr).toMatch(/is within probability: .*mean KL .* exceeds 0.001/)
})

test.each([
  [['--manifest', 'absent.jsonl'], 'cannot read absent.jsonl: no such file'],
  [['--manifets', 'x'], 'unknown flag "--manifets". Did you mean "--manifest"?'],
  [['--manifest', 'x', '--length', 'long'], '--length takes a number, not "long"'],
  [['--manifest', 'x', '--compute-units', 'all'], '--compute-units does not apply to'],
  [['--manifest', 'x', '--tokenizer', 'x'], '--tokenizer does not apply to'],
  [['--manifest'], '--manifest needs a value'],
  [['--texts', 'x'], '--texts needs explicit limits'],
  [[], 'give either --manifest or --texts'],
])('it exits 2 with one line on %j', async (flags, cause) => {
  const { code, stdout, stderr } = await agree(probe.gguf, ...flags)
  expect({ code, stdout, lines: stderr.trimEnd().split('\n') }).toEqual({
    code: 2,
    stdout: '',
    lines: [expect.stringContaining(cause)],
  })
})
