// Which preset suits two models, from how their files store the weights.
import { openGguf } from '../../backends/gguf-file.ts'
import { resolveModelFile } from '../../backends/model-file.ts'
import { transformersJs } from '../../backends/transformers-js/index.ts'
import { sum } from '../../base/statistics.ts'
import { elementCount } from '../../base/tensor.ts'
import { ggmlType } from '../../formats/gguf/types.ts'
import { withModelFile } from '../../formats/model/bytes.ts'
import { tensorsIn } from '../../formats/onnx/codec.ts'
import { readOutline } from '../../formats/onnx/read.ts'
import { bitsOf, dimsOf, typeName } from '../../formats/onnx/tensors.ts'
import type { Preset } from '../../tasks/presets.ts'
import type { BackendCall } from '../model-backend.ts'

interface StoredMatrix {
  type: string
  bits: number
  weights: number
}

// An int8 graph keeps its large embedding table in float32, so the commonest type would not do.
const LEAST_SHARE = 0.1

/** In doubt it is the stricter one, since a red gate gets looked at and a green one does not. */
export async function presetFor(
  reference: BackendCall,
  candidate: BackendCall,
  signal: AbortSignal,
): Promise<{ preset: Preset; why: string }> {
  const own = coarsestType(await matricesOf(candidate, signal))
  if (!own) return { preset: 'port', why: 'the candidate has no file that shows it to be quantized' }
  const theirs = coarsestType(await matricesOf(reference, signal))
  if (own.type === theirs?.type) return { preset: 'port', why: `both models store their weights as ${own.type}` }
  const coarser = theirs && theirs.bits < own.bits ? { ...theirs, side: 'reference' } : { ...own, side: 'candidate' }
  return {
    preset: coarser.bits > 12 ? 'port' : coarser.bits > 6.5 ? '8-bit' : '4-bit',
    why: `the ${coarser.side} stores its weights as ${coarser.type}`,
  }
}

function coarsestType(matrices: StoredMatrix[]): StoredMatrix | undefined {
  const least = LEAST_SHARE * sum(matrices.map(({ weights }) => weights))
  let seen = 0
  return matrices.toSorted((one, other) => one.bits - other.bits).find(({ weights }) => (seen += weights) >= least)
}

async function matricesOf({ factory, options }: BackendCall, signal: AbortSignal): Promise<StoredMatrix[]> {
  const { model } = options
  if (factory === 'llamaCpp' || factory === 'llamaServer') return ggufMatrices(model, signal)
  const { files = factory === 'onnx' ? [model] : [] } =
    factory === 'transformersJs' ? await transformersJs(options as never).identity!() : {}
  const graphs = files.filter((file) => /\.onnx$/i.test(file))
  return (await Promise.all(graphs.map(async (file) => onnxMatrices(await resolveModelFile(file, signal))))).flat()
}

async function ggufMatrices(model: string, signal: AbortSignal): Promise<StoredMatrix[]> {
  return (await openGguf(model, signal)).tensors.flatMap(({ type, dims }) => {
    const block = dims.length > 1 && ggmlType(type)
    return block ? { type, bits: (8 * block.blockBytes) / block.blockElements, weights: elementCount(dims) } : []
  })
}

async function onnxMatrices(path: string): Promise<StoredMatrix[]> {
  const model = await withModelFile(path, readOutline)
  // These operators pack several weights into each uint8.
  const packed = new Map(
    model.graph.node
      .filter(({ opType }) => opType === 'MatMulNBits' || opType === 'MatMulBnb4')
      .map(({ input, attribute }) => [input[1], Number(attribute.find(({ name }) => name === 'bits')?.i ?? 4)]),
  )
  return [...tensorsIn('ModelProto', model)].flatMap((tensor) => {
    const [dims, bits, inByte] = [dimsOf(tensor), bitsOf(tensor), packed.get(tensor.name)]
    if (inByte) return { type: `${inByte}-bit blocks`, bits: inByte, weights: (elementCount(dims) * 8) / inByte }
    const type = typeName(tensor.dataType)
    return bits && dims.length > 1 && type !== 'bool' ? { type, bits, weights: elementCount(dims) } : []
  })
}
