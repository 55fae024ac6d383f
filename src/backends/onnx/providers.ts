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

// Shape arithmetic stays on the CPU by design. These are the operators that do a model's work.
export const HEAVY_OPERATOR =
  /MatMul|Gemm|Conv|Attention|LSTM|GRU|RNN|Einsum|MoE|DeltaNet|TreeEnsemble|SVM|Linear(Classifier|Regressor)/

/** The API that WebGPU runs on, by which `GPU_API` may also name it. */
export const UNDER_WEBGPU: Record<string, string> = { linux: 'vulkan', darwin: 'metal' }

export function providerName(provider: Provider): string {
  return typeof provider === 'string' ? provider : provider.name
}

export function isCpuProvider(provider: Provider): boolean {
  return ['cpu', 'wasm'].includes(providerName(provider))
}

export function refuseUnreadOptions(provider: Provider = 'cpu', sessionOptions: object = {}): void {
  refuseUnread('onnx: sessionOptions', sessionOptions, SESSION_OPTIONS, 'onnxruntime-node')
  const { name, ...options } = typeof provider === 'string' ? { name: provider } : provider
  if (!Object.hasOwn(PROVIDER_OPTIONS, name)) {
    throw unknownName('onnx', 'execution provider', name, Object.keys(PROVIDER_OPTIONS))
  }
  const read = PROVIDER_OPTIONS[name]!
  if (read !== 'checked') refuseUnread('onnx: executionProvider', options, read, 'onnxruntime-node', ` for ${name}`)
}

export function refuseUnread(where: string, options: object, read: string[], reader: string, scope = ''): void {
  const unread = Object.keys(given(options)).find((name) => !read.includes(name))
  if (unread === undefined) return
  const reads = read.length > 0 ? `only ${read.join(', ')}` : 'no option'
  const hint = /tf32/i.test(unread) ? '. NVIDIA_TF32_OVERRIDE=0 turns TF32 off' : ''
  throw new GateInputError(
    `${where}.${printable(unread)} would have no effect, since ${reader} reads ${reads}${scope}${hint}`,
  )
}
