// Each row is its count of tokens and its vocabulary's size (uint32; 0 if unknown), its logSum (float64), its ids (uint32)
// and its logits (float32), all little-endian.
import { readFile, writeFile } from 'node:fs/promises'
import { createAtomically } from '../../formats/files.ts'
import { isFlaw, sayFlaw } from '../../kinds/flaw.ts'
import { readTopRow, type TopRow } from '../../kinds/top-tokens/row.ts'
import { damaged, type Kept, type Shelf, type Stored } from './outputs.ts'

const HEAD = 16

export async function storeTopRows(shelf: Shelf, key: string, rows: AsyncIterable<unknown>): Promise<Stored> {
  let bytes = 0
  async function* asBytes(): AsyncGenerator<Uint8Array> {
    for await (const raw of rows) {
      const row = readTopRow(raw)
      if (isFlaw(row)) throw new Error(sayFlaw('a row of top tokens', row))
      const count = row.tokens.length
      const block = new ArrayBuffer(HEAD + 8 * count)
      new Uint32Array(block, 0, 2).set([count, row.vocabulary ?? 0])
      new Float64Array(block, 8, 1)[0] = row.logSum
      new Uint32Array(block, HEAD, count).set(row.tokens)
      new Float32Array(block, HEAD + 4 * count).set(row.logits)
      bytes += block.byteLength
      yield new Uint8Array(block)
    }
  }
  await createAtomically(shelf.dataPath(key), (temporary) => writeFile(temporary, asBytes()))
  return { bytes }
}

export async function* loadTopRows(shelf: Shelf, { key, bytes }: Kept): AsyncGenerator<TopRow> {
  const path = shelf.dataPath(key)
  const { buffer, length } = new Uint8Array(await readFile(path))
  if (length !== bytes) throw damaged(path, `it has ${length} of ${bytes} bytes`)
  for (let start = 0; start < length;) {
    const [count = 0, vocabulary] = start + HEAD <= length ? new Uint32Array(buffer, start, 2) : []
    const end = start + HEAD + 8 * count
    if (count === 0 || end > length) throw damaged(path, `no row starts at byte ${start}`)
    yield {
      tokens: new Uint32Array(buffer, start + HEAD, count),
      logits: new Float32Array(buffer, start + HEAD + 4 * count, count),
      logSum: new Float64Array(buffer, start + 8, 1)[0]!,
      vocabulary: vocabulary || undefined,
    }
    start = end
  }
}
