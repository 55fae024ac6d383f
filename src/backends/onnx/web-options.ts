// onnxruntime-web ignores what it does not read, as onnxruntime-node does, and reads other options.
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkValue, given, is, rule, unknownName } from '../../base/options.ts'
import { RUNTIME } from '../browser/options.ts'
import { type Provider, refuseUnread } from './providers.ts'

/** A file of weights: its path, or the graph's name for it with a path or the bytes. */
export type ExternalData = string | { path: string; data: string | Uint8Array }

const SESSION_OPTIONS = [
  'enableCpuMemArena',
  'enableMemPattern',
  'executionMode',
  'externalData',
  'extra',
  'freeDimensionOverrides',
  'graphOptimizationLevel',
  'logId',
  'logSeverityLevel',
  'logVerbosityLevel',
]

/** The default import and `/all` have the older WebGPU provider, which is written in JavaScript. */
const JSEP_OPTIONS = ['preferredLayout']
const WEBGPU_OPTIONS = [
  ...JSEP_OPTIONS,
  'forceCpuNodeNames',
  'validationMode',
  'enableMatmulFp32Accumulation',
  ...['storage', 'uniform', 'queryResolve', 'default'].map((buffer) => `${buffer}BufferCacheMode`),
]

const isExternalData = rule(
  'a path, or { path, data } with a path or a Uint8Array as data',
  (one) =>
    typeof one === 'string' ||
    (isRecord(one) && typeof one.path === 'string' && (typeof one.data === 'string' || one.data instanceof Uint8Array)),
)

/** `where` names the session options, as in "onnx: sessionOptions". */
export function refuseUnreadInPage(where: string, sessionOptions: Record<string, unknown> = {}): void {
  const { intraOpNumThreads, externalData } = sessionOptions
  if (intraOpNumThreads !== undefined)
    throw new GateInputError(`${where}.intraOpNumThreads has no effect in a browser. Give threads`)
  refuseUnread(where, sessionOptions, SESSION_OPTIONS, RUNTIME)
  if (externalData !== undefined) checkValue(`${where}.externalData`, externalData, is.listOf(isExternalData))
}

export function checkWebProvider(entry: string, provider: Provider = 'wasm'): void {
  const { name, ...options } = typeof provider === 'string' ? { name: provider } : provider
  const read = new Map([
    ['wasm', []],
    ['cpu', []],
    ['webgpu', /\/(webgpu|jspi)$/.test(entry) ? WEBGPU_OPTIONS : JSEP_OPTIONS],
  ])
  if (!read.has(name)) throw unknownName('onnx in a browser', 'execution provider', name, [...read.keys()])
  refuseUnread('onnx: executionProvider', options, read.get(name)!, entry, ` for ${name}`)
}

const NOT_ON_GPU: Record<string, string> = {
  enableMemPattern: 'the runtime turns it off',
  logSeverityLevel: 'the log proves the device',
}

export function refuseUnreadOnGpu(where: string, sessionOptions: object = {}): void {
  const name = Object.keys(given(sessionOptions)).find((one) => Object.hasOwn(NOT_ON_GPU, one))
  if (name) throw new GateInputError(`${where}.${name} cannot be given on WebGPU, where ${NOT_ON_GPU[name]}`)
}
