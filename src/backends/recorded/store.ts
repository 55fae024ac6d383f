import { constants, existsSync } from 'node:fs'
import { appendFile, rename, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { fileError, sweepTemporaries, writeAtomically } from '../../formats/files.ts'
import { whileLocked } from '../../formats/lock.ts'
import { dataKeys, type Entry, isKey, keyFrom } from './answers.ts'
import { type Contents, type Header, readRecording, recordingText } from './lines.ts'
import type { Shelf } from './outputs.ts'

/** Where a stale recording's successor grows until it is whole. The two share a `.data` folder. */
export const successorOf = (path: string): string => `${path}.next`

const idOf = ({ made_by }: Header): string => JSON.stringify(made_by)

/** A JSON Lines file that is only ever appended to or replaced whole, so that several workers can share it. */
export class Store implements Shelf {
  /** The recording's own, also for a successor. */
  readonly path: string
  readonly header: Header
  readonly cutLine: number | undefined
  readonly #entries: Map<string, Entry>
  readonly #id: string
  #file: string
  #tidy: boolean

  private constructor(path: string, file: string, { header, entries, cutLine, tidy }: Contents) {
    this.path = path
    this.header = header
    this.cutLine = cutLine
    this.#entries = entries
    this.#id = idOf(header)
    this.#file = file
    this.#tidy = tidy
  }

  /** `undefined` when there is no file, or an empty one. Any file that is no recording throws, and is never overwritten. */
  static async read(path: string, file = path): Promise<Store | undefined> {
    const contents = await readRecording(file)
    return contents && new Store(path, file, contents)
  }

  /** An empty recording, or a successor to the one that is there, unless another worker has just started one for the same backend. */
  static start(path: string, header: Header, signal: AbortSignal): Promise<Store> {
    return whileLocked(path, signal, async () => {
      const [current, next] = [await Store.read(path), await Store.read(path, successorOf(path))]
      const same = [current, next].find((store) => store && store.#id === idOf(header))
      if (same) return same
      const contents = { header, entries: new Map(), tidy: true }
      const file = current ? successorOf(path) : path
      await writeAtomically(file, recordingText(contents))
      if (current && next) await next.#removeData()
      return new Store(path, file, contents)
    })
  }

  /** Removes what an interrupted write left behind. */
  static async sweep(path: string): Promise<void> {
    await sweepTemporaries(`${path}.data`, isKey)
    await sweepTemporaries(dirname(path), (name) => [path, successorOf(path)].some((one) => basename(one) === name))
  }

  get isSuccessor(): boolean {
    return this.#file !== this.path
  }

  /** What made the recording is part of each key, so that a line which another backend appended can never be found. */
  key(call: string, input: string): string {
    return keyFrom(this.#id, call, input)
  }

  dataPath(key: string): string {
    return join(`${this.path}.data`, key)
  }

  /** An entry whose own file is gone counts as not recorded. */
  get(key: string): Entry | undefined {
    const entry = this.#entries.get(key)
    return entry && dataKeys(entry).every((name) => existsSync(this.dataPath(name))) ? entry : undefined
  }

  async add(entry: Entry, signal: AbortSignal): Promise<void> {
    const replaces = this.#entries.has(entry.key)
    this.#entries.set(entry.key, entry)
    if (!this.#tidy) await this.#rewrite(signal)
    await this.#append(`${JSON.stringify(entry)}\n`).catch((error: unknown) => {
      this.#tidy = false
      throw fileError('write', this.#file, error)
    })
    // The line that it replaces would otherwise stay, and mislead a reader.
    if (replaces) this.#tidy = false
  }

  /** After the last answer. With `whole`, a successor takes the stale recording's place. */
  async finish(whole: boolean, signal: AbortSignal): Promise<void> {
    if (!this.#tidy) await this.#rewrite(signal)
    if (!whole || !this.isSuccessor || this.#entries.size === 0) return
    await whileLocked(this.path, signal, async () => {
      const [stale, next] = [await Store.read(this.path), await Store.read(this.path, this.#file)]
      if (!next || next.#id !== this.#id) return
      await rename(this.#file, this.path)
      if (stale && stale.#id !== this.#id) await stale.#removeData()
    })
  }

  async #append(line: string): Promise<void> {
    try {
      // It never creates the file, which would then lack its first line.
      await appendFile(this.#file, line, { flag: constants.O_WRONLY | constants.O_APPEND })
    } catch (error) {
      if (!this.isSuccessor || (error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
      // Another worker has put the successor in its place.
      this.#file = this.path
      await this.#append(line)
    }
  }

  /** Writes each answer once, on a line of its own. It reads the file afresh, since other workers add to it. */
  async #rewrite(signal: AbortSignal): Promise<void> {
    await whileLocked(this.path, signal, async () => {
      const contents = await readRecording(this.#file)
      if (contents) await writeAtomically(this.#file, recordingText(contents))
    })
    this.#tidy = true
  }

  async #removeData(): Promise<void> {
    for (const key of [...this.#entries.values()].flatMap(dataKeys).filter(isKey))
      await rm(this.dataPath(key), { force: true })
  }
}
