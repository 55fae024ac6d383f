import type { Backend } from '../../backends/backend.ts'
import type { Device } from '../../backends/device.ts'

// On the task, not in this module: Vitest can load this package twice.
const OPENED = Symbol.for('vitest-model-gates.opened')

type Holder = { [OPENED]?: Map<Backend, Set<Device | undefined>> }

/** Remembers that a test opened a backend, so that its baselines can say what made them. */
export function noteBackend(task: object, backend: Backend, device: Device | undefined): void {
  const opened = ((task as Holder)[OPENED] ??= new Map())
  opened.set(backend, (opened.get(backend) ?? new Set()).add(device))
}

/** The backends that a test opened, once for each device. */
export function openedBackends(task: object): { backend: Backend; device: Device | undefined }[] {
  const opened = [...((task as Holder)[OPENED] ?? [])]
  return opened.flatMap(([backend, devices]) => [...devices].map((device) => ({ backend, device })))
}
