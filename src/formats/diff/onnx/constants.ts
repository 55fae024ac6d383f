import { elementCount } from '../../../base/tensor.ts'
import { malformed, showTensor } from '../../model/model.ts'
import { dimsOf, isPacked, type OnnxTensor, rawByteLength, readRawValues, typeName } from '../../onnx/tensors.ts'
import {
  blockPlaces,
  type ByteReader,
  type OpenFiles,
  plainReader,
  scaled,
  transposed,
  type Weight,
} from '../weight.ts'

export interface GraphConstant extends Weight {
  /** It is as the file stores it, with no scale applied. */
  bytes?: ByteReader | undefined
}

const PLAIN_NAMES: Record<string, string> = {
  bfloat16: 'BF16',
  bool: 'BOOL',
  float8e4m3fn: 'F8_E4M3',
  float8e5m2: 'F8_E5M2',
}
const plainName = (type: string): string =>
  PLAIN_NAMES[type] ?? type.replace(/^(f|i|u)[a-z]+(\d+)$/, '$1$2').toUpperCase()

export function constantOf(name: string, tensor: OnnxTensor, path: string, files: OpenFiles): GraphConstant {
  const [type, dims, { stored }] = [typeName(tensor.dataType), dimsOf(tensor), tensor]
  const checkLength = (length: number): void => {
    if (length < rawByteLength(tensor)!) throw malformed(path, `${showTensor(name)} has fewer values than its shape`)
  }
  let held: Buffer | undefined
  const onDisk = stored && isPacked(stored)
  const within: ByteReader = onDisk
    ? files.from(stored.path, stored.offset)
    : (start, length) => held!.subarray(start, start + length)
  const bytes: ByteReader = (start, length) => {
    if (start >= 0 && start + length <= rawByteLength(tensor)!) return within(start, length)
    throw malformed(path, `${showTensor(name)} does not have the shape that its node needs`)
  }
  const read = plainReader(plainName(type), bytes)
  if (!read) return { name, type, dims }
  const load: Weight['load'] = async () => {
    if (!onDisk) held = Buffer.from((await readRawValues(tensor)).buffer)
    checkLength(onDisk ? stored.length : held!.length)
    return () => (held = undefined)
  }
  return { name, type, dims, bytes, read, load, isCodes: /int[248]$/.test(type) }
}

export function listConstant(name: string, type: 'int64' | 'float32', list: number[]): GraphConstant {
  const bytes = Buffer.from(Float64Array.from(list).buffer)
  const { values, steps } = plainReader('F64', () => bytes)!(0, list.length)
  const read: Weight['read'] = (start, count) => ({
    values: values.slice(start, start + count),
    steps: type === 'int64' ? new Float64Array(count) : steps.slice(start, start + count),
  })
  return { name, type, dims: [list.length], read }
}

export const isCodes = ({ bytes, type }: GraphConstant): boolean => bytes !== undefined && /int|float8/.test(type)

export interface ScaleLayout {
  axis: number
  blockSize?: number | undefined
}

/** As DequantizeLinear does: one scale in all, one for each place along an axis, or one for each block along it. */
export function dequantized(
  codes: GraphConstant,
  scales: Weight | undefined,
  zeros: Weight | undefined,
  { axis, blockSize }: ScaleLayout,
): GraphConstant {
  if (!scales) return { ...codes, type: `${codes.type} with computed scales`, read: undefined, bytes: undefined }
  const dims = codes.flipped ? codes.dims.toReversed() : codes.dims
  const along = (axis + dims.length) % dims.length
  const single = elementCount(scales.dims) === 1
  const sizes = dims.map((size, at) => {
    const isAxis = at === (codes.flipped ? 1 - along : along)
    return single ? size : blockSize ? (isAxis ? blockSize : 1) : isAxis ? 1 : size
  })
  const zeroPlaceOf = zeros && elementCount(zeros.dims) === 1 ? (): number => 0 : undefined
  const placeOf = single ? (): number => 0 : blockPlaces(dims, sizes)
  return { ...scaled(codes, { scales, zeros, placeOf, ...(zeroPlaceOf && { zeroPlaceOf }) }), bytes: undefined }
}

/** MatMulNBits keeps a column at a time, in blocks of packed codes, of which the last is padded. */
export function fromNBits(
  [codes, scales, zeros]: [GraphConstant, Weight, GraphConstant | undefined],
  { K, N, bits, blockSize }: Record<'K' | 'N' | 'bits' | 'blockSize', number>,
): GraphConstant {
  const unpacked = (weight: GraphConstant): Weight => ({
    ...weight,
    type: `uint${bits}`,
    read: weight.bytes && plainReader(`U${bits}`, weight.bytes),
  })
  const blocks = Math.ceil(K / blockSize)
  const zerosInColumn = (Math.ceil((blocks * bits) / 8) * 8) / bits
  const isPackedZero = zeros?.type === 'uint8'
  const padded = scaled(unpacked(codes), {
    scales,
    placeOf: (code) => Math.floor(code / blockSize),
    zero: 2 ** (bits - 1),
    zeros: isPackedZero ? unpacked(zeros) : zeros,
    zeroPlaceOf: (scale) => (isPackedZero ? Math.floor(scale / blocks) * zerosInColumn + (scale % blocks) : scale),
  })
  const read: Weight['read'] = (start, count) => {
    const all = {
      values: new Float64Array(count),
      steps: new Float64Array(count),
      scalePlaces: new Float64Array(count),
    }
    for (let done = 0; done < count;) {
      const [column, row] = [Math.floor((start + done) / K), (start + done) % K]
      const part = padded.read!(column * blocks * blockSize + row, Math.min(count - done, K - row))
      all.values.set(part.values, done)
      all.steps.set(part.steps, done)
      all.scalePlaces.set(part.scalePlaces!, done)
      done += part.values.length
    }
    return all
  }
  const columns = { name: codes.name, type: `${bits}-bit`, dims: [N, K], read: padded.read && read }
  return transposed({ ...columns, load: padded.load, stepRule: padded.stepRule })
}
