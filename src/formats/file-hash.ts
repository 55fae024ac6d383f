import { createHash, hash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { readdir, readFile, realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { fileError, writeAtomically } from './files.ts'

/** Smaller files are hashed faster than they are looked up. */
const CACHED_FROM_BYTES = 2 ** 25

/** The SHA-256 of a file, or of a folder's names and files. `undefined` when there is no such path. */
export async function hashPath(path: string): Promise<string | undefined> {
  try {
    const found = await stat(path, { bigint: true })
    if (found.isDirectory()) return await hashFolder(path)
    if (found.size < CACHED_FROM_BYTES) return await hashFile(path)
    // No write leaves the change time as it was, even one that sets the modification time back.
    return await remembered(path, [found.ino, found.size, found.mtimeNs, found.ctimeNs].join())
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined
    throw fileError('read', path, error)
  }
}

async function hashFile(path: string): Promise<string> {
  const digest = createHash('sha256')
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) digest.update(chunk as Buffer)
  return digest.digest('hex')
}

async function hashFolder(path: string): Promise<string> {
  const digest = createHash('sha256')
  for (const name of (await readdir(path)).sort()) {
    if (!name.startsWith('.') && name !== '__pycache__') digest.update(`${name}\0${await hashPath(join(path, name))}\0`)
  }
  return digest.digest('hex')
}

// A watch-mode loop would otherwise read gigabytes of weights on every save.
async function remembered(path: string, stamp: string): Promise<string> {
  const home = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  const note = join(home, 'vitest-model-gates', 'sha256-v1', hash('sha256', await realpath(path)))
  const [noted, known] = (await readFile(note, 'utf8').catch(() => '')).split(' ')
  if (noted === stamp && known) return known
  const digest = await hashFile(path)
  await writeAtomically(note, `${stamp} ${digest}`).catch(() => {})
  return digest
}
