import { stat } from 'node:fs/promises'
import { readRange, readTensorBytes, withModelFile } from '../model/bytes.ts'
import { malformed, type Model, type ModelTensor } from '../model/model.ts'
import { readGgufHeader } from './header.ts'
import type { ValueSpans } from './metadata.ts'
import { ggmlType } from './types.ts'
import { writeGguf } from './write.ts'

/** Writes `base` as one file, with the tensors and keys in `names` as `donor` has them or lacks them. Gives its size. */
export async function writeMix(path: string, base: Model, donor: Model, names: ReadonlySet<string>): Promise<number> {
  const mixed = <T>(ours: Map<string, T>, theirs: Map<string, T>): [string, T][] =>
    [...new Map([...ours, ...theirs]).keys()].flatMap((name): [string, T][] => {
      const one = (names.has(name) ? theirs : ours).get(name)
      return one === undefined ? [] : [[name, one]]
    })
  const keys = mixed(await storedKeys(base), await storedKeys(donor)).filter(([key]) => !key.startsWith('split.'))
  const tensors = mixed(tensorsOf(base), tensorsOf(donor)).map(([name, tensor]) => ({
    name,
    type: ggmlType(tensor.type)?.id ?? Number(tensor.type.slice('TYPE_'.length)),
    dims: tensor.dims.toReversed(),
    bytes: { length: tensor.byteLength, read: () => readTensorBytes(tensor) },
  }))
  await writeGguf(path, Object.fromEntries(keys), tensors)
  return (await stat(path)).size
}

export const tensorsOf = ({ tensors }: Model): Map<string, ModelTensor> =>
  new Map(tensors.map((tensor) => [tensor.name, tensor]))

/** As bytes, since a value that has been read no longer shows its type. */
async function storedKeys({ files, byteOrder }: Model): Promise<Map<string, Uint8Array>> {
  const { path } = files[0]!
  if (byteOrder === 'big') throw malformed(path, 'it is big-endian, and only little-endian files can be mixed')
  const spans: ValueSpans = new Map()
  await withModelFile(path, (file) => readGgufHeader(file, spans))
  const keys = new Map<string, Uint8Array>()
  for (const [key, { offset, length }] of spans) keys.set(key, await readRange(path, offset, length))
  return keys
}
