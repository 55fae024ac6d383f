// What a page's WebGPU adapter is, for a model in a browser and for a test in one.
import { printable } from '../base/text.ts'
import { gpuKind } from './device.ts'

export interface AdapterFacts {
  vendor: string
  name: string
  isFallback: boolean
  hasF16: boolean
}

export function adapterFacts(adapter: GPUAdapter): AdapterFacts {
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info
  return {
    vendor,
    name: printable(description || `${vendor} ${architecture}`.trim() || 'an adapter with no name', 80),
    // Before Chromium 136 the adapter itself said so.
    isFallback: isFallbackAdapter ?? Reflect.get(adapter, 'isFallbackAdapter') !== false,
    hasF16: adapter.features.has('shader-f16'),
  }
}

const MAKERS = /^(nvidia|amd|ati|intel|apple|qualcomm|arm|img-tec|imagination|samsung|broadcom|huawei)$/i

/** What is not proven to be hardware counts as software. */
export function adapterKind({ vendor, name, isFallback }: Omit<AdapterFacts, 'hasF16'>): 'hardware' | 'software' {
  return isFallback || !MAKERS.test(vendor) ? 'software' : gpuKind(name)
}
