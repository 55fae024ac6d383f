import type { PlainGraph } from './plain-graph.ts'
import { baseName, type Coding, type GraphOperand, type PlainNode } from './plain-node.ts'

/** The candidate's node for each of the reference's. */
export class NodePairs {
  readonly partners = new Map<PlainNode, PlainNode>()
  /** Those of the reference's that were paired by a name, and not by their place. */
  readonly named = new Set<PlainNode>()
  /** Activations that a quantizer has folded into a fixed range, each with that range's coding. */
  readonly folded = new Map<PlainNode, Coding>()
  readonly taken = new Set<PlainNode>()

  constructor(reference: PlainGraph, candidate: PlainGraph) {
    this.#pairBy(reference, candidate, ({ name, op }) => name && `${op} ${baseName(name)}`)
    this.#pairBy(reference, candidate, ({ name }) => baseName(name))
    this.#pairBy(reference, candidate, ({ output, op }) => `${op} ${output}`)
    // Two exports may number their nodes alike, and mean others by the numbers.
    const crossed = [...this.partners].filter(([ours, theirs]) =>
      ours.inputs.some((input, at) => {
        const [node, other] = [input?.node, theirs.inputs[at]?.node]
        return node && other && this.partners.has(node) && this.taken.has(other) && this.partners.get(node) !== other
      }),
    )
    if (crossed.length > Math.max(4, this.partners.size / 4)) for (const all of [this.partners, this.taken]) all.clear()
    for (const node of this.partners.keys()) this.named.add(node)

    for (const [name, output] of reference.outputs) this.#follow(output, candidate.outputs.get(name))
    // The map grows as it is walked.
    for (const [ours, theirs] of this.partners)
      for (const [at, input] of ours.inputs.entries()) this.#follow(input, theirs.inputs[at])
  }

  /** Both, past an activation that only one of them has kept. */
  aligned(ours: GraphOperand | undefined, theirs: GraphOperand | undefined): (GraphOperand | undefined)[] {
    const past = (one: GraphOperand | undefined, other: GraphOperand | undefined): GraphOperand | undefined => {
      const { node } = one ?? {}
      if (!node || !other?.clamped || !['Relu', 'Clip'].includes(node.op) || other.node?.op === node.op) return one
      this.folded.set(node, other.clamped)
      return node.inputs[0]
    }
    return [past(ours, theirs), past(theirs, ours)]
  }

  #follow(...operands: [GraphOperand | undefined, GraphOperand | undefined]): void {
    const [ours, theirs] = this.aligned(...operands).map((operand) => operand?.node)
    if (!ours || !theirs || this.partners.has(ours) || this.taken.has(theirs)) return
    if (ours.op === theirs.op || ours.inputs.length === theirs.inputs.length) this.#pair(ours, theirs)
    // One side may have a node more.
    else if (theirs.inputs[0]?.node?.op === ours.op) this.#follow({ node: ours }, theirs.inputs[0])
    else if (ours.inputs[0]?.node?.op === theirs.op) this.#follow(ours.inputs[0], { node: theirs })
  }

  #pairBy(reference: PlainGraph, candidate: PlainGraph, keyOf: (node: PlainNode) => string): void {
    const unique = (nodes: PlainNode[]): Map<string, PlainNode | undefined> => {
      const byKey = new Map<string, PlainNode | undefined>()
      for (const node of nodes) byKey.set(keyOf(node), byKey.has(keyOf(node)) ? undefined : node)
      return byKey
    }
    const theirs = unique(candidate.nodes.filter((node) => !this.taken.has(node)))
    for (const [key, node] of unique(reference.nodes.filter((one) => !this.partners.has(one))))
      if (key && node && theirs.get(key)) this.#pair(node, theirs.get(key)!)
  }

  #pair(ours: PlainNode, theirs: PlainNode): void {
    this.partners.set(ours, theirs)
    this.taken.add(theirs)
  }
}
