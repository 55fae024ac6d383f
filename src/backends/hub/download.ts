import { existsSync } from 'node:fs'
import { copyFile, readFile, symlink } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { createAtomically, showPath, writeAtomically } from '../../formats/files.ts'
import { lock } from '../../formats/lock.ts'
import { throttledProgress } from '../progress.ts'
import { describeRemote, fetchToFile, NotOnHub } from './client.ts'
import { type HubFile, parseHubName } from './name.ts'
import { type HubSettings, hubSettings } from './settings.ts'

/**
 * Gives the path of an `hf:` file in the standard Hugging Face cache, which Python's libraries share. A cached file is
 * used without asking the hub, so that a model does not change between two runs of a gate.
 */
export async function downloadFromHub(name: string, signal?: AbortSignal): Promise<string> {
  const { file, settings, folder, cached } = await locate(name)
  if (existsSync(cached)) return cached

  try {
    if (settings.offline) throw new Error(`HF_HUB_OFFLINE is set, and it is not in ${settings.cache}`)
    return await download(name, file, folder, settings, signal)
  } catch (error) {
    signal?.throwIfAborted()
    // `fetch` keeps the real reason, such as a refused connection, in `cause`.
    const reason = error instanceof TypeError && error.cause ? error.cause : error
    throw new GateInputError(`cannot download ${showPath(name)}: ${printable(messageOf(reason), 300)}`, {
      cause: error,
    })
  }
}

/** As `downloadFromHub`, for a file that a repository may lack. Its absence is cached too, so that later runs need no network. */
export async function downloadIfPresent(name: string, signal?: AbortSignal): Promise<string | undefined> {
  const { settings, cached, absent } = await locate(name)
  if (!existsSync(cached) && (settings.offline || existsSync(absent))) return undefined
  try {
    return await downloadFromHub(name, signal)
  } catch (error) {
    if (!(error instanceof Error && error.cause instanceof NotOnHub)) throw error
    await writeAtomically(absent, '')
    return undefined
  }
}

/** The path of an `hf:` file that is already in the cache. */
export async function cachedHubFile(name: string): Promise<string | undefined> {
  const { cached } = await locate(name)
  return existsSync(cached) ? cached : undefined
}

async function locate(
  name: string,
): Promise<{ file: HubFile; settings: HubSettings; folder: string; cached: string; absent: string }> {
  const file = parseHubName(name)
  const settings = hubSettings()
  const folder = join(settings.cache, `models--${file.repo.replace('/', '--')}`)
  const commit = (await readFile(join(folder, 'refs', file.revision), 'utf8').catch(() => file.revision)).trim()
  const under = (part: string): string => join(folder, part, commit, file.path)
  return { file, settings, folder, cached: under('snapshots'), absent: under('.no_exist') }
}

async function download(
  name: string,
  file: HubFile,
  folder: string,
  settings: HubSettings,
  signal: AbortSignal | undefined,
): Promise<string> {
  const remote = await describeRemote(file, settings, signal)
  const blob = join(folder, 'blobs', remote.etag)
  const pointer = join(folder, 'snapshots', remote.commit, file.path)
  const progress = settings.showProgress ? throttledProgress(showPath(name), 2000) : () => {}
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(0)
  const total = remote.size === undefined ? '' : ` of ${megabytes(remote.size)}`
  const onBytes = (received: number): void => progress(`${megabytes(received)}${total} MB`)

  const release = await lock(blob, () => progress('waiting for another download of it'), signal)
  try {
    if (!existsSync(blob)) {
      await createAtomically(blob, (path) => fetchToFile(file, remote, settings, { path, onBytes, signal }))
    }
    await createAtomically(pointer, (path) =>
      // Windows allows links only in developer mode.
      symlink(relative(dirname(pointer), blob), path).catch(() => copyFile(blob, path)),
    )
    if (file.revision !== remote.commit) await writeAtomically(join(folder, 'refs', file.revision), remote.commit)
  } finally {
    await release()
  }
  return pointer
}
