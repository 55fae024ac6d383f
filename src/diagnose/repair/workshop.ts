import { existsSync } from 'node:fs'
import { mkdir, rename, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { Backend } from '../../backends/backend.ts'
import { fileError, sweepTemporaries, temporaryFor } from '../../formats/files.ts'
import type { Mixer, Restorable } from './format.ts'

/** A folder beside `out` that holds one mix at a time. The very file that was judged is then moved into place. */
export class Workshop {
  readonly #mixer: Mixer
  readonly #out: string
  readonly #folder: string

  constructor(mixer: Mixer, out: string) {
    this.#mixer = mixer
    this.#out = out
    this.#folder = temporaryFor(out)
  }

  /** The files that `keep` may write. */
  get outputs(): string[] {
    return this.#mixer.outputs?.(this.#out) ?? [this.#out]
  }

  async open(): Promise<void> {
    await sweepTemporaries(dirname(this.#out), (name) => name === basename(this.#out))
    await mkdir(this.#folder, { recursive: true }).catch((error: unknown) => {
      throw fileError('write', this.#out, error)
    })
  }

  async write(restored: Restorable[]): Promise<{ backend: Backend; bytes: number }> {
    for (const output of this.outputs) await rm(this.#draftOf(output), { force: true })
    const path = this.#draftOf(this.#out)
    return { bytes: await this.#mixer.write(restored, path), backend: this.#mixer.backend(path) }
  }

  /** The model's own file comes last, so that it never names data that is not there yet. */
  async keep(): Promise<void> {
    for (const output of this.outputs.toReversed().filter((one) => existsSync(this.#draftOf(one)))) {
      await rename(this.#draftOf(output), output).catch((error: unknown) => {
        throw fileError('write', output, error)
      })
    }
  }

  close(): Promise<void> {
    // It must not hide the error that ended the repair.
    return rm(this.#folder, { recursive: true, force: true }).catch(() => {})
  }

  #draftOf(output: string): string {
    return join(this.#folder, basename(output))
  }
}
