import { existsSync } from 'node:fs'
import { copyFile, mkdir, readFile, symlink } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { GateInputError, messageOf } from '../../compare/errors.ts'
import { printable } from '../../compare/text.ts'
import { createAtomically, showPath, writeAtomically } from '../../formats/files.ts'
import { throttledProgress } from '../progress.ts'
import { describeRemote, fetchToFile } from './client.ts'
import { type HubFile, parseHubName } from './name.ts'
import { type HubSettings, hubSettings } from './settings.ts'

/**
 * Gives the path of an `hf:` file in the standard Hugging Face cache, which Python's libraries share. A cached file is
 * used without asking the hub, so that a model does not change between two runs of a gate.
 */
export async function downloadFromHub(name: string, signal?: AbortSignal): Promise<string> {
  const file = parseHubName(name)
  const settings = hubSettings()
  const folder = join(settings.cache, `models--${file.repo.replace('/', '--')}`)

  const commit = await readFile(join(folder, 'refs', file.revision), 'utf8').catch(() => file.revision)
  const cached = join(folder, 'snapshots', commit.trim(), file.path)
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

// The lock only spares a second download. The renames are what keep the cache whole, so a lost lock is no error.
async function lock(path: string, onWait: () => void, signal: AbortSignal | undefined): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile')
  await mkdir(dirname(path), { recursive: true })
  for (;;) {
    try {
      const release = await lockfile.lock(path, { realpath: false, stale: 30_000, onCompromised: () => {} })
      return () => release().catch(() => {})
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error
      onWait()
      await sleep(200, undefined, { signal })
    }
  }
}
