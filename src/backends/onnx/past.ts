import { GateInputError } from '../../base/errors.ts'
import type { Tensor } from '../../base/tensor.ts'
import { printable } from '../../base/text.ts'
import type { Graph, Port } from './graph.ts'

/** A decoder's key-value cache, by input name, and the number of tokens that it holds. */
export interface Past {
  tensors: Record<string, Tensor>
  length: number
}

// The cross-attention of an encoder-decoder is not such a cache.
export const isPast = ({ name }: Port): boolean => /^past(_key_values|_key|_value)?[._]\d+(?!.*encoder)/.test(name)

/** For each input of the cache, the output that feeds it next. Nothing, unless the graph gives them all back. */
export function presentsOf({ inputs, outputs }: Graph): Map<string, string> | undefined {
  const pairs = inputs.filter(isPast).map(({ name }): [string, string | undefined] => {
    const spellings = [name.replace(/^past(_key_values)?/, 'present'), name.replace(/^past/, 'present')]
    return [name, spellings.find((spelling) => outputs.some((output) => output.name === spelling))]
  })
  return pairs.length > 0 && pairs.every(([, present]) => present) ? new Map(pairs as [string, string][]) : undefined
}

/** A cache that holds no token. Sizes that the graph leaves free come from config.json. */
export function emptyPast({ name, shape }: Port, batch: number, config: Record<string, unknown>): Tensor {
  const refuse = (cause: string): Error =>
    new GateInputError(
      `onnx: cannot start the cache ${printable(name)} [${printable(shape.join(', '), 100)}]: ${cause}`,
    )
  const free = [...shape.keys()].filter((axis) => typeof shape[axis] === 'string')
  const named = free.find((axis) => /past|seq|len/i.test(shape[axis] as string))
  const tokenAxis = named ?? free.findLast((axis) => axis > 0 && axis < shape.length - 1)
  if (tokenAxis === undefined) throw refuse('it has no free axis for the tokens. Feed it through run().')

  const heads = Number(config.num_attention_heads ?? config.n_head)
  const dims = shape.map((size, axis) => {
    if (typeof size === 'number') return size
    if (axis === tokenAxis) return 0
    // BLOOM folds its heads into the batch.
    if (axis === free[0] && (axis === 0 || /batch/.test(size))) return /head/.test(size) ? batch * heads : batch
    if (axis < shape.length - 2) return Number(config.num_key_value_heads ?? heads)
    return Number(config.head_dim ?? Number(config.hidden_size ?? config.n_embd) / heads)
  })
  if (!dims.every(Number.isInteger)) throw refuse('config.json does not give the number and the size of its heads')
  return { data: [], dims }
}
