import { appendFile, mkdir, readFile, rm, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Abilities, Backend } from '../../backends/backend.ts'
import { isRecord } from '../../base/errors.ts'
import { fileError, showPath } from '../../formats/files.ts'
import { toPlainJson } from '../../formats/plain-json.ts'
import { checkVersion } from '../../formats/version.ts'
import type { RecallRow } from './result.ts'

const FORMAT_VERSION = 1

type RowId = Pick<RecallRow, 'system' | 'context_tokens' | 'depth' | 'trial'>

/**
 * All that can be known of what decides a backend's answers. The source of its functions is in it, since a wrapper
 * around a backend keeps that backend's name and identity.
 */
export async function fingerprint(backend: Backend | undefined, abilities: Abilities | undefined): Promise<unknown> {
  if (!backend || !abilities) return null
  const identity = await backend.identity?.()
  const files = identity?.files?.map((file) =>
    stat(file).then(
      ({ size, mtimeMs }) => [size, mtimeMs],
      () => 'not a local file',
    ),
  )
  const members = [
    Reflect.get(backend, 'open'),
    ...['generate', 'tokenize', 'embed'].map((name) => Reflect.get(abilities, name)),
  ]
  return [
    backend.name,
    identity,
    await Promise.all(files ?? []),
    abilities.device,
    abilities.contextSize,
    members.map(String),
  ]
}

/** The rows of one run, a line each, in a file that is named after the digest of its backends and settings. */
export class Journal {
  readonly path: string
  readonly #rows = new Map<string, RecallRow>()

  private constructor(path: string) {
    this.path = path
  }

  static async open(folder: string, digest: string): Promise<Journal> {
    const journal = new Journal(join(folder, `recall-${digest}.jsonl`))
    const text = await readFile(journal.path, 'utf8').catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return ''
      throw fileError('read', journal.path, error)
    })
    for (const line of text.split('\n')) journal.#load(line)
    return journal
  }

  get size(): number {
    return this.#rows.size
  }

  find(id: RowId): RecallRow | undefined {
    return this.#rows.get(keyOf(id))
  }

  /** A row that failed is not kept: the next run tries it again. */
  async add(row: RecallRow): Promise<void> {
    if (row.status !== 'ok') return
    // The line break comes first, so that a line which a crash cut short does not spoil the next.
    const line = `\n${JSON.stringify({ format_version: FORMAT_VERSION, row: toPlainJson(row) })}`
    try {
      await mkdir(dirname(this.path), { recursive: true })
      await appendFile(this.path, line)
    } catch (error) {
      throw fileError('write', this.path, error)
    }
  }

  async remove(): Promise<void> {
    await rm(this.path, { force: true })
  }

  #load(line: string): void {
    let entry: unknown
    try {
      entry = JSON.parse(line)
    } catch {
      // A crash can cut the last line short. Its row is measured again.
      return
    }
    if (!isRecord(entry)) return
    if (typeof entry.format_version === 'number')
      checkVersion(showPath(this.path), entry.format_version, FORMAT_VERSION)
    const row = entry.row as RecallRow | undefined
    if (row?.status === 'ok') this.#rows.set(keyOf(row), { ...row, resumed: true })
  }
}

function keyOf({ system, context_tokens, depth, trial }: RowId): string {
  return JSON.stringify([system, context_tokens, depth, trial])
}
