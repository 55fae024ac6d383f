import type * as KINDS from '../../kinds/index.ts'
import type { Backend } from '../../backends/backend.ts'
import type { Device } from '../../backends/device.ts'
import type { Kind } from '../../kinds/kind.ts'

/** What made the outputs. A failure says how it differs from what made the baseline. */
export interface MadeBy {
  /** Gives the model's files, the runtime and the settings. */
  backend?: Backend
  /** A file or a folder to hash, as a path or an `hf:` name. */
  model?: string
  runtime?: string
  /** As an open backend reports it, or a name. */
  device?: Device | string | undefined
}

export interface CommonOptions {
  /** Default: the backend that the test opened with the `model` fixture, if it opened just one. */
  madeBy?: Backend | MadeBy
  /** The largest baseline that may be written. Default 8 MiB. */
  maxBytes?: number
}

type OptionsOf<Module> = Module extends { kind: Kind<infer _Value, infer _Measure, infer Options> } ? Options : never

/** A kind's name, with its limits. */
export type BaselineOptions = CommonOptions &
  { [Name in keyof typeof KINDS]: { kind: Name } & OptionsOf<(typeof KINDS)[Name]> }[keyof typeof KINDS]

/** Where a verdict's baseline is, and what became of it. */
export interface BaselineUse {
  /** Its name within the test file's baseline folder. */
  file: string
  /** Only `compared` checked anything. `updated` was written under `-u`, and passes. */
  status: 'compared' | 'missing' | 'written' | 'updated'
}
