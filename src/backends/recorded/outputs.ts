import { open, readFile, writeFile } from 'node:fs/promises'
import { gunzipSync, gzipSync } from 'node:zlib'
import { GateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { isTypedArray } from '../../base/tensor.ts'
import { describeValue, printable } from '../../base/text.ts'
import { fromExactJson, toExactJson } from '../../formats/exact-json.ts'
import { createAtomically, showPath, writeAtomically } from '../../formats/files.ts'

/** A longer output goes to a file of its own, so that opening a recording stays quick. */
const MAX_INLINE = 2 ** 14

/** A file of answers, and the place of each that is too large for a line of it. */
export interface Shelf {
  readonly path: string
  dataPath(key: string): string
}

export interface Stored {
  output?: unknown
  /** The size of the output's own file, for one too large for a line. */
  bytes?: number
  /** The length of each row of logits in that file. */
  width?: number
  has_nan?: true
}

export type Kept = Stored & { key: string }

export async function storeOutput(shelf: Shelf, key: string, value: unknown): Promise<Stored> {
  const text = JSON.stringify(toExactJson(value)) ?? 'null'
  if (text.length <= MAX_INLINE) return { output: JSON.parse(text) }
  const packed = gzipSync(text)
  await writeAtomically(shelf.dataPath(key), packed)
  return { bytes: packed.length }
}

export async function loadOutput(shelf: Shelf, { key, bytes, output }: Kept): Promise<unknown> {
  try {
    return fromExactJson(
      bytes === undefined ? output : JSON.parse(String(gunzipSync(await readFile(shelf.dataPath(key))))),
    )
  } catch (error) {
    throw damaged(bytes === undefined ? shelf.path : shelf.dataPath(key), printable(messageOf(error)))
  }
}

/** Logits are kept whole, as float32, and a row at a time: a cut-down row would change the KL. */
export async function storeLogits(
  shelf: Shelf,
  key: string,
  rows: AsyncIterable<Float32Array> | Iterable<Float32Array>,
): Promise<Stored> {
  let width: number | undefined
  let bytes = 0
  let nan = false
  async function* asBytes(): AsyncGenerator<Uint8Array> {
    for await (const row of rows) {
      if (!isTypedArray(row) || row.length === 0 || row.length !== (width ??= row.length)) {
        throw new Error(`scoreTokens must give Float32Arrays of one length, and gave ${describeValue(row)} that is not`)
      }
      bytes += 4 * width
      nan ||= hasNaN(row)
      yield new Uint8Array(new Float32Array(row).buffer)
    }
  }
  await createAtomically(shelf.dataPath(key), (temporary) => writeFile(temporary, asBytes()))
  return { bytes, width: width ?? 0, ...(nan ? { has_nan: true } : {}) }
}

export async function* loadLogits(shelf: Shelf, { key, bytes = 0, width = 0 }: Kept): AsyncGenerator<Float32Array> {
  const path = shelf.dataPath(key)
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

/** Minus infinity is a masked logit, and so no fault. */
export function hasNaN(value: unknown): boolean {
  if (typeof value === 'number') return !(value < Infinity)
  if (isTypedArray(value)) return (value as Float32Array).some((one) => !(one < Infinity))
  if (value instanceof Map) return [...value.values()].some(hasNaN)
  return (Array.isArray(value) || isRecord(value)) && Object.values(value).some(hasNaN)
}

export function damaged(path: string, cause: string): GateInputError {
  return new GateInputError(`${showPath(path)} is damaged: ${cause}. Restore it, or delete it and record again.`)
}
