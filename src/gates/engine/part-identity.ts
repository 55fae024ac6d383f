import type { Backend } from '../../backends/backend.ts'
import { provenanceOf } from '../../backends/provenance.ts'
import { given } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { commitAt } from './commit.ts'
import { partKey } from './shard.ts'

/** What a part was made from, by the words that a message has for each thing. It lacks what could not be known. */
export type PartIdentity = Record<string, string>

/** Call it once the backends are open, so that their files have been downloaded. */
export async function partIdentity(byRole: Record<string, Backend | undefined>): Promise<PartIdentity> {
  const identity: Record<string, string | undefined> = { 'the commit': commitAt(process.cwd()) }
  for (const [role, backend] of Object.entries(byRole)) {
    const stated = await backend?.identity?.()
    if (!stated) continue
    const { runtime, files, settings } = await provenanceOf(stated)
    const [model, ...others] = files.map(({ sha256 }) => sha256 ?? undefined)
    // Each machine may have its own address for a server, and its own folder for the checkout.
    const portable = JSON.stringify({ ...settings, baseUrl: undefined }).replaceAll(inJson(process.cwd()), '.')
    identity[`the ${role}'s runtime`] = runtime ?? undefined
    identity[`the SHA-256 of the ${role}'s model`] = model
    identity[`the digest of the ${role}'s other files`] = model && partKey(others)
    identity[`the digest of the ${role}'s settings`] = partKey(portable)
  }
  return given(identity) as PartIdentity
}

const inJson = (text: string): string => (text.length > 1 ? JSON.stringify(text).slice(1, -1) : '\0')

/** Says in what two of the named parts differ, if they do. */
export function firstMismatch(parts: [name: string, identity: Partial<PartIdentity>][]): string | undefined {
  const first = new Map<string, [name: string, value: string]>()
  for (const [name, identity] of parts) {
    for (const [what, value] of Object.entries(given(identity) as PartIdentity)) {
      const [earlier, known] = first.get(what) ?? [name, value]
      if (known !== value) return `${printable(what)} is ${short(known)} in ${earlier}, and ${short(value)} in ${name}`
      first.set(what, [earlier, known])
    }
  }
  return undefined
}

/** Parts that agree with each other may all have been left by an earlier commit. */
export function notOfCheckout(commits: (string | undefined)[], folder: string): string | undefined {
  const [made, here] = [commits.find(Boolean), commitAt(folder)]
  if (!made || !here || made === here) return undefined
  return `the parts are of the commit ${short(made)}, and this checkout is at ${short(here)}. Run them again, or merge in a checkout of their commit`
}

const short = (value: string): string => printable(String(value).replace(/^([\da-f]{12})[\da-f]+$/, '$1'))
