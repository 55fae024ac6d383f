// onnxruntime-node's types list options that only the web build reads. A gate on one would compare a model with itself.
import { GateInputError } from '../../base/errors.ts'
import { given, unknownName } from '../../base/options.ts'
import { printable } from '../../base/text.ts'

export type Provider = string | { name: string; [option: string]: unknown }

/** What the binding reads for each provider. WebGPU refuses an unknown option by itself. */
const PROVIDER_OPTIONS: Record<string, string[] | 'checked'> = {
  cpu: [],
  cuda: ['deviceId'],
  tensorrt: ['deviceId'],
  dml: ['deviceId'],
  coreml: ['coreMlFlags'],
  qnn: ['backendType', 'backendPath', 'enableFp16Precision'],
  webgpu: 'checked',
}

export const SESSION_OPTIONS = [
  'enableCpuMemArena',
  'enableMemPattern',
  'enableProfiling',
  'epContextDataRead',
  'executionMode',
  'externalData',
  'extra',
  'graphOptimizationLevel',
  'interOpNumThreads',
  'intraOpNumThreads',
  'logId',
  'logSeverityLevel',
  'optimizedModelFilePath',
  'preferredOutputLocation',
  'profileFilePrefix',
]

export function providerName(provider: Provider): string {
  return typeof provider === 'string' ? provider : provider.name
}

export function refuseUnreadOptions(provider: Provider = 'cpu', sessionOptions: object = {}): void {
  refuseUnread('sessionOptions', sessionOptions, SESSION_OPTIONS)
  const { name, ...options } = typeof provider === 'string' ? { name: provider } : provider
  if (!Object.hasOwn(PROVIDER_OPTIONS, name)) {
    throw unknownName('onnx', 'execution provider', name, Object.keys(PROVIDER_OPTIONS))
  }
  const read = PROVIDER_OPTIONS[name]!
  if (read !== 'checked') refuseUnread('executionProvider', options, read, ` for ${name}`)
}

function refuseUnread(where: string, options: object, read: string[], scope = ''): void {
  const unread = Object.keys(given(options)).find((name) => !read.includes(name))
  if (unread === undefined) return
  const reads = read.length > 0 ? `only ${read.join(', ')}` : 'no option'
  const hint = /tf32/i.test(unread) ? '. NVIDIA_TF32_OVERRIDE=0 turns TF32 off' : ''
  throw new GateInputError(
    `onnx: ${where}.${printable(unread)} would have no effect, since onnxruntime-node reads ${reads}${scope}${hint}`,
  )
}
