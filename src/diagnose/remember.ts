import { setTimeout as sleep } from 'node:timers/promises'
import type { Abilities, Backend } from '../backends/backend.ts'
import { closeAll } from '../backends/open.ts'
import { deepCopy } from '../base/copy.ts'
import { isTensor, isTypedArray, namedEntries } from '../base/tensor.ts'
import { fingerprintOf } from '../gates/engine/fingerprint.ts'
import { aroundOutputs, openedBy } from './around.ts'
import { RowFile, type RowPlace } from './row-file.ts'

const MAX_BYTES = 2 ** 29

export interface RememberOptions {
  /** A run's nth call with some input gets the nth answer to it, so a warm-up or a repeat is what it would be alone. */
  repeats?: boolean
  /** While it holds, every call reaches the model, as timing needs. */
  isLive?: () => boolean
}

export interface Remembered extends Backend {
  /** Some answers found no room, and are computed each time. */
  isFull(): boolean
  close(): Promise<void>
}

/** A reference for many runs of a gate: it opens once, and computes each answer once, as far as there is room. */
export function remembering(backend: Backend, { repeats, isLive }: RememberOptions = {}): Remembered {
  const [answers, streamedRows] = [new Map<string, unknown>(), new Map<string, RowPlace[]>()]
  const file = new RowFile()
  let room = MAX_BYTES
  let opening: Promise<Abilities> | undefined
  let signal: AbortSignal | undefined

  async function* streamed(key: string, stream: () => unknown): AsyncGenerator {
    if (!streamedRows.has(key)) {
      // Ahead of the reader, who may stop at the last row without asking whether it is the last.
      let places: RowPlace[] | undefined = []
      for await (const row of stream() as AsyncIterable<unknown>) {
        signal?.throwIfAborted()
        const place = places && (await file.add(row))
        if (place) {
          places!.push(place)
          continue
        }
        yield* file.read(places ?? [])
        places = undefined
        yield row
      }
      if (!places) return
      streamedRows.set(key, places)
    }
    yield* file.read(streamedRows.get(key)!)
  }

  async function called(key: string, call: () => unknown): Promise<unknown> {
    if (answers.has(key)) return deepCopy(answers.get(key))
    const answer = await call()
    if ((room -= sizeOf(answer)) >= 0) answers.set(key, copyOf(answer))
    return answer
  }

  const open: Backend['open'] = async (context) => {
    signal = context.signal
    const asked = new Map<string, number>()
    const keyOf = (input: unknown): string => {
      const { digest } = fingerprintOf(input)
      if (repeats) asked.set(digest, (asked.get(digest) ?? 0) + 1)
      return `${digest} ${asked.get(digest)}`
    }
    return aroundOutputs(
      await (opening ??= Promise.resolve(backend.open(context))),
      (call, { name, streams }) =>
        (...args) =>
          isLive?.() ? call(...args) : (streams ? streamed : called)(keyOf([name, args]), () => call(...args)),
      { close: undefined },
    )
  }

  return {
    ...openedBy(backend, open),
    isFull: () => room < 0 || file.isFull,
    async close() {
      await file.remove()
      // One that was stopped may never finish opening.
      const givenUp = signal?.aborted ? [sleep(1000, undefined, { ref: false })] : []
      await Promise.race([closeAll(opening ? [opening] : []), ...givenUp])
    },
  }
}

function sizeOf(value: unknown): number {
  if (isTypedArray(value)) return value.byteLength
  return typeof value === 'object' && value
    ? Object.values(value).reduce<number>((all, one) => all + sizeOf(one), 0)
    : 8
}

/** A runtime's tensors are instances of its own class, which `deepCopy` passes on as they are. */
function copyOf(value: unknown): unknown {
  if (isTensor(value)) return deepCopy({ data: value.data, dims: value.dims, type: value.type })
  const entries = [...(namedEntries(value) ?? [])]
  if (!entries.some(([, one]) => isTensor(one))) return deepCopy(value)
  return Object.fromEntries(entries.map(([name, one]) => [name, copyOf(one)]))
}
