import { existsSync } from 'node:fs'
import { readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { isRecord } from '../../base/errors.ts'
import { readJson } from '../../formats/text-file.ts'
import { type HubFile, parseHubName } from './name.ts'
import { type HubSettings, hubSettings } from './settings.ts'

/** Where a file belongs in the standard Hugging Face cache, which Python's libraries share. */
export interface CachePlace {
  file: HubFile
  settings: HubSettings
  folder: string
  /** The file that holds the revision's commit. */
  ref: string
  /** `undefined` until something of this revision has been fetched. */
  commit: string | undefined
  cached: string
  /** The mark that says that the repository lacks the file. */
  absent: string
  /** The mark of a bare 404, which is all that a mirror says of such a file, and what a proxy may say of any. */
  unanswered: string
}

/** Long enough for one model to open without asking twice. */
const UNANSWERED_HOLDS_MS = 60_000

export async function locate(name: string): Promise<CachePlace> {
  const file = parseHubName(name)
  const settings = hubSettings()
  const folder = join(settings.cache, `models--${file.repo.replace('/', '--')}`)
  const ref = join(folder, 'refs', file.revision)
  const held = /^[\da-f]{40}$/.test(file.revision) ? file.revision : await readFile(ref, 'utf8').catch(() => '')
  const commit = /^[\w-]+$/.exec(held.trim())?.[0]
  const under = (part: string): string => join(folder, part, commit ?? file.revision, file.path)
  const marks = { absent: under('.no_exist'), unanswered: under('.model-gates-404') }
  return { file, settings, folder, ref, commit, cached: under('snapshots'), ...marks }
}

/** The path of an `hf:` file that is already in the cache. */
export async function cachedHubFile(name: string): Promise<string | undefined> {
  const { cached } = await locate(name)
  return existsSync(cached) ? cached : undefined
}

/** By its mark, or by the list of the commit's files that `hf download` leaves. */
export async function isKnownAbsent(place: CachePlace): Promise<boolean> {
  const { file, settings, folder, commit, cached, absent, unanswered } = place
  if (existsSync(cached)) return false
  if (existsSync(absent)) return true
  const mark = await stat(unanswered).catch(() => undefined)
  if (mark && (settings.offline || Date.now() - mark.mtimeMs < UNANSWERED_HOLDS_MS)) return true
  const tree = commit && (await readJson(join(folder, 'trees', `${commit}.json`)).catch(() => undefined))
  return isRecord(tree) && tree.format_version === 1 && isRecord(tree.files) && !Object.hasOwn(tree.files, file.path)
}
