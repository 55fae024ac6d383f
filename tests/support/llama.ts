import { onTestFinished } from 'vitest'
import type { Backend } from '../../src/backends/backend.ts'
import type { DeviceRequest } from '../../src/backends/device.ts'
import { openBackend } from '../../src/backends/open.ts'

/** Opens a backend until the test ends. */
export async function opened(backend: Backend, device: DeviceRequest = { kind: 'cpu' }): Promise<any> {
  const abilities = await openBackend(backend, { device, signal: new AbortController().signal })
  onTestFinished(() => abilities.close?.())
  return abilities
}

export async function collect<T>(rows: AsyncIterable<T>): Promise<T[]> {
  const all = []
  for await (const row of rows) all.push(row)
  return all
}

export const toInput = ({ state, options }) => ({ state, options: options.map(([key, label]) => ({ key, label })) })

/** The one check of a result whose name holds these words. */
export function check(result, words: string) {
  const found = result.checks.filter(({ name }) => name.includes(words))
  if (found.length !== 1) throw new Error(`${found.length} checks are named "${words}"`)
  return found[0]
}

export const failures = (result) => result.checks.filter(({ status }) => status === 'failed')
