import type { OnnxModel } from '../../formats/onnx/read.ts'
import { ATTRIBUTE_TYPES, type GraphProto, type NodeProto } from '../../formats/onnx/schema.ts'
import { type OnnxTensor, typeId } from '../../formats/onnx/tensors.ts'

const subgraphsOf = ({ attribute }: NodeProto): GraphProto[] => attribute.flatMap(({ g, graphs }) => g ?? graphs)

export const hasSubgraphs = (node: NodeProto): boolean => subgraphsOf(node).length > 0

/** The node, and all within its subgraphs. */
export const withInner = (node: NodeProto): NodeProto[] => [
  node,
  ...subgraphsOf(node).flatMap((graph) => graph.node.flatMap(withInner)),
]

function ownNames({ input, initializer, sparseInitializer, node }: GraphProto): Set<string | undefined> {
  const named = [...input, ...initializer, ...sparseInitializer.flatMap(({ values }) => values ?? [])]
  return new Set([...named.map(({ name }) => name), ...node.flatMap(({ output }) => output)])
}

/** Its inputs, and the outer values that its subgraphs read without listing them. */
export function readsOf(node: NodeProto): string[] {
  const captured = subgraphsOf(node).flatMap((graph) => {
    const own = ownNames(graph)
    return [...graph.node.flatMap(readsOf), ...graph.output.map(({ name }) => name!)].filter((name) => !own.has(name))
  })
  return [...node.input.filter(Boolean), ...captured]
}

/** A copy that reads other names, in its subgraphs too. */
export function reading(node: NodeProto, rename: (name: string) => string): NodeProto {
  const inGraph = (graph: GraphProto): GraphProto => {
    const own = ownNames(graph)
    const outer = (name: string): string => (own.has(name) ? name : rename(name))
    return {
      ...graph,
      node: graph.node.map((inner) => reading(inner, outer)),
      output: graph.output.map((one) => ({ ...one, name: outer(one.name!) })),
    }
  }
  return {
    ...node,
    input: node.input.map((name) => name && rename(name)),
    attribute: node.attribute.map((one) => ({ ...one, g: one.g && inGraph(one.g), graphs: one.graphs.map(inGraph) })),
  }
}

export function newNode(opType: string, input: string[], output: string): NodeProto {
  return {
    opType,
    input,
    output: [output],
    name: `${output}_${opType}`,
    attribute: [],
    metadataProps: [],
    deviceConfigurations: [],
  }
}

export function castNode(input: string, output: string, type: string): NodeProto {
  const lists = { floats: [], ints: [], strings: [], tensors: [], graphs: [], typeProtos: [], sparseTensors: [] }
  const to = { ...lists, name: 'to', i: typeId(type), type: ATTRIBUTE_TYPES.INT }
  return { ...newNode('Cast', [input], output), attribute: [to] }
}

/** What makes and what reads each value of a model's main graph. */
export class Wiring {
  readonly model: OnnxModel
  /** In an order in which they can run, which a file's own need not be. */
  readonly nodes: NodeProto[]
  /** Without the weights, which older files list as inputs too. */
  readonly inputs: Set<string>
  readonly weights: Map<string, OnnxTensor>
  readonly producers = new Map<string, NodeProto>()
  readonly consumers = new Map<string, NodeProto[]>()
  /** The values that depend on an input. */
  readonly varying: Set<string>

  constructor(model: OnnxModel) {
    const { node: nodes, initializer, input } = model.graph
    this.model = model
    this.weights = new Map(initializer.map((one) => [one.name!, one]))
    this.inputs = new Set(input.map(({ name }) => name!).filter((name) => !this.weights.has(name)))
    for (const node of nodes) {
      for (const name of node.output) if (name) this.producers.set(name, node)
      for (const name of new Set(readsOf(node))) this.consumers.set(name, [...(this.consumers.get(name) ?? []), node])
    }
    this.nodes = this.upstream(nodes.flatMap(({ output }) => output))
    this.varying = new Set(this.inputs)
    for (const node of this.nodes)
      if (readsOf(node).some((name) => this.varying.has(name))) for (const name of node.output) this.varying.add(name)
  }

  /** The nodes that compute `names`, each after those that it reads, back to the values at which `stopsAt` holds. */
  upstream(names: string[], stopsAt: (name: string) => boolean = () => false): NodeProto[] {
    const [entered, sorted] = [new Set<NodeProto>(), new Set<NodeProto>()]
    const producersOf = (some: string[]): NodeProto[] =>
      some.flatMap((name) => this.producers.get(name) ?? []).reverse()
    // A graph can be deeper than the call stack.
    const stack = producersOf(names)
    while (stack.length > 0) {
      const node = stack.at(-1)!
      if (entered.has(node)) sorted.add(stack.pop()!)
      else {
        entered.add(node)
        stack.push(...producersOf(readsOf(node).filter((name) => !stopsAt(name))).filter((one) => !entered.has(one)))
      }
    }
    return [...sorted]
  }
}

/** The model with this graph's parts, less the weights, inputs and declared types that its nodes have no use for. */
export function withGraph(model: OnnxModel, parts: Partial<GraphProto>): OnnxModel {
  const graph = { ...model.graph, ...parts }
  const used = new Set([...graph.node.flatMap(readsOf), ...graph.output.map(({ name }) => name)])
  const weights = new Set(graph.initializer.map(({ name }) => name))
  return {
    ...model,
    graph: {
      ...graph,
      node: namedApart(graph.node),
      initializer: graph.initializer.filter(({ name }) => used.has(name)),
      sparseInitializer: graph.sparseInitializer.filter(({ values }) => used.has(values?.name)),
      input: graph.input.filter(({ name }) => used.has(name) || !weights.has(name)),
      valueInfo: graph.valueInfo.filter(({ name }) => used.has(name)),
    },
  }
}

/** The runtime refuses two nodes of one name. The first keeps it. */
export function namedApart(nodes: NodeProto[]): NodeProto[] {
  const taken = new Set<string | undefined>()
  return nodes.map((node) => {
    let { name } = node
    while (name && taken.has(name)) name = `${name}_again`
    taken.add(name)
    return name === node.name ? node : { ...node, name }
  })
}
