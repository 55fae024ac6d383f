import { writeFile } from 'node:fs/promises'
import { basename } from 'node:path'
import { createAtomically, fileError } from '../files.ts'
import { readRange } from '../model/bytes.ts'
import { fieldHeader, type OnnxCodec, onnxCodec, type OnnxMessage, TENSOR_HOLDERS, tensorsIn } from './codec.ts'
import { MESSAGES, type ModelProto } from './schema.ts'
import { SMALL_BYTES } from './skim.ts'
import { EXTERNAL, isPacked, type OnnxTensor, type StoredValues, withRawValues } from './tensors.ts'

/** Protobuf's limit for a message. */
const MAX_MESSAGE_BYTES = 2 ** 31 - 1
const COPY_BYTES = 2 ** 23
/** The runtime maps a file's pages, where a tensor starts on one. */
const PAGE_BYTES = 4096

type ByteRun = Uint8Array | StoredValues
type Placer = (tensor: OnnxTensor) => OnnxTensor

const lengthOf = (runs: ByteRun[]): number => runs.reduce((sum, { length }) => sum + length, 0)

/** Where `writeOnnx` puts external data. */
export const dataFileOf = (path: string): string => `${path}.data`

const inside: Placer = (tensor) =>
  tensor.stored && tensor.dataLocation === EXTERNAL ? { ...tensor, dataLocation: undefined, externalData: [] } : tensor

/** The message's bytes in order, with values that are on disk left there. */
function layOut(codec: OnnxCodec, type: string, given: object, place: Placer): ByteRun[] {
  const message = (type === 'TensorProto' ? place(given as OnnxTensor) : given) as OnnxMessage
  const stored = message.stored as StoredValues | undefined
  if (!stored && (type === 'TensorProto' || tensorsIn(type, message).next().done)) return [codec.encode(type, message)]

  const fields = Object.entries(MESSAGES[type]!).flatMap(([name, [id, inner]]): ByteRun[] => {
    const value = message[name]
    if (stored?.field === name) return [fieldHeader(id, stored.length), stored]
    if (value == null) return []
    if (!TENSOR_HOLDERS.has(inner)) return [codec.encode(type, { [name]: value })]
    return [value].flat().flatMap((one) => {
      const runs = layOut(codec, inner, one as object, place)
      return [fieldHeader(id, lengthOf(runs)), ...runs]
    })
  })
  return [...fields, ...((message.$unknowns as Uint8Array[] | undefined) ?? [])]
}

async function* contents(runs: ByteRun[]): AsyncGenerator<Uint8Array> {
  let waiting: Uint8Array[] = []
  for (const run of runs) {
    if (run instanceof Uint8Array) {
      waiting.push(run)
      continue
    }
    yield Buffer.concat(waiting)
    waiting = []
    for (let done = 0; done < run.length; done += COPY_BYTES)
      yield readRange(run.path, run.offset + done, Math.min(COPY_BYTES, run.length - done))
  }
  yield Buffer.concat(waiting)
}

/** A small model's bytes, with all its values inside. */
export async function encodeModel(model: ModelProto): Promise<Uint8Array> {
  const chunks: Uint8Array[] = []
  for await (const chunk of contents(layOut(await onnxCodec(), 'ModelProto', model, inside))) chunks.push(chunk)
  return Buffer.concat(chunks)
}

/** What the model takes as one file. */
export async function encodedLength(model: ModelProto): Promise<number> {
  return lengthOf(layOut(await onnxCodec(), 'ModelProto', model, inside))
}

/**
 * Writes a model whose tensors may come from several files, a few megabytes at a time. The values go to
 * `dataFileOf(path)` when `external` is set, or one file cannot hold them.
 */
export async function writeOnnx(
  path: string,
  model: ModelProto,
  { external = false } = {},
): Promise<{ bytes: number; files: string[] }> {
  const codec = await onnxCodec()
  const data: ByteRun[] = []
  let size = 0
  const outside: Placer = (tensor) => {
    const values = tensor.stored ? isPacked(tensor.stored) && tensor.stored : tensor.rawData
    if (!values || values.length <= SMALL_BYTES) return inside(tensor)
    const offset = Math.ceil(size / PAGE_BYTES) * PAGE_BYTES
    data.push(new Uint8Array(offset - size), values)
    size = offset + values.length
    const entries = { location: basename(dataFileOf(path)), offset, length: values.length }
    const externalData = Object.entries(entries).map(([key, value]) => ({ key, value: String(value) }))
    return { ...withRawValues(tensor, undefined), dataLocation: EXTERNAL, externalData }
  }
  let graph = layOut(codec, 'ModelProto', model, external ? outside : inside)
  if (!external && lengthOf(graph) > MAX_MESSAGE_BYTES) graph = layOut(codec, 'ModelProto', model, outside)

  const write = (target: string, runs: ByteRun[]): Promise<void> =>
    createAtomically(target, (temporary) => writeFile(temporary, contents(runs))).catch((error: unknown) => {
      throw fileError('write', target, error)
    })
  if (size > 0) await write(dataFileOf(path), data)
  await write(path, graph)
  return { bytes: lengthOf(graph) + size, files: size > 0 ? [path, dataFileOf(path)] : [path] }
}
