import { readChoice } from '../backends/device.ts'
import { BLOCKERS } from '../gates/engine/blockers.ts'

const EXCEPTIONS = ['skipped', 'flaky', 'device', 'strictLimit', 'expectedFailure', 'unasserted', ...BLOCKERS] as const
export type Exception = (typeof EXCEPTIONS)[number]

/** A whole name, or a regular expression in a form that survives JSON. */
export type Pattern = string | { source: string; flags: string }

/** What the config asks of a release. A report holds it, so that a merge needs no config. */
export interface Policy {
  require: Pattern[]
  allow: Record<Exception, Pattern[]> & { noGates: boolean }
}

export function forEachException<T>(value: (kind: Exception) => T): Record<Exception, T> {
  return Object.fromEntries(EXCEPTIONS.map((kind) => [kind, value(kind)])) as Record<Exception, T>
}

export function matches(pattern: Pattern, names: string[]): boolean {
  if (typeof pattern === 'string') return names.includes(pattern)
  const expression = new RegExp(pattern.source, pattern.flags)
  // Unlike `test`, `search` keeps no state under the g flag.
  return names.some((name) => name.search(expression) >= 0)
}

export function showPattern(pattern: Pattern): string {
  return typeof pattern === 'string' ? `"${pattern}"` : `/${pattern.source}/${pattern.flags}`
}

export function isRelease(): boolean {
  return readChoice('MODEL_GATES_RELEASE', ['0', '1']) === '1'
}
