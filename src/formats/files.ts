import { randomUUID } from 'node:crypto'
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { GateInputError, isGateInputError, messageOf } from '../base/errors.ts'
import { printable } from '../base/text.ts'

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of the path is a file, not a folder',
  EACCES: 'permission denied',
  ENOSPC: 'the disk is full',
}

/** A path as it stands in a message. */
export function showPath(path: string): string {
  return printable(path, 300)
}

/** A file-system failure as one line that names the file and the cause. */
export function fileError(verb: 'read' | 'write', path: string, error: unknown): GateInputError {
  if (isGateInputError(error)) return error
  const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)
  return new GateInputError(`cannot ${verb} ${showPath(path)}: ${cause}`, { cause: error })
}

/** It names this process, so that `sweepTemporaries` can tell a write that is under way from one that was interrupted. */
export const temporaryFor = (path: string): string => `${path}.${process.pid}-${randomUUID().slice(0, 8)}.incomplete`

/** Removes what interrupted writes left in `folder`, of the files whose names pass `isOurs`. */
export async function sweepTemporaries(folder: string, isOurs: (name: string) => boolean): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const [, target, pid] = /^(.+)\.(?:(\d+)-)?[\da-f]{8}\.incomplete$/.exec(name) ?? []
    if (target === undefined || !isOurs(target) || (pid && isRunning(Number(pid)))) continue
    await rm(join(folder, name), { recursive: true, force: true }).catch(() => {})
  }
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}

/** Lets `write` fill a temporary file, then renames it to `path`. A reader sees the old file or the new, never a part. */
export async function createAtomically(path: string, write: (temporary: string) => Promise<void>): Promise<void> {
  const temporary = temporaryFor(path)
  await mkdir(dirname(path), { recursive: true })
  try {
    await write(temporary)
    await rename(temporary, path)
  } finally {
    await rm(temporary, { force: true })
  }
}

export async function writeAtomically(path: string, contents: string | Uint8Array): Promise<void> {
  try {
    await createAtomically(path, (temporary) => writeFile(temporary, contents))
  } catch (error) {
    throw fileError('write', path, error)
  }
}
