import type { Backend } from '../backends/backend.ts'
import type { DeviceName } from '../backends/device.ts'
import { GateInputError } from '../compare/errors.ts'
import { showPath } from '../formats/files.ts'

/** The flags that shape a backend, under their names on the command line. One that was not given is `undefined`. */
export interface BackendFlags {
  device?: DeviceName | undefined
  tokenizer?: string | undefined
  /** The longest input that the command will send, in tokens. It is a hint, not a flag. */
  contextSize?: number | undefined
  'compute-units'?: string | undefined
  'gpu-memory-gb'?: number | undefined
  'no-4bit'?: boolean | undefined
}

/** The backend for a model, whose kind follows from its name, and the flags that this backend honours. */
export function backendForModel(model: string, _flags: BackendFlags): { backend: Backend; honours: string[] } {
  throw new GateInputError(`cannot tell what kind of model ${showPath(model)} is`)
}

/** A flag that was given, and that none of the command's backends honours, is refused. */
export function refuseUnhonoured(flags: BackendFlags, ...models: { backend: Backend; honours: string[] }[]): void {
  for (const [name, value] of Object.entries(flags)) {
    if (value === undefined || name === 'contextSize' || models.some(({ honours }) => honours.includes(name))) continue
    throw new GateInputError(`--${name} does not apply to ${models.map(({ backend }) => backend.name).join(' or ')}`)
  }
}
