import { afterEach, describe, expect, test, vi } from 'vitest'
import {
  calibrate,
  planes,
  runBackendAgreement,
  runBackendContract,
  runLongContextRecall,
  runCompression,
  runSharedDocument,
} from '../../../../src/core.ts'
import { checksWith } from '../../../support/backends.ts'
import { backend } from '../../../support/classifiers.ts'
import { EVERY_TASK } from '../../../support/every-task.ts'
import { copyValues, scripted as reader } from '../recall/scripted.ts'
import { scenario, scripted as answerer } from '../shared-document/scripted.ts'

afterEach(() => void vi.useRealTimers())

const LIMIT_MS = 20

/** Blocks the thread past the limit, as a synchronous runtime does. */
const blocking = () => vi.fn(() => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LIMIT_MS + 10))

type Run = (work: () => void, options: object) => Promise<any>

const [classify] = EVERY_TASK
const GATES: [string, Run][] = [
  ...EVERY_TASK.map(({ name, model, options }): [string, Run] => [
    name,
    (work, more) =>
      runBackendAgreement({
        reference: backend('reference', model()),
        candidate: backend('candidate', model(work)),
        ...options(),
        ...more,
      }),
  ]),
  [
    'shared document',
    (change, more) =>
      runSharedDocument({ backend: answerer({ change }), scenarios: [scenario], checks: ['agreement'], ...more }),
  ],
  [
    'recall',
    (work, more) =>
      runLongContextRecall({ backend: reader((prompt) => (work(), copyValues(prompt))), lengths: [600], ...more }),
  ],
]

describe.for(GATES)('%s on a synchronous backend', ([, run]) => {
  test('stops at its time-out', async () => {
    const work = blocking()
    const result = await run(work, { timeout: LIMIT_MS })
    expect([result.pass, checksWith('failed', result)[0]]).toEqual([false, expect.stringContaining('timed out')])
    expect(work.mock.calls.length).toBeLessThan(2)
  })

  test('stops at its signal', async () => {
    const work = blocking()
    await expect(run(work, { signal: AbortSignal.timeout(LIMIT_MS) })).rejects.toMatchObject({ name: 'TimeoutError' })
    expect(work.mock.calls.length).toBeLessThan(2)
  })

  test('passes within both, also under fake timers', async () => {
    const signal = AbortSignal.timeout(600_000)
    vi.useFakeTimers()
    expect((await run(() => {}, { timeout: 600_000, signal })).pass).toBe(true)
  })
})

test('a check whose last call overran fails', async () => {
  const run = (work: () => void, timeout: number) =>
    runBackendContract({ backend: { name: 'slow', open: () => (work(), { classify: () => [1, 0] }) }, timeout })
  expect((await run(blocking(), LIMIT_MS)).checks[0].message).toContain('timed out')
  expect((await run(blocking(), 600_000)).checks[0].status).toBe('passed')
})

test('a synchronous codec is stopped too', async () => {
  const run = (work: () => void, timeout: number) => {
    const codec = { ...planes(), name: 'slow', compress: (bytes: Uint8Array) => (work(), planes().compress(bytes)) }
    return runCompression({ selfTest: true, codecs: [codec], timeout })
  }
  expect(checksWith('failed', await run(vi.fn().mockImplementationOnce(blocking()), LIMIT_MS))[0]).toContain(
    'timed out',
  )
  expect((await run(() => {}, 600_000)).pass).toBe(true)
})

test('the latency check stops', async () => {
  const stop = new AbortController()
  let calls = 0
  const block = blocking()
  // Seven calls measure the six cases.
  const work = () => ++calls > 7 && (setTimeout(() => stop.abort(new Error('stopped'))), block())
  const options = { maxLatencyRatio: 2, latencyBudget: 1000, signal: stop.signal }
  await expect(GATES[0][1](work, options)).rejects.toThrow(/^stopped$/)
  expect(calls).toBe(8)
})

test('calibration stops at its signal', async () => {
  const work = blocking()
  const options = { ...classify.options(), reference: backend('slow', classify.model(work)) }
  await expect(calibrate({ ...options, signal: AbortSignal.timeout(LIMIT_MS) })).rejects.toThrow('timeout')
  expect(work.mock.calls.length).toBeLessThan(2)
})
