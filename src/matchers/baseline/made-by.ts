import { cpus } from 'node:os'
import type { Backend, BackendIdentity } from '../../backends/backend.ts'
import { describeDevice } from '../../backends/device.ts'
import { compareProvenance, isProvenance, type Provenance, provenanceOf } from '../../backends/provenance.ts'
import { printable } from '../../base/text.ts'
import { type ModelTerms, modelTerms } from '../../gates/engine/terms.ts'
import { nameOfModel } from '../test-models.ts'
import type { MadeBy } from './options.ts'

interface Maker extends Provenance {
  device: string | null
  machine: string
}

async function identityOf({ backend, model, runtime }: MadeBy): Promise<BackendIdentity> {
  return { ...(await backend?.identity?.()), ...(model && { files: [model] }), ...(runtime && { runtime }) }
}

/** For the report, in the form that a suite gives its models. */
export async function describeModel(madeBy: MadeBy, name = nameOfModel(madeBy)): Promise<ModelTerms> {
  const { backend, model, runtime } = madeBy
  const stated: Backend = { name, open: () => ({}), identity: () => identityOf(madeBy) }
  return { ...(await modelTerms(backend && !model && !runtime ? backend : stated)), name }
}

/** For a baseline's file, or to explain a failure. */
export async function describeMaker(madeBy: MadeBy, browser?: string): Promise<Maker> {
  const { device } = madeBy
  return {
    ...(await provenanceOf(await identityOf(madeBy))),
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
