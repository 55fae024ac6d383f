import type { AbilityName } from '../backends/abilities.ts'
import type { Backend } from '../backends/backend.ts'
import { sum } from '../base/statistics.ts'
import { aroundOutputs, openedBy } from './around.ts'

/** Milliseconds, by ability. */
export type Spent = Map<AbilityName, number>

/** Adds up the time that a backend spends on outputs, for the tasks that the gate does not time. */
export function withClock(backend: Backend, spent: Spent): Backend {
  async function timed<T>(name: AbilityName, work: () => T): Promise<Awaited<T>> {
    const start = performance.now()
    try {
      return await work()
    } finally {
      spent.set(name, (spent.get(name) ?? 0) + performance.now() - start)
    }
  }
  async function* timedRows(name: AbilityName, stream: () => unknown): AsyncGenerator {
    const rows = (async function* () {
      yield* stream() as AsyncIterable<unknown>
    })()
    try {
      for (;;) {
        const next = await timed(name, () => rows.next())
        if (next.done) return
        yield next.value
      }
    } finally {
      await rows.return()
    }
  }
  return openedBy(backend, async (context) =>
    aroundOutputs(
      await backend.open(context),
      (call, { name, streams }) =>
        (...args) =>
          (streams ? timedRows : timed)(name, () => call(...args)),
    ),
  )
}

/** For each output that was checked. A conversation is also scored, which no user waits for. */
export function meanMs(spent: Spent, { checked }: { checked: number }): number | null {
  return spent.size === 0 || checked === 0 ? null : (spent.get('chat') ?? sum(spent.values())) / checked
}
