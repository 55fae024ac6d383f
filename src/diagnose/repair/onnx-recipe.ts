import { listNames } from '../../base/text.ts'
import { DATA_TYPES, type NodeProto } from '../../formats/onnx/schema.ts'
import type { GraphPair } from '../graph/pair.ts'
import type { GraphPart } from '../graph/parts.ts'
import type { Recipe } from './format.ts'

const QUANTIZED = /[Qq]uantize|Integer|NBits|QLinear|QGemm|QAttention|Bnb4/

const isQuantized = (nodes: NodeProto[]): boolean => nodes.some(({ opType = '' }) => QUANTIZED.test(opType))

/** The candidate has it quantized, or in float16. */
export function isConverted({ candidate, shared }: GraphPair, { nodes, inputs, outputs }: GraphPart): boolean {
  const isHalf = (name: string): boolean => candidate.wiring.weights.get(name)?.dataType === DATA_TYPES.FLOAT16
  return (
    isQuantized(nodes.candidate) ||
    [...inputs, ...outputs].some((name) => shared.get(name)!.reference !== shared.get(name)!.candidate) ||
    nodes.candidate.some(({ input }) => input.some(isHalf))
  )
}

/** The argument for ONNX Runtime's quantizers, or for its converter to float16, and what that cannot say. */
export function onnxRecipe(pair: GraphPair, restored: GraphPart[]): { recipe: Recipe; notes: string[] } {
  const { reference, candidate } = pair
  const converted = restored.filter((part) => isConverted(pair, part))
  const nodes = [...new Set(converted.flatMap((part) => part.nodes.reference))].filter(({ output }) =>
    output.some((name) => reference.wiring.varying.has(name)),
  )

  // quantize_dynamic turns each Gemm into a MatMul of another name before it reads the list.
  const splitsGemm = candidate.wiring.nodes.some(({ opType }) => opType === 'DynamicQuantizeLinear')
  const values = nodes.flatMap(({ name, opType }) =>
    name ? [name, ...(splitsGemm && opType === 'Gemm' ? [`${name}_MatMul`] : [])] : [],
  )
  const halves = converted.length > 0 && !isQuantized(candidate.wiring.nodes)
  const option = halves ? 'node_block_list' : 'nodes_to_exclude'

  const nameless = nodes.filter(({ name }) => !name).map(({ output }) => output[0]!)
  const others = restored.filter((part) => !converted.includes(part)).map(({ name }) => name)
  const notes = [
    nameless.length > 0 && `the recipe lacks the nodes that have no name, which give ${listNames(nameless)}`,
    others.length > 0 &&
      `nodes were restored that differ otherwise than by quantization, which the recipe cannot say: ${listNames(others)}`,
  ]
  return {
    recipe: { option, values, text: `${option}=[${values.map((name) => JSON.stringify(name)).join(', ')}]` },
    notes: notes.filter((note) => note !== false),
  }
}
