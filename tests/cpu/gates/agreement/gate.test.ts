import { afterEach, describe, expect, test, vi } from 'vitest'
import { defineBackend, DoesNotFitError, GateInputError, runBackendAgreement } from '../../../../src/core.ts'
import { check, failedChecks } from '../../../support/backends.ts'
import { backend, echo, pair, seededCases, seededClassifier, shift } from '../../../support/classifiers.ts'

const sides = { reference: echo('reference'), candidate: echo('candidate') }
const run = (cases: any[], more = {}) => runBackendAgreement({ ...sides, cases, ...more })
const good = pair([0.9, 0.1])

afterEach(() => {
  vi.restoreAllMocks()
  vi.unstubAllEnvs()
})

test('choice and probability are separate checks', async () => {
  expect(await run([good])).toMatchObject({ pass: true, checked: 1, choice_agreement: 1, max_probability_error: 0 })
  expect(failedChecks(await run([good, pair([0.51, 0.49], [0.49, 0.51])]))).toEqual(['agrees on choice'])
  expect(failedChecks(await run([good, pair([0.9, 0.1], { b: 0.2, a: 0.8 })]))).toEqual(['is within probability'])
})

test('a near-tie that the limits allow counts as agreement', async () => {
  const result = await run([pair([0.501, 0.499], [0.499, 0.501])], { limits: { tieMargin: 0.01 } })
  expect(result).toMatchObject({ pass: true, choice_agreement: 1, cases: [{ choice_agrees: true }] })
})

test('a lifted limit has no test', async () => {
  const result = await run([pair([0.9, 0.1], [0.6, 0.4])], { limits: { maxError: false } })
  expect(result.pass).toBe(true)
  expect(result.checks.map(({ name }) => name)).toEqual(['checks enough cases', 'agrees on choice'])
})

test.each([
  [[NaN, NaN], 'has NaN'],
  [null, 'is null'],
  [[1], 'has 1 value for 2 options'],
  [{ a: 0.9, c: 0.1 }, 'has the labels a, c'],
  [
    [
      [0.9, 0.1],
      [0.9, 0.1],
    ],
    'is a batch of 2',
  ],
])('the output %j fails a candidate, and is misuse from a reference', async (output, cause) => {
  const result = await run([good, pair([0.9, 0.1], output)])
  expect(result).toMatchObject({ pass: false, max_probability_error: null, choice_agreement: 1 })
  expect(check(result, 'agrees on choice').message).toContain(`case cases/1 ${cause}`)
  await expect(run([pair(output, [0.9, 0.1])])).rejects.toThrow(`the reference's case cases/0 ${cause}`)
})

test('two sides that write into one buffer are still told apart', async () => {
  const buffer = new Float32Array(2)
  const writes = (values: number[]) => backend('shared', { classify: () => (buffer.set(values), buffer) })
  expect((await run([good], { reference: writes([1, 0]), candidate: writes([0, 1]) })).pass).toBe(false)
})

test('logits need their activation', async () => {
  await expect(run([pair([3, 1])])).rejects.toThrow("activation: 'softmax'")
  expect((await run([pair([3, 1], [13, 11])], { activation: 'softmax' })).pass).toBe(true)
  expect((await run([pair([3, 1], [3, -1])], { activation: 'sigmoid' })).choice).toMatchObject({ flipped: 1 })
})

test('an error fails a candidate, is misuse from a reference, and releases both', async () => {
  const close = vi.fn()
  const throws = backend('down', { classify: () => Promise.reject(new Error('out of memory')), close })
  const result = await run([good], { reference: echo('reference', { close }), candidate: throws })
  expect(check(result, 'agrees on choice').message).toBe('the candidate failed on cases/0: out of memory')
  expect(close).toHaveBeenCalledTimes(2)
  await expect(run([good], { reference: throws })).rejects.toThrow(
    new GateInputError('the reference failed on cases/0: out of memory'),
  )
  expect(close).toHaveBeenCalledTimes(3)
})

test('a candidate that hangs fails at the time-out', async () => {
  const result = await run([good], {
    candidate: backend('stuck', { classify: () => new Promise(() => {}) }),
    timeout: 20,
  })
  expect(check(result, 'agrees on choice')).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('timed out'),
  })
})

describe('skips', () => {
  const candidate = backend('short', {
    classify({ state }: any) {
      if (state.long) throw new DoesNotFitError('200 tokens do not fit in 128')
      return state.candidate
    },
  })
  const long = { ...good, state: { ...good.state, long: true } }

  test('are listed with their reasons', async () => {
    const result = await run([long, good, good, { ...good, options: ['a', 'b', 'c'] }], { candidate, maxOptions: 2 })
    expect(result).toMatchObject({ pass: true, checked: 2 })
    expect(result.skipped).toEqual([
      { suite: 'cases', index: 0, reason: 'it does not fit the candidate: 200 tokens do not fit in 128' },
      { suite: 'cases', index: 3, reason: 'it has 3 options, and the most is 2' },
    ])
  })

  test('are capped', async () => {
    expect(failedChecks(await run([long, long, good], { candidate }))).toEqual(['checks enough cases'])
    expect((await run([long, long, good], { candidate, maxSkipRate: 0.7 })).pass).toBe(true)
  })

  test('of every case fail under any cap', async () => {
    expect(failedChecks(await run([long], { candidate, maxSkipRate: 1 }))).toHaveLength(3)
  })
})

test('expected answers give accuracy, what each flip did, and figures by suite', async () => {
  const [a, b] = [
    [0.9, 0.1],
    [0.1, 0.9],
  ]
  const result = await run([
    pair(a, b, { suite: 'x', expected: 'a' }),
    pair(a, b, { suite: 'x', expected: 'b' }),
    pair(a, b, { suite: 'y', expected: 'a' }),
    pair(a, a, { suite: 'y', expected: 'a' }),
    pair(a, a, { suite: 'y' }),
  ])
  expect(result.accuracy).toEqual({ cases: 4, reference: 0.75, candidate: 0.5, broke: ['x/0', 'y/2'], mended: ['x/1'] })
  expect(result.cases.map(({ flip }) => flip)).toEqual(['broke', 'mended', 'broke', undefined, undefined])
  expect(result.suites).toMatchObject([
    { suite: 'x', checked: 2, choice_agreement: 0 },
    { suite: 'y', checked: 3, choice_agreement: 2 },
  ])
  expect(check(result, 'agrees on choice').message).toContain('Broke: x/0, y/2. Fixed: x/1.')
})

test('each side is prepared once a case and warmed up once, the order alternates, and the times are apart', async () => {
  let now = 0
  vi.spyOn(performance, 'now').mockImplementation(() => now)
  const calls: string[] = []
  const side = (name: string, factor: number) =>
    backend(name, {
      prepare: () => void (calls.push(name.toUpperCase()), (now += 0.5)),
      classify: ({ state }: any) => (calls.push(name), (now += state * factor), [1, 0]),
    })
  const cases = [1, 2, 3, 10].map((state) => ({ state, options: ['a', 'b'] }))
  const result = await run(cases, { reference: side('r', 1), candidate: side('c', 2) })
  expect(calls.join('')).toBe('RCrcrc' + 'CRcr' + 'RCrc' + 'CRcr')
  expect(result).toMatchObject({
    reference_p50_ms: 2.5,
    reference_p95_ms: 10,
    reference_total_p50_ms: 3,
    candidate_p50_ms: 5,
  })
  expect(result.cases[1]).toMatchObject({ prepare_ms: 0.5, reference_ms: 2, candidate_ms: 4, candidate_total_ms: 4.5 })
})

test('the latency limit is a check of its own, and refuses a recording', async () => {
  let now = 0
  vi.spyOn(performance, 'now').mockImplementation(() => now)
  const takes = (ms: number, more = {}) => backend(`${ms} ms`, { classify: () => ((now += ms), [1, 0]), ...more })
  const options = { reference: takes(10), candidate: takes(15) }
  expect(failedChecks(await run([good], { ...options, maxLatencyRatio: 1.2 }))).toEqual(['keeps the latency limit'])
  expect((await run([good], { ...options, maxLatencyRatio: 1.5 })).pass).toBe(true)
  await expect(
    run([good], { ...options, reference: takes(1, { replayed: true }), maxLatencyRatio: 2 }),
  ).rejects.toThrow('is a recording')
})

describe('the batch check', () => {
  const options = { reference: seededClassifier('reference'), cases: seededCases(9), batchSize: 4 }
  const withBatch = async (change: (rows: any[]) => any[]) => {
    const healthy: any = await seededClassifier('healthy').open({} as any)
    const candidate = backend('batched', {
      ...healthy,
      classifyBatch: (inputs) => change(healthy.classifyBatch(inputs)),
    })
    return runBackendAgreement({ ...options, candidate })
  }

  test.each([
    ['drifts', (rows: any[]) => rows.map((row) => shift(row, 0.03))],
    ['is in another order', (rows: any[]) => rows.toReversed()],
    ['loses a row', (rows: any[]) => rows.slice(1)],
  ])('is red when a batch %s', async (_, change) => {
    expect(failedChecks(await withBatch(change))).toEqual(['answers a case alone as it does in a batch'])
  })

  test('is green when it does not, and needs a batch', async () => {
    expect((await withBatch((rows) => rows)).pass).toBe(true)
    const alone = await runBackendAgreement({ ...options, candidate: options.reference, cases: seededCases(1) })
    expect(check(alone, 'batch').message).toContain('no batch could be made')
    await expect(run([good], { batchSize: 2 })).rejects.toThrow('lacks what this gate needs: classifyBatch')
  })
})

describe('gpu: true', () => {
  const on = (device: any) => echo('candidate', { device })
  const hardware = { kind: 'hardware', api: 'cuda', name: 'NVIDIA H100' }
  const software = { kind: 'software', api: 'vulkan', name: 'llvmpipe' }
  const withEnv = (GPU_TEST: string, GPU_DEVICE = '', GPU_API = '') =>
    Object.entries({ GPU_TEST, GPU_DEVICE, GPU_API }).forEach(([name, value]) => vi.stubEnv(name, value))

  test('runs nothing, and does not pass, without the opt-in', async () => {
    withEnv('0')
    const open = vi.fn()
    const result = await run([good], { gpu: true, candidate: defineBackend({ name: 'gpu', open }) })
    expect(result.pass).toBe(false)
    expect(result.checks.every(({ status }) => status === 'not-run')).toBe(true)
    expect(open).not.toHaveBeenCalled()
  })

  test('asks for the GPU for the candidate only', async () => {
    withEnv('1', '', 'cuda')
    const asked: unknown[] = []
    const spy = (name: string) =>
      defineBackend({
        name,
        open: ({ device }) => (asked.push([name, device]), { classify: () => [1, 0], device: hardware as any }),
      })
    expect((await run([good], { gpu: true, reference: spy('r'), candidate: spy('c') })).pass).toBe(true)
    expect(asked).toEqual([
      ['c', { kind: 'hardware', api: 'cuda' }],
      ['r', { kind: 'cpu' }],
    ])
  })

  test.each([undefined, { kind: 'cpu', name: 'EPYC' }, software])(
    'a fallback to %j is red, and names the other modes',
    async (device) => {
      withEnv('1')
      const result = await run([good], { gpu: true, candidate: on(device) })
      expect(result.pass).toBe(false)
      expect(result.checks[0].message).toMatch(/GPU_DEVICE=software[^]*GPU_DEVICE=cpu/)
    },
  )

  test('another device is allowed on purpose, and recorded', async () => {
    withEnv('1', 'software')
    expect(await run([good], { gpu: true, candidate: on(software) })).toMatchObject({
      pass: true,
      backends: [{ device: software }, {}],
    })
    withEnv('1', 'cpu')
    expect((await run([good], { gpu: true })).pass).toBe(true)
  })

  test('requireDevice and GPU_API fail any other device', async () => {
    withEnv('1')
    expect((await run([good], { gpu: true, candidate: on(hardware), requireDevice: /H100/ })).pass).toBe(true)
    expect(
      (await run([good], { gpu: true, candidate: on(hardware), requireDevice: /A100/ })).checks[0].message,
    ).toContain('ran on NVIDIA H100')
    withEnv('1', '', 'vulkan')
    expect((await run([good], { gpu: true, candidate: on(hardware) })).pass).toBe(false)
  })

  test('a value that is not understood is an error', async () => {
    withEnv('ture')
    await expect(run([good], { gpu: true })).rejects.toThrow('GPU_TEST=ture is not understood')
  })
})

test.each([
  [{ limit: {} }, 'Did you mean "limits"?'],
  [{ limits: { maxErorr: 1 } }, 'Did you mean "maxError"?'],
  [{ limits: { maxError: false, maxFlipRate: false } }, 'every limit is lifted'],
  [{ limits: { maxError: 1, maxFlipRate: 1 } }, 'nothing can fail at maxFlipRate: 1 and maxError: 1'],
  [{ cases: [] }, 'cases must be'],
  [{ cases: undefined }, 'give either cases or texts'],
  [{ fromPosition: 3 }, 'fromPosition does not apply to cases'],
  [{ candidate: 'model.onnx' }, 'candidate must be a backend'],
  [{ candidate: backend('idle', {}) }, 'the candidate (idle) lacks what this gate needs: classify'],
  [{ cases: [{ state: { text: '', images: ['a.png'] }, options: ['a', 'b'] }] }, 'lacks what this needs: vision'],
])('misuse throws: %#', async (options, cause) => {
  await expect(run([good], options)).rejects.toThrow(cause)
})
