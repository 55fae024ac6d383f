// Graphs that stand in for a backend's own, so that the gate can judge what one part of the candidate does.
import type { Graph, Port } from '../../backends/onnx/graph.ts'
import { sum } from '../../base/statistics.ts'
import type { Tensor } from '../../base/tensor.ts'
import { STORAGE } from '../../formats/tensors/elements.ts'
import { fingerprintOf } from '../../gates/engine/fingerprint.ts'
import type { Feeds } from '../../tasks/tensors/ports.ts'
import type { GraphPair, PairedGraph } from '../graph/pair.ts'
import type { GraphPart } from '../graph/parts.ts'
import { canShift, cutApart, exposing, fedName, ownName, shiftable, splitAt } from '../graph/rewrites.ts'
import { shiftOf, TensorDrift } from './drift.ts'

export interface PartDrift {
  added: TensorDrift
  reached: TensorDrift
}

export interface HybridGraph {
  /** It has the candidate's output for whichever part is `taken` at the time of a run. */
  taking(taken: () => GraphPart | undefined): Graph
  release(): Promise<void>
}

const MAX_KEPT_BYTES = 2 ** 29
const NO_SHIFT: Tensor = { data: Float32Array.of(0), dims: [], type: 'float32' }

/** Runs a graph on those of the feeds that it takes. */
const runOn = (graph: Graph, feeds: Feeds, outputs?: string[]): Promise<Feeds> =>
  graph.run(Object.fromEntries(graph.inputs.flatMap(({ name }) => (feeds[name] ? [[name, feeds[name]]] : []))), outputs)

/** Tensors by the digest of the input that gave them, as far as there is room. */
class KeptFeeds extends Map<string, Feeds> {
  #room = MAX_KEPT_BYTES

  keep(digest: string, tensors: Feeds): Feeds {
    if (!this.has(digest)) this.#room -= sum(Object.values(tensors).map(({ data }) => 4 * data.length))
    if (this.#room >= 0) this.set(digest, tensors)
    return tensors
  }
}

/** The candidate's parts, beside the whole reference. */
export class PartBench {
  /** Why the parts could not run on the reference's values. */
  obstacle: unknown
  readonly #pair: GraphPair
  readonly #parts: GraphPart[]
  readonly #graphs: { reference: Graph; cut: Graph }
  readonly #shifts = new KeptFeeds()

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
      const shifts: Feeds = {}
      for (const [{ outputs }, drift] of drifts) {
        for (const name of outputs) {
          drift.reached.add(values[name]!, reached[name]!)
          const shift = own && drift.added.add(values[name]!, own[ownName(name)]!)
          if (shift) shifts[name] = (shift.data as Float32Array).every((gap) => gap === 0) ? NO_SHIFT : shift
        }
      }
      this.#shifts.keep(fingerprintOf(feeds).digest, shifts)
      return reached
    })
    return { graph, drifts }
  }

  canTry({ outputs }: GraphPart): boolean {
    return outputs.every((name) => canShift(this.#pair.shared.get(name)!.reference))
  }

  /**
   * The reference, able to take the candidate's output for any one of these parts. With `split`, what comes before them
   * all is computed once for each input.
   */
  async hybrid(parts: GraphPart[], ports: PairedGraph, split = false): Promise<HybridGraph> {
    const { reference, shared } = this.#pair
    const names = parts.flatMap(({ outputs }) => outputs)
    const halves = split ? splitAt(reference.wiring, names) : undefined
    const head = halves && (await reference.load(halves.head))
    if (head?.outputs.some(({ type }) => !(type in STORAGE)))
      return head.release().then(() => this.hybrid(parts, ports))

    const graph = await reference.load(shiftable(halves?.tail(head!.outputs) ?? reference.wiring, names, shared))
    const unshifted = Object.fromEntries(names.map((name) => [fedName(name), NO_SHIFT]))
    const earlier = new KeptFeeds()
    return {
      taking: (taken) =>
        standIn(this.#pair, ports, async (feeds, outputs) => {
          const [part, { digest }] = [taken(), fingerprintOf(feeds)]
          const before = head ? (earlier.get(digest) ?? earlier.keep(digest, await runOn(head, feeds))) : {}
          const shifts = part && (await this.#shiftsOf(part, feeds, digest))
          const rest = outputs.filter((name) => !(name in before))
          if (rest.length === 0) return before
          return { ...before, ...(await runOn(graph, { ...feeds, ...before, ...unshifted, ...shifts }, rest)) }
        }),
      release: () => graph.release().then(() => head?.release()),
    }
  }

  async #shiftsOf({ outputs }: GraphPart, feeds: Feeds, digest: string): Promise<Feeds> {
    const kept = this.#shifts.get(digest)
    const fresh = kept ? undefined : await this.#run(feeds)
    const shiftFor = (name: string): Tensor => {
      const shift = kept ? kept[name] : fresh!.own && shiftOf(fresh!.values[name]!, fresh!.own[ownName(name)]!)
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
