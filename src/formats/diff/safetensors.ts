import { elementCount } from '../../base/tensor.ts'
import type { Model } from '../model/model.ts'
import { blockPlaces, type OpenFiles, plainReader, scaled, type Weight } from './weight.ts'
import type { WeightPair } from './weights.ts'

/** Transformers computes these on loading, and some of its versions save them. */
const COMPUTED = /(^|\.)(position_ids|rotary_emb\.inv_freq|attn\.masked_bias)$/
/** What quantizers store beside a layer's weight. */
const COMPANION =
  /\.(weight_(scale(_inv|_2)?|zero_point|shape|g_idx|format|global_scale)|(input|output|k|v)_(scale|zero_point)|qzeros|scales|biases|g_idx|SCB|weight\.\w+(\.\w+)?)$/
const PACKED = /\.(qweight|weight_packed)$/
const EMBEDDINGS = /(^|\.)(embed_tokens|wte|word_embeddings|shared)\.weight$/

/** The tensors in pairs. A quantized one stands with its scales for the weight that it replaces. */
export function pairSafetensors(reference: Model, candidate: Model, files: OpenFiles, tied: boolean): WeightPair[] {
  const [ours, theirs] = [weightsOf(reference, files), weightsOf(candidate, files)]
  const find = (weights: Map<string, Weight>, name: string): Weight | undefined =>
    weights.get(name) ??
    (tied && name === 'lm_head.weight' ? [...weights.values()].find((one) => EMBEDDINGS.test(one.name)) : undefined)
  return Array.from(new Set([...ours.keys(), ...theirs.keys()]), (where) => {
    const [a, b] = [find(ours, where), find(theirs, where)]
    // A packed weight does not have the shape of what it holds.
    if (a && b && (!a.read || !b.read)) return { where, reference: a, candidate: { ...b, dims: a.dims } }
    return { where, reference: a, candidate: b }
  })
}

function weightsOf({ tensors }: Model, files: OpenFiles): Map<string, Weight> {
  const stored = new Map<string, Weight>(
    tensors.map(({ name, type, dims, path, offset }) => [
      name,
      { name, type, dims, isCodes: /^[IU]8$/.test(type), read: plainReader(type, files.from(path, offset)) },
    ]),
  )
  const isQuantized = (weight: Weight | undefined): boolean => weight !== undefined && !/^B?F\d\d$/.test(weight.type)
  const weights = new Map<string, Weight>()
  for (const [name, weight] of stored) {
    const layer = name.replace(COMPANION, '')
    const owners = ['weight', 'qweight', 'weight_packed'].map((end) => stored.get(`${layer}.${end}`))
    if (COMPUTED.test(name) || (layer !== name && owners.some(isQuantized))) continue
    if (PACKED.test(name)) weights.set(name.replace(PACKED, '.weight'), packedWeight(weight))
    else weights.set(name, name.endsWith('.weight') && isQuantized(weight) ? withScales(weight, stored) : weight)
  }
  return weights
}

const packedWeight = (weight: Weight): Weight => ({ ...weight, type: `packed ${weight.type}`, read: undefined })

function withScales(codes: Weight, stored: Map<string, Weight>): Weight {
  const { name, type, dims } = codes
  const beside = (end: string): Weight | undefined => stored.get(name.replace(/weight$/, end))
  const scales = beside('weight_scale') ?? beside('weight_scale_inv')
  if (!scales) return ['scales', 'SCB', 'weight.absmax'].some(beside) ? packedWeight(codes) : codes
  if (!/^(I8|F8_)/.test(type) || !scales.type.includes('F')) return packedWeight(codes)
  const single = elementCount(scales.dims) === 1
  const sizes = dims.map((size, axis) => blockSize(size, single ? 1 : (scales.dims[axis] ?? 1)))
  return scaled(codes, { scales, zeros: beside('weight_zero_point'), placeOf: blockPlaces(dims, sizes) })
}

/** The last block may be short, and its size is then a power of two. */
function blockSize(size: number, blocks: number): number {
  return size % blocks === 0 ? size / blocks : 2 ** Math.ceil(Math.log2(size / blocks))
}
