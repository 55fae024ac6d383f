import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { appendFile, readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { fileError, showPath, writeAtomically } from '../../formats/files.ts'
import { lock } from '../../formats/lock.ts'
import { parseJson, readLines } from '../../formats/text-file.ts'
import { checkVersion } from '../../formats/version.ts'
import type { Device } from '../device.ts'
import { isProvenance, type Provenance } from '../provenance.ts'

const FORMAT = 'vitest-model-gates recording'
const VERSION = 1

/** The first line of a recording. It also has the backend's other facts, such as `context_size`. */
export interface Header {
  backend: string
  made_by: Provenance
  abilities: string[]
  device?: Device | undefined
  /** Absent from the first release's recordings, whose entries have no `behind`. */
  keeps_behind?: true
}

/** Each further line. It has one of `output`, `bytes` and `does_not_fit`. */
export interface Entry {
  key: string
  call: string
  output?: unknown
  /** The size of the output's own file, for one too large for a line. */
  bytes?: number
  /** The length of each row of logits in that file. */
  width?: number
  does_not_fit?: string
  /** What lay behind each row of a classifier's output, kept as an output is. */
  behind?: Pick<Entry, 'key' | 'output' | 'bytes'>
}

/** A JSON Lines file that is only ever appended to or replaced whole, so that several workers can share it. */
export class Store {
  readonly path: string
  readonly header: Header
  readonly #entries = new Map<string, Entry>()
  readonly #id: string

  private constructor(path: string, header: Header) {
    this.path = path
    this.header = header
    this.#id = JSON.stringify(header.made_by)
  }

  /** `undefined` when there is no file, or an empty one. Any file that is no recording throws, and is never overwritten. */
  static async read(path: string): Promise<Store | undefined> {
    if (!existsSync(path)) return undefined
    let store: Store | undefined
    for await (const { number, text } of readLines(path)) {
      const place = `${showPath(path)} line ${number}`
      if (!store) {
        store = new Store(path, readHeader(path, parseJson(text, place)))
        continue
      }
      const entry = parseJson(text, place)
      const isEntry = isRecord(entry) && typeof entry.key === 'string' && /^[\da-f]{32}$/.test(entry.key)
      if (!isEntry) throw new GateInputError(`${place} is not a recorded answer. Delete the line, and record it again.`)
      store.#entries.set(entry.key as string, entry as unknown as Entry)
    }
    return store
  }

  /** Replaces the recording with an empty one, unless another worker has just started one for the same backend. */
  static async start(path: string, header: Header, signal: AbortSignal): Promise<Store> {
    const fresh = new Store(path, header)
    const release = await lock(path, () => {}, signal).catch((error: unknown) => {
      signal.throwIfAborted()
      throw fileError('write', path, error)
    })
    try {
      const current = await Store.read(path)
      if (current && current.#id === fresh.#id) return current
      await writeAtomically(path, `${JSON.stringify({ format: FORMAT, format_version: VERSION, ...header })}\n`)
      const old = (await readdir(fresh.dataPath('')).catch(() => [])).filter((name) => /^[\da-f]{32}$/.test(name))
      for (const name of old) await rm(fresh.dataPath(name), { force: true })
      return fresh
    } finally {
      await release()
    }
  }

  /** What made the recording is part of each key, so that a line which another backend appended can never be found. */
  key(call: string, input: string): string {
    return hash('sha256', `${this.#id}\0${call}\0${input}`).slice(0, 32)
  }

  dataPath(key: string): string {
    return join(`${this.path}.data`, key)
  }

  /** An entry whose own file is gone counts as not recorded. */
  get(key: string): Entry | undefined {
    const entry = this.#entries.get(key)
    const isThere = (part: Entry['behind']): boolean => part?.bytes === undefined || existsSync(this.dataPath(part.key))
    return isThere(entry) && isThere(entry?.behind) ? entry : undefined
  }

  async add(entry: Entry): Promise<void> {
    this.#entries.set(entry.key, entry)
    await appendFile(this.path, `${JSON.stringify(entry)}\n`).catch((error: unknown) => {
      throw fileError('write', this.path, error)
    })
  }
}

function readHeader(path: string, line: unknown): Header {
  const file = showPath(path)
  if (!isRecord(line) || line.format !== FORMAT)
    throw new GateInputError(`${file} is not a recording. Name another file.`)
  if (typeof line.format_version === 'number') checkVersion(file, line.format_version, VERSION)
  if (line.format_version !== VERSION || !isProvenance(line.made_by) || !Array.isArray(line.abilities)) {
    throw new GateInputError(`the first line of ${file} is damaged. Restore the file, or delete it and record again.`)
  }
  return line as unknown as Header
}
