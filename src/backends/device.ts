import { GateInputError } from '../base/errors.ts'
import { is, type Rule } from '../base/options.ts'
import { listNames, printable } from '../base/text.ts'

export const GPU_APIS = ['cuda', 'vulkan', 'metal', 'webgpu', 'coreml', 'dml'] as const
export type GpuApi = (typeof GPU_APIS)[number]

/** What a backend's `device` option takes. `gpu` leaves the choice of API to `GPU_API` or to the runtime. */
export type DeviceName = 'cpu' | 'gpu' | GpuApi
export const isDeviceName: Rule = is.oneOf('cpu', 'gpu', ...GPU_APIS)

/** Where a backend is asked to run. */
export interface DeviceRequest {
  kind: 'hardware' | 'software' | 'cpu'
  api?: string
}

/** Where a backend really runs. */
export interface Device extends DeviceRequest {
  name: string
  /** What was not as asked, or could not be proven. A gate's notes repeat it. */
  note?: string
}

export const GPU_SKIP_NOTE = 'GPU tests are opt-in: run them with GPU_TEST=1'

/** The name under which the plugin provides `gpuSettings()` to a page, which has no environment. */
export const GPU_SETTINGS = 'modelGatesGpu'

/** Reads `GPU_TEST`, `GPU_DEVICE` and `GPU_API`. A value that is not understood is an error, never a skip. */
export function gpuSettings(env: NodeJS.ProcessEnv = process.env): { enabled: boolean; request: DeviceRequest } {
  const enabled = readChoice('GPU_TEST', ['0', '1'], env) === '1'
  const kind = readChoice('GPU_DEVICE', ['hardware', 'software', 'cpu'], env) ?? 'hardware'
  const api = readChoice('GPU_API', GPU_APIS, env)
  return { enabled, request: api && kind !== 'cpu' ? { kind, api } : { kind } }
}

/** The value of an environment variable that takes one of a few words. Empty counts as unset. */
export function readChoice<const T extends string>(
  variable: string,
  allowed: readonly T[],
  env: NodeJS.ProcessEnv = process.env,
): T | undefined {
  const value = env[variable]?.trim()
  if (!value) return undefined
  if (allowed.includes(value as T)) return value as T
  throw new GateInputError(`${variable}=${printable(value)} is not understood. It takes ${allowed.join(', ')}.`)
}

export function requestFor(name: DeviceName, settings: typeof gpuSettings = gpuSettings): DeviceRequest {
  if (name === 'cpu') return { kind: 'cpu' }
  const { request } = settings()
  return name === 'gpu' || request.kind === 'cpu' ? request : { kind: request.kind, api: name }
}

const RASTERISER = /llvmpipe|lavapipe|swiftshader|softpipe|basic render|\bwarp\b/i
// A guest cannot see what its host puts behind one of these.
const VIRTUAL_ADAPTER =
  /paravirtual|\(virtual\)|vmware|virtualbox|parallels|hyper-v|virtio|virgl|vmwgfx|vboxvideo|\bqxl\b/i

/** Tells a real GPU from a rasteriser on the CPU and from a virtual machine's adapter, by the name that its driver gives. */
export function gpuKind(name: string): 'hardware' | 'software' {
  return RASTERISER.test(name) || VIRTUAL_ADAPTER.test(name) ? 'software' : 'hardware'
}

/** With cards of several kinds, naming one could let `requireDevice` pass on another. `remedy` can hide the others. */
export function amongCards(
  cards: string[],
  remedy: string,
  name = 'one of several GPUs',
): Pick<Device, 'name' | 'note'> {
  const kinds = [...new Set(cards)]
  if (kinds.length <= 1) return { name: kinds[0] ?? name }
  return { name, note: `it may have run on any of ${listNames(kinds)}. Choose one with ${remedy}` }
}

export function withNote(device: Device, ...notes: (string | false | undefined)[]): Device {
  const note = [device.note, ...notes].filter(Boolean).join('; ')
  return note ? { ...device, note } : device
}

export function describeDevice({ kind, api, name }: Device): string {
  return `${printable(name, 80)} (${api ? `${kind}, ${printable(api)}` : kind})`
}

/** For an error, where no gate's notes follow to say why a device is not the one that was wanted. */
export function explainDevice(device: Device): string {
  return describeDevice(device) + (typeof device.note === 'string' ? `: ${printable(device.note, 600)}` : '')
}

/** What keeps a release from resting on these devices. Without `wantsGpu`, the CPU is as good as hardware. */
export function offHardware(devices: Device[], wantsGpu: boolean): string | undefined {
  const device = devices.find(({ kind }) => (wantsGpu ? kind !== 'hardware' : kind === 'software'))
  return device && `ran on ${describeDevice(device)}, not on a hardware GPU`
}

/** The one message for a GPU that was asked for and not found. `found` says what there was. */
export function noGpuError(request: DeviceRequest, found: string): Error {
  const wanted = `${request.kind} ${request.api ? `${request.api} ` : ''}GPU`
  const software =
    '  GPU_TEST=1 GPU_DEVICE=software  runs the Vulkan and WebGPU code on a software device, such as lavapipe'
  return new Error(
    [
      `A ${wanted} was asked for, but ${found}.`,
      ...(request.api === 'cuda' ? [] : [software]),
      '  GPU_TEST=1 GPU_DEVICE=cpu       runs on the CPU on purpose',
    ].join('\n'),
  )
}

/** Throws unless the measured device is the kind of GPU that was asked for, so that a fallback never passes. */
export function proveDevice(backend: string, request: DeviceRequest, device: Device | undefined): void {
  if (request.kind === 'cpu') return
  if (!device)
    throw noGpuError(request, `${printable(backend)} does not report a device, so nothing proves that it used one`)
  if (device.kind !== request.kind || (request.api !== undefined && device.api !== request.api)) {
    throw noGpuError(request, `${printable(backend)} ran on ${explainDevice(device)}`)
  }
}
