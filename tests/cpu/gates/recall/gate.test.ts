import { describe, expect, test } from 'vitest'
import { defineBackend, DoesNotFitError, runLongContextRecall } from '../../../../src/core.ts'
import { recallView } from '../../../../src/gates/recall/view.ts'
import { terminalView } from '../../../../src/report/terminal.ts'
import {
  ALL_SYSTEMS,
  check,
  copyValues,
  countTokens,
  failures,
  scripted,
  seesLast,
  TOKENIZERS,
  VALUE,
} from './scripted.ts'

const lengths = [1000, 4000]
const failedNames = (result) => failures(result).map(({ name }) => name)
const throwsAbove = (tokens, error) =>
  scripted((prompt) => {
    if (countTokens(prompt) > tokens) throw error
    return copyValues(prompt)
  })

describe('recall', () => {
  test('a healthy backend passes at five depths, with the interval', async () => {
    const result = await runLongContextRecall({ backend: scripted(), lengths })
    expect(result.pass).toBe(true)
    expect(result.checks.map(({ name, message }) => `${name}: ${message}`)).toEqual([
      'the model can do the task when it is short: found 5 of 5, recall 1 (95% interval 0.47 to 1) at 512 tokens',
      'dense_full_kv recalls at 1,000 tokens: found 5 of 5, recall 1 (95% interval 0.47 to 1); minRecall is 0.9',
      'dense_full_kv recalls at 4,000 tokens: found 5 of 5, recall 1 (95% interval 0.47 to 1); minRecall is 0.9',
      'every system runs without an error: 10 rows scored',
      'no answer holds a value that its prompt lacked: 1 prompt lacked the needle, and no answer held it',
    ])
  })

  test('a backend that silently drops the front of its prompt is red at the long length', async () => {
    const result = await runLongContextRecall({ backend: seesLast(2500), lengths })
    expect(failedNames(result)).toEqual(['dense_full_kv recalls at 4,000 tokens'])
    const { message } = failures(result)[0]
    expect(message).toMatch(/^found 3 of 5, recall 0.6 \(95% interval 0.14 to 0.95\), below 0.9/)
    expect(message).toMatch(/4,000 +0.25 +0 +in the prompt +CURVE-\S+ +"I do not know."/)
    expect(message).toContain('Largest minRecall that passes: 0.6')
    expect((await runLongContextRecall({ backend: seesLast(2500), lengths, minRecall: 0.6 })).pass).toBe(true)
  })

  test('a prompt that was cut is an error, even when the answer is right', async () => {
    const backend = scripted((prompt) => ({
      text: copyValues(prompt),
      promptTokens: Math.min(2048, countTokens(prompt)),
    }))
    const result = await runLongContextRecall({ backend, lengths })
    expect(check(result, 'at 4,000').message).toContain(
      'the prompt was cut: the model was fed 2,048 of its 4,000 tokens',
    )
  })

  test('a failure stays within 25 lines, and the answers stay text', async () => {
    const backend = scripted(() => `\u001b[31m${'no\n'.repeat(500)}`)
    const result = await runLongContextRecall({ backend, lengths, trials: 20 })
    expect(failures(result)).toHaveLength(3)
    for (const { message } of failures(result)) {
      expect(message.split('\n').length).toBeLessThanOrEqual(25)
      expect(message).not.toContain('\u001b')
    }
  })

  test('a number gates the first system, and an object those that it names', async () => {
    const run = async (systems, minRecall) =>
      failedNames(
        await runLongContextRecall({ backend: scripted(), lengths: [4000], hotWindow: 900, systems, minRecall }),
      )
    const window = ['sliding_window recalls at 4,000 tokens']
    expect(await run(['chunk_rag', 'sliding_window'], 0.9)).toEqual([])
    expect(await run(['sliding_window', 'chunk_rag'], 0.9)).toEqual(window)
    expect(await run(ALL_SYSTEMS, { chunk_rag: 1, sliding_window: 0.5 })).toEqual(window)
    expect(await run(undefined, { sliding_window: 0.2 })).toEqual([])
  })
})

describe('rows that are not ok', () => {
  test.each([
    ['unsupported_by_base_max_position', scripted(copyValues, { contextSize: 2048 })],
    ['unsupported_by_base_max_position', throwsAbove(2048, new DoesNotFitError('too long'))],
    ['cuda_oom', throwsAbove(2048, new Error('CUDA out of memory. Tried to allocate 2 GiB'))],
    ['cuda_oom', throwsAbove(2048, new Error('vk::Device::allocateMemory: ErrorOutOfDeviceMemory'))],
  ])('%s fails a gated length, and is only listed elsewhere (%#)', async (status, backend) => {
    const gated = await runLongContextRecall({ backend, lengths, minRecall: 0 })
    expect(failedNames(gated)).toEqual(['dense_full_kv recalls at 4,000 tokens'])
    expect(gated.systems.dense_full_kv.at(-1)).toMatchObject({
      status,
      response: null,
      quality_correct: false,
      decode_tok_s: null,
    })
    expect(gated.curves.dense_full_kv.points[1]).toMatchObject({ status, scored: 0, recall: null })
    expect((await runLongContextRecall({ backend, lengths, systems: ['chunk_rag', 'dense_full_kv'] })).pass).toBe(true)
  })

  test('an error fails the gate in a system that is only measured', async () => {
    const backend = throwsAbove(2048, new Error('no room: the server went away'))
    const result = await runLongContextRecall({ backend, lengths, systems: ['chunk_rag', 'dense_full_kv'] })
    expect(failedNames(result)).toEqual(['every system runs without an error'])
    expect(failures(result)[0].message).toMatch(/^5 of 20 rows ended in an error[^]*the server went away/)
  })

  test('no ok row is no pass, whatever the controls did', async () => {
    const backend = scripted(copyValues, { contextSize: 400 })
    const result = await runLongContextRecall({ backend, lengths, minRecall: false })
    expect(check(result, 'can do the task')).toMatchObject({
      status: 'passed',
      message: expect.stringContaining('304 tokens'),
    })
    expect(failures(result).map(({ message }) => message.split('\n')[0])).toEqual(['nothing was scored: no prompt fit'])
  })

  test('a reply without text is an error', async () => {
    const result = await runLongContextRecall({ backend: scripted(() => ({ text: null })), lengths })
    expect(failures(result)[0].message).toContain('a reply must be an object with text')
  })
})

describe('controls', () => {
  test('a model that cannot do the task fails, with no limit set', async () => {
    const result = await runLongContextRecall({ backend: scripted(() => 'Yes.'), lengths, minRecall: false })
    expect(failedNames(result)).toEqual(['the model can do the task when it is short'])
  })

  test('a cache that outlives its request fails the run with no needle', async () => {
    let last = ''
    const backend = scripted((prompt) => (last = prompt.match(VALUE)?.[0] ?? last))
    const result = await runLongContextRecall({ backend, lengths })
    expect(failedNames(result)).toEqual(['no answer holds a value that its prompt lacked'])
    expect(failures(result)[0].message).toContain('none planted')
  })

  test('a needle found outside the window fails', async () => {
    let last = ''
    const backend = scripted((prompt) => (last = prompt.match(VALUE)?.[0] ?? (countTokens(prompt) > 512 ? last : '')))
    const result = await runLongContextRecall({ backend, lengths, systems: ALL_SYSTEMS.slice(0, 2), hotWindow: 900 })
    expect(failedNames(result)).toEqual(['no answer holds a value that its prompt lacked'])
    expect(failures(result)[0].message).toContain('outside the window')
  })
})

describe('the effective length', () => {
  const run = (backend, minEffectiveLength) =>
    runLongContextRecall({ backend, lengths: [1000, 2000, 4000], minRecall: false, minEffectiveLength })

  test('is the longest that keeps the short score', async () => {
    expect((await run(seesLast(2500), 2000)).pass).toBe(true)
    const result = await run(seesLast(2500), 2001)
    expect(result.curves.dense_full_kv).toMatchObject({ effective_length: 2000, short_recall: 1 })
    expect(failures(result)[0].message).toMatch(/up to 2,000 tokens, short of 2,001[^]*At 4,000 tokens it found 3 of 5/)
  })

  test('is measured against the short score, not against 1', async () => {
    const missesTheStart = scripted((prompt) => (prompt.startsWith('The access code') ? '' : copyValues(prompt)))
    expect((await run(missesTheStart, 4000)).curves.dense_full_kv).toMatchObject({
      effective_length: 4000,
      short_recall: 0.8,
    })
  })

  test('ends at the first length that fails', async () => {
    const result = await run(
      scripted((prompt) => (countTokens(prompt) === 2000 ? '' : copyValues(prompt))),
      4000,
    )
    expect([result.pass, result.curves.dense_full_kv.effective_length]).toEqual([false, 1000])
  })

  test.each([
    [scripted(), 'No longer length was measured'],
    [scripted(() => ''), 'no needle was found in a short prompt'],
    [scripted(copyValues, { contextSize: 3000 }), 'do not fit a context of 3,000'],
  ])('is not assumed (%#)', async (backend, message) => {
    expect(check(await run(backend, 8000), 'effective length')).toMatchObject({
      status: 'failed',
      message: expect.stringContaining(message),
    })
  })
})

describe('a reference', () => {
  const run = async (backend, reference, options = {}) =>
    check(await runLongContextRecall({ backend, reference, lengths, minRecall: false, ...options }), 'the reference')

  test('gets the same prompts, whatever its tokenizer', async () => {
    const [backend, reference] = [scripted(), scripted(copyValues, TOKENIZERS.bytes)]
    expect(await run(backend, reference)).toMatchObject({
      status: 'passed',
      message: 'lost 0 of the 10 needles that the reference found',
    })
    expect(reference.prompts).toEqual(backend.prompts.slice(-10))
  })

  test('shows a loss, which a gain elsewhere does not offset', async () => {
    const missesTheEnd = () => scripted((prompt) => copyValues(prompt.slice(0, -300)))
    const outcome = await run(seesLast(3500), missesTheEnd())
    expect(outcome).toMatchObject({
      status: 'failed',
      message: expect.stringMatching(/^lost 1 of the 8 [^]*maxLosses that passes: 1/),
    })
    expect((await run(seesLast(3500), missesTheEnd(), { maxLosses: 1 })).status).toBe('passed')
    expect((await run(seesLast(2500), seesLast(2500))).status).toBe('passed')
  })

  test('with a shorter context is compared where it fits', async () => {
    const outcome = await run(scripted(), scripted(copyValues, { contextSize: 2000 }))
    expect(outcome.message).toBe(
      'lost 0 of the 5 needles that the reference found; it could not take 5 prompts, at 4,000 tokens',
    )
  })

  test('proves nothing when it finds nothing, or when the backend gives no answer', async () => {
    expect(
      await run(
        scripted(),
        scripted(() => ''),
      ),
    ).toMatchObject({ status: 'failed', message: expect.stringContaining('nothing was compared') })
    expect((await run(scripted(copyValues, { contextSize: 2000 }), scripted())).status).toBe('failed')
  })

  test('that throws is misuse', async () => {
    await expect(run(scripted(), throwsAbove(2000, new Error('gone')))).rejects.toMatchObject({
      name: 'GateInputError',
      message: 'the reference failed at 4000 tokens, depth 0: gone',
    })
  })
})

describe('costs', () => {
  test("come from the reply's own figures", async () => {
    const backend = scripted((prompt) => ({
      text: copyValues(prompt),
      promptTokens: countTokens(prompt) + 30,
      tokenTimesMs: [2000, 2100, 2200, 2250, 2500],
      peakVramBytes: 2 ** 29,
    }))
    const { systems } = await runLongContextRecall({ backend, lengths, gpuHourlyCost: 1.8 })
    const [row] = systems.dense_full_kv
    expect(row).toMatchObject({
      decode_tok_s: 8,
      generated_tokens: 5,
      hot_kv_tokens: 1030,
      peak_vram_gb: 0.5,
      peak_reserved_gb: null,
    })
    expect(row.first_token_latency_s).toBeCloseTo(2, 0)
    expect(row.prefill_proxy_s).toBe(row.first_token_latency_s)
    expect(row.gpu_seconds_per_million_output_tokens).toBeCloseTo((row.total_latency_s / 5) * 1e6)
    expect(row.usd_per_million_output_tokens).toBeCloseTo(row.gpu_seconds_per_million_output_tokens / 2000, 9)
    expect(row.peak_ram_gb).toBeGreaterThan(0.01)
  })

  test('are null where nothing measured them', async () => {
    const result = await runLongContextRecall({ backend: scripted(), lengths, gpuHourlyCost: 0 })
    expect(result).toMatchObject({ gpu_hourly_cost: null, gpu_memory_cap_gb: null, quantization: null })
    const unknown = [
      'decode_tok_s',
      'first_token_latency_s',
      'usd_per_million_output_tokens',
      'peak_vram_gb',
      'reader_ms',
    ]
    for (const name of unknown) expect(result.systems.dense_full_kv[0][name], name).toBeNull()
  })

  test("are not a recording's", async () => {
    const { systems } = await runLongContextRecall({ backend: scripted(copyValues, { replayed: true }), lengths })
    expect(systems.dense_full_kv[0]).toMatchObject({ quality_pass: true, total_latency_s: null })
  })

  test('a memory cap is reported only on a GPU', async () => {
    const run = (kind) =>
      runLongContextRecall({
        backend: {
          ...scripted(copyValues, { device: { kind, name: 'x' } }),
          identity: () => ({ settings: { quantization: 'nf4', gpuMemoryGb: 8 } }),
        },
        lengths,
      })
    expect(await run('hardware')).toMatchObject({ quantization: 'nf4', gpu_memory_cap_gb: 8 })
    expect(await run('cpu')).toMatchObject({ gpu_memory_cap_gb: null })
  })
})

test('the tables show each depth, and what was not scored', async () => {
  const backend = scripted(copyValues, { contextSize: 2048 })
  const result = await runLongContextRecall({ backend, lengths, systems: ALL_SYSTEMS.slice(0, 2), hotWindow: 600 })
  const lines = terminalView(recallView(result)).split('\n')
  expect(result.notes).toEqual(['5 of 26 rows not scored, for an error or for lack of room'])
  expect(lines.slice(0, 11)).toEqual([
    'Needles found, by length and depth',
    '  system          tokens  0%        25%       50%       75%       100%      recall  95% interval',
    '  dense_full_kv   1,000   1/1       1/1       1/1       1/1       1/1       1       0.47 to 1',
    '  dense_full_kv   4,000   too long  too long  too long  too long  too long  -       -',
    '  sliding_window  1,000   outside   outside   1/1       1/1       1/1       0.6     0.14 to 0.95',
    '  sliding_window  4,000   outside   outside   outside   outside   1/1       0.2     0.005 to 0.72',
    '',
    'Systems',
    '  system          limit          short-context recall  effective length',
    '  dense_full_kv   0.9            1                     1,000',
    '  sliding_window  only measured  1                     none',
  ])
  expect(lines.slice(13).join('\n')).toMatch(/hot tokens .* RAM GiB\n {2}dense_full_kv +1,000 +1,000 /)
})

test.each([
  [{ lengths: undefined }, 'lengths is required'],
  [{ lengths: [] }, 'lengths must be a non-empty array'],
  [{ lengths: [1000, 1000] }, 'lengths holds 1000 twice'],
  [{ lengths: [20] }, '20 tokens are too few for this task'],
  [{ depths: [50] }, 'each item is a number from 0 to 1'],
  [{ minRecal: 1 }, 'Did you mean "minRecall"?'],
  [{ minRecall: 90 }, 'minRecall must be a number from 0 to 1'],
  [{ minRecall: {} }, 'minRecall names no system'],
  [{ minRecall: { chunk_rag: NaN } }, 'minRecall.chunk_rag must be a number from 0 to 1, not NaN'],
  [{ minRecall: { chunk_rag: 1 }, systems: ['dense_full_kv'] }, 'names chunk_rag, which is not among the systems'],
  [{ systems: ['chunk_rg'] }, 'Did you mean "chunk_rag"?'],
  [{ systems: [{ name: 'chunk_rag', ingest() {} }] }, 'cannot be named chunk_rag'],
  [{ systems: ['sliding_window'], hotWindow: 5 }, 'the question alone fills the 5 tokens of sliding_window'],
  [{ encoder: scripted() }, 'encoder serves natural_memory'],
  [{ maxLosses: 1 }, 'maxLosses needs a reference'],
  [{ filler: ' \n' }, 'filler must be text with words in it'],
  [{ wording: { needle: '{key} is here' } }, 'wording.needle needs {value}'],
  [{ wording: { question: '{key} is {value}?' } }, 'wording.question cannot hold {value}'],
  [{ wording: { value: 'A-#' } }, 'so that it cannot be guessed'],
  [{ wording: 'probe', task: 'chain' }, 'the probe wording suits'],
  [{ backend: defineBackend({ name: 'mute', open: () => TOKENIZERS.bytes }) }, 'lacks what this gate needs: generate'],
])('misuse throws: %j', async (options, message) => {
  await expect(runLongContextRecall({ backend: scripted(), lengths, ...options })).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(message),
  })
})

test('a time-out stops work that never waits', async () => {
  const result = await runLongContextRecall({ backend: scripted(), lengths: [200_000_000], timeout: 300 })
  expect(check(result, 'recalls at').message).toContain('timed out')
})

test.for<[string, (prompt: string) => unknown]>([
  ['repeats the prompt', (prompt) => ({ text: prompt, tokens: [1] })],
  ['and maxNewTokens is', (prompt) => prompt.slice(5)],
])('an echo is no recall: %s', async ([cause, answer]) => {
  const result = await runLongContextRecall({ backend: scripted(answer as any), lengths: [1000] })
  expect([result.pass, result.systems.dense_full_kv[0].error]).toEqual([false, expect.stringContaining(cause)])
})

test("a backend that cuts its request in place does not cut the reference's", async () => {
  const reference = scripted()
  const generate = (request) => {
    const text = copyValues(request.prompt)
    request.prompt = ''
    return { text }
  }
  await runLongContextRecall({ backend: scripted(copyValues, { generate } as any), reference, lengths: [1000] })
  expect(reference.prompts.map((prompt) => prompt.match(VALUE)?.length)).toEqual([1, 1, 1, 1, 1])
})
