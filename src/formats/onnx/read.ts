import { stat } from 'node:fs/promises'
import { dirname, isAbsolute, join, normalize, sep } from 'node:path'
import { messageOf } from '../../base/errors.ts'
import { formatCount } from '../../base/text.ts'
import { showPath } from '../files.ts'
import { type OpenFile, withModelFile } from '../model/bytes.ts'
import { malformed, showTensor } from '../model/model.ts'
import { onnxCodec, tensorsIn } from './codec.ts'
import type { GraphProto, ModelProto, TensorProto } from './schema.ts'
import { skimModel, type ValueField } from './skim.ts'
import { EXTERNAL, externalEntry, type OnnxTensor, rawByteLength } from './tensors.ts'

export interface OnnxModel extends ModelProto {
  graph: GraphProto
}

export interface OnnxFile {
  path: string
  /** Large values stay on disk: `tensors.ts` reads them, and `writeOnnx` copies them. */
  model: OnnxModel
  /** The paths of the files of external data. */
  dataFiles: string[]
  /** With those files. */
  bytes: number
}

export const isOrtFormat = ({ start }: OpenFile): boolean => start.toString('latin1', 4, 8) === 'ORTM'

/** The graph of an open file. Its external data need not be there. */
export async function readOutline(file: OpenFile): Promise<OnnxModel> {
  const { path, start } = file
  if (isOrtFormat(file))
    throw malformed(path, "it is in ONNX Runtime's own .ort format. Give the .onnx file that it was made from")
  if (start.toString('latin1', 0, 4) === 'GGUF') throw malformed(path, 'it is a GGUF file, not an ONNX model')
  const [codec, skimmed] = [await onnxCodec(), skimModel(file)]
  let model: ModelProto
  try {
    model = codec.decode('ModelProto', skimmed)
  } catch (error) {
    throw malformed(path, `it is not an ONNX model, or it is damaged (${messageOf(error)})`)
  }
  if (!model.graph) throw malformed(path, 'it is not an ONNX model: it has no graph')
  for (const tensor of tensorsIn('ModelProto', model) as Iterable<OnnxTensor & { leftOnDisk?: string }>) {
    const [field, offset, length] = tensor.leftOnDisk?.split(' ') ?? []
    delete tensor.leftOnDisk
    if (field) tensor.stored = { path, field: field as ValueField, offset: Number(offset), length: Number(length) }
  }
  return model as OnnxModel
}

/** Reads the graph, and checks that its external data is there. Memory does not grow with the weights. */
export function readOnnx(path: string): Promise<OnnxFile> {
  return withModelFile(path, async (file) => {
    const model = await readOutline(file)
    const sizes = new Map<string, number>()
    for (const tensor of tensorsIn('ModelProto', model))
      if (tensor.dataLocation === EXTERNAL) (tensor as OnnxTensor).stored = await locate(path, tensor, sizes)
    const bytes = [...sizes.values()].reduce((sum, size) => sum + size, file.byteLength)
    return { path, model, dataFiles: [...sizes.keys()], bytes }
  })
}

async function locate(model: string, tensor: TensorProto, sizes: Map<string, number>): Promise<OnnxTensor['stored']> {
  const refuse = (cause: string): Error => malformed(model, `${showTensor(tensor.name ?? '')} ${cause}`)
  const location = externalEntry(tensor, 'location')
  if (!location) throw refuse('has external data, and names no file')
  if (isAbsolute(location) || normalize(location).split(sep)[0] === '..')
    throw refuse(`has its values in ${showPath(location)}, outside the model's folder`)

  const path = join(dirname(model), location)
  const size =
    sizes.get(path) ??
    (await stat(path).then(
      (found) => (found.isFile() ? found.size : undefined),
      () => undefined,
    ))
  if (size === undefined) throw refuse(`has its values in ${showPath(path)}, and there is no such file`)
  sizes.set(path, size)

  const offset = Number(externalEntry(tensor, 'offset') ?? 0)
  const length = Number(externalEntry(tensor, 'length') ?? 0) || (rawByteLength(tensor) ?? size - offset)
  if (![offset, length].every((count) => Number.isSafeInteger(count) && count >= 0))
    throw refuse('has an offset or a length that is no count of bytes')
  if (offset + length > size)
    throw refuse(
      `ends at byte ${formatCount(offset + length)} of ${showPath(path)}, which is cut short at ${formatCount(size)}`,
    )
  return { path, field: 'rawData', offset, length }
}
