// Two graphs of one model name most values alike. Between those values lie the parts that can be compared or swapped.
import { sum } from '../../base/statistics.ts'
import type { NodeProto } from '../../formats/onnx/schema.ts'
import { rawByteLength } from '../../formats/onnx/tensors.ts'
import type { BySide } from '../../tasks/task.ts'
import { areAlike, type Formula, formulaOf } from './alike.ts'
import type { SharedValues } from './rewrites.ts'
import { readsOf, type Wiring } from './wiring.ts'

export interface GraphPart {
  /** Of its main node in the reference. */
  name: string
  op: string
  nodes: BySide<NodeProto[]>
  /** The shared values that the candidate's nodes read, and those that both sides' write. */
  inputs: string[]
  outputs: string[]
  /** The names of its constants, on either side. */
  weights: string[]
  /** The reference's constants less the candidate's. */
  bytes: number
  /** In an operator, an attribute, a type or a weight. */
  differs: boolean
}

export const DOES_THE_WORK = /MatMul|Gemm|Conv|Attention|LSTM|GRU|Einsum/
/** A quantizer folds these into the node before them. */
const CLIPS = /^(Relu|Clip)$/

/** In the reference's order, which is also that of `shared`. */
export async function partsOf(sides: BySide<Wiring>, shared: SharedValues): Promise<GraphPart[]> {
  const { reference, candidate } = sides
  // A function's body and an operator's meaning are not in a node.
  const context = ({ model }: Wiring, { domain = '', opType }: NodeProto): unknown =>
    model.functions.find((one) => one.name === opType && (one.domain ?? '') === domain) && model.functions
  const parts: GraphPart[] = []
  const taken = new Set<string>()
  for (const first of shared.keys()) {
    if (taken.has(first)) continue
    // A node's outputs stay together.
    const together = new Set([first])
    for (const name of together)
      for (const side of [reference, candidate])
        for (const sibling of side.producers.get(name)!.output) if (shared.has(sibling)) together.add(sibling)
    const outputs = [...together]
    for (const name of outputs) taken.add(name)

    const [theirs, ours] = [reference, candidate].map((side) => {
      const nodes = side.upstream(outputs, (name) => shared.has(name))
      const formula = formulaOf(side, nodes, outputs)
      formula.text += JSON.stringify(nodes.flatMap((node) => context(side, node) ?? []))
      return { nodes, formula }
    }) as [{ nodes: NodeProto[]; formula: Formula }, { nodes: NodeProto[]; formula: Formula }]
    const inputs = [...new Set(ours.nodes.flatMap(readsOf))].filter((name) => shared.has(name))
    const retyped = [...inputs, ...outputs].some((name) => new Set(Object.values(shared.get(name)!)).size > 1)
    const main =
      theirs.nodes.findLast(({ opType = '' }) => DOES_THE_WORK.test(opType)) ??
      theirs.nodes.findLast(({ opType, output }) => !CLIPS.test(opType!) && reference.varying.has(output[0]!)) ??
      theirs.nodes.at(-1)!
    parts.push({
      name: main.name || main.output[0]!,
      op: main.opType ?? '',
      nodes: { reference: theirs.nodes, candidate: ours.nodes },
      inputs,
      outputs,
      weights: [...new Set([theirs, ours].flatMap(({ formula }) => formula.constants.map(([name]) => name)))],
      bytes: bytesOf(theirs.formula) - bytesOf(ours.formula),
      differs: retyped || !(await areAlike(theirs.formula, ours.formula)),
    })
  }
  return parts
}

const bytesOf = ({ constants }: Formula): number =>
  sum(Array.from(new Map(constants).values(), (tensor) => rawByteLength(tensor) ?? 0))
