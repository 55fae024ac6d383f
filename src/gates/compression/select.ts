import { basename } from 'node:path'
import { readModel } from '../../backends/read-model.ts'
import { GateInputError } from '../../base/errors.ts'
import { unknownName } from '../../base/options.ts'
import { listNames, printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import type { Model, ModelTensor } from '../../formats/model/model.ts'
import type { CompressionOptions } from './options.ts'
import { HEADER, type Region } from './pieces.ts'
import { seededQ4K } from './self-test.ts'

/** The bytes that the options choose. None of the regions is empty. */
export async function selectRegions(options: CompressionOptions, signal: AbortSignal): Promise<Region[]> {
  if (options.model === undefined) {
    const bytes = seededQ4K(100, options.seed ?? 0)
    return [{ name: 'self-test', type: 'Q4_K', dims: [100, 256], source: bytes, offset: 0, byteLength: bytes.length }]
  }

  const model = await readModel(options.model, { signal })
  const where = showPath(options.model)
  const tensors = ofTypes(where, named(where, model.tensors, options.tensors), options.types)
    .filter(({ byteLength }) => byteLength > 0)
    .map(({ path, ...tensor }) => ({ ...tensor, source: path }))
  if (options.wholeFile) return [...betweenTensors(model), ...tensors]
  if (tensors.length === 0)
    throw new GateInputError(`${where}: the chosen tensors hold no bytes, so nothing would be checked`)
  return tensors
}

function named(where: string, tensors: ModelTensor[], wanted: CompressionOptions['tensors']): ModelTensor[] {
  if (wanted === undefined) return tensors
  const chosen = new Set<ModelTensor>()
  for (const one of [wanted].flat()) {
    const pattern = typeof one === 'string' ? fromGlob(one) : one
    const found = tensors.filter(({ name }) => name.search(pattern) >= 0)
    if (found.length > 0) {
      for (const tensor of found) chosen.add(tensor)
      continue
    }
    const names = tensors.map(({ name }) => name)
    if (typeof one === 'string' && !one.includes('*')) throw unknownName(where, 'tensor', one, names)
    throw new GateInputError(
      `${where}: no tensor matches ${printable(String(one))}. It has ${listNames(names) || 'none'}`,
    )
  }
  return tensors.filter((tensor) => chosen.has(tensor))
}

function fromGlob(glob: string): RegExp {
  return new RegExp(`^${glob.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replace(/\*+/g, '.*')}$`, 's')
}

function ofTypes(where: string, tensors: ModelTensor[], wanted: CompressionOptions['types']): ModelTensor[] {
  if (wanted === undefined) return tensors
  const types = [wanted].flat().map((type) => type.toUpperCase())
  const present = [...new Set(tensors.map(({ type }) => type))]
  const absent = types.find((type) => !present.includes(type))
  if (absent) {
    throw new GateInputError(
      `${where}: no chosen tensor has the type ${printable(absent)}. They have ${listNames(present, 12) || 'none'}`,
    )
  }
  return tensors.filter(({ type }) => types.includes(type))
}

function* betweenTensors({ files, tensors }: Model): Generator<Region> {
  for (const file of files) {
    const inFile = tensors.filter(({ path, byteLength }) => path === file.path && byteLength > 0)
    let offset = 0
    for (const next of [...inFile, { offset: file.byteLength, byteLength: 0 }]) {
      const name = `${basename(file.path)}, ${offset === 0 ? 'header' : `padding at byte ${offset}`}`
      if (next.offset > offset)
        yield { name, type: HEADER, dims: [], source: file.path, offset, byteLength: next.offset - offset }
      offset = next.offset + next.byteLength
    }
  }
}
