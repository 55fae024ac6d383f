import { hash } from 'node:crypto'
import { type FileHandle, mkdtemp, open, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import type { AbilityName } from '../../backends/abilities.ts'
import type { Abilities, Backend, OpenContext } from '../../backends/backend.ts'
import { inputText } from '../../backends/recorded/input.ts'
import { deepCopy } from '../../base/copy.ts'
import { isRecord } from '../../base/errors.ts'
import { isTensor, namedEntries } from '../../base/tensor.ts'
import { fileError } from '../../formats/files.ts'
import { readRange } from '../../formats/model/bytes.ts'
import { override } from '../../gates/engine/tape.ts'
import { intercept } from './intercept.ts'

/** A value, or where a stream's rows lie on disk. Either may have ended in an error. */
interface KeptAnswer {
  value?: unknown
  rows?: [offset: number, length: number][]
  failure?: { error: unknown }
}

/**
 * A reference that opens once, and that several runs of a gate share. A run's nth call with some input gets the nth
 * answer to that input, so that warm-ups and repeats see what they would see in a run of their own.
 */
export class KeptReference {
  readonly #backend: Backend
  readonly #answers = new Map<string, KeptAnswer>()
  readonly #stop = new AbortController()
  #opening: Promise<Abilities> | undefined
  #spill: Promise<{ folder: string; path: string; handle: FileHandle }> | undefined
  #spilled = 0

  constructor(backend: Backend) {
    this.#backend = backend
  }

  /** For one run. While `isLive`, every call reaches the model, as timing needs. */
  forRun(isLive: () => boolean): Backend {
    return override(this.#backend, { open: (context) => this.#open(context, isLive) })
  }

  async close(): Promise<void> {
    const spill = await this.#spill?.catch(() => undefined)
    await spill?.handle.close()
    if (spill) await rm(spill.folder, { recursive: true, force: true })
    const closing = this.#opening?.then(
      (abilities) => abilities.close?.(),
      () => {},
    )
    // One that was stopped may never finish opening.
    if (this.#stop.signal.aborted) closing?.catch(() => {})
    else await closing
  }

  abort(reason: unknown): void {
    this.#stop.abort(reason)
  }

  async #open(context: OpenContext, isLive: () => boolean): Promise<Abilities> {
    // One candidate's time-out must not end the reference.
    this.#opening ??= Promise.resolve(this.#backend.open({ ...context, signal: this.#stop.signal }))
    const abilities = await this.#opening
    if (!isRecord(abilities)) return abilities
    const asked = new Map<string, number>()
    const keyOf = async (name: AbilityName, args: unknown[]): Promise<string> => {
      const input = hash('sha256', `${name} ${await inputText(name, args)}`)
      asked.set(input, (asked.get(input) ?? 0) + 1)
      return `${input} ${asked.get(input)}`
    }
    const shared = intercept(abilities, {
      call: async (name, args, call) => (isLive() ? call() : this.#value(await keyOf(name, args), call)),
      stream: (name, args, call) => this.#rows(keyOf(name, args), call),
    })
    return override(shared, { close: undefined })
  }

  async #value(key: string, call: () => unknown): Promise<unknown> {
    if (!this.#answers.has(key)) {
      try {
        const value = await call()
        this.#answers.set(key, { value: copyOf(value) })
        return value
      } catch (error) {
        this.#answers.set(key, { failure: { error } })
      }
    }
    const { value, failure } = this.#answers.get(key)!
    if (failure) throw failure.error
    return deepCopy(value)
  }

  /** A whole row of logits takes up to a megabyte, so rows wait on disk. A stream that was left unfinished is not kept. */
  async *#rows(keying: Promise<string>, call: () => AsyncIterable<unknown>): AsyncGenerator {
    const key = await keying
    const { path, handle } = await (this.#spill ??= openSpill())
    const kept = this.#answers.get(key)
    if (kept) {
      for (const [offset, length] of kept.rows!) yield deserialize(await readRange(path, offset, length))
      if (kept.failure) throw kept.failure.error
      return
    }
    const rows: NonNullable<KeptAnswer['rows']> = []
    try {
      for await (const row of call()) {
        const bytes = serialize(row)
        rows.push([this.#spilled, bytes.length])
        this.#spilled += bytes.length
        await handle.appendFile(bytes).catch((error: unknown) => {
          throw fileError('write', path, error)
        })
        yield row
      }
    } catch (error) {
      this.#answers.set(key, { rows, failure: { error } })
      throw error
    }
    this.#answers.set(key, { rows })
  }
}

async function openSpill(): Promise<{ folder: string; path: string; handle: FileHandle }> {
  const folder = await mkdtemp(join(tmpdir(), 'model-gates-choose-'))
  const path = join(folder, 'rows')
  return { folder, path, handle: await open(path, 'a') }
}

/** A runtime's tensors are instances of its own class, which `deepCopy` passes on as they are. */
function copyOf(value: unknown): unknown {
  if (isTensor(value)) return deepCopy({ data: value.data, dims: value.dims, type: value.type })
  const entries = [...(namedEntries(value) ?? [])]
  if (!entries.some(([, one]) => isTensor(one))) return deepCopy(value)
  return Object.fromEntries(entries.map(([name, one]) => [name, copyOf(one)]))
}
