import { cpus } from 'node:os'
import { type Backend, isBackend } from '../../backends/backend.ts'
import { describeDevice } from '../../backends/device.ts'
import { compareProvenance, isProvenance, type Provenance, provenanceOf } from '../../backends/provenance.ts'
import { checkOptions, is } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { openedBackends } from './opened.ts'
import type { MadeBy } from './options.ts'

interface Maker extends Provenance {
  device: string | null
  machine: string
}

/** Checks the option, and fills it in from the backends that the test opened. */
export function resolveMadeBy(task: object, given: Backend | MadeBy = {}): MadeBy {
  const stated = isBackend(given) === undefined ? { backend: given as Backend } : (given as MadeBy)
  const rules = { backend: isBackend, model: is.text, runtime: is.text, device: is.either(is.text, is.object) }
  checkOptions('toMatchModelBaseline: madeBy', stated, rules)
  const opened = openedBackends(task).filter(({ backend }) => (stated.backend ?? backend) === backend)
  return opened.length === 1 && stated.model === undefined ? { ...opened[0], ...stated } : stated
}

/** This hashes the model, so it is called only to write a baseline or to explain a failure. */
export async function describeMaker({ backend, model, runtime, device }: MadeBy): Promise<Maker> {
  const identity = { ...(await backend?.identity?.()), ...(model && { files: [model] }), ...(runtime && { runtime }) }
  return {
    ...(await provenanceOf(identity)),
    device: typeof device === 'object' ? describeDevice(device) : (device ?? null),
    machine: `${cpus()[0]?.model.trim() ?? 'unknown processor'}, ${process.platform} ${process.arch}`,
  }
}

/** At most three lines. */
export function makerChanges(then: unknown, now: Maker): string[] {
  if (!isProvenance(then)) return []
  const { changed } = compareProvenance(then, now)
  for (const name of ['device', 'machine'] as const) {
    const old = (then as Maker)[name]
    const show = (value: unknown): string => (typeof value === 'string' ? printable(value, 100) : 'not stated')
    if (old !== now[name]) changed.push(`the ${name} was ${show(old)}, and is now ${show(now[name])}`)
  }
  return changed.length > 3 ? [...changed.slice(0, 2), printable(changed.slice(2).join('; '), 600)] : changed
}
