import { basename, dirname, join } from 'node:path'
import { describeValue } from '../../base/text.ts'
import { withModelFile } from '../model/bytes.ts'
import { checkUniqueNames, type Locate, malformed, type Model } from '../model/model.ts'
import { readGgufHeader } from './header.ts'

/** Reads the headers of a GGUF model. Any part of a split set stands for the whole set. */
export async function readGguf(path: string, locate: Locate = (name) => join(dirname(path), name)): Promise<Model> {
  const given = await withModelFile(path, readGgufHeader)
  const count = Number(given.metadata.get('split.count'))
  const model = count > 1 ? await readSplitSet(path, count, locate) : given
  checkUniqueNames(model.tensors)
  return model
}

async function readSplitSet(path: string, count: number, locate: Locate): Promise<Model> {
  const numbered = (part: number): string => `-${fiveDigits(part)}-of-${fiveDigits(count)}.gguf`
  const [, stem, part, total] = /^(.*)-(\d{5})-of-(\d{5})\.gguf$/s.exec(basename(path)) ?? []
  if (stem === undefined || Number(total) !== count || Number(part) < 1 || Number(part) > count) {
    throw malformed(path, `it is one of ${count} parts, so their names must end like ${numbered(1)}`)
  }

  const parts: Model[] = []
  for (let index = 0; index < count; index++) {
    const partPath = await locate(stem + numbered(index + 1))
    const one = await withModelFile(partPath, readGgufHeader)
    for (const [key, expected] of [
      ['split.no', index],
      ['split.count', count],
    ] as const) {
      const found = one.metadata.get(key)
      if (Number(found) !== expected) throw malformed(partPath, `${key} is ${describeValue(found)}, not ${expected}`)
    }
    if (one.byteOrder !== (parts[0] ?? one).byteOrder)
      throw malformed(partPath, "its byte order is not the first part's")
    parts.push(one)
  }

  const first = parts[0]!
  const tensors = parts.flatMap((one) => one.tensors)
  const stated = first.metadata.get('split.tensors.count') ?? tensors.length
  if (Number(stated) !== tensors.length) {
    throw malformed(
      path,
      `its parts hold ${tensors.length} tensors, and split.tensors.count is ${describeValue(stated)}`,
    )
  }
  return { ...first, files: parts.flatMap((one) => one.files), tensors }
}

function fiveDigits(value: number): string {
  return String(value).padStart(5, '0')
}
