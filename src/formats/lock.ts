import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileError } from './files.ts'

/**
 * Waits until no other process holds `path`, and gives the function that releases it. A lock only spares work being
 * done twice. Renames are what keep files whole, so losing one is no error.
 */
export async function lock(
  path: string,
  onWait: () => void,
  signal: AbortSignal | undefined,
): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile')
  await mkdir(dirname(path), { recursive: true })
  for (;;) {
    try {
      const release = await lockfile.lock(path, { realpath: false, stale: 30_000, onCompromised: () => {} })
      return () => release().catch(() => {})
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error
      onWait()
      await sleep(200, undefined, { signal })
    }
  }
}

/** Runs `change` while no other process changes the file at `path` through this function. */
export async function whileLocked<T>(path: string, signal: AbortSignal, change: () => Promise<T>): Promise<T> {
  let release: (() => Promise<void>) | undefined
  try {
    release = await lock(path, () => {}, signal)
    return await change()
  } catch (error) {
    signal.throwIfAborted()
    throw fileError('write', path, error)
  } finally {
    await release?.()
  }
}
