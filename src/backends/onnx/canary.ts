import { encodeOnnx } from '../../formats/onnx/write.ts'

/** One matrix product: enough to find out whether a provider runs anything. */
export function canaryModel(): Promise<Uint8Array> {
  return encodeOnnx({
    inputs: [{ name: 'x', type: 'float32', dims: [4, 4] }],
    outputs: [{ name: 'y', type: 'float32', dims: [4, 4] }],
    nodes: [{ op: 'MatMul', inputs: ['x', 'x'], outputs: ['y'] }],
  })
}
