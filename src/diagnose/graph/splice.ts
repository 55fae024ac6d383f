import type { OnnxModel } from '../../formats/onnx/read.ts'
import type { NodeProto } from '../../formats/onnx/schema.ts'
import type { GraphPair } from './pair.ts'
import type { GraphPart } from './parts.ts'
import { castNode, reading, Wiring, withGraph } from './wiring.ts'

/** From this version on, a weight need not be listed as an input. */
const FREE_WEIGHTS_IR = 4

/** The candidate, with these parts as the reference has them. Its inputs and outputs stay as they are. */
export function splice({ reference, candidate, shared, repeats }: GraphPair, restored: GraphPart[]): OnnxModel {
  const [theirs, ours] = [reference.wiring, candidate.wiring]
  const taken = new Set(restored.flatMap(({ outputs }) => outputs))
  const typesOf = (name: string): (string | undefined)[] =>
    shared.has(name)
      ? [shared.get(name)!.reference, shared.get(name)!.candidate]
      : [reference, candidate].map(({ inputs }) => inputs.find((one) => one.name === name)?.type)
  const isCommon = (name: string): boolean => shared.has(name) || theirs.inputs.has(name)
  const isRetyped = (name: string): boolean => new Set(typesOf(name)).size > 1

  // A common value keeps its name in the candidate's type. The reference's nodes have another for it in their own.
  const inUse = new Set([...ours.producers.keys(), ...ours.weights.keys(), ...ours.nodes.map(({ name }) => name)])
  const free = (name: string): string => (inUse.has(name) ? free(`${name}_restored`) : name)
  const apart = (name: string): string => free(`${name}_restored`)
  const renamed = (name: string): string => (!isCommon(name) ? free(name) : isRetyped(name) ? apart(name) : name)

  const casts = [...shared.keys(), ...theirs.inputs].filter(isRetyped).flatMap((name) => {
    const [theirType, ourType] = typesOf(name)
    if (!theirType || !ourType) return []
    return taken.has(name) ? castNode(apart(name), name, ourType) : castNode(name, apart(name), theirType)
  })
  const brought = [...new Set(restored.flatMap(({ nodes }) => nodes.reference))].map((node): NodeProto => ({
    ...reading(node, renamed),
    output: node.output.map(
      (name) => name && (shared.has(name) && !taken.has(name) ? free(`${name}_spare`) : renamed(name)),
    ),
  }))
  const once = (name: string): string =>
    repeats.has(name) && !taken.has(repeats.get(name)!) ? repeats.get(name)! : name
  const kept = ours.nodes.map((node): NodeProto => ({
    ...reading(node, once),
    output: node.output.map((name) => (taken.has(name) ? free(`${name}_replaced`) : name)),
  }))

  const [base, other] = [ours.model, theirs.model]
  const graph = {
    ...base.graph,
    node: [...kept, ...brought, ...casts],
    initializer: [
      ...base.graph.initializer,
      ...other.graph.initializer.map((one) => ({ ...one, name: free(one.name!) })),
    ],
    sparseInitializer: [...base.graph.sparseInitializer, ...other.graph.sparseInitializer].filter(
      firstBy(({ values }) => values?.name),
    ),
  }
  const node = new Wiring({ ...base, graph }).upstream(graph.output.map(({ name }) => name!))
  return {
    ...withGraph(base, { ...graph, node }),
    irVersion: Math.max(Number(base.irVersion), Number(other.irVersion), FREE_WEIGHTS_IR),
    opsetImport: [...base.opsetImport, ...other.opsetImport].filter(firstBy(({ domain }) => domain || 'ai.onnx')),
    functions: [...other.functions, ...base.functions].filter(
      firstBy(({ domain, name, overload }) => [domain, name, overload].join()),
    ),
  }
}

function firstBy<T>(keyOf: (item: T) => unknown): (item: T, at: number, all: T[]) => boolean {
  return (item, at, all) => all.findIndex((one) => keyOf(one) === keyOf(item)) === at
}
