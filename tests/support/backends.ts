import { onTestFinished } from 'vitest'
import type { Abilities, Backend } from '../../src/backends/backend.ts'
import { remembering } from '../../src/diagnose/remember.ts'
import type { Check } from '../../src/gates/engine/result.ts'

/** Opens a backend on the CPU for the length of a test. */
export async function opened(backend: Backend, signal = new AbortController().signal): Promise<Required<Abilities>> {
  const abilities = await backend.open({ device: { kind: 'cpu' }, signal })
  onTestFinished(() => abilities.close?.())
  return abilities as Required<Abilities>
}

/** A backend that loads once for many gates. Call `release` after the last. */
export function keptOpen(backend: Backend): Backend & { release(): Promise<void> } {
  let abilities: ReturnType<Backend['open']> | undefined
  return {
    name: backend.name,
    async open() {
      abilities ??= backend.open({ device: { kind: 'cpu' }, signal: new AbortController().signal })
      return { ...(await abilities), close: undefined }
    },
    release: async () => (await abilities)?.close?.(),
  }
}

/** As `keptOpen`, and it works out each answer once, for gates that judge the same outputs by other limits. */
export function answeringOnce(backend: Backend): ReturnType<typeof keptOpen> {
  const kept = keptOpen(backend)
  const remembered = remembering(kept)
  return { ...remembered, release: () => remembered.close().then(() => kept.release()) }
}

/** "name: message" for each check with that status, so that a failed assertion shows why. */
export function checksWith(status: Check['status'], { checks }: { checks: Check[] }): string[] {
  return checks.filter((check) => check.status === status).map(({ name, message }) => `${name}: ${message}`)
}

export const failures = ({ checks }: { checks: Check[] }) => checks.filter(({ status }) => status === 'failed')

export const failedChecks = (result: { checks: Check[] }) => failures(result).map(({ name }) => name)

/** The one check of a result whose name holds these words. */
export function check({ checks }: { checks: Check[] }, words: string): Check {
  const found = checks.filter(({ name }) => name.includes(words))
  if (found.length !== 1) throw new Error(`${found.length} checks are named "${words}"`)
  return found[0]
}

export async function collect<T>(rows: AsyncIterable<T> | Iterable<T>): Promise<T[]> {
  const all = []
  for await (const row of rows) all.push(row)
  return all
}

/** A manifest row as `classify` takes it. */
export const toInput = ({ state, options }) => ({ state, options: options.map(([key, label]) => ({ key, label })) })
