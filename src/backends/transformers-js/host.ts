import type { BackendIdentity, OpenContext } from '../backend.ts'
import type { Device } from '../device.ts'
import type { Pipeline } from './pipeline.ts'

/** A model whose files are all on this machine. */
export interface PipelineLaunch {
  task: string
  /** Absolute. */
  folder: string
  /** The files of its identity, relative to `folder`. */
  files: string[]
  /** For `pipeline()`. The host adds the device and the threads. */
  options: Record<string, unknown>
  /** Runs each of the pipeline's graphs on a made-up input, for a host that must see a run to prove its device. */
  trial(pipeline: Pipeline): Promise<unknown>
}

export interface Hosted {
  pipeline: Pipeline
  /** As measured. */
  device: Device
  close(): Promise<void>
}

/** Where a pipeline runs: in this process, or in a browser. */
export interface Host {
  /** It loads nothing, and works where the packages are not installed. */
  runtime(): Promise<Pick<BackendIdentity, 'runtime' | 'versions'>>
  open(launch: PipelineLaunch, context: OpenContext): Promise<Hosted>
}
