import { basename } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { isRecord } from '../base/errors.ts'
import { printable } from '../base/text.ts'
import { toExactJson } from '../formats/exact-json.ts'
import { hashPath } from '../formats/file-hash.ts'
import type { BackendIdentity } from './backend.ts'
import { cachedHubFile } from './hub/cache.ts'
import { HIDDEN, withoutBodySecrets, withoutSecrets } from './secret-settings.ts'

interface StoredFile {
  /** Its `hf:` name or base name, so that no path of one machine is committed. */
  name: string
  sha256: string | null
  found?: 'beside' | 'optional'
}

/** A backend's identity as a baseline, a recording or approved answers store it. `null` stands for what was not known. */
export interface Provenance {
  runtime: string | null
  versions?: Record<string, string>
  files: StoredFile[]
  /** It would list any file that is `found`. The first release did not look for those. */
  searched?: true
  settings: Record<string, unknown>
}

/** What differs, and what cannot be told, each as a clause. */
export interface Comparison {
  changed: string[]
  unverified: string[]
}

/** Hashes the files that are on this machine. It downloads nothing. */
export async function provenanceOf(identity: BackendIdentity): Promise<Provenance> {
  const { runtime, versions, files = [], found, settings = {} } = identity
  const hashed = files.map(async (file): Promise<StoredFile> => {
    const onHub = file.startsWith('hf:')
    const path = onHub ? await cachedHubFile(file) : file
    const how = (['beside', 'optional'] as const).find((one) => found?.[one]?.includes(file))
    const sha256 = (path && (await hashPath(path))) ?? null
    return { name: onHub ? file : basename(file), sha256, ...(how && { found: how }) }
  })
  return {
    runtime: runtime ?? null,
    ...(versions && { versions }),
    files: await Promise.all(hashed),
    ...(found && { searched: true }),
    settings: storable(JSON.parse(JSON.stringify(toExactJson(settings))) as Provenance['settings']),
  }
}

function storable(settings: Provenance['settings']): Provenance['settings'] {
  const { extraBody } = settings
  return withoutSecrets(extraBody === undefined ? settings : { ...settings, extraBody: withoutBodySecrets(extraBody) })
}

export function isProvenance(value: unknown): value is Provenance {
  if (!isRecord(value) || !isRecord(value.settings) || !Array.isArray(value.files)) return false
  const isText = (text: unknown): boolean => text === null || typeof text === 'string'
  const isFile = (file: unknown): boolean => isRecord(file) && typeof file.name === 'string' && isText(file.sha256)
  return isText(value.runtime) && value.files.every(isFile) && isRecord(value.versions ?? {})
}

export function compareProvenance(then: Provenance, now: Provenance): Comparison {
  const found: Comparison = { changed: [], unverified: [] }
  compareFiles(then, now, found)
  compareRuntimes(then, now, found)
  compareSettings(then, now, found)
  return found
}

function compareFiles(then: Provenance, now: Provenance, { changed, unverified }: Comparison): void {
  const show = (file?: StoredFile): string =>
    file
      ? `${printable(file.name, 100)}${file.sha256 ? ` (sha256 ${printable(file.sha256.slice(0, 12))})` : ''}`
      : 'none'
  // Where the model itself is absent, so are the files that are found beside it.
  const modelIsAbsent = now.files[0]?.sha256 === null

  for (const [old, current] of pairFiles(then.files, now.files, modelIsAbsent)) {
    const name = printable((old ?? current)!.name, 100)
    const hashed = old?.sha256 && current?.sha256
    if (!old && current!.found && !then.searched) {
      unverified.push(`the release that stored it did not hash ${name}, so a change in that file cannot be seen`)
    } else if (!current && (modelIsAbsent || old!.found === 'optional')) {
      unverified.push(`${name} is absent, so its hash was not checked`)
    } else if (hashed ? old.sha256 !== current.sha256 : old?.name !== current?.name) {
      changed.push(`the file was ${show(old)}, and is now ${show(current)}`)
    } else if (!hashed) {
      const why = current!.sha256 ? 'was absent when it was stored' : 'is absent'
      unverified.push(`${name} ${why}, so its hash was not checked`)
    }
  }
}

/** The model goes by its place, and another file by its name. Failing that, one that was not found goes by its place too. */
function pairFiles(
  then: StoredFile[],
  now: StoredFile[],
  modelIsAbsent: boolean,
): [StoredFile | undefined, StoredFile | undefined][] {
  const left = new Set(now)
  const take = (fits: (one: StoredFile) => boolean): StoredFile | undefined => {
    const current = [...left].find(fits)
    left.delete(current!)
    return current
  }
  const named = then.map((old, at) => take((one) => (at === 0 && !old.found ? !one.found : one.name === old.name)))
  const pairs = then.map((old, at): [StoredFile, StoredFile | undefined] => [
    old,
    named[at] ?? (old.found || modelIsAbsent ? undefined : take((one) => !one.found)),
  ])
  return [...pairs, ...Array.from(left, (current): [undefined, StoredFile] => [undefined, current])]
}

function compareRuntimes(then: Provenance, now: Provenance, { changed, unverified }: Comparison): void {
  if (then.runtime === now.runtime) return
  const [old, current] = [printable(then.runtime ?? 'not stated', 200), printable(now.runtime ?? '', 200)]
  const lacking = Object.keys(then.versions ?? {}).filter((name) => now.versions?.[name] === undefined)
  if (now.runtime === null) {
    unverified.push(`${old} was not found, so its version was not checked`)
  } else if (now.versions && !then.versions && /^\w+$/.test(then.runtime ?? '')) {
    unverified.push(`the release that stored it kept no version of ${old}, so an upgrade cannot be seen`)
  } else if (now.versions && lacking.length > 0) {
    // With a part of the runtime missing, this is not where the backend runs, and the other parts tell nothing.
    unverified.push(`${printable(lacking.join(', '), 200)} was not found, so the runtime's versions were not checked`)
  } else {
    changed.push(`the runtime was ${old}, and is now ${current}`)
  }
}

function compareSettings(then: Provenance, now: Provenance, { changed, unverified }: Comparison): void {
  // The first release stored them as they were given.
  const stored = storable(then.settings)
  const show = (value: unknown): string => printable(JSON.stringify(value) ?? 'unset')
  for (const name of new Set([...Object.keys(stored), ...Object.keys(now.settings)])) {
    const [old, current] = [stored[name], now.settings[name]]
    if (!isSameSetting(old, current)) changed.push(`${printable(name)} was ${show(old)}, and is now ${show(current)}`)
    if (!isDeepStrictEqual(then.settings[name], old) && JSON.stringify(old).includes(HIDDEN))
      unverified.push(
        `an earlier release stored what looks like a secret of ${printable(name)} in it: replace that, and record again`,
      )
  }
}

/** A secret decides no output, and CI often lacks it, so one matches anything. */
function isSameSetting(old: unknown, current: unknown): boolean {
  if ([old, current].some((one) => one === HIDDEN)) return true
  // The first release stored a text whole, where this one hides a part of it.
  if (typeof old === 'string' && typeof current === 'string' && current.includes(HIDDEN))
    return current.split(HIDDEN).every((part) => old.includes(part))
  if (!isRecord(old) || !isRecord(current)) return isDeepStrictEqual(old, current)
  return Object.keys({ ...old, ...current }).every((name) => isSameSetting(old[name], current[name]))
}
