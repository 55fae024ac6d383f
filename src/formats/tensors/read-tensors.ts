import { extname, parse } from 'node:path'
import { fileURLToPath } from 'node:url'
import { checkValue, is } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import type { TypedTensor } from '../../kinds/tensor/operand.ts'
import { showPath } from '../files.ts'
import { readRange, readTensorBytes, withModelFile } from '../model/bytes.ts'
import { readSafetensors } from '../safetensors/read.ts'
import { readText } from '../text-file.ts'
import { type ElementType, fromBytes, STORAGE, unreadable, unsupportedType } from './elements.ts'
import { decodeJsonTensors } from './json.ts'
import { decodeNpy, NPY_MAGIC } from './npy.ts'
import { decodeNpz, PICKLE_REFUSAL } from './npz.ts'
import { decodeTensorProto } from './tensor-proto.ts'

const SAFETENSORS_KINDS: Record<string, string> = { F: 'float', BF: 'bfloat', I: 'int', U: 'uint', BOOL: 'bool' }

/**
 * Reads an npy, npz, safetensors, ONNX TensorProto (`.pb`) or JSON file into row-major tensors by name. One unnamed
 * tensor takes the file's base name. `float16` and `bfloat16` values come in a `Float32Array`.
 */
export async function readTensors(file: string | URL): Promise<Record<string, TypedTensor>> {
  const path = file instanceof URL ? fileURLToPath(file) : file
  checkValue('readTensors: the path', path, is.text)
  const entries = await readEntries(path)
  if (entries.length === 0) throw unreadable(showPath(path), 'it holds no tensor')
  const lone = entries.length === 1
  return Object.fromEntries(entries.map(([name, tensor]) => [lone && !name ? parse(path).name : name, tensor]))
}

async function readEntries(path: string): Promise<[string, TypedTensor][]> {
  const place = showPath(path)
  const { start, byteLength } = await withModelFile(path, (file) => file)
  const head = start.toString('latin1')
  const extension = extname(path).toLowerCase()
  const whole = (): Promise<Uint8Array> => readRange(path, 0, byteLength)

  if (head.startsWith(NPY_MAGIC)) return [['', decodeNpy(place, await whole())]]
  if (head.startsWith('PK\x03\x04') || head.startsWith('PK\x05\x06')) return decodeNpz(place, await whole())
  if (extension === '.safetensors' || path.endsWith('.safetensors.index.json')) return readSafetensorsEntries(path)
  if (extension === '.json') return decodeJsonTensors(place, await readText(path))
  if (extension === '.pb') return [await decodeTensorProto(place, await whole())]
  if (head.startsWith('\0\0\0\0{', 4)) return readSafetensorsEntries(path)
  if (start[0] === 0x80) throw unreadable(place, PICKLE_REFUSAL)
  throw unreadable(place, 'it is not an npy, npz, safetensors, ONNX TensorProto (.pb) or JSON (.json) file')
}

async function readSafetensorsEntries(path: string): Promise<[string, TypedTensor][]> {
  const entries: [string, TypedTensor][] = []
  for (const tensor of (await readSafetensors(path)).tensors) {
    const place = `"${printable(tensor.name)}" in ${showPath(tensor.path)}`
    const type = tensor.type.replace(/^[A-Z]+/, (kind) => SAFETENSORS_KINDS[kind] ?? kind) as ElementType
    if (!(type in STORAGE)) throw unsupportedType(place, `${tensor.type} values`)
    entries.push([tensor.name, fromBytes(place, await readTensorBytes(tensor), { type, dims: tensor.dims })])
  }
  return entries
}
