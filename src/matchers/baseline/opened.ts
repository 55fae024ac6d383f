import { type Backend, isBackend } from '../../backends/backend.ts'
import type { Device } from '../../backends/device.ts'
import { checkOptions, is } from '../../base/options.ts'
import type { MadeBy } from './options.ts'

// On the task, not in this module: Vitest can load this package twice.
const OPENED = Symbol.for('vitest-model-gates.opened')

type Holder = { [OPENED]?: Map<Backend, Set<Device | undefined>> }

/** Remembers that a test opened a backend, so that its baselines can say what made them. */
export function noteBackend(task: object, backend: Backend, device: Device | undefined): void {
  const opened = ((task as Holder)[OPENED] ??= new Map())
  opened.set(backend, (opened.get(backend) ?? new Set()).add(device))
}

/** The backends that a test opened, once for each device. */
function openedBackends(task: object): { backend: Backend; device: Device | undefined }[] {
  const opened = [...((task as Holder)[OPENED] ?? [])]
  return opened.flatMap(([backend, devices]) => [...devices].map((device) => ({ backend, device })))
}

/** Checks the option, and fills it in from the backends that the test opened. */
export function resolveMadeBy(task: object, given: Backend | MadeBy = {}): MadeBy {
  const stated = isBackend(given) === undefined ? { backend: given as Backend } : (given as MadeBy)
  const rules = { backend: isBackend, model: is.text, runtime: is.text, device: is.either(is.text, is.object) }
  checkOptions('toMatchModelBaseline: madeBy', stated, rules)
  const opened = openedBackends(task).filter(({ backend }) => (stated.backend ?? backend) === backend)
  return opened.length === 1 && stated.model === undefined ? { ...opened[0], ...stated } : stated
}
