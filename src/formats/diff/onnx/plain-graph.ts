import { malformed } from '../../model/model.ts'
import type { OnnxFile } from '../../onnx/read.ts'
import type { AttributeProto, GraphProto, NodeProto } from '../../onnx/schema.ts'
import { typeName } from '../../onnx/tensors.ts'
import type { OpenFiles } from '../weight.ts'
import { constantOf } from './constants.ts'
import type { GraphOperand, PlainNode } from './plain-node.ts'
import { unquantize } from './unquantize.ts'
import { CodeWiring } from './wiring.ts'

/** A graph as it was before quantization, as far as its nodes show that. */
export interface PlainGraph {
  /** By name: the graph's outputs, and those of its functions. */
  outputs: Map<string, GraphOperand>
  /** Those on which an output depends, in the file's order. */
  nodes: PlainNode[]
  /** Its activations have fixed ranges. */
  isCalibrated: boolean
  wiring: CodeWiring
}

type Scope = (name: string) => GraphOperand | undefined
type GraphBody = Pick<GraphProto, 'node' | 'initializer' | 'sparseInitializer'>

export function plainGraph({ path, model }: OnnxFile, files: OpenFiles): PlainGraph {
  let order = 0
  let isCalibrated = false
  const wiring = new CodeWiring()

  function scopeOf(graph: GraphBody, inputs: [name: string, as: string][], outer?: Scope): Scope {
    const known = new Map<string, GraphOperand | undefined>(inputs.map(([name, input]) => [name, { input }]))
    for (const tensor of graph.initializer)
      known.set(tensor.name ?? '', { constant: constantOf(tensor.name ?? '', tensor, path, files) })
    for (const { values, dims } of graph.sparseInitializer)
      known.set(values?.name ?? '', { constant: { name: values?.name ?? '', type: 'sparse', dims: dims.map(Number) } })
    const makers = new Map(graph.node.flatMap((node) => node.output.map((name) => [name, node])))
    const started = new Set<NodeProto>()

    // Converters append their nodes in any order.
    const find: Scope = (name) => {
      if (name === '' || known.has(name)) return known.get(name)
      const maker = makers.get(name)
      if (!maker) return outer?.(name) ?? { input: name }
      if (started.has(maker)) throw malformed(path, 'its graph has a cycle')
      started.add(maker)
      isCalibrated ||= maker.opType === 'QuantizeLinear'
      const made = unquantize(plainNode(maker, find), wiring)
      for (const [port, output] of maker.output.entries()) if (output) known.set(output, made(port))
      return known.get(name)
    }
    for (const name of makers.keys()) find(name)
    return find
  }

  function plainNode(node: NodeProto, find: Scope): PlainNode {
    const inputs = node.input.map(find)
    const attributes: PlainNode['attributes'] = {}
    for (const attribute of node.attribute.toSorted((a, b) => ((a.name ?? '') < (b.name ?? '') ? -1 : 1))) {
      const { name = '', t, g } = attribute
      if (t) inputs.push({ constant: constantOf(node.output[0] ?? name, t, path, files) })
      else if (!g) attributes[name] = valueOf(attribute)
      else {
        // What a subgraph gives counts among the node's inputs, so that one walk covers both.
        const own = g.input.map((input, at): [string, string] => [input.name ?? '', `input ${at} of ${name}`])
        const inner = scopeOf(g, own, find)
        inputs.push(...g.output.map((output) => inner(output.name ?? '')))
      }
    }
    return {
      name: node.name ?? '',
      op: node.opType ?? '',
      output: node.output[0] ?? '',
      moreOutputs: node.output.slice(1),
      attributes,
      inputs,
      order: order++,
    }
  }

  const main = scopeOf(
    model.graph,
    model.graph.input.map(({ name = '' }) => [name, name]),
  )
  const outputs = new Map(model.graph.output.map(({ name = '' }) => [name, main(name) ?? { input: name }]))
  for (const { name, node, input, output } of model.functions) {
    const own = input.map((one, at): [string, string] => [one, `input ${at}`])
    const inner = scopeOf({ node, initializer: [], sparseInitializer: [] }, own)
    for (const [at, one] of output.entries()) outputs.set(`${at} of function ${name}`, inner(one) ?? { input: one })
  }

  const nodes = new Set([...outputs.values()].flatMap(({ node }) => node ?? []))
  for (const { inputs } of nodes) for (const input of inputs) if (input?.node) nodes.add(input.node)
  return { outputs, nodes: [...nodes].sort((a, b) => a.order - b.order), isCalibrated, wiring }
}

function valueOf({ name, f, i, s, floats, ints, strings, refAttrName, type }: AttributeProto): unknown {
  const text = (bytes: Uint8Array): string => Buffer.from(bytes).toString()
  if (refAttrName) return `@${refAttrName}`
  if (name === 'to') return typeName(Number(i))
  if (s) return text(s)
  const list = [floats, ints.map(Number), strings.map(text)].find(({ length }) => length > 0)
  // A writer may leave out a number that is 0.
  return list ?? f ?? (i === undefined ? (type === 1 || type === 2 ? 0 : undefined) : Number(i))
}
