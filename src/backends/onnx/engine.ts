import { runtimeVersion } from '../../formats/peer.ts'
import type { BackendIdentity, OpenContext } from '../backend.ts'
import type { Device } from '../device.ts'
import type { Graph } from './graph.ts'
import type { OnnxOptions } from './options.ts'
import { loadAsOn, loadOnDevice } from './placement.ts'

/** What computes a graph: ONNX Runtime in this process, or in a page. All else is the same for both. */
export interface GraphEngine {
  /** Loads a model where it is asked for, and measures where it runs. */
  open(path: string, context: OpenContext): Promise<{ graph: Graph; device: Device }>
  /** Loads a graph that was made from a model, on the device where `open` found that model to run. */
  loadAsOn(path: string, device: Device | null): Promise<Graph>
  /** Until its result is called, the graphs of `loadAsOn` may share what is slow to start. */
  hold?(signal: AbortSignal): () => Promise<void>
  /** Those of a browser that decide the outputs. */
  settings?: Record<string, unknown>
  versions(): Promise<Pick<BackendIdentity, 'runtime' | 'versions'>>
}

export const nodeEngine = (options: OnnxOptions): GraphEngine => ({
  open: (path, { device }) => loadOnDevice(path, device, options),
  loadAsOn: (path, device) => loadAsOn(path, device, options),
  versions: async () => runtimeVersion('onnxruntime-node'),
})
