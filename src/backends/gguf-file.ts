import { readGguf } from '../formats/gguf/read.ts'
import type { Model } from '../formats/model/model.ts'
import { resolveModelFile } from './model-file.ts'

/** Reading the headers first names the damage in a file, and fetches every part of a split one. */
export async function openGguf(model: string, signal?: AbortSignal): Promise<Model> {
  const beside = (name: string): Promise<string> =>
    resolveModelFile(
      model.replace(/[^/\\]*$/, () => name),
      signal,
    )
  return readGguf(await resolveModelFile(model, signal), beside)
}

/** Every file of a split model, from the name of any one. */
export function partsOf(model: string): string[] {
  const [, stem, count] = /^(.*)-\d{5}-of-(\d{5})\.gguf$/s.exec(model) ?? []
  if (count === undefined) return [model]
  return Array.from({ length: Number(count) }, (_, at) => `${stem}-${String(at + 1).padStart(5, '0')}-of-${count}.gguf`)
}
