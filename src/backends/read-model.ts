import { dirname, join, posix } from 'node:path'
import { checkValue, is } from '../base/options.ts'
import type { Model } from '../formats/model/model.ts'
import { readAnyModel } from '../formats/model/read.ts'
import { resolveModelFile } from './model-file.ts'

/**
 * Reads the headers of a GGUF file, a safetensors file or a safetensors index, given as a path or an `hf:` name. The
 * other parts of a split or sharded model are found beside it.
 */
export async function readModel(model: string, { signal }: { signal?: AbortSignal } = {}): Promise<Model> {
  checkValue('readModel: the model', model, is.text)
  const path = await resolveModelFile(model, signal)
  return readAnyModel(path, (name) =>
    model.startsWith('hf:') ? resolveModelFile(`${posix.dirname(model)}/${name}`, signal) : join(dirname(path), name),
  )
}
