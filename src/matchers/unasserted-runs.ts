// `runX` resolves even when its gate is red, so a test that forgets to look at the result passes.
import { afterAll, afterEach, expect, type RunnerTestCase, TestRunner } from 'vitest'
import type { GateResult } from '../gates/engine/result.ts'
import { setRunWatcher } from '../gates/engine/run-watcher.ts'
import type { GateMeta, UnassertedRun } from '../report/record.ts'

interface Watched extends UnassertedRun {
  /** Absent in a hook, or at the top of the file. */
  task: Readonly<RunnerTestCase> | undefined
  /** Its test's count of assertions when the call began. */
  assertions: number
  read: boolean
}

/** Leaves a record in the file's `meta` of each red result that was not read by a test which then asserted something. */
export function watchRuns(): void {
  const { file } = TestRunner.getCurrentSuite()
  const open = new Set<Watched>()

  setRunWatcher((gate) => {
    const task = TestRunner.getCurrentTest()
    const assertions = task && !task.concurrent ? assertionsOf(task) : 0
    const run: Watched = { gate, test: task?.name, result: null, task, assertions, read: false }
    open.add(run)
    return (result) => {
      if (!result || !isRed(result)) return void open.delete(run)
      // It is no part that a merge should join.
      run.result = structuredClone({ ...result, shard: undefined })
      onRead(result, () => (run.read = true))
    }
  })

  afterEach(({ task }) => {
    for (const run of open) {
      const isOwn = run.task === task
      const asserted = run.read && assertionsOf(task) > (isOwn ? run.assertions : 0)
      if (asserted || (isOwn && task.result?.state === 'fail' && run.read)) open.delete(run)
      // A later test may still look at it, but must do so itself.
      else if (isOwn && !task.concurrent) Object.assign(run, { read: false, assertions: 0 })
    }
  })

  afterAll(() => {
    // One is enough for each test, and one that failed says enough itself.
    const byTest = new Map([...open].map((run) => [run.task, run]))
    const runs = [...byTest.values()].filter(({ task }) => task?.result?.state !== 'fail')
    const meta = file.meta as GateMeta
    if (runs.length > 0) meta.modelGatesUnasserted = runs.map(({ gate, test, result }) => ({ gate, test, result }))
  })
}

const isRed = ({ checks }: GateResult): boolean => checks.some(({ status }) => status === 'failed')

// Merely reading `context.expect` would make Vitest check `expect.assertions` against the wrong count.
function assertionsOf({ context }: Readonly<RunnerTestCase>): number {
  const own = Reflect.get(context, '_local') ? context.expect.getState().assertionCalls : 0
  return own + expect.getState().assertionCalls
}

/** A red result has these as a green one does, so asserting them asserts nothing about it. */
const NEUTRAL = ['gate', 'format_version', 'checked', 'notes', 'backends', 'limits', 'reference', 'candidate']

function onRead(result: object, notice: () => void): void {
  const plain: Record<string, unknown> = { ...result }
  for (const name of Object.keys(plain)) {
    Object.defineProperty(result, name, {
      get() {
        if (!NEUTRAL.includes(name)) notice()
        return plain[name]
      },
      set(value) {
        plain[name] = value
      },
    })
  }
  // Or `console.log` would show only getters.
  Object.defineProperty(result, Symbol.for('nodejs.util.inspect.custom'), { value: () => plain })
}
