import { existsSync } from 'node:fs'
import { copyFile, rename, symlink } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { createAtomically, showPath, writeAtomically } from '../../formats/files.ts'
import { lock } from '../../formats/lock.ts'
import { throttledProgress } from '../progress.ts'
import { isKnownAbsent, locate, type CachePlace } from './cache.ts'
import { describeRemote, fetchToFile, type RemoteFile } from './client.ts'
import { HubRefusal, type Watcher } from './retry.ts'

/** The hub serves a larger file through Xet alone. */
const MOST_HTTP_BYTES = 50e9

/**
 * Gives the path of an `hf:` file in the cache. A cached file is used without asking the hub, and a new one is taken
 * from the commit that the cache holds, so that a model does not change between two runs of a gate, or within one.
 */
export async function downloadFromHub(name: string, signal?: AbortSignal): Promise<string> {
  const place = await locate(name)
  const path = existsSync(place.cached)
    ? place.cached
    : await download(name, place, signal).catch((error: unknown) => {
        throw new GateInputError(`cannot download ${showPath(name)}: ${reasonOf(error, place, signal)}`, {
          cause: error,
        })
      })
  await refuseMovedPullRequest(place, signal)
  return path
}

/** Whoever gates a pull request wants its newest commit, and taking that unasked could change a model within a run. */
export async function refuseMovedPullRequest(place: CachePlace, signal?: AbortSignal): Promise<void> {
  const { file, settings, commit } = place
  if (!commit || settings.offline || !file.revision.startsWith('refs/pr/')) return
  const remote = await describeRemote(file, settings, { signal, say: () => {} }).catch((error: unknown) => {
    throw new GateInputError(`cannot tell whether ${file.revision} has moved: ${reasonOf(error, place, signal)}`)
  })
  if (remote.commit === commit) return
  throw new GateInputError(`${file.revision} has moved to ${remote.commit.slice(0, 7)}${howToMoveOn(place)}`)
}

/** It throws when the cause is that the run was stopped. */
function reasonOf(error: unknown, place: CachePlace, signal: AbortSignal | undefined): string {
  signal?.throwIfAborted()
  // `fetch` keeps the real reason, such as a refused connection, in `cause`.
  const reason = printable(messageOf(error instanceof TypeError && error.cause ? error.cause : error), 300)
  return error instanceof HubRefusal && error.status === 404 ? reason + howToMoveOn(place) : reason
}

function howToMoveOn({ file, commit, ref }: CachePlace): string {
  if (!commit || commit === file.revision) return ''
  return `. The cache holds ${file.revision} at ${commit.slice(0, 7)}: for the newest commit, delete ${showPath(ref)}`
}

/** As `downloadFromHub`, for a file that a repository may lack. Its absence is cached too, so that later runs need no network. */
export async function downloadIfPresent(name: string, signal?: AbortSignal): Promise<string | undefined> {
  const place = await locate(name)
  if (await isKnownAbsent(place)) return undefined
  if (place.settings.offline && !existsSync(place.cached)) {
    throw new GateInputError(
      `${place.settings.offline} is set, and the cache does not say whether ${showPath(name)} exists, which would change the outputs. Run once online, or give the model as a path.`,
    )
  }
  try {
    return await downloadFromHub(name, signal)
  } catch (error) {
    const refusal = (error as Error | undefined)?.cause
    if (!(refusal instanceof HubRefusal) || refusal.status !== 404) throw error
    const code = refusal.headers.get('x-error-code')
    // A commit that is gone says nothing of its files.
    if (code !== null && code !== 'EntryNotFound') throw error
    await writeAtomically(code ? place.absent : place.unanswered, '')
    return undefined
  }
}

async function download(name: string, place: CachePlace, signal: AbortSignal | undefined): Promise<string> {
  const { file, settings, folder } = place
  if (settings.offline) throw new Error(`${settings.offline} is set, and it is not in ${settings.cache}`)
  const progressEvery = (ms: number): Watcher['say'] =>
    settings.showProgress ? throttledProgress(showPath(name), ms) : () => {}
  const watcher = { signal, say: progressEvery(0) }
  const remote = await describePinned(name, place, watcher)
  const blob = join(folder, 'blobs', remote.etag)
  const pointer = join(folder, 'snapshots', remote.commit, file.path)
  const progress = progressEvery(2000)
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(0)
  const total = remote.size === undefined ? '' : ` of ${megabytes(remote.size)}`
  const onBytes = (received: number): void => progress(`${megabytes(received)}${total} MB`)

  const fetchBlob = (path: string): Promise<void> =>
    fetchToFile({ ...file, revision: remote.commit }, remote, settings, { ...watcher, path, onBytes }).catch(
      (error: unknown) => {
        if (!(error instanceof HubRefusal) || (remote.size ?? 0) <= MOST_HTTP_BYTES) throw error
        const command = `hf download ${file.repo} ${file.path} --revision ${remote.commit}`
        throw new Error(`HTTP ${error.status}: a file over 50 GB needs Xet. Put it in the cache with: ${command}`)
      },
    )

  const release = await lock(blob, () => progress('waiting for another download of it'), signal)
  try {
    if (existsSync(pointer)) return pointer
    const isNew = !existsSync(blob)
    if (isNew) await createAtomically(blob, fetchBlob)
    const store = (path: string): Promise<void> => (isNew ? rename(blob, path) : copyFile(blob, path))
    await createAtomically(pointer, (path) =>
      // Windows allows links only in developer mode.
      settings.symlinks ? symlink(relative(dirname(pointer), blob), path).catch(() => store(path)) : store(path),
    )
  } finally {
    await release()
  }
  return pointer
}

/** The first file that is asked for settles its revision's commit, for every worker. */
async function describePinned(name: string, place: CachePlace, watcher: Watcher): Promise<RemoteFile> {
  const { file, settings, folder, ref } = place
  if (place.commit) {
    const remote = await describeRemote({ ...file, revision: place.commit }, settings, watcher)
    if (remote.commit === place.commit) return remote
    throw new Error(`the hub was asked for the commit ${place.commit}, and gave ${remote.commit}`)
  }
  const remote = await describeRemote(file, settings, watcher)
  const release = await lock(join(folder, 'refs'), () => {}, watcher.signal)
  try {
    if (!(await locate(name)).commit) await writeAtomically(ref, remote.commit)
  } finally {
    await release()
  }
  const settled = await locate(name)
  return settled.commit === remote.commit ? remote : describePinned(name, settled, watcher)
}
