import { open, readFile, writeFile } from 'node:fs/promises'
import { gunzipSync, gzipSync } from 'node:zlib'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { isTypedArray } from '../../base/tensor.ts'
import { describeValue, printable } from '../../base/text.ts'
import { fromExactJson, toExactJson } from '../../formats/exact-json.ts'
import { createAtomically, showPath, writeAtomically } from '../../formats/files.ts'
import type { Entry, Store } from './store.ts'

/** A longer output goes to a file of its own, so that opening a recording stays quick. */
const MAX_INLINE = 2 ** 14

export type Stored = Omit<Entry, 'key' | 'call'>

export async function storeOutput(store: Store, key: string, value: unknown): Promise<Stored> {
  const text = JSON.stringify(toExactJson(value)) ?? 'null'
  if (text.length <= MAX_INLINE) return { output: JSON.parse(text) }
  const packed = gzipSync(text)
  await writeAtomically(store.dataPath(key), packed)
  return { bytes: packed.length }
}

export async function loadOutput(store: Store, { key, bytes, output }: Omit<Entry, 'call'>): Promise<unknown> {
  try {
    return fromExactJson(
      bytes === undefined ? output : JSON.parse(String(gunzipSync(await readFile(store.dataPath(key))))),
    )
  } catch (error) {
    throw damaged(bytes === undefined ? store.path : store.dataPath(key), printable(messageOf(error)))
  }
}

/** Logits are kept whole, as float32, and a row at a time: a cut-down row would change the KL. */
export async function storeLogits(
  store: Store,
  key: string,
  rows: AsyncIterable<Float32Array> | Iterable<Float32Array>,
): Promise<Stored> {
  let width: number | undefined
  let bytes = 0
  async function* asBytes(): AsyncGenerator<Uint8Array> {
    for await (const row of rows) {
      if (!isTypedArray(row) || row.length === 0 || row.length !== (width ??= row.length)) {
        throw new Error(`scoreTokens must give Float32Arrays of one length, and gave ${describeValue(row)} that is not`)
      }
      bytes += 4 * width
      yield new Uint8Array(new Float32Array(row).buffer)
    }
  }
  await createAtomically(store.dataPath(key), (temporary) => writeFile(temporary, asBytes()))
  return { bytes, width: width ?? 0 }
}

export async function* loadLogits(store: Store, { key, bytes = 0, width = 0 }: Entry): AsyncGenerator<Float32Array> {
  const path = store.dataPath(key)
  const file = await open(path)
  try {
    const { size } = await file.stat()
    if (size !== bytes || (size > 0 && size % (4 * width) !== 0))
      throw damaged(path, `it has ${size} of ${bytes} bytes`)
    for (let position = 0; position < size; position += 4 * width) {
      const row = new Float32Array(width)
      await file.read(row, 0, row.byteLength, position)
      yield row
    }
  } finally {
    await file.close()
  }
}

export function damaged(path: string, cause: string): GateInputError {
  return new GateInputError(`${showPath(path)} is damaged: ${cause}. Restore it, or delete it and record again.`)
}
