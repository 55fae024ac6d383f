import { appendFile, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { readRange } from '../formats/model/bytes.ts'

const MAX_BYTES = 2 ** 32

export type RowPlace = [offset: number, length: number]

/** A temporary file of rows. One row of logits takes up to a megabyte, so memory would hold few. */
export class RowFile {
  /** It has reached its limit, or the disk has. */
  isFull = false
  #folder: string | undefined
  #length = 0

  /** `undefined` once it is full. Calls must not overlap. */
  async add(row: unknown): Promise<RowPlace | undefined> {
    if (this.isFull) return undefined
    try {
      const bytes = serialize(row)
      this.#folder ??= await mkdtemp(join(tmpdir(), 'model-gates-'))
      await appendFile(join(this.#folder, 'rows'), bytes)
      this.#length += bytes.length
      this.isFull = this.#length >= MAX_BYTES
      return [this.#length - bytes.length, bytes.length]
    } catch {
      // The model can compute it again.
      this.isFull = true
      return undefined
    }
  }

  async *read(places: RowPlace[]): AsyncGenerator {
    for (const place of places) yield deserialize(await readRange(join(this.#folder!, 'rows'), ...place))
  }

  async remove(): Promise<void> {
    if (this.#folder) await rm(this.#folder, { recursive: true, force: true })
  }
}
