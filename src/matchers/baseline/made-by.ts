import { cpus } from 'node:os'
import { describeDevice } from '../../backends/device.ts'
import { compareProvenance, isProvenance, type Provenance, provenanceOf } from '../../backends/provenance.ts'
import { printable } from '../../base/text.ts'
import type { MadeBy } from './options.ts'

interface Maker extends Provenance {
  device: string | null
  machine: string
}

/** This hashes the model, so it is called only to write a baseline or to explain a failure. */
export async function describeMaker({ backend, model, runtime, device }: MadeBy, browser?: string): Promise<Maker> {
  const identity = { ...(await backend?.identity?.()), ...(model && { files: [model] }), ...(runtime && { runtime }) }
  return {
    ...(await provenanceOf(identity)),
    device: typeof device === 'object' ? describeDevice(device) : (device ?? null),
    machine: `${cpus()[0]?.model.trim() ?? 'unknown processor'}, ${process.platform} ${process.arch}${browser ? `, ${browser}` : ''}`,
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
