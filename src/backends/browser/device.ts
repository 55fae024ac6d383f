// The device of a page: asked for before a model loads, and measured after.
import { listNames } from '../../base/text.ts'
import { cpuDevice } from '../cpu.ts'
import { type Device, type DeviceRequest, explainDevice, noGpuError, withNote } from '../device.ts'
import { HEAVY_OPERATOR, UNDER_WEBGPU } from '../onnx/providers.ts'
import { type AdapterFacts, adapterKind } from '../webgpu-adapter.ts'
import type { Placement } from './page/runtime.ts'
import type { Tab } from './tab.ts'

export function deviceOf(adapter: AdapterFacts, request: DeviceRequest): Device {
  return { kind: adapterKind(adapter), api: request.api ?? 'webgpu', name: adapter.name }
}

/** `entry` is the import of onnxruntime-web. */
export function refuseOtherApis(request: DeviceRequest, entry: string): void {
  if (request.kind === 'cpu') return
  if (![undefined, 'webgpu', UNDER_WEBGPU[process.platform]].includes(request.api))
    throw noGpuError(request, 'a browser has only WebGPU')
  if (entry.endsWith('/wasm')) throw noGpuError(request, `the import ${entry} has no WebGPU`)
}

export function needAdapter(adapter: AdapterFacts | undefined, request: DeviceRequest): Device {
  if (!adapter) throw noGpuError(request, 'the browser has no WebGPU adapter')
  const device = deviceOf(adapter, request)
  if (device.kind !== request.kind) throw noGpuError(request, `the browser's WebGPU runs on ${explainDevice(device)}`)
  return device
}

/**
 * What there is to say of the nodes that WebGPU left to WASM. They are the same for the app's users, so some are only a
 * note. It throws when they are all of the model's work.
 */
export function judgePlacement(
  { onGpu, onCpu, usesGpu }: Placement,
  request: DeviceRequest,
  allowOnCpu: readonly string[] = [],
): string | undefined {
  if (usesGpu.every((uses) => uses === false)) throw noGpuError(request, 'every node fell back to WASM')
  const heavy = onCpu.filter((op) => HEAVY_OPERATOR.test(op) && !allowOnCpu.includes(op))
  const names = listNames([...new Set(heavy)])
  if (heavy.length > 0 && !onGpu.some((op) => HEAVY_OPERATOR.test(op)))
    throw noGpuError(
      request,
      `${names} fell back to WASM, and with it all the heavy work; if that is meant, list it in allowOnCpu`,
    )
  if (usesGpu.includes(undefined)) return 'the runtime did not say which nodes it left to WASM'
  const notes = [
    heavy.length > 0 &&
      `${names} ran on WASM (${heavy.length} of the nodes), since WebGPU did not take it. allowOnCpu accepts that`,
    usesGpu.includes(false) && "one of the model's graphs ran on WASM as a whole",
  ]
  return notes.filter(Boolean).join('; ') || undefined
}

/** Where the sessions that the page has just created run. */
export async function measureDevice(tab: Tab, request: DeviceRequest, allowOnCpu?: readonly string[]): Promise<Device> {
  if (request.kind === 'cpu') return { ...cpuDevice(), api: 'wasm' }
  const note = judgePlacement(await tab.call('takePlacement'), request, allowOnCpu)
  return withNote(needAdapter(await tab.call('adapterInUse'), request), note)
}
