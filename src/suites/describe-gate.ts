import { afterAll, describe, test, TestRunner } from 'vitest'
import { GPU_SKIP_NOTE } from '../backends/device.ts'
import { checkValue, is } from '../compare/options.ts'
import type { Gate, GateOptions } from '../gates/gate.ts'
import { GateRun } from '../gates/run.ts'
import { addRecord, type SuiteRecord } from '../report/record.ts'

const DEFAULT_TIMEOUT_MS = 30 * 60_000

/** Declares a gate as a suite, with one named test for each check. */
export function describeGate<Options extends GateOptions>(
  gate: Gate<Options, object>,
  name: string,
  options: Options,
): void {
  checkValue("a gate's name", name, is.text)
  checkValue(`${name}: the options`, options, is.object)
  const start = (): GateRun<Options, object> =>
    new GateRun(gate, { ...options, timeout: options.timeout ?? DEFAULT_TIMEOUT_MS }, name)
  const run = start()
  const record: SuiteRecord = { formatVersion: 1, type: 'suite', gate: gate.kind, gpu: options.gpu === true }

  // The run keeps the time itself, so that a time-out also stops the backends.
  describe(name, { concurrent: false, shuffle: false, timeout: 0, tags: options.gpu ? ['gpu'] : [] }, () => {
    addRecord(TestRunner.getCurrentSuite().suite!, record)
    const attempted = new Set<number>()

    for (const [index, checkName] of run.checkNames.entries()) {
      test(checkName, async ({ skip, signal }) => {
        skip(run.optedOut, GPU_SKIP_NOTE)
        signal.addEventListener('abort', () => run.session.abort(signal.reason))
        attempted.add(index)
        const { status, message } = await run.runCheck(index)
        skip(status === 'not-run', message)
        if (status === 'failed') throw new Error(message)
      })
    }

    afterAll(async () => {
      await run.session.close()
      if (attempted.size === 0) return
      const result = (record.result = run.result())
      const whole = attempted.size === run.checkNames.length
      if (whole && !result.pass && result.checks.every(({ status }) => status !== 'failed')) {
        throw new Error('Nothing was checked: no test of this gate passed on real outputs.')
      }
    }, DEFAULT_TIMEOUT_MS)
  })
}
