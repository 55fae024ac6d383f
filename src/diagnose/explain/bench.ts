// Graphs that stand in for a backend's own, so that the gate can judge what one part of the candidate does.
import type { Graph, Port } from '../../backends/onnx/graph.ts'
import { sum } from '../../base/statistics.ts'
import type { Tensor } from '../../base/tensor.ts'
import { fingerprintOf } from '../../gates/engine/fingerprint.ts'
import type { Feeds } from '../../tasks/tensors/ports.ts'
import type { GraphPair, PairedGraph } from '../graph/pair.ts'
import type { GraphPart } from '../graph/parts.ts'
import { canShift, cutApart, exposing, fedName, ownName, shiftable } from '../graph/rewrites.ts'
import { shiftOf, TensorDrift } from './drift.ts'

export interface PartDrift {
  added: TensorDrift
  reached: TensorDrift
}

const MAX_KEPT_BYTES = 2 ** 29
const NO_SHIFT: Tensor = { data: Float32Array.of(0), dims: [], type: 'float32' }

/** Runs a graph on those of the feeds that it takes. */
const runOn = (graph: Graph, feeds: Feeds, outputs?: string[]): Promise<Feeds> =>
  graph.run(Object.fromEntries(graph.inputs.flatMap(({ name }) => (feeds[name] ? [[name, feeds[name]]] : []))), outputs)

/** The candidate's parts, beside the whole reference. */
export class PartBench {
  /** Why the parts could not run on the reference's values. */
  obstacle: unknown
  readonly #pair: GraphPair
  readonly #parts: GraphPart[]
  readonly #graphs: { reference: Graph; cut: Graph }
  readonly #shifts = new Map<string, Map<string, Tensor | undefined>>()
  #room = MAX_KEPT_BYTES

  /** The values at which these parts start and end. */
  static edgesOf(parts: GraphPart[]): string[] {
    return [...new Set(parts.flatMap(({ inputs, outputs }) => [...inputs, ...outputs]))]
  }

  static async open(pair: GraphPair, parts: GraphPart[]): Promise<PartBench> {
    const { reference, candidate, shared } = pair
    const nodes = [...new Set(parts.flatMap((part) => part.nodes.candidate))]
    const outputs = parts.flatMap((part) => part.outputs)
    return new PartBench(pair, parts, {
      reference: await reference.load(exposing(reference.wiring, PartBench.edgesOf(parts))),
      cut: await candidate.load(cutApart(candidate.wiring, nodes, outputs, shared)),
    })
  }

  private constructor(pair: GraphPair, parts: GraphPart[], graphs: { reference: Graph; cut: Graph }) {
    this.#pair = pair
    this.#parts = parts
    this.#graphs = graphs
  }

  /** The exposed candidate. While `watching` gives true, each run adds to the drift of every part. */
  observing(
    exposed: Graph,
    ports: PairedGraph,
    watching: () => boolean,
  ): { graph: Graph; drifts: Map<GraphPart, PartDrift> } {
    const drifts = new Map(this.#parts.map((part) => [part, { added: new TensorDrift(), reached: new TensorDrift() }]))
    const graph = standIn(this.#pair, ports, async (feeds) => {
      const reached = await runOn(exposed, feeds)
      if (!watching()) return reached
      const { values, own } = await this.#run(feeds)
      const shifts = new Map<string, Tensor | undefined>()
      for (const [{ outputs }, drift] of drifts) {
        for (const name of outputs) {
          drift.reached.add(values[name]!, reached[name]!)
          const shift = own && drift.added.add(values[name]!, own[ownName(name)]!)
          shifts.set(name, shift && (shift.data as Float32Array).every((gap) => gap === 0) ? NO_SHIFT : shift)
        }
      }
      this.#room -= sum(Array.from(shifts.values(), (shift) => 4 * (shift?.data.length ?? 0)))
      if (this.#room >= 0) this.#shifts.set(fingerprintOf(feeds).digest, shifts)
      return reached
    })
    return { graph, drifts }
  }

  canTry({ outputs }: GraphPart): boolean {
    return outputs.every((name) => canShift(this.#pair.shared.get(name)!.reference))
  }

  /** Gives the reference with the candidate's outputs for whichever of these parts is `taken` at the time. */
  async hybrids(parts: GraphPart[], ports: PairedGraph): Promise<(taken: () => GraphPart | undefined) => Graph> {
    const { reference, shared } = this.#pair
    const names = parts.flatMap(({ outputs }) => outputs)
    const graph = await reference.load(shiftable(reference.wiring, names, shared))
    const unshifted = Object.fromEntries(names.map((name) => [fedName(name), NO_SHIFT]))
    return (taken) =>
      standIn(this.#pair, ports, async (feeds, outputs) => {
        const part = taken()
        return runOn(graph, { ...feeds, ...unshifted, ...(part && (await this.#shiftsOf(part, feeds))) }, outputs)
      })
  }

  async #shiftsOf({ outputs }: GraphPart, feeds: Feeds): Promise<Feeds> {
    const kept = this.#shifts.get(fingerprintOf(feeds).digest)
    const fresh = kept ? undefined : await this.#run(feeds)
    const shiftFor = (name: string): Tensor => {
      const shift = kept ? kept.get(name) : fresh!.own && shiftOf(fresh!.values[name]!, fresh!.own[ownName(name)]!)
      if (!shift) throw new Error(`${name} does not have the reference's shape`)
      return shift
    }
    return Object.fromEntries(outputs.map((name) => [fedName(name), shiftFor(name)]))
  }

  async #run(feeds: Feeds): Promise<{ values: Feeds; own: Feeds | undefined }> {
    const values = await runOn(this.#graphs.reference, feeds)
    const fed = Object.fromEntries(Object.entries(values).map(([name, value]) => [fedName(name), value]))
    const own = await runOn(this.#graphs.cut, { ...feeds, ...fed }).catch(
      (error: unknown) => void (this.obstacle ??= error),
    )
    return { values, own }
  }
}

/** A graph with the inputs of `ports`, and those of its outputs that both sides have. */
export function standIn(
  pair: GraphPair,
  ports: PairedGraph,
  run: (feeds: Feeds, outputs: string[]) => Promise<Feeds>,
): Graph {
  const isCommon = ({ name }: Port): boolean =>
    [pair.reference, pair.candidate].every(({ outputs }) => outputs.some((one) => one.name === name))
  const outputs = ports.outputs.filter(isCommon)
  return {
    inputs: ports.inputs,
    outputs,
    async run(feeds, names = outputs.map(({ name }) => name)) {
      const all = await run(feeds, names)
      return Object.fromEntries(names.map((name) => [name, all[name]!]))
    },
    endProfiling() {},
    release: async () => {},
  }
}

/** A loaded graph, under the ports of a side. It computes every output, so that none is optimised away. */
export const fitted = (pair: GraphPair, ports: PairedGraph, graph: Graph): Graph =>
  standIn(pair, ports, (feeds) => runOn(graph, feeds))
