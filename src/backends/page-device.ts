import { type Device, type DeviceRequest, noGpuError, proveDevice } from './device.ts'
import { adapterFacts, adapterKind } from './webgpu-adapter.ts'

/** Such as "Chrome 142". */
export function browserName(): string {
  const [, name = 'a browser', version] = /(Firefox|Chrome|Version)\/(\d+)/.exec(navigator.userAgent) ?? []
  return [name === 'Version' ? 'Safari' : name, version].join(' ').trim()
}

/** Proves that this page has a WebGPU adapter of the kind that was asked for. */
export async function findPageGpu(request: DeviceRequest): Promise<Device> {
  if (request.kind === 'cpu') return { kind: 'cpu', name: browserName() }
  const adapter = await navigator.gpu?.requestAdapter()
  if (!adapter) {
    throw noGpuError(
      request,
      `${browserName()} has no WebGPU adapter. Chromium may need the flag --enable-unsafe-webgpu`,
    )
  }
  const facts = adapterFacts(adapter)
  const device: Device = { kind: adapterKind(facts), api: 'webgpu', name: facts.name }
  proveDevice(browserName(), request, device)
  return device
}
