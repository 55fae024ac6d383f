import { readSync } from 'node:fs'
import { formatCount } from '../../base/text.ts'
import type { OpenFile } from '../model/bytes.ts'
import { malformed } from '../model/model.ts'

const MAX_HEADER_BYTES = 100_000_000
const WINDOW_BYTES = 1 << 18

/** Walks a header through a small window. It reads synchronously, since a vocabulary has a million short fields. */
export class Cursor {
  position = 0
  littleEndian = true

  readonly #file: OpenFile
  #window = Buffer.alloc(0)
  #view = new DataView(new ArrayBuffer(0))
  #windowStart = 0

  constructor(file: OpenFile) {
    this.#file = file
  }

  fail(cause: string): never {
    throw malformed(this.#file.path, cause)
  }

  read<T>(bytes: number, get: (view: DataView, at: number, littleEndian: boolean) => T): T {
    const at = this.#take(bytes)
    return get(this.#view, at, this.littleEndian)
  }

  u32(): number {
    return this.read(4, (view, at, little) => view.getUint32(at, little))
  }

  u64(): bigint {
    return this.read(8, (view, at, little) => view.getBigUint64(at, little))
  }

  /** A count of things that take at least `bytesEach`. It is checked before anything is allocated for them. */
  count(things: string, bytesEach: number, limit: number): number {
    const count = this.u64()
    const claim = (): string =>
      `it claims ${count.toLocaleString('en-US')} ${things} at byte ${formatCount(this.position - 8)}`
    if (Number(count) * bytesEach > this.#file.byteLength - this.position) {
      this.fail(`it is cut short or damaged: ${claim()}, and has ${formatCount(this.#file.byteLength)} bytes in all`)
    }
    if (count > limit) this.fail(`${claim()}, and the limit is ${formatCount(limit)}`)
    return Number(count)
  }

  string(limit = MAX_HEADER_BYTES): string {
    const length = this.count('bytes of text', 1, limit)
    const at = this.#take(length)
    return this.#window.toString('utf8', at, at + length)
  }

  #take(length: number): number {
    const end = this.position + length
    if (end > MAX_HEADER_BYTES) this.fail(`its header is over the limit of ${formatCount(MAX_HEADER_BYTES)} bytes`)
    if (end > this.#windowStart + this.#window.length) {
      const window = Buffer.alloc(Math.max(length, Math.min(WINDOW_BYTES, this.#file.byteLength - this.position)))
      const got = readSync(this.#file.handle.fd, window, 0, window.length, this.position)
      if (got < length)
        this.fail(`it is cut short: it ends inside its header, at byte ${formatCount(this.position + got)}`)
      this.#window = window.subarray(0, got)
      this.#view = new DataView(window.buffer, window.byteOffset, got)
      this.#windowStart = this.position
    }
    this.position = end
    return end - length - this.#windowStart
  }
}
