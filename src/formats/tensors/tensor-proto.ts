import type { TypedTensor } from '../../kinds/tensor/operand.ts'
import { onnxCodec } from '../onnx/codec.ts'
import type { TensorProto } from '../onnx/schema.ts'
import { dimsOf, readValues } from '../onnx/tensors.ts'
import { unreadable } from './elements.ts'

/** The name is empty when the file gives none. */
export async function decodeTensorProto(place: string, bytes: Uint8Array): Promise<[string, TypedTensor]> {
  const codec = await onnxCodec()
  let tensor: TensorProto
  try {
    tensor = codec.decode('TensorProto', bytes)
  } catch {
    throw unreadable(place, 'it is not an ONNX TensorProto, or it is cut short')
  }
  if (!tensor.dataType || dimsOf(tensor).some((size) => size < 0))
    throw unreadable(place, 'it is not an ONNX TensorProto')
  return [tensor.name ?? '', await readValues(tensor, place)]
}
