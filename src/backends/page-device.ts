import { printable } from '../base/text.ts'
import { type Device, type DeviceRequest, gpuKind, noGpuError, proveDevice } from './device.ts'

const MAKERS = /^(nvidia|amd|ati|intel|apple|qualcomm|arm|img-tec|imagination|samsung|broadcom|huawei)$/i

/** What is not proven to be hardware counts as software. */
export function adapterKind(adapter: { vendor: string; name: string; isFallback: boolean }): 'hardware' | 'software' {
  return adapter.isFallback || !MAKERS.test(adapter.vendor) ? 'software' : gpuKind(adapter.name)
}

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
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info
  const name = printable(description || `${vendor} ${architecture}`.trim() || 'an unnamed adapter', 80)
  // An older browser says it of the adapter itself.
  const isFallback = isFallbackAdapter ?? Reflect.get(adapter, 'isFallbackAdapter') !== false
  const device: Device = { kind: adapterKind({ vendor, name, isFallback }), api: 'webgpu', name }
  proveDevice(browserName(), request, device)
  return device
}
