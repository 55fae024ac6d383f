import type { GateKind, GateResult } from './result.ts'

/** Told when a `runX` starts. What it returns is given the result, or nothing when the call throws. */
export type RunWatcher = (gate: GateKind) => (result?: GateResult) => void

// On the global object, since `/core` knows no test runner, and Vitest can load this package twice.
const WATCHER = Symbol.for('vitest-model-gates.runs')
const shared = globalThis as { [WATCHER]?: RunWatcher }

export const runWatcher = (): RunWatcher | undefined => shared[WATCHER]

export function setRunWatcher(watcher: RunWatcher): void {
  shared[WATCHER] = watcher
}
