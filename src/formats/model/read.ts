import { readGguf } from '../gguf/read.ts'
import { readSafetensors } from '../safetensors/read.ts'
import { withModelFile } from './bytes.ts'
import { type Locate, malformed, type Model } from './model.ts'

/** Reads the headers of a GGUF file, a safetensors file or a safetensors index. The content decides, then the name. */
export async function readAnyModel(path: string, locate?: Locate): Promise<Model> {
  const start = await withModelFile(path, (file) => file.start.toString('latin1'))
  if (start.startsWith('GGUF')) return readGguf(path, locate)
  if (start[8] === '{' || /\.(safetensors|json)$/i.test(path)) return readSafetensors(path, locate)
  if (/\.gguf$/i.test(path)) return readGguf(path, locate)
  throw malformed(path, 'it is not a GGUF file, a safetensors file or a safetensors index')
}
