// In a QDQ graph a name can stand for less than it does in the reference. The quantizer drops a Relu, gives its name to
// the Conv before it, and leaves the clipping to the QuantizeLinear that follows.
import { DATA_TYPES, type NodeProto } from '../../formats/onnx/schema.ts'
import { namedApart, reading, Wiring } from './wiring.ts'

export interface Regrouped {
  wiring: Wiring
  /** Values that are only another, rounded once more to its own grid. */
  repeats: Map<string, string>
}

/**
 * An equal graph, in which a quantized node's name is on its output after rounding, and each quantized node that reads
 * it rounds it again. Any node can then be fed the reference's values, or take its place, by names alone.
 */
export function regroupQdq(wiring: Wiring, inReference: (name: string) => boolean): Regrouped {
  const { producers, consumers, weights, model } = wiring
  const outputs = new Set(model.graph.output.map(({ name }) => name))
  const readers = (name: string, op: string): NodeProto[] | undefined => {
    const all = consumers.get(name)?.filter(({ opType }) => opType !== 'Shape')
    return !outputs.has(name) && all?.length && all.every(({ opType }) => opType === op) ? all : undefined
  }
  const isQuantized = ({ input, output }: NodeProto): boolean =>
    producers.get(input[0]!)?.opType === 'DequantizeLinear' &&
    input.every((name) => weights.get(name)?.dataType !== DATA_TYPES.FLOAT) &&
    output.every((name) => readers(name, 'QuantizeLinear'))

  const free = (name: string): string => (producers.has(name) ? free(`${name}_again`) : name)
  const changed = new Map<NodeProto, NodeProto>()
  const change = (node: NodeProto, edit: (now: NodeProto) => NodeProto): void =>
    void changed.set(node, edit(changed.get(node) ?? node))
  const added: NodeProto[] = []
  const repeats = new Map<string, string>()
  for (const node of wiring.nodes.filter(isQuantized)) {
    for (const name of node.output.filter(inReference)) {
      const [quantize, ...others] = readers(name, 'QuantizeLinear')!
      const back = readers(quantize!.output[0]!, 'DequantizeLinear')
      if (others.length > 0 || !back || [quantize!, ...back].some(({ output }) => inReference(output[0]!))) continue

      const [exact, rounded] = [free(`${name}_unrounded`), free(`${name}_rounded`)]
      const copy = (one: NodeProto, from: string, to: string): NodeProto => ({
        ...one,
        name: `${to}_${one.opType}`,
        input: one.input.with(0, from),
        output: [to],
      })
      change(node, (now) => ({ ...now, output: now.output.map((one) => (one === name ? exact : one)) }))
      added.push(copy(quantize!, exact, rounded), copy(back[0]!, rounded, name))
      for (const [again] of back.map(({ output }) => output)) {
        repeats.set(again!, name)
        for (const reader of consumers.get(again!) ?? [])
          if (!isQuantized(reader)) change(reader, (now) => reading(now, (one) => (one === again ? name : one)))
      }
    }
  }
  if (added.length === 0) return { wiring, repeats }
  const node = namedApart([...wiring.nodes.map((one) => changed.get(one) ?? one), ...added])
  return { wiring: new Wiring({ ...model, graph: { ...model.graph, node } }), repeats }
}
