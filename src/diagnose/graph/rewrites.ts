// The graphs that the search runs. Each is an ordinary model, so any runtime can run it.
import type { Port } from '../../backends/onnx/graph.ts'
import type { OnnxModel } from '../../formats/onnx/read.ts'
import type { NodeProto } from '../../formats/onnx/schema.ts'
import { valueInfo } from '../../formats/onnx/write.ts'
import type { BySide } from '../../tasks/task.ts'
import { castNode, newNode, readsOf, Wiring, withGraph } from './wiring.ts'

/** The type that each side gives to a value that both name. */
export type SharedValues = Map<string, BySide<string>>

export const ownName = (name: string): string => `${name}#own`
export const fedName = (name: string): string => `${name}#fed`

const untyped = (name: string): { name: string; metadataProps: [] } => ({ name, metadataProps: [] })

const writingOwn = (node: NodeProto, isCut: (name: string) => boolean): NodeProto => ({
  ...node,
  output: node.output.map((name) => (isCut(name) ? ownName(name) : name)),
})

/** The model, with these values as outputs too. */
export function exposing({ model }: Wiring, names: Iterable<string>): OnnxModel {
  const already = new Set(model.graph.output.map(({ name }) => name))
  const more = [...new Set(names)].filter((name) => !already.has(name))
  return { ...model, graph: { ...model.graph, output: [...model.graph.output, ...more.map(untyped)] } }
}

/**
 * Some of the candidate's nodes, cut apart at every shared value. Each reads `fedName` of such a value, in the
 * reference's type, and writes `ownName`. One run then shows what each makes of the reference's values.
 */
export function cutApart({ model }: Wiring, nodes: NodeProto[], outputs: string[], shared: SharedValues): OnnxModel {
  const read = new Set(nodes.flatMap(readsOf))
  const fed = [...shared].filter(([name]) => read.has(name))
  return withGraph(model, {
    node: [
      ...fed.map(([name, { candidate }]) => castNode(fedName(name), name, candidate)),
      ...nodes.map((node) => writingOwn(node, (name) => shared.has(name))),
    ],
    input: [
      ...model.graph.input.filter(({ name }) => read.has(name!)),
      ...fed.map(([name, { reference }]) => valueInfo({ name: fedName(name), type: reference })),
    ],
    output: outputs.map((name) => untyped(ownName(name))),
    valueInfo: [],
  })
}

/** The types to which `shiftable` can add. */
export const canShift = (type: string): boolean => /^(float(16|32|64)|int(32|64)|bool)$/.test(type)

/** The reference, with a float32 input under `fedName` that is added to each of these values. A scalar 0 leaves one as it is. */
export function shiftable({ model, nodes }: Wiring, names: string[], shared: SharedValues): OnnxModel {
  const shifted = new Set(names)
  const shift = (name: string): NodeProto[] => {
    const type = shared.get(name)!.reference
    const typed = `${name}#shift`
    return [
      castNode(fedName(name), typed, type),
      newNode(type === 'bool' ? 'Xor' : 'Add', [ownName(name), typed], name),
    ]
  }
  return withGraph(model, {
    node: nodes.flatMap((node) => [
      writingOwn(node, (name) => shifted.has(name)),
      ...node.output.filter((name) => shifted.has(name)).flatMap(shift),
    ]),
    input: [...model.graph.input, ...names.map((name) => valueInfo({ name: fedName(name), type: 'float32' }))],
  })
}

/**
 * The graph in two. `head` computes all that does not depend on `names`. `tail` reads the head's outputs, whose types only
 * a runtime knows. There are no halves when either would be empty.
 */
export function splitAt(wiring: Wiring, names: string[]): { head: OnnxModel; tail(fed: Port[]): Wiring } | undefined {
  const { model, producers, varying } = wiring
  const later = new Set(names)
  for (const node of wiring.nodes)
    if ([...readsOf(node), ...node.output].some((name) => later.has(name)))
      for (const name of node.output) later.add(name)
  const isEarlier = (name: string): boolean => producers.has(name) && varying.has(name) && !later.has(name)

  const output = model.graph.output.filter(({ name }) => !isEarlier(name!))
  const node = wiring.upstream(
    output.map(({ name }) => name!),
    isEarlier,
  )
  const read = new Set(node.flatMap(readsOf))
  const between = [...new Set([...read, ...model.graph.output.map(({ name }) => name!)])].filter(isEarlier)
  if (between.length === 0 || node.length === 0) return undefined
  return {
    head: withGraph(model, { node: wiring.upstream(between), output: between.map(untyped) }),
    tail(fed) {
      const input = fed.filter(({ name }) => read.has(name)).map(({ name, type }) => valueInfo({ name, type }))
      return new Wiring(withGraph(model, { node, input: [...model.graph.input, ...input], output, valueInfo: [] }))
    },
  }
}
