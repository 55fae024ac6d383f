import { stat } from 'node:fs/promises'
import { isDeepStrictEqual } from 'node:util'
import type { Abilities, Backend, BackendIdentity } from '../../backends/backend.ts'
import { provenanceOf } from '../../backends/provenance.ts'
import { servedModels } from '../../backends/served-model.ts'
import { given } from '../../base/options.ts'
import type { Blocker } from './blockers.ts'

export interface OpenSide {
  backend: Backend
  abilities: Abilities
}

/**
 * Whether two sides are one object, or have equal files, runtime, settings and device. `outputsDiffer` clears a wrapper,
 * which keeps the identity of the backend that it changes. It does not clear a model that only fails to repeat itself.
 */
export async function sameModel(a: OpenSide, b: OpenSide, outputsDiffer: boolean): Promise<Blocker | undefined> {
  const sides = [a, b]
  // A recording is the model as it was, which is worth comparing with the model as it is.
  if (sides.some(({ abilities }) => abilities.replayed)) return undefined
  if (!isDeepStrictEqual(a.abilities.device, b.abilities.device)) return undefined
  if (a.backend === b.backend) return blocker('they are one backend, on one device')

  if (outputsDiffer && codeOf(a.backend) !== codeOf(b.backend)) return undefined
  const [first, second] = await Promise.all(sides.map(identityOf))
  if (!first || !second || !(await areEqual(first, second))) return undefined
  return blocker('their files, runtime, settings and device are equal')
}

/** For sides that gave the very same outputs: whatever else they differ in may have had no effect. */
export async function sharesWeights(a: OpenSide, b: OpenSide): Promise<boolean> {
  if (a.abilities.replayed || b.abilities.replayed) return false
  if (!isDeepStrictEqual(a.abilities.device, b.abilities.device)) return false
  const [first, second] = await Promise.all([a, b].map(async ({ backend }) => backend.identity?.()))
  if (!first?.files?.[0] || !second?.files?.[0] || first.runtime !== second.runtime) return false
  return holdTheSame(first.files[0], second.files[0])
}

async function identityOf({ backend, abilities }: OpenSide): Promise<BackendIdentity | undefined> {
  const [identity, model] = [await backend.identity?.(), servedModels.get(abilities)]
  return identity && model ? { ...identity, settings: { ...identity.settings, model } } : identity
}

const codeOf = (backend: Backend): string => String(Reflect.get(backend, 'open'))

const blocker = (evidence: string): Blocker => ({
  kind: 'sameModel',
  message: `the same model is on both sides: ${evidence}`,
})

async function areEqual(a: BackendIdentity, b: BackendIdentity): Promise<boolean> {
  // The device that was measured counts, and not the one that was asked for.
  const settingsOf = ({ settings }: BackendIdentity): object =>
    given({ ...settings, device: undefined, baseUrl: addressOf(settings?.baseUrl) })
  const stated = (one: BackendIdentity): unknown => [one.runtime, one.launch, settingsOf(one), one.files?.length ?? 0]
  if (!isDeepStrictEqual(stated(a), stated(b))) return false
  // A runtime alone names no model.
  if (!a.files?.length) return Object.keys(settingsOf(a)).length > 0

  for (const [index, file] of a.files.entries()) if (!(await holdTheSame(file, b.files![index]!))) return false
  return true
}

const addressOf = (url: unknown): unknown =>
  typeof url === 'string'
    ? url.replace(/(?<=:\/\/)(localhost|\[::1\]|0\.0\.0\.0)(?=[:/])/i, '127.0.0.1').replace(/\/+$/, '')
    : url

// Names and sizes nearly always settle it, so gigabytes are seldom hashed.
async function holdTheSame(a: string, b: string): Promise<boolean> {
  if (a === b) return true
  const [first, second] = await Promise.all([a, b].map((file) => stat(file).catch(() => undefined)))
  if (first?.isFile() && second?.isFile() && first.size !== second.size) return false
  const { files } = await provenanceOf({ files: [a, b] })
  return files[0]!.sha256 !== null && files[0]!.sha256 === files[1]!.sha256
}
