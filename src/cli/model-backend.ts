import type { Backend } from '../backends/backend.ts'
import { type DeviceName, GPU_APIS, isDeviceName } from '../backends/device.ts'
import { llamaCpp } from '../backends/llama-cpp/index.ts'
import type { LlamaCppOptions } from '../backends/llama-cpp/options.ts'
import { onnx } from '../backends/onnx/index.ts'
import { GateInputError } from '../compare/errors.ts'
import { printable } from '../compare/text.ts'
import { showPath } from '../formats/files.ts'
import type { Flag } from './command.ts'

/** The flags that shape a backend, under their names on the command line. One that was not given is `undefined`. */
export interface BackendFlags {
  device?: DeviceName | undefined
  tokenizer?: string | undefined
  /** The most tokens that an input may have. It is not a flag of its own, and every backend takes it. */
  contextSize?: number | undefined
  'compute-units'?: string | undefined
  'gpu-memory-gb'?: number | undefined
  'no-4bit'?: boolean | undefined
}

export interface ModelBackend {
  backend: Backend
  /** The names of the flags that it honours. */
  honours: string[]
}

export const DEVICE_FLAG = {
  value: 'NAME',
  rule: isDeviceName,
  help: `cpu (default), gpu, ${GPU_APIS.join(', ')}`,
} satisfies Flag

/** The backend for a model, whose kind follows from its name. */
export function backendForModel(model: string, flags: BackendFlags): ModelBackend {
  const { device, tokenizer, contextSize } = flags
  const common = { model, name: model, device, contextSize }
  if (/\.(onnx|ort)$/i.test(model)) return { backend: onnx({ ...common, tokenizer }), honours: ['device', 'tokenizer'] }
  if (/\.gguf$/i.test(model)) return { backend: llamaCpp(common as LlamaCppOptions), honours: ['device'] }
  throw new GateInputError(`cannot tell what kind of model ${showPath(model)} is`)
}

/** A flag that was given, and that none of the command's backends honours, is refused. */
export function refuseUnhonoured(flags: BackendFlags, ...models: ModelBackend[]): void {
  for (const [name, value] of Object.entries(flags)) {
    if (value === undefined || name === 'contextSize' || models.some(({ honours }) => honours.includes(name))) continue
    throw new GateInputError(
      `--${name} does not apply to ${models.map(({ backend }) => printable(backend.name, 200)).join(' or ')}`,
    )
  }
}
