import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Backend } from '../backends/backend.ts'
import { type DeviceName, GPU_APIS, isDeviceName, requestFor } from '../backends/device.ts'
import { REPOSITORY } from '../backends/hub/name.ts'
import { llamaCpp } from '../backends/llama-cpp/index.ts'
import { llamaServer } from '../backends/llama-server/index.ts'
import { onnx } from '../backends/onnx/index.ts'
import { openaiCompatible } from '../backends/openai/index.ts'
import { python } from '../backends/python/index.ts'
import { transformersJs } from '../backends/transformers-js/index.ts'
import { GateInputError } from '../base/errors.ts'
import { printable } from '../base/text.ts'
import { showPath } from '../formats/files.ts'
import type { Flag } from './command.ts'
import { readPipelineName } from './pipeline-name.ts'

/** The flags that shape a backend, under their names on the command line. One that was not given is `undefined`. */
export interface BackendFlags {
  device?: DeviceName | undefined
  browser?: boolean | undefined
  'browser-entry'?: string | undefined
  tokenizer?: string | undefined
  /** The most tokens that an input may have. It is not a flag of its own, and every backend takes it. */
  contextSize?: number | undefined
  'compute-units'?: string | undefined
  preprocess?: string | undefined
  'gpu-memory-gb'?: number | undefined
  'no-4bit'?: boolean | undefined
}

/** How a test file would make a backend, less its name and its key. */
export interface BackendCall {
  factory:
    | 'openaiCompatible'
    | 'llamaServer'
    | 'onnx'
    | 'transformersJs'
    | 'llamaCpp'
    | 'python.coreml'
    | 'python.transformers'
  options: { model: string } & Record<string, unknown>
}

export interface ModelBackend {
  backend: Backend
  call: BackendCall
  /** The names of the flags that it honours. */
  honours: string[]
}

export const DEVICE_FLAG = {
  value: 'NAME',
  rule: isDeviceName,
  help: `cpu (default), gpu, ${GPU_APIS.join(', ')}`,
} satisfies Flag

const WEIGHTS_FILE = /\.(bin|pt|pth|safetensors|json|tflite|pb|h5)$/i

const FACTORIES: Record<BackendCall['factory'], (options: never) => Backend> = {
  openaiCompatible,
  llamaServer,
  onnx,
  transformersJs,
  llamaCpp,
  'python.coreml': python.coreml,
  'python.transformers': python.transformers,
}

/** The backend for a model, whose kind follows from its name. */
export function backendForModel(model: string, flags: BackendFlags, apiKey?: string): ModelBackend {
  const { honours, ...call } = callFor(model, flags)
  const own = call.factory === 'openaiCompatible' ? { apiKey } : { name: model }
  return { backend: FACTORIES[call.factory]({ ...call.options, ...own } as never), call, honours }
}

type HonouringCall = BackendCall & Pick<ModelBackend, 'honours'>

function callFor(model: string, flags: BackendFlags): HonouringCall {
  const { device, tokenizer, contextSize, preprocess } = flags
  const [, baseUrl, served = 'default'] = /^(https?:\/\/[^#]*)(?:#(.+)?)?$/i.exec(model) ?? []
  if (baseUrl)
    return {
      factory: 'openaiCompatible',
      options: { baseUrl, model: served, tokenizer, contextSize },
      honours: ['tokenizer'],
    }
  const common = { model, device, contextSize }
  const [, file, serverFlags = ''] = /^llama-server:(.+?\.gguf|[^#]+)(?:#(.*))?$/is.exec(model) ?? []
  if (file) {
    const args = serverFlags.match(/\S+/g) ?? []
    return { factory: 'llamaServer', options: { ...common, model: file, args }, honours: ['device'] }
  }
  const entry = flags['browser-entry']
  const browser = entry ? { entry } : flags.browser
  const pipeline = readPipelineName(model, contextSize)
  if (pipeline) {
    const options = { ...pipeline, device, browser }
    return { factory: 'transformersJs', options, honours: ['device', 'browser', 'browser-entry'] }
  }
  if (/\.(onnx|ort)$/i.test(model)) {
    const options = { ...common, tokenizer, browser }
    return { factory: 'onnx', options, honours: ['device', 'tokenizer', 'browser', 'browser-entry'] }
  }
  if (/\.gguf$/i.test(model)) return { factory: 'llamaCpp', options: common, honours: ['device'] }
  if (/\.(mlpackage|mlmodel)[\\/]?$/i.test(model)) {
    const computeUnits = flags['compute-units'] ?? 'all'
    const options = { model, computeUnits, tokenizer, length: contextSize, preprocess }
    return { factory: 'python.coreml', options, honours: ['compute-units', 'tokenizer', 'preprocess'] }
  }
  if (existsSync(join(model, 'config.json')) || (REPOSITORY.test(model) && !WEIGHTS_FILE.test(model)))
    return inPyTorch(common, flags)
  throw new GateInputError(
    `cannot tell what kind of model ${showPath(model)} is. Give a .onnx, .gguf or .mlpackage, or a Transformers folder or repository. A server is http://HOST/v1#MODEL.`,
  )
}

function inPyTorch(options: BackendCall['options'], flags: BackendFlags): HonouringCall {
  const factory = 'python.transformers'
  const { kind, api = process.platform === 'darwin' ? 'metal' : 'cuda' } = requestFor(flags.device ?? 'cpu')
  const gpuMemoryGb = flags['gpu-memory-gb']
  // Only `recall` gives a memory cap, and only its model loads in four bits.
  if (kind !== 'hardware' || api !== 'cuda' || gpuMemoryGb === undefined)
    return { factory, options, honours: ['device'] }
  const quantization = flags['no-4bit'] ? undefined : 'nf4'
  const honours = ['device', 'gpu-memory-gb', 'no-4bit']
  return { factory, options: { ...options, dtype: 'auto', gpuMemoryGb, quantization }, honours }
}

/** A flag that was given, and that none of the command's backends honours, is refused. */
export function refuseUnhonoured(flags: BackendFlags, ...models: Omit<ModelBackend, 'call'>[]): void {
  for (const [name, value] of Object.entries(flags)) {
    if (value === undefined || name === 'contextSize' || models.some(({ honours }) => honours.includes(name))) continue
    throw new GateInputError(
      `--${name} does not apply to ${models.map(({ backend }) => printable(backend.name, 200)).join(' or ')}`,
    )
  }
}
