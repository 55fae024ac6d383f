import { mkdir, readdir, rename, rm } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { hashPath } from '../../formats/file-hash.ts'
import { sweepTemporaries, temporaryFor, writeAtomically } from '../../formats/files.ts'
import { whileLocked } from '../../formats/lock.ts'
import type { AbilityName } from '../abilities.ts'
import type { Abilities } from '../backend.ts'
import { dataKeys, type Entry, isKey, replaying, takeAnswer } from '../recorded/answers.ts'
import type { Kept, Shelf } from '../recorded/outputs.ts'
import { dataFolder, standingFor } from './answers.ts'
import {
  approvedText,
  entryOf,
  holdsTokens,
  type ApprovedHeader,
  type AnswerLine,
  type StoredPart,
  readApproved,
  type ApprovedSection,
} from './file.ts'
import { questionOf } from './question.ts'

/** How many answers an approval wrote, by what the file held before, and how many others it left there. */
export interface Written {
  added: number
  changed: number
  same: number
  others: number
  /** Of the changed ones, those that are now "too long". */
  refused: number
  /** Inputs whose tokens have changed. The other counts leave tokens out. */
  retokenized?: number
}

/** A candidate's answers on their way to being approved. The file is not touched before `write`. */
export class Approval implements Shelf {
  readonly path: string
  readonly #header: ApprovedHeader
  readonly #staging: string
  readonly #taken = new Map<string, { input: string; entry: Entry }>()

  constructor(path: string, header: ApprovedHeader) {
    this.path = path
    this.#header = header
    this.#staging = temporaryFor(resolve(path))
  }

  dataPath(key: string): string {
    return join(this.#staging, key)
  }

  /** Answers as the file will, so that the gate sees whether what is kept can serve as a reference. */
  abilities(live: Abilities, truncates: boolean): Abilities {
    const find = async (call: AbilityName, args: unknown[]): Promise<Entry> => {
      const { key, input } = await questionOf(call, args, truncates)
      if (!this.#taken.has(key)) this.#taken.set(key, { input, entry: await takeAnswer(this, key, live, call, args) })
      return this.#taken.get(key)!.entry
    }
    return {
      ...replaying(this, this.#header.abilities, { find }),
      ...standingFor(this.#header),
      close: () => rm(this.#staging, { recursive: true, force: true }),
    }
  }

  /** Answers to other inputs stay, since other gates and other shards may share the file. */
  write(signal: AbortSignal): Promise<Written> {
    const { path } = this
    return whileLocked(resolve(path), signal, async () => {
      const { sections, damage } = await readApproved(path)
      const lines = new Map<string, AnswerLine>()
      for (const [key, { input, entry }] of this.#taken) lines.set(key, await this.#lineOf(input, entry))

      const written = { added: 0, changed: 0, same: 0, others: 0, refused: 0, retokenized: 0 }
      const earlier = damage ? [] : sections
      for (const [key, line] of lines) {
        const before = earlier.find((section) => section.lines.has(key))?.lines.get(key)
        const how = !before ? 'added' : JSON.stringify(before) === JSON.stringify(line) ? 'same' : 'changed'
        if (holdsTokens(line)) {
          if (how === 'changed') written.retokenized++
          continue
        }
        written[how]++
        if (before && before.does_not_fit === undefined && line.does_not_fit !== undefined) written.refused++
      }
      const kept: ApprovedSection[] = [{ header: this.#header, lines }]
      for (const section of earlier) {
        const others = [...section.lines].filter(([key]) => !this.#taken.has(key))
        written.others += others.filter(([, line]) => !holdsTokens(line)).length
        if (JSON.stringify(section.header) === JSON.stringify(this.#header))
          for (const [key, line] of others) lines.set(key, line)
        else if (others.length > 0) kept.push({ header: section.header, lines: new Map(others) })
      }

      signal.throwIfAborted()
      await writeAtomically(path, approvedText(kept))
      await this.#removeUnused(kept)
      return written
    })
  }

  async #lineOf(input: string, { behind, call, does_not_fit, ...output }: Entry): Promise<AnswerLine> {
    const question = { input, call, key: output.key }
    if (does_not_fit !== undefined) return { ...question, does_not_fit }
    return { ...question, ...(await this.#shelve(output)), ...(behind && { behind: await this.#shelve(behind) }) }
  }

  // Under the hash of its content, a new file can never replace one that the old answers still need.
  async #shelve({ key, ...stored }: Kept): Promise<StoredPart> {
    if (stored.bytes === undefined) return stored
    const data = (await hashPath(this.dataPath(key)))!.slice(0, 32)
    await mkdir(dataFolder(this.path), { recursive: true })
    await rename(this.dataPath(key), join(dataFolder(this.path), data))
    return { ...stored, data }
  }

  async #removeUnused(sections: ApprovedSection[]): Promise<void> {
    const used = new Set(sections.flatMap(({ lines }) => [...lines.values()].map(entryOf).flatMap(dataKeys)))
    const folder = dataFolder(this.path)
    for (const name of await readdir(folder).catch(() => []))
      if (isKey(name) && !used.has(name)) await rm(join(folder, name), { force: true })
    await sweepTemporaries(dirname(folder), (name) => name === basename(this.path))
  }
}
