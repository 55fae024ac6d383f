import { basename } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { isRecord } from '../base/errors.ts'
import { printable } from '../base/text.ts'
import { toExactJson } from '../formats/exact-json.ts'
import { hashPath } from '../formats/file-hash.ts'
import type { BackendIdentity } from './backend.ts'
import { cachedHubFile } from './hub/download.ts'

/** A backend's identity as a baseline or a recording stores it. `null` stands for what was not known. */
export interface Provenance {
  runtime: string | null
  /** By `hf:` name or base name, so that no path of one machine is committed. */
  files: { name: string; sha256: string | null }[]
  settings: Record<string, unknown>
}

/** Hashes the files that are on this machine. It downloads nothing. */
export async function provenanceOf({ runtime, files = [], settings = {} }: BackendIdentity): Promise<Provenance> {
  const hashed = files.map(async (file) => {
    const onHub = file.startsWith('hf:')
    const path = onHub ? await cachedHubFile(file) : file
    return { name: onHub ? file : basename(file), sha256: (path && (await hashPath(path))) ?? null }
  })
  return {
    runtime: runtime ?? null,
    files: await Promise.all(hashed),
    settings: JSON.parse(JSON.stringify(toExactJson(settings))) as Provenance['settings'],
  }
}

export function isProvenance(value: unknown): value is Provenance {
  if (!isRecord(value) || !isRecord(value.settings) || !Array.isArray(value.files)) return false
  const isText = (text: unknown): boolean => text === null || typeof text === 'string'
  const isFile = (file: unknown): boolean => isRecord(file) && typeof file.name === 'string' && isText(file.sha256)
  return isText(value.runtime) && value.files.every(isFile)
}

/** Where the model itself is absent, so are the files that are found beside it. That is no change. */
function withAbsentCompanions(then: Provenance['files'], now: Provenance['files']): Provenance['files'] {
  const [model, ...others] = now
  if (model?.sha256 !== null) return now
  const stored = then.slice(1).map(({ name }) => others.find((file) => file.name === name) ?? { name, sha256: null })
  return [model, ...new Set([...stored, ...others])]
}

/** What differs, and what cannot be told, each as a clause. */
export function compareProvenance(then: Provenance, now: Provenance): { changed: string[]; unverified: string[] } {
  const changed: string[] = []
  const unverified: string[] = []
  const showFile = (file?: Provenance['files'][number]): string =>
    file
      ? `${printable(file.name, 100)}${file.sha256 ? ` (sha256 ${printable(file.sha256.slice(0, 12))})` : ''}`
      : 'none'

  const files = withAbsentCompanions(then.files, now.files)
  for (let index = 0; index < Math.max(then.files.length, files.length); index++) {
    const [old, current] = [then.files[index], files[index]]
    const hashed = old?.sha256 && current?.sha256
    if (hashed ? old.sha256 !== current.sha256 : old?.name !== current?.name) {
      changed.push(`the file was ${showFile(old)}, and is now ${showFile(current)}`)
    } else if (!hashed) {
      const why = current!.sha256 ? 'was absent when it was stored' : 'is absent'
      unverified.push(`${printable(old!.name, 100)} ${why}, so its hash was not checked`)
    }
  }

  if (then.runtime !== null && now.runtime === null) {
    unverified.push(`${printable(then.runtime)} was not found, so its version was not checked`)
  } else if (then.runtime !== now.runtime) {
    changed.push(`the runtime was ${printable(then.runtime ?? 'not stated')}, and is now ${printable(now.runtime!)}`)
  }

  for (const name of new Set([...Object.keys(then.settings), ...Object.keys(now.settings)])) {
    const [old, current] = [then.settings[name], now.settings[name]]
    const show = (value: unknown): string => printable(JSON.stringify(value) ?? 'unset')
    if (!isDeepStrictEqual(old, current))
      changed.push(`${printable(name)} was ${show(old)}, and is now ${show(current)}`)
  }
  return { changed, unverified }
}
