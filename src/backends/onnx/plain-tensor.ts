import type { RuntimeTensor, Tensor } from '../../base/tensor.ts'

/** An output of either runtime. float16 comes as bit patterns, whether or not there is Float16Array. */
export function plainTensor({ data, dims, type }: RuntimeTensor): Tensor {
  if (type !== 'float16') return { data, dims, type } as Tensor
  const { buffer, byteOffset, length } = data as Uint16Array
  return { data: new Uint16Array(buffer, byteOffset, length), dims, type }
}
