import type { Backend } from '../backend.ts'
import type { Device } from '../device.ts'
import type { Graph } from './graph.ts'

/** All that the search for a node, and a repair, need of a backend that runs an ONNX file. */
export interface GraphSide {
  /** The local path of its model. `release` removes what had to be gathered for it. */
  fetch(signal: AbortSignal): Promise<{ path: string; release(): Promise<void> }>
  /** Its settings that decide how a graph is computed. Two sides with equal ones, on one device, compute alike. */
  engine: Record<string, unknown>
  /** Loads any graph as this side loads its own, on the device on which a gate found it. */
  load(path: string, device: Device | null): Promise<Graph>
  /**
   * This side's tokenizer, pooling and labels around another graph, which stays the caller's to release. With
   * `inOnePass`, a decoder reads a text at once.
   */
  around(graph: Graph, inOnePass?: boolean): Backend
  /** This side on another file, with the tokenizer and the config files of its own. */
  withFile(path: string): Backend
}

// Registered, since Vitest can load this package twice. It is on `open`, so that a wrapper which changes what the
// backend does is not taken for the backend.
const SIDE = Symbol.for('vitest-model-gates.graph-side')

export function withGraphSide(backend: Backend, side: GraphSide): Backend {
  Object.assign(Reflect.get(backend, 'open'), { [SIDE]: side })
  return backend
}

export function graphSideOf(backend: Backend): GraphSide | undefined {
  return (Reflect.get(backend, 'open') as { [SIDE]?: GraphSide })[SIDE]
}
