import { dirname, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { afterAll, describe, test, TestRunner } from 'vitest'
import { GPU_SKIP_NOTE } from '../backends/device.ts'
import { isGateInputError, isRecord, messageOf } from '../base/errors.ts'
import { checkValue, is } from '../base/options.ts'
import { printableLines } from '../base/text.ts'
import type { Gate } from '../gates/engine/gate.ts'
import type { GateOptions } from '../gates/engine/options.ts'
import { GateRun } from '../gates/engine/run.ts'
import { isPartial } from '../gates/engine/shard.ts'
import { addRecord, NOTHING_CHECKED, type SuiteRecord } from '../report/record.ts'
import { Attempts } from './attempts.ts'
import { needPluginInRelease } from './need-plugin.ts'

// On import, so that a file whose gates are all skipped fails too.
needPluginInRelease()

const DEFAULT_TIMEOUT_MS = 30 * 60_000
const OUR_FOLDER = dirname(dirname(fileURLToPath(import.meta.url))) + sep

/** Declares a gate as a suite, with one named test for each check. */
export function describeGate<Options extends GateOptions>(
  gate: Gate<Options, object>,
  name: string,
  options: Options,
): void {
  const atCaller = pointerToCaller()
  try {
    checkValue("a gate's name", name, is.text)
    checkValue(`${name}: the options`, options, is.object)
    const timeout = options.timeout ?? DEFAULT_TIMEOUT_MS
    const attempts = new Attempts(() => new GateRun(gate, { ...options, timeout }, name))
    declare(name, attempts, { formatVersion: 1, type: 'suite', gate: gate.kind, gpu: options.gpu === true }, atCaller)
  } catch (error) {
    throw atCaller(error)
  }
}

function declare(name: string, attempts: Attempts, record: SuiteRecord, atCaller: (error: unknown) => unknown): void {
  const { checkNames, optedOut } = attempts.run
  // The run keeps the time itself, so that a time-out also stops the backends.
  describe(name, { concurrent: false, shuffle: false, timeout: 0, tags: record.gpu ? ['gpu'] : [] }, () => {
    for (const [index, checkName] of checkNames.entries()) {
      test(checkName, async ({ skip, signal, task }) => {
        skip(optedOut, GPU_SKIP_NOTE)
        signal.addEventListener('abort', () => attempts.run.session.abort(signal.reason))
        const { status, message } = await attempts.check(index, task.result?.retryCount ?? 0).catch((error) => {
          throw atCaller(error)
        })
        skip(status === 'not-run', message)
        if (status === 'failed') throw atCaller(failure(message))
      })
    }
    // After the tests, since each copies its suite's `meta`.
    addRecord(TestRunner.getCurrentSuite().suite!, record)

    afterAll(async () => {
      try {
        await attempts.run.session.close()
      } finally {
        if (attempts.count > 0) Object.assign(record, { result: attempts.result(), retried: attempts.retried })
      }
      const { result } = record
      if (result) record.terms = await attempts.run.terms()
      if (!result || result.pass || isPartial(result.shard) || attempts.count < checkNames.length) return
      if (result.checks.every(({ status }) => status !== 'failed')) throw atCaller(failure(NOTHING_CHECKED))
    }, DEFAULT_TIMEOUT_MS)
  })
}

/** Vitest prints a cause as it is, and a backend's error may hold anything. */
function printableCause(cause: unknown): Error {
  const stack = isRecord(cause) && typeof cause.stack === 'string' ? cause.stack : ''
  return Object.assign(new Error(printableLines(messageOf(cause))), { stack: printableLines(stack, 100) })
}

function failure(message: string): Error {
  return Object.assign(new Error(message), { name: 'GateFailure' })
}

/** Gives a function that moves a verdict's or a misuse's stack to the user's `describeX` call. Any other error is a bug, and keeps its own. */
function pointerToCaller(): (error: unknown) => unknown {
  const frames = (new Error().stack ?? '').split('\n').slice(1)
  const ours = [OUR_FOLDER, OUR_FOLDER.replaceAll(sep, '/'), new URL('..', import.meta.url).href]
  const users = frames.filter((frame) => !ours.some((folder) => frame.includes(folder)))
  return (error) => {
    if (isGateInputError(error) || (error instanceof Error && error.name === 'GateFailure')) {
      error.stack = [`${error.name}: ${error.message}`, ...users].join('\n')
      if (error.cause !== undefined) error.cause = printableCause(error.cause)
    }
    return error
  }
}
