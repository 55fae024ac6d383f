import { withModelFile } from '../model/bytes.ts'
import { tensorsIn } from './codec.ts'
import { readOutline } from './read.ts'
import { externalEntry } from './tensors.ts'

/** The files that hold a model's tensors, from its folder. A file that cannot be read has none: the runtime says why. */
export async function readExternalFiles(path: string): Promise<string[]> {
  const model = await withModelFile(path, readOutline).catch(() => ({}))
  const found = Array.from(tensorsIn('ModelProto', model), (tensor) => externalEntry(tensor, 'location') ?? []).flat()
  return [...new Set(found.map((location) => location.replace(/^(\.\/)+/, '')))]
}
